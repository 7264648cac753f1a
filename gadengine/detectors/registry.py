"""The detectors by name: the one place outside their own folders that knows them."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterable
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, NamedTuple

from gadengine.errors import InputError

if TYPE_CHECKING:
    from gadengine.detectors.contract import Detector


class Entry(NamedTuple):
    title: str
    path: str


# In running order: the quickest ranking first, and the trees after the evidence that they read.
DETECTORS = {
    "rings": Entry("Rings", "gadengine.detectors.rings:Rings"),
    "arise": Entry("ARISE", "gadengine.detectors.arise:Arise"),
    "amnet": Entry("AMNet", "gadengine.detectors.amnet:AMNet"),
    "trees": Entry("Trees", "gadengine.detectors.trees:Trees"),
    "proximity": Entry("Proximity", "gadengine.detectors.proximity:Proximity"),
}
WITHOUT_LABELS = "rings"
WITH_LABELS = ("amnet", "trees")
WITH_FEW_LABELS = "proximity"
_SECOND_OPINION = "arise"


def default_detectors(labelled: bool, thorough: bool = False) -> list[str]:
    """A thorough run, as the dashboard's are, also has time for the slower label-free detector."""
    return [WITHOUT_LABELS, *[_SECOND_OPINION] * thorough, *WITH_LABELS * labelled]


def make_detector(name: str, **settings: Any) -> Detector:
    """A detector, ready to be fitted or handed to ``detect``.

    Args:
        name: One that ``gadengine detectors`` lists, or anyone's class as ``module:Class``.
        **settings: The settings that differ from its defaults.

    Example:
        >>> gadengine.make_detector("arise", epochs=50).epochs
        50
        >>> gadengine.make_detector("sklearn.ensemble:IsolationForest").name
        'IsolationForest'
    """
    from gadengine.detectors.outside import as_detector

    kind = detector_class(name)
    try:
        return as_detector(kind(**settings))
    except TypeError as error:
        raise InputError(f"{name} cannot be made with these settings: {error}.") from error


def detector_class(name: str) -> Any:
    if name.lower() in DETECTORS:
        return resolve_name(DETECTORS[name.lower()].path)
    if ":" not in name:
        raise InputError(
            f"There is no detector {name!r}. Choose from {', '.join(DETECTORS)}, "
            "or name a class as module:Class."
        )
    try:
        return resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        raise InputError(f"The detector {name} cannot be imported: {error}.") from error


def look_in_working_folder(names: Iterable[str]) -> None:
    """For the module of a user's own detector, if one is named."""
    if any(":" in name for name in names) and str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))


def kind_of(column: str) -> str | None:
    """The registered detector behind a column, such as a second setting's "arise_2"."""
    name = re.sub(r"_\d+$", "", column)
    return name if name in DETECTORS else None


def title(name: str) -> str:
    """What people call a ranking."""
    if kind := kind_of(name):
        return DETECTORS[kind].title + name.removeprefix(kind).replace("_", " ")
    return "Default ranking" if name == "score" else name[:1].upper() + name[1:]
