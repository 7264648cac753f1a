"""An option is a dataclass field that says what it takes. Flags, widgets and checks follow."""

import math
from dataclasses import dataclass, field, fields, is_dataclass, replace
from numbers import Integral, Real
from typing import Any

from gadengine.errors import InputError

_KINDS = {bool: "true or false", int: "a whole number", float: "a number"}
_ANNOTATIONS = {kind.__name__: kind for kind in (*_KINDS, str)}


@dataclass(frozen=True)
class Option:
    default: Any
    help: str = ""
    kind: type = str
    """bool, int, float, str, or tuple for several names."""
    name: str = ""
    label: str = ""
    """What a page calls it."""
    choices: tuple[str, ...] = ()
    least: float = -math.inf
    most: float = math.inf
    positive: bool = False
    metavar: str | None = None
    table: str | None = None
    """The input table that a reading option is about: graph, nodes or labels."""
    section: str = ""
    """The heading that a page folds it under."""
    search: tuple[Any, ...] = ()
    """The values that a bench may try in tuning."""

    def parse(self, text: str) -> Any:
        """The value that typed text stands for; text that stands for none is left to ``check``."""
        if self.kind is bool:
            return {"true": True, "false": False}.get(text.lower(), text)
        if self.kind is tuple:
            return tuple(name.strip() for name in text.split(",") if name.strip())
        try:
            return self.kind(text) if self.kind in _KINDS else text
        except ValueError:
            return text

    def check(self, value: Any, owner: str = "") -> None:
        if not (self._allows(value) or (value is None and self.default is None)):
            raise InputError(f"{owner}{self.name} takes {self.takes}, not {value!r}.")

    @property
    def takes(self) -> str:
        if self.choices:
            return f"one of {', '.join(map(repr, self.choices))}"
        bounds = (
            " above 0" * self.positive,
            f" from {self.least:.10g}" * math.isfinite(self.least),
            f" up to {self.most:.10g}" * math.isfinite(self.most),
        )
        return _KINDS.get(self.kind, "text") + "".join(bounds)

    def _allows(self, value: Any) -> bool:
        if self.kind is bool:
            return value in (True, False)
        if self.kind not in _KINDS:
            return not self.choices or value in self.choices
        if not isinstance(value, Integral if self.kind is int else Real):
            return False
        within = math.isfinite(value) and self.least <= value <= self.most  # type: ignore[operator]
        return within and (float(value) > 0 or not self.positive)


def option(default: Any, help: str, **facts: Any) -> Any:
    """Declare a field of a dataclass as an option, with its help and what it takes.

    Args:
        default: The value that it has unless one is given.
        help: One or two sentences for the command line and the dashboard.
        **facts: Any of ``choices``, ``least``, ``most``, ``positive``, ``search`` (the values
            to try in tuning), and ``kind`` where the default is None.

    Example:
        >>> from dataclasses import dataclass
        >>> @dataclass
        ... class Walks(gadengine.Detector):
        ...     steps: int = gadengine.option(2, "The length of a walk.", least=1)
        >>> Walks(steps=0)
        Traceback (most recent call last):
        gadengine.errors.InputError: Walks.steps takes a whole number from 1, not 0.
    """
    facts.setdefault("kind", str if default is None else type(default))
    return field(default=default, metadata={"option": Option(default, help, **facts)})


def options_of(declared: Any) -> dict[str, Option]:
    """The options of a dataclass. A plain field is one too, of its annotated type."""
    options = {}
    for own in fields(declared) if is_dataclass(declared) else ():
        found = own.metadata.get("option", Option(own.default, kind=type(own.default)))
        annotated = _ANNOTATIONS.get(getattr(own.type, "__name__", str(own.type)), found.kind)
        label = found.label or own.name.replace("_", " ").capitalize()
        options[own.name] = replace(found, name=own.name, label=label, kind=annotated)
    return options


def check_options(values: Any, owner: str = "") -> None:
    for name, declared in options_of(values).items():
        if declared.help:
            declared.check(getattr(values, name), owner)


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")
