"""What the default label-free detector finds, for the detectors that build on it."""

import numpy as np
import pandas as pd
from scipy.special import expit

from gadengine.detectors.detection import Detection
from gadengine.detectors.registry import WITHOUT_LABELS, make_detector
from gadengine.features import Features
from gadengine.features.encoding import TableEncoder
from gadengine.features.rows import Columns
from gadengine.graph import NORMAL, Graph
from gadengine.kernels.devices import current_device

PRIOR_SLOPE = 4.0
"""Until labels say otherwise, the odds of being anomalous grow by this power of the score."""
SUSPICION = "the evidence found without labels"
_IN_WORDS = {
    "topology": "score for being in a group",
    "attribute": "score for being odd",
    "by_association": "odds by association with schemes",
    "passed_on": "evidence of money passed on",
    "in_loop": "evidence of a loop of first contacts",
}


def label_free_evidence(graph: Graph) -> Detection:
    if "evidence" not in graph.memo:
        detector = make_detector(WITHOUT_LABELS).using(device=current_device().name)
        keep_evidence(graph, detector.fit(graph).examine(graph))
    return graph.memo["evidence"]


def keep_evidence(graph: Graph, found: Detection) -> None:
    if "rows" in found.tables or not graph.has_flows:  # a run of format 1 scored no rows
        graph.memo["evidence"] = found


def log_suspicion(found: Detection) -> np.ndarray:
    return np.log(found.score() + 0.01)


def coverage(score: np.ndarray, labels: np.ndarray) -> float:
    """1 where normal labels are spread over a ranking, and 0 where all come from its top."""
    normal = score[labels == NORMAL]
    return min(3 * float(np.mean(normal <= np.median(score))), 1) if len(normal) else 0


def named(evidence: pd.DataFrame) -> Columns:
    return {
        _IN_WORDS.get(name, f"oddness {name.replace('_', ' ')}"): values.to_numpy()
        for name, values in evidence.items()
    }


def flow_table(graph: Graph) -> pd.DataFrame:
    """What its rows say of each node, where they run one way in time."""
    if not graph.has_flows:
        return pd.DataFrame(index=range(len(graph)))
    if "flows" not in graph.memo:
        rows, found = Features.of(graph).rows, label_free_evidence(graph)
        columns = {"one-off counterparties": rows.by_node(rows.one_off)}
        columns |= rows.busiest("one-off rows", rows.one_off)
        evidence = found.tables["rows"].reindex(columns=[*_IN_WORDS], fill_value=-np.inf)
        for name, values in named(
            evidence.assign(by_association=expit(evidence["by_association"]))
        ).items():
            columns[f"its rows' highest {name}"] = rows.highest(values)
            columns[f"its rows' total {name}"] = rows.by_node(values)
        graph.memo["flows"] = pd.DataFrame(columns, dtype=np.float32)
    return graph.memo["flows"]


def flow_features(features: Features) -> np.ndarray:
    """``flow_table``, where rows are payments. Its columns overlap, so they weigh as one."""
    graph = features.graph
    table = flow_table(graph) if "amount" in graph.events else pd.DataFrame(index=range(len(graph)))
    encoded = features.encoded("flows", TableEncoder, table)
    return encoded / np.float32(max(encoded.shape[1], 1) ** 0.5)
