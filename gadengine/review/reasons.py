"""Why a group or a node ranks where it does, in plain words, from the evidence that scored it."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from gadengine.detectors.detection import link_sentence
from gadengine.detectors.registry import detector_class, kind_of, title
from gadengine.graph import ANOMALOUS, Graph, Id, neighbours_at
from gadengine.review.contrasts import contrasts_at, figures
from gadengine.runs.groups import leads
from gadengine.runs.run import Run, member_positions
from gadengine.wording import count, number, standing


def group_reasons(run: Run, substructure: int) -> list[str]:
    """Sentences on what a group is, and how unusual.

    Args:
        run: The run.
        substructure: The group's number.

    Example:
        >>> run = gadengine.detect(gadengine.sample_graph(labels=False))
        >>> fan = run.substructures().query("kind == 'fan-in'")["substructure"].iloc[0]
        >>> gadengine.group_reasons(run, fan)[1:3]
        ['They fall within 3 days.', 'Their amounts lie between 853.78 and 977.54.']
    """
    members = member_positions(run, substructure)
    group = run.groups.iloc[substructure - 1].dropna()
    if explain := _own_words(group["detector"], "explain_group"):
        sentences = list(explain(run.graph, run.detections[group["detector"]], group, members))
    else:
        sentences = [link_sentence(group)]
    sentences += _shared(run.graph, members)
    if total := group.get("amounts") or (
        group.get("amount") and _money(run.graph, group["amount"])
    ):
        which = ", in this pattern or not," if "payments" in group else ""
        sentences.append(f"All amounts between members{which} come to {total}.")
    if "false_alarms" in group:
        sentences.append(_false_alarms(group["false_alarms"]))
    if leads(run.groups).iloc[substructure - 1] == "weak":
        sentences.append(
            "On its shape alone this is a weak lead: chance or an "
            "ordinary community could explain it."
        )
    return sentences


def node_reasons(run: Run, node: Id) -> list[str]:
    """Sentences on what stands out about a node.

    Args:
        run: The run.
        node: Its id.

    Example:
        >>> run = gadengine.detect(gadengine.sample_graph(labels=False))
        >>> gadengine.node_reasons(run, run.members_of(1)[0])[0].startswith("It belongs to group 1")
        True
    """
    position = int(run.graph.positions(node)[0])
    sentences = [
        *_memberships(run, position),
        *_scores(run, position),
        *_shared(run.graph, np.array([position])),
        *_features(run, position),
        *_neighbours(run.graph, position),
    ]
    return sentences or ["Nothing about it stands out."]


def _false_alarms(expected: float) -> str:
    opening = "With no fraud, a graph like this would hold"
    if expected >= 0.75:
        return f"{opening} about {count(round(expected), 'group')} as strong."
    if expected < 1e-6:
        return f"{opening} a group as strong under 1 time in a million."
    times = f"about 1 time in {float(f'{1 / expected:.1g}'):,.0f}"
    return f"{opening} a group as strong {times}."


def groups_at(run: Run, position: int) -> pd.DataFrame:
    slots = np.flatnonzero(run.membership.indices == position)
    return run.groups.iloc[np.searchsorted(run.membership.indptr, slots, "right") - 1]


def _memberships(run: Run, position: int) -> Iterator[str]:
    groups = groups_at(run, position).head(2)
    for group, lead in zip(groups.itertuples(), leads(groups), strict=True):
        weak = ", a weak lead" * (lead == "weak")
        yield f"It belongs to group {group.substructure}, a {group.kind} of {group.size:,}{weak}."


def _money(graph: Graph, amount: float) -> str:
    currency = graph.events["currency"].iloc[0] if "currency" in graph.events else None
    return f"{number(amount)} {currency}" if pd.notna(currency) else number(amount)


def _shared(graph: Graph, positions: np.ndarray) -> Iterator[str]:
    """The identifiers that join a group's members, or one node to others."""
    if graph.identifiers is None:
        return
    values = graph.identifiers.shared_by(positions)
    for found in values[values["among"] >= min(len(positions), 2)].head(2).itertuples():
        what, others = f"the {found.kind} {found.value!r}", found.holders - found.among
        if len(positions) == 1:
            yield f"It shares {what} with {count(others, 'other node')}."
        else:
            who = "All" if found.among == len(positions) else f"{found.among:,} of the"
            also = f", with {count(others, 'other node')}" * bool(others)
            yield f"{who} {len(positions):,} share {what}{also}."


def _scores(run: Run, position: int) -> Iterator[str]:
    for name, found in run.detections.items():
        if kind_of(name) is None:
            yield from standing(f"{title(name)} scores it above", run.score(name), position)
        elif name == kind_of(name) and (explain := _own_words(name, "explain_node")):
            yield from explain(found, position)


def _features(run: Run, position: int) -> Iterator[str]:
    for found in contrasts_at(run, position)[:3]:
        if found.strength >= 1:
            value, near, overall = figures(run, found, position)
            yield (
                f"{found.feature}: {value}, against {near} among its neighbours "
                f"and {overall} overall."
            )


def _neighbours(graph: Graph, position: int) -> Iterator[str]:
    neighbours = neighbours_at(graph, position)
    if (words := graph.sparse_attributes) is not None and len(neighbours):
        own = words[[position]].indices
        shared = np.isin(own, words[neighbours].indices).sum()
        yield (
            f"It has {count(len(own), 'sparse attribute')}, where the mean is "
            f"{number(words.nnz / len(graph))}, and shares {shared} with its neighbours."
        )
    if graph.labels is not None and (bad := np.sum(graph.labels[neighbours] == ANOMALOUS)):
        yield (
            f"{bad:,} of its {count(len(neighbours), 'neighbour')} "
            f"{'is' if bad == 1 else 'are'} labelled anomalous."
        )


def _own_words(column: str, method: str) -> Any:
    """A registered detector words its own evidence."""
    kind = kind_of(column)
    return kind and getattr(detector_class(kind), method, None)
