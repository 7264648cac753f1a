"""The evidence that scored a group or a node, in words."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from gadengine.detectors.detection import Detection, link_sentence
from gadengine.detectors.rings.groups import STRANGE, UNLIKE
from gadengine.graph import Graph
from gadengine.wording import count, duration, percent, standing

_ODDNESS = {
    "by_attributes": "Its attributes are odder, for its place in the graph, than those of",
    "by_activity": "Its activity is more extreme than that of",
    "by_ratings": "It and its friends are more distrusted than",
    "by_structure": "Its position in the graph is more extreme than that of",
}


def explain_node(found: Detection, position: int) -> Iterator[str]:
    for column, opening in _ODDNESS.items():
        if column in found.nodes:
            yield from standing(opening, found.nodes[column].to_numpy(), position)


def explain_group(
    graph: Graph, found: Detection, group: pd.Series, members: np.ndarray
) -> Iterator[str]:
    if "payments" in group:
        yield from _flow(graph, group, members)
    else:
        yield link_sentence(group)
        yield from _company(group)
    if "by_ratings" in found.nodes:
        distrust = found.nodes["by_ratings"].to_numpy()
        share = np.mean(distrust < np.median(distrust[members]))
        yield f"The typical member is more distrusted than {percent(share)} of nodes."


def _company(group: pd.Series) -> Iterator[str]:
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
                f"{percent(1 - group['strangeness'])} of their other contacts are "
                "shared beyond chance, as in a natural community."
            )


def _flow(graph: Graph, group: pd.Series, nodes: np.ndarray) -> Iterator[str]:
    hub, others = graph.ids[nodes[0]], count(len(nodes) - 1, "node")
    transfers = count(int(group["payments"]), "rating" if "rating" in graph.edges else "transfer")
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
            if graph.dated
            else count(int(np.ceil(group["duration"])), "time step")
        )
        yield f"They fall within {span}."
    if "least_amount" in group:
        least, greatest = (
            f"{group[end]:,.2f} {group.get('currency', '')}".strip()
            for end in ("least_amount", "greatest_amount")
        )
        yield (
            f"Each is for {least}."
            if least == greatest
            else f"Their amounts lie between {least} and {greatest}."
        )
    odds = np.exp(min(group["evidence"], np.log(1e6)))
    yield (
        "Given what is ordinary here, chance would put such a pattern in "
        f"{'under ' if odds > 999_999 else 'about '}1 graph in {odds:,.0f}."
    )
