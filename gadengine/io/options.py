"""What a user can decide about an import, and the record of what was decided."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from gadengine.errors import InputError


@dataclass(frozen=True)
class ReadOptions:
    """None means "propose it from the data"; for an optional column, "" means "there is none".

    A column is given by its name, in any letter case, or by its position counted from 1.
    """

    source: str | None = None
    target: str | None = None
    amount: str | None = None
    rating: str | None = None
    time: str | None = None
    node_id: str | None = None
    label_id: str | None = None
    """The id column of the label table, where it is not ``node_id``."""
    name: str | None = None
    label: str | None = None
    attributes: tuple[str, ...] | None = None
    anomalous: str | None = None
    bipartite: bool = False
    directed: bool | None = None
    decimal: str | None = None
    """The decimal mark: "." or ","."""
    dates: str | None = None
    """How to read 01/02/2024: "day-first" or "month-first"."""
    header: bool | None = None
    nodes_header: bool | None = None
    labels_header: bool | None = None
    sheet: str | None = None
    nodes_sheet: str | None = None
    labels_sheet: str | None = None

    def __post_init__(self) -> None:
        for option, allowed in (("decimal", DECIMAL_MARKS), ("dates", DATE_ORDERS)):
            value = getattr(self, option)
            if value is not None and value not in allowed:
                raise InputError(f"{flag(option)} is {value!r}. Use one of {listed(allowed)}.")


DECIMAL_MARKS = (".", ",")
DATE_ORDERS = ("day-first", "month-first")
PROPOSE = ReadOptions()


class AmbiguousInput(InputError):
    """The input can be read in several ways: set the field ``option`` to one of ``choices``."""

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


def flag(option: str) -> str:
    return "--" + option.replace("_", "-")


def option_for(role: str, option: str) -> str:
    """The name of an option that each file has of its own."""
    return option if role == "graph" else f"{role}_{option}"


def listed(values: Iterable[object], most: int = 8) -> str:
    """Values quoted for a message, with control characters escaped and long ones cut."""
    texts = [str(value) for value in values]
    shown = ", ".join(repr(text if len(text) <= 60 else text[:57] + "...") for text in texts[:most])
    return shown if len(texts) <= most else f"{shown} and {len(texts) - most:,} more"
