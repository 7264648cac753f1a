"""What the trees read of a node and of a row. No label reaches its own node's or row's features."""

import numpy as np

from gadengine.detectors.detection import Detection
from gadengine.detectors.evidence import (
    SUSPICION,
    flow_table,
    label_free_evidence,
    log_suspicion,
    named,
)
from gadengine.features import Features
from gadengine.features.rows import Columns, RowFeatures
from gadengine.graph import ANOMALOUS, UNKNOWN, Graph
from gadengine.graph.splits import Supervision, taught_rows
from gadengine.kernels.neighbourhoods import neighbour_sum


class NodeInputs:
    """[X, PX, PPX], the label-free evidence, and the labels of a node's neighbours.

    Labels two steps away are left out: those walks return, and would bring a node its own.
    """

    def __init__(self, graph: Graph, features: Features) -> None:
        labels = Supervision.of(graph).labels
        self._columns: Columns = {}
        for whose, block in zip(
            ("", "its neighbours' ", "their neighbours' "), features.surroundings, strict=True
        ):
            self._columns |= {
                whose + name: own for name, own in zip(features.names, block.T, strict=True)
            }
        found = label_free_evidence(graph)
        self._columns |= named(found.nodes) | {SUSPICION: log_suspicion(found)}
        marks = np.column_stack([labels == ANOMALOUS, labels != UNKNOWN])
        self._columns |= _known("neighbours", *neighbour_sum(graph.adjacency, marks).T)
        if len((flows := flow_table(graph)).columns):
            self._columns |= {name: values.to_numpy() for name, values in flows.items()}
            self._columns |= _known_counterparties(graph, labels)

    def at(self, positions: np.ndarray) -> Columns:
        return {name: values[positions] for name, values in self._columns.items()}


def _known(who: str, bad: np.ndarray, known: np.ndarray) -> Columns:
    return {
        f"known-bad {who}": bad,
        f"known-good {who}": known - bad,
        f"share of known-bad {who}": (bad + 0.1) / (known + 2),
    }


def _known_counterparties(graph: Graph, labels: np.ndarray) -> Columns:
    """Among those that it met once. One without a label counts by its label-free score."""
    rows, found = Features.of(graph).rows, label_free_evidence(graph)
    source, target = rows.ends.values()
    once, suspicion = rows.one_off & (source != target), found.score(alpha=0)
    suspect = np.where(
        labels == UNKNOWN, np.minimum(3 * suspicion / (suspicion.max() or 1), 1), labels
    )

    def met(marks: np.ndarray, weight: np.ndarray = once) -> np.ndarray:
        sent = np.bincount(source, weight * marks[target], len(graph))
        return np.array([sent, np.bincount(target, weight * marks[source], len(graph))])

    suspects, everyone = met(suspect), met(np.ones(len(graph)))
    usual = everyone.T @ (suspects.sum(axis=1) / np.maximum(everyone.sum(axis=1), 1))
    return _known(
        "one-off counterparties", met(labels == ANOMALOUS).sum(0), met(labels != UNKNOWN).sum(0)
    ) | {
        "suspects that it paid once": suspects[0],
        "suspects that paid it once": suspects[1],
        "suspects that it met once": suspects.sum(axis=0),
        "suspects that it met once, beyond chance": (suspects.sum(axis=0) - usual)
        / np.sqrt(usual + 1),
        "suspects that it met in schemes": met(
            suspect, found.tables["rows"]["topology"].to_numpy() * (source != target)
        ).sum(0),
    }


class RowInputs:
    """A row's own features, its windows, the label-free evidence, and its two accounts."""

    def __init__(self, graph: Graph, features: Features, spells: int) -> None:
        self._rows, found = (rows := Features.of(graph).rows), label_free_evidence(graph)
        self._own = rows.own | (named(found.tables["rows"]) if "rows" in found.tables else {})
        self.suspicion = np.minimum(*(log_suspicion(found)[end] for end in rows.ends.values()))
        if "rows" in found.tables:
            self.suspicion = log_suspicion(Detection(found.tables["rows"]))
        self._own[SUSPICION] = self.suspicion
        self._own |= _history(graph, rows, spells)
        self._accounts = dict(zip(features.names, features.matrix.T, strict=True)) | named(
            found.nodes
        )
        self._accounts["one-off counterparties"] = rows.by_node(rows.one_off)
        weights = {"one-off rows": rows.one_off}
        if "rows" in found.tables:
            weights["rows like a scheme's"] = found.tables["rows"]["topology"].to_numpy()
        self._weights, self._timelines = (
            list(weights),
            rows.timelines(np.column_stack([*weights.values()])),
        )

    def at(self, positions: np.ndarray) -> Columns:
        columns = {name: values[positions] for name, values in self._own.items()}
        for end, account in self._rows.ends.items():
            columns |= {
                f"the {end}'s {name}": own[account[positions]]
                for name, own in self._accounts.items()
            }
        return columns | self._rows.windows(self._timelines, self._weights, positions)


def _history(graph: Graph, rows: RowFeatures, spells: int) -> Columns:
    """What the anomalous rows outside a row's spell say of its accounts.

    Taught rows are cut into spells of time, so that their schemes are as unknown as a later row's.
    """
    labels = taught_rows(graph)
    taught, spell = np.flatnonzero(labels != UNKNOWN), np.full(len(labels), spells)
    spell[taught[np.argsort(rows.time[taught], kind="stable")]] = (
        np.arange(len(taught)) * spells // max(len(taught), 1)
    )
    (source, target), size = rows.ends.values(), len(rows.graph)
    names = "known-bad rows", "one-off counterparties with known-bad rows"
    values = np.zeros((len(names), 2, len(labels)), np.float32)
    # An export without labelled rows has only what is known of its accounts.
    earlier = (Supervision.of(graph).labels == ANOMALOUS) * (not len(taught))
    for number in range(spells + 1):
        count, own = (
            rows.by_node((labels == ANOMALOUS) & (spell != number)) + earlier,
            spell == number,
        )
        met = np.bincount(source, rows.one_off * (count[target] > 0), size)
        met += np.bincount(target, rows.one_off * (count[source] > 0), size)
        for column, by_node in zip(values, (count, met), strict=True):
            column[:, own] = np.sort([by_node[source[own]], by_node[target[own]]], axis=0)
    return {
        f"{name} at the end with {which}": own
        for name, column in zip(names, values, strict=True)
        for which, own in zip(("fewer", "more"), column, strict=True)
    }
