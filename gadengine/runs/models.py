"""Scoring a new export with what an earlier run learned."""

import numpy as np

from gadengine.detectors.registry import kind_of, make_detector, title
from gadengine.detectors.stored import pack, unpack
from gadengine.errors import InputError
from gadengine.graph import UNKNOWN, Graph
from gadengine.graph.kinship import Kinship
from gadengine.runs.plan import Plan
from gadengine.runs.run import Run
from gadengine.wording import listing


def packed_models(run: Run) -> dict[str, bytes]:
    """Of our own detectors; a saved run holds no one's code."""
    return run.models | {name: pack(own) for name, own in run.detectors.items() if kind_of(name)}


def fitted_detectors(model: Run) -> Plan:
    fitted = {
        name: unpack(
            content, make_detector(str(kind_of(name)), **model.settings["detectors"][name])
        )
        for name, content in model.models.items()
    } | model.detectors
    if lost := [title(name) for name in model.learners if name not in fitted]:
        raise InputError(
            f"The run on {model.graph.title} holds no model for {listing(lost)}: it is older than "
            "stored models, or the detector is your own. Run it again, and use that run."
        )
    return {name: fitted[name] for name in model.detections if name in fitted}


def require_its_columns(model: Run, graph: Graph) -> None:
    known, roles = model.graph, model.graph.import_report.roles
    measures = [name for name in ("amount", "time", "rating") if name in known.events]
    missing = [roles.get(name) or name for name in measures if name not in graph.events]
    missing += [name for name in known.attributes if name not in graph.attributes]
    if missing:
        more = f" and {len(missing) - 10:,} more" * (len(missing) > 10)
        raise InputError(
            f"The model learned from {listing([*map(repr, missing[:10])])}{more}, which "
            f"{graph.title} lacks. Add what is missing, or run without --model."
        )
    if known.directed != graph.directed:
        raise InputError(
            f"The model's graph was {'un' * graph.directed}directed, and this one is not."
        )


def carried_labels(model: Run, graph: Graph) -> np.ndarray:
    """What the model was taught of these nodes, if this export continues the model's."""
    if model.taught is None or not Kinship(graph).strength(Kinship(model.graph).sketch):
        return np.full(len(graph), UNKNOWN, np.int8)
    return np.append(model.taught, np.int8(UNKNOWN))[model.graph.ids.get_indexer(graph.ids)]
