"""Why a group or a node ranks where it does, in plain words, from the evidence that scored it."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from gadengine.detectors.detection import link_sentence
from gadengine.detectors.registry import detector_class, kind_of, title
from gadengine.graph import ANOMALOUS, Graph, Id, neighbours_at, row_position
from gadengine.review.commonalities import shared_attributes, shared_identifiers
from gadengine.review.contrasts import contrasts_at, figures
from gadengine.review.exploration import rows_at
from gadengine.review.story import one_row, story
from gadengine.runs.groups import leads
from gadengine.runs.run import Run, member_positions, member_roles
from gadengine.wording import count, number, standing


def group_reasons(run: Run, substructure: int) -> list[str]:
    """Sentences on what happened in a group, and then on how unusual that is.

    Args:
        run: The run.
        substructure: The group's number.

    Example:
        >>> run = gadengine.detect(gadengine.sample_graph(labels=False))
        >>> fan = run.substructures().query("kind == 'fan-in'")["substructure"].iloc[0]
        >>> gadengine.group_reasons(run, fan)[0][:74]
        'Between 20 and 22 March 2025, gold-yak-9 received 10,809.76 in 12 payments'
    """
    graph, members = run.graph, member_positions(run, substructure)
    group = run.groups.iloc[substructure - 1].dropna()
    rows, roles = run.by_row.of(substructure), member_roles(run, substructure)
    sentences = [
        *story(graph, rows_at(graph, rows), group["kind"], roles),
        *shared_identifiers(graph, members),
        *shared_attributes(graph, members),
        *_distrust(graph, members),
    ]
    if explain := _own_words(group["detector"], "explain_group"):
        sentences += explain(graph, run.detections[group["detector"]], group, members)
    else:
        sentences.append(link_sentence(group))
    if "false_alarms" in group:
        sentences.append(_false_alarms(group["false_alarms"]))
    if leads(run.groups).iloc[substructure - 1] == "weak":
        sentences.append("It is a weak lead: chance or an ordinary community could explain it.")
    return sentences


def group_rows(run: Run, substructure: int, most: int | None = None) -> pd.DataFrame:
    """The source rows that a group's reasons rest on: its own, and bad ratings from outside.

    Args:
        run: The run.
        substructure: The group's number.
        most: The most rows to give.

    Example:
        >>> run = gadengine.detect(gadengine.sample_graph(labels=False))
        >>> len(gadengine.review.group_rows(run, 1)) == int(run.groups["rows"][0])
        True
    """
    distrust = _bad_ratings(run.graph, member_positions(run, substructure))
    return rows_at(run.graph, pd.unique(np.r_[run.by_row.of(substructure), distrust])[:most])


def row_reasons(run: Run, row: int) -> list[str]:
    """Sentences on one row, and what stands out about it.

    Args:
        run: The run.
        row: Its number in the input, from 1.

    Example:
        >>> run = gadengine.detect(gadengine.sample_graph(labels=False))
        >>> gadengine.review.row_reasons(run, 1)[0]
        'On 1 January 2025, grey-newt-27 sent 37.83 to teak-garage-18.'
    """
    graph, position = run.graph, row_position(run.graph, row)
    source, target = (graph.events[end].to_numpy() for end in ("source", "target"))
    ends = source[position], target[position]
    met = np.sum(
        ((source == ends[0]) & (target == ends[1])) | ((source == ends[1]) & (target == ends[0]))
    )
    sentences = [one_row(graph, rows_at(graph, np.array([position])))]
    if pd.notna(group := run.by_row.substructure[position]):
        sentences.append(f"It is part of {_group_in_words(run, group)}.")
    sentences.append(
        "It is the only row between the two."
        if met == 1
        else f"It is one of {met:,} rows between the two."
    )
    for name, found in run.detections.items():
        if "rows" in found.tables and (explain := _own_words(name, "explain_row")):
            sentences += explain(found, position)
    return sentences


def _bad_ratings(graph: Graph, members: np.ndarray) -> np.ndarray:
    """The rows in which outsiders distrust these nodes."""
    if "rating" not in graph.events:
        return np.empty(0, int)
    source, target = (graph.events[end].isin(members) for end in ("source", "target"))
    about = target & ~source if graph.directed else target ^ source
    return np.flatnonzero(about & (graph.events["rating"] < 0))


def _distrust(graph: Graph, members: np.ndarray) -> Iterator[str]:
    if len(rows := graph.events.iloc[_bad_ratings(graph, members)]):
        raters = np.setdiff1d(rows[["source", "target"]], members)
        yield (
            f"Its members got {count(len(rows), 'negative rating')} from "
            f"{count(len(raters), 'outsider')}, averaging {number(rows['rating'].mean())}."
        )


def _group_in_words(run: Run, substructure: int) -> str:
    group = run.groups.iloc[substructure - 1]
    weak = ", a weak lead" * (leads(run.groups).iloc[substructure - 1] == "weak")
    return f"group {substructure}, a {kind_in_words(group['kind'])} of {group['size']:,}{weak}"


def kind_in_words(kind: str) -> str:
    return f"{kind} scheme" if kind in ("bipartite", "structuring") else kind


def node_reasons(run: Run, node: Id) -> list[str]:
    """Sentences on what stands out about a node.

    Args:
        run: The run.
        node: Its id.

    Example:
        >>> run = gadengine.detect(gadengine.sample_graph(labels=False))
        >>> gadengine.node_reasons(run, run.members_of(1)[0])[0].count("group 1, a")
        1
    """
    position = int(run.graph.positions(node)[0])
    sentences = [
        *_memberships(run, position),
        *shared_identifiers(run.graph, np.array([position])),
        *_features(run, position),
        *_neighbours(run.graph, position),
        *_scores(run, position),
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
    for place, (group, lead) in enumerate(zip(groups.itertuples(), leads(groups), strict=True)):
        roles = member_roles(run, group.substructure)
        role = roles[run.graph.ids[position]] * (lead == "strong")
        part = f"is {'an' if role == 'origin' else 'a'} {role} in" if role else "belongs to"
        yield f"It {part} {_group_in_words(run, group.substructure)}."
        if not place:
            rows = rows_at(run.graph, run.by_row.of(group.substructure))
            yield from islice(story(run.graph, rows, group.kind, roles), 1)


def _scores(run: Run, position: int) -> Iterator[str]:
    for name, found in run.detections.items():
        if kind_of(name) is None:
            yield from standing(f"{title(name)} scores it above", run.score(name), position)
        elif name == kind_of(name) and (explain := _own_words(name, "explain_node")):
            yield from explain(found, position)


def _features(run: Run, position: int) -> Iterator[str]:
    for found in contrasts_at(run, position)[:3]:
        if found.strength >= 1:
            value, near, overall = figures(run, found.feature, position)
            yield (
                f"{found.feature.name}: {value}, against {near} among its neighbours "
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
