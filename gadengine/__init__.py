"""Find what is wrong in a graph. Names load on first use, so importing costs nothing."""

from importlib import import_module
from typing import Any

from gadengine.package import VERSION

_HOMES = {
    "errors": ["Cancelled", "InputError"],
    "options": ["Injection", "ReadOptions", "option"],
    "graph": ["Graph"],
    "io": ["as_graph", "read_graph", "to_pyg"],
    "features": ["Features"],
    "detectors.contract": ["Detector", "Gives", "Needs"],
    "detectors.detection": ["Detection"],
    "detectors.registry": ["make_detector"],
    "evaluation.comparison": ["Comparison"],
    "runs.detection": ["add_detectors", "detect", "learn"],
    "runs.run": ["Run"],
    "review": ["group_reasons", "node_reasons"],
    "store.library": ["Library"],
    "store.runs": ["load_run", "save_run"],
    "store.verdicts": ["Verdicts"],
    "execution.cluster": ["on_cluster"],
    "experiments.bench": ["bench"],
    "experiments.bench.results": ["Results", "load_bench"],
    "experiments.injection": ["inject"],
    "experiments.sample": ["sample_graph"],
    "experiments.studies": ["run_studies"],
}
_PACKAGES = ("io", "review", "exports")
_MODULE_OF = {name: module for module, names in _HOMES.items() for name in names}
__all__ = list(_MODULE_OF)
__version__ = VERSION


def __getattr__(name: str) -> Any:
    if name in _PACKAGES:
        return import_module(f"gadengine.{name}")
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'gadengine' has no attribute {name!r}")
    return getattr(import_module(f"gadengine.{_MODULE_OF[name]}"), name)
