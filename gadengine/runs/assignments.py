"""Detectors' settings as people type them: DETECTOR.SETTING=VALUE."""

import ast
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any

from gadengine.detectors.registry import detector_class
from gadengine.errors import InputError
from gadengine.options import options_of

Settings = dict[str, dict[str, Any]]
"""By column, then by setting."""


def stem_of(source: str) -> str:
    """The name of a detector's column, before it is made."""
    kind = detector_class(source)
    return getattr(kind, "name", kind.__name__)


def read_settings(sources: Mapping[str, str], assignments: Iterable[str]) -> Settings:
    """``sources`` has each column's detector, as ``make_detector`` takes it."""
    settings: Settings = {column: {} for column in sources}
    for column, setting, text in _parts(sources, assignments):
        settings[column][setting] = _value(column, sources[column], setting, text)
    return settings


def read_searches(sources: Mapping[str, str], assignments: Iterable[str]) -> Settings:
    """Likewise, with several values between commas."""
    searches: Settings = {column: {} for column in sources}
    for column, setting, text in _parts(sources, assignments):
        values = (_value(column, sources[column], setting, own.strip()) for own in text.split(","))
        searches[column][setting] = tuple(values)
    return searches


def _parts(sources: Mapping[str, str], assignments: Iterable[str]) -> Iterator[tuple[str, ...]]:
    for assignment in assignments:
        key, _, text = assignment.partition("=")
        column, _, setting = key.partition(".")
        if column not in sources:
            raise InputError(
                f"{assignment} names no detector of this run that has settings: "
                f"{', '.join(sources) or 'there is none'}."
            )
        yield column, setting, text


def _value(column: str, source: str, setting: str, text: str) -> Any:
    declared = options_of(detector_class(source))
    if declared and setting not in declared:
        raise InputError(f"{column} has no setting {setting!r}; it has {', '.join(declared)}.")
    if declared and declared[setting].kind in (bool, int, float, str):
        declared[setting].check(value := declared[setting].parse(text), f"{column}.")
        return value
    with suppress(ValueError, SyntaxError):  # another library's setting, written as in Python
        return ast.literal_eval(text)
    return text
