"""An import in progress: what it has decided, and what it must ask."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from gadengine.errors import InputError
from gadengine.options import ReadOptions, flag

PROPOSE = ReadOptions()


class AmbiguousInput(InputError):
    """The input can be read in several ways: set the field ``option`` to one of ``choices``.

    Example:
        >>> print(gadengine.io.AmbiguousInput("Which mark?", "decimal", ".,"))
        Which mark? Choose with --decimal: '.', ','.
    """

    def __init__(self, question: str, option: str, choices: Iterable[str]) -> None:
        self.question, self.option, self.choices = question, option, tuple(choices)
        super().__init__(f"{question} Choose with {flag(option)}: {listed(self.choices, 20)}.")

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.question, self.option, self.choices)


@dataclass
class ImportDraft:
    """One import in progress: its options, and everything it has decided and counted so far."""

    options: ReadOptions
    partial: bool = False
    """Only the first rows of a file were read, so the absence of something proves nothing."""
    roles: dict[str, Any] = field(default_factory=dict)
    counts: dict[str, int] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)
    label_values: dict[str, int] = field(default_factory=dict)

    def note(self, table: Any, words: str) -> None:
        self.notes.append(f"{table.name}: {words}")


def option_for(role: str, option: str) -> str:
    """The name of an option that each file has of its own."""
    return option if role == "graph" else f"{role}_{option}"


def unused(name: str, things: Iterable[object]) -> tuple[str, ...]:
    """The note on what a file holds and no one reads."""
    names = sorted(set(map(str, things)))
    return (f"{name}: not used: {listed(names, 20)}.",) if names else ()


def listed(values: Iterable[object], most: int = 8) -> str:
    """Values quoted for a message, with control characters escaped and long ones cut."""
    texts = [str(value) for value in values]
    shown = ", ".join(repr(text if len(text) <= 60 else text[:57] + "...") for text in texts[:most])
    return shown if len(texts) <= most else f"{shown} and {len(texts) - most:,} more"
