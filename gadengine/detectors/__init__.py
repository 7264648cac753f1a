"""The detectors by name. Each module loads on first use, and torch or numba with it."""

from importlib import import_module
from typing import Any, NamedTuple

from gadengine.detectors.contract import Detector
from gadengine.errors import InputError


class Entry(NamedTuple):
    class_name: str
    labels_needed: tuple[int, int] = (0, 0)
    """Anomalous and normal, among the labels that are not held out."""


# In running order: the quickest ranking first, and the trees after the scores that they read.
DETECTORS = {
    "rings": Entry("Rings"),
    "arise": Entry("Arise"),
    "amnet": Entry("AMNet", (5, 5)),
    "trees": Entry("Trees", (3, 3)),
    "proximity": Entry("Proximity", (1, 0)),
}


def make_detector(name: str, **settings: Any) -> Detector:
    if name not in DETECTORS:
        raise InputError(f"There is no detector {name!r}. Choose from {', '.join(DETECTORS)}.")
    module = import_module(f"gadengine.detectors.{name}")
    return getattr(module, DETECTORS[name].class_name)(**settings)
