"""Why a group or a node ranks where it does, in plain words, from the evidence that scored it."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from gadengine.detectors.contract import STRANGE, UNLIKE
from gadengine.features.encoding import is_categorical
from gadengine.graph import ANOMALOUS, as_numbers
from gadengine.runs.run import Run
from gadengine.wording import count, duration, number

_SAMPLE = 5_000
_WIDEST = 200  # columns weighed for a node's reasons
_ODDNESS = {
    "by_attributes": "Its attributes are odder, for its place in the graph, than those of",
    "by_activity": "Its activity is more extreme than that of",
    "by_ratings": "It and its friends are more distrusted than",
    "by_structure": "Its position in the graph is more extreme than that of",
}


def group_reasons(run: Run, substructure: int) -> list[str]:
    nodes = run.members_of(substructure)
    group = run.groups.iloc[substructure - 1].dropna()
    sentences = list(_flow(run, group, nodes) if "payments" in group else _density(group))
    if group.get("amount"):
        which = ", in this pattern or not," if "payments" in group else ""
        sentences.append(f"All amounts between members{which} come to {number(group['amount'])}.")
    if "by_ratings" in (evidence := run.detections[group["detector"]].nodes):
        distrust = evidence["by_ratings"].to_numpy()
        share = np.mean(distrust < np.median(distrust[nodes]))
        sentences.append(f"The typical member is more distrusted than {_percent(share)} of nodes.")
    if not group.get("confident", True):
        sentences.append(
            "On its shape alone this is a weak lead: chance or an "
            "ordinary community could explain it."
        )
    return sentences


def _density(group: pd.Series) -> Iterator[str]:
    who = f"{group['size']:,} nodes"
    if group["kind"] == "block":
        who = (
            f"Two sides of {group['first_side']:,.0f} and "
            f"{group['size'] - group['first_side']:,.0f} nodes"
        )
    yield (
        f"{who} share {group['links']:,} of {group['possible']:,} possible links, "
        f"where their degrees predict {number(group['expected'])}."
    )
    if "k" in group and group["kind"] == "core":
        yield f"Each has at least {group['k']:.0f} links to the others."
    if "similarity" in group:
        yield (
            f"Their mean similarity is {group['similarity']:.2f}; "
            "the larger a region and the lower this is, the more ARISE suspects it."
        )
    if "unlikeness" in group:
        verdict = (
            "much like strangers"
            if group["unlikeness"] > UNLIKE
            else "as alike as ordinary neighbours"
        )
        yield (
            f"In their attributes they are {verdict}: {group['unlikeness']:.2f}, "
            "where linked pairs score 0 and random pairs 1."
        )
    if "strangeness" in group:
        if group["strangeness"] > STRANGE:
            yield "They have almost no other contacts in common, unlike a natural community."
        else:
            yield (
                f"{_percent(1 - group['strangeness'])} of their other contacts are "
                "shared beyond chance, as in a natural community."
            )


def _flow(run: Run, group: pd.Series, nodes: np.ndarray) -> Iterator[str]:
    hub, others = run.graph.ids[nodes[0]], count(len(nodes) - 1, "node")
    transfers = count(
        int(group["payments"]), "rating" if "rating" in run.graph.edges else "transfer"
    )
    order = ", each after the last" if group.get("in_time_order") else ""
    yield {
        "fan-in": (
            f"{hub} received {transfers} from {others} that it has no standing relation with."
        ),
        "fan-out": f"{hub} sent {transfers} to {others} that it has no standing relation with.",
        "cycle": f"{transfers} go round {len(nodes)} nodes and return to where they began{order}.",
    }[group["kind"]]
    if "duration" in group:
        span = (
            duration(group["duration"])
            if run.graph.dated
            else count(int(np.ceil(group["duration"])), "time step")
        )
        yield f"They fall within {span}."
    if "least_amount" in group:
        least, greatest = (f"{group[end]:,.2f}" for end in ("least_amount", "greatest_amount"))
        yield (
            f"Each is for about {least}."
            if least == greatest
            else f"Their amounts lie between {least} and {greatest}."
        )
    odds = np.exp(min(group["evidence"], np.log(1e6)))
    yield (
        "Given what is ordinary here, chance would put such a pattern in "
        f"{'under ' if odds > 999_999 else 'about '}1 graph in {odds:,.0f}."
    )


def node_reasons(run: Run, node: int) -> list[str]:
    sentences = []
    for group in groups_of(run, node).head(2).itertuples():
        lead = "" if group.confident is not False else ", a weak lead"
        sentences.append(
            f"It belongs to group {group.substructure}, a {group.kind} of {group.size:,}{lead}."
        )
    for name, found in run.detections.items():
        columns = (
            {"attribute": "ARISE tells it from its surroundings more easily than"}
            if name == "arise"
            else _ODDNESS
        )
        for column in columns.keys() & set(found.nodes):
            values = found.nodes[column].to_numpy()
            if (share := np.mean(values < values[node])) >= 0.9:
                sentences.append(f"{columns[column]} {_percent(share)} of nodes.")
    neighbours = run.graph.neighbours(node)
    sentences += [
        f"{row.feature}: {row.value}, against {row.neighbours} among "
        f"its neighbours and {row.graph} overall."
        for row in node_contrasts(run, node).query("contrast >= 1").head(3).itertuples()
    ]
    if (words := run.graph.sparse_attributes) is not None and len(neighbours):
        own = words[[node]].indices
        shared = np.isin(own, words[neighbours[:_SAMPLE]].indices).sum()
        usual = words.nnz / len(run.graph)
        sentences.append(
            f"It has {count(len(own), 'sparse attribute')}, where {usual:.0f} is "
            f"usual, and shares {shared} with its neighbours."
        )
    if run.graph.labels is not None and (
        bad := np.count_nonzero(run.graph.labels[neighbours] == ANOMALOUS)
    ):
        sentences.append(
            f"{bad:,} of its {count(len(neighbours), 'neighbour')} "
            f"{'is' if bad == 1 else 'are'} labelled anomalous."
        )
    if "amnet" in run.detections and len((attention := run.detections["amnet"].nodes).columns) > 2:
        high = attention.iloc[:, -1]
        sentences.append(
            f"AMNet gives {high.iloc[node]:.0%} of its attention to the "
            "high-pass filter, which picks out "
            f"differences from neighbours; the average node gets {high.mean():.0%}."
        )
    return sentences or ["Nothing about it stands out."]


def groups_of(run: Run, node: int) -> pd.DataFrame:
    slots = np.flatnonzero(run.membership.indices == node)
    return run.groups.iloc[np.searchsorted(run.membership.indptr, slots, "right") - 1]


def node_contrasts(run: Run, node: int) -> pd.DataFrame:
    """Each named feature beside that of the neighbours and of the graph, oddest first."""
    graph, neighbours = run.graph, run.graph.neighbours(node)
    near = neighbours[:: len(neighbours) // _SAMPLE + 1]
    sample = np.r_[node, near, 0 : len(graph) : len(graph) // _SAMPLE + 1]
    degree = pd.DataFrame({"neighbours": graph.degree})
    rows = [
        (
            str(name) if name in graph.attributes else name.capitalize(),
            *_contrast(column, len(near)),
        )
        for table in (graph.attributes.iloc[:, :_WIDEST], run.activity, degree)
        if len(table.columns)
        for name, column in table.iloc[sample].items()
        if pd.notna(column.iloc[0])
    ]
    table = pd.DataFrame(rows, columns=["feature", "value", "neighbours", "graph", "contrast"])
    return table.sort_values("contrast", ascending=False, ignore_index=True)


def _contrast(column: pd.Series, neighbours: int) -> tuple[str, str, str, float]:
    """The column holds the node, then its neighbours, then a sample of the graph."""
    if is_categorical(column) or pd.api.types.is_bool_dtype(column):
        own = column.iloc[0]
        near, everyone = (
            part.value_counts(normalize=True).dropna()
            for part in (column.iloc[1 : neighbours + 1], column.iloc[neighbours + 1 :])
        )
        usual = [
            f"{s.idxmax()} ({s.max():.0%})" if s.sum() else "nothing" for s in (near, everyone)
        ]
        gap = (
            (near.max() - near.get(own, 0)) * (1 - everyone.get(near.idxmax(), 0))
            if near.sum()
            else 0
        )
        return str(own), usual[0], usual[1], 2.5 * float(gap)
    values = as_numbers(column)
    near, everyone = (part[~np.isnan(part)] for part in np.split(values[1:], [neighbours]))
    everyone = np.r_[everyone, values[0]]
    low, middle, high = np.quantile(everyone, [0.1, 0.5, 0.9])
    local = np.median(near) if len(near) else np.nan
    scale = (high - low) / 2 or everyone.std() or 1
    own, around = np.arcsinh((np.array([values[0], local]) - middle) / scale)
    dated = pd.api.types.is_datetime64_any_dtype(column)
    value, nearby, overall = (
        "nothing"
        if np.isnan(v)
        else f"{pd.Timestamp(v, unit='s'):%Y-%m-%d}"
        if dated
        else number(v)
        for v in (values[0], local, middle)
    )
    return value, nearby, overall, float(np.nanmean([abs(own), abs(own - around)]))


def _percent(share: float) -> str:
    return f"{np.floor(share * 1000) / 10:g}%" if share >= 0.99 else f"{np.floor(share * 100):.0f}%"
