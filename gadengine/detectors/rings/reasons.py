"""The evidence that scored a group or a node, in words."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from gadengine.detectors.detection import Detection, link_sentence
from gadengine.graph import Graph
from gadengine.wording import count, duration, percent, standing

_ODDNESS = {
    "by_ratings": "It and its friends are more distrusted than",
    "by_dissent": "Its ratings lie further from the others on the same items than those of",
    "by_attributes": "Its attributes are odder, for its place in the graph, than those of",
    "by_activity": "Its activity is more extreme than that of",
    "by_structure": "Its position in the graph is more unusual than that of",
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
    elif "moments" in group:
        yield (
            f"{len(members):,} nodes act in lockstep: at {group['moments']:,.0f} moments several "
            f"reach one target together, in {group['links']:,} rows."
        )
    elif group.get("shared") == "profile":
        yield f"{len(members):,} nodes have the same rare profile, or very nearly."
    elif "shared" not in group:
        yield link_sentence(group)
        yield from _company(group)
    if "by_ratings" in found.nodes:
        distrust = found.nodes["by_ratings"].to_numpy()
        share = np.mean(distrust < np.median(distrust[members]))
        yield f"The typical member is more distrusted than {percent(share)} of nodes."


def _company(group: pd.Series) -> Iterator[str]:
    if "layer" in group:
        yield f"This counts only {group['layer']}."
    if "clones" in group:
        yield "Their profiles are more alike than those of friends ever are."
    elif group.get("likeness") == 0:
        yield "In their attributes they are much like strangers."
    elif "likeness" in group:
        yield f"In their attributes they are {group['likeness']:.0%} as alike as neighbours are."
    if "closeness" in group:
        yield (
            "They share other contacts no more than chance gives, unlike a natural community."
            if round(group["closeness"], 1) == 1
            else f"They share other contacts {group['closeness']:.1f} times as often as by chance."
        )


def _flow(graph: Graph, group: pd.Series, nodes: np.ndarray) -> Iterator[str]:
    hub, others = graph.ids[nodes[0]], count(len(nodes) - 1, "node")
    transfers = count(int(group["payments"]), "rating" if "rating" in graph.edges else "transfer")
    order = ", each after the last" if group.get("in_time_order") else ""
    yield {
        "fan-in": f"{hub} received {transfers} from {others}.",
        "fan-out": f"{hub} sent {transfers} to {others}.",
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
