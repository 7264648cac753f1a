"""Find what is wrong in a graph. Names load on first use, so importing costs nothing."""

from importlib import import_module
from typing import Any

_HOMES = {
    "errors": ["Cancelled", "InputError"],
    "graph": ["Graph"],
    "io": ["ReadOptions", "as_graph", "read_graph", "to_pyg"],
    "detectors": ["make_detector"],
    "experiments.injection": ["Injection", "inject"],
    "runs.detection": ["detect", "learn"],
    "store.library": ["Library"],
    "review.reasons": ["group_reasons", "node_reasons"],
    "runs.run": ["Run"],
    "experiments.studies": ["run_studies"],
    "store.runs": ["load_run", "save_run"],
}
_MODULE_OF = {name: module for module, names in _HOMES.items() for name in names}
__all__ = list(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'gadengine' has no attribute {name!r}")
    return getattr(import_module(f"gadengine.{_MODULE_OF[name]}"), name)
