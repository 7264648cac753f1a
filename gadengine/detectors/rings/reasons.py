"""The evidence that scored a group or a node, in words."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from gadengine.detectors.detection import Detection, link_sentence
from gadengine.graph import Graph
from gadengine.wording import standing

_NOTABLE = 3  # nats

_ODDNESS = {
    "by_ratings": "It and its friends are more distrusted than",
    "by_dissent": "Its ratings lie further from the others on the same items than those of",
    "by_attributes": "Its attributes are odder, for its place in the graph, than those of",
    "by_activity": "Its activity is more extreme than that of",
    "by_structure": "Its position in the graph is more unusual than that of",
}


def explain_node(found: Detection, position: int) -> Iterator[str]:
    if "by_association" in found.nodes and found.nodes["by_association"].iloc[position] > 0:
        yield "It deals with members of schemes far more than other accounts as busy do."
    for column, opening in _ODDNESS.items():
        if column in found.nodes:
            yield from standing(opening, found.nodes[column].to_numpy(), position)


def explain_row(found: Detection, position: int) -> Iterator[str]:
    row = found.tables["rows"].iloc[position]
    if row["passed_on"] > _NOTABLE:
        yield f"Its money is passed straight on, or just came in, {_by_chance(row['passed_on'])}."
    if row["in_loop"] > _NOTABLE:
        yield f"With three other first contacts it closes a loop, {_by_chance(row['in_loop'])}."
    if row.get("by_association", -1) > 0:
        yield "Both accounts deal with members of schemes far more than others as busy do."


def _by_chance(nats: float) -> str:
    rows = "a million" if nats > np.log(1e6) else f"{float(f'{np.exp(nats):.1g}'):,.0f}"
    return f"as happens by chance to 1 row in {rows}{' or fewer' * (rows == 'a million')}"


def explain_group(
    graph: Graph, found: Detection, group: pd.Series, members: np.ndarray
) -> Iterator[str]:
    if "by_association" in group:
        yield "Its accounts deal with members of other schemes far more than others as busy do."
    elif group.get("in_time_order"):
        yield "Each hop follows the last, sooner and closer in amount than chance gives."
    elif "moments" in group:
        yield (
            f"{len(members):,} nodes act in lockstep: at {group['moments']:,.0f} moments several "
            "reach one target together."
        )
    elif group.get("shared") == "profile":
        yield f"{len(members):,} nodes have the same rare profile, or very nearly."
    elif group["kind"] in ("ring", "block"):
        yield link_sentence(group)
        yield from _company(group)


def _company(group: pd.Series) -> Iterator[str]:
    if "layer" in group:
        yield f"This counts only {group['layer']}."
    if "clones" in group:
        yield "Their profiles are more alike than those of friends ever are."
    elif group.get("likeness") == 0:
        yield "Unlike most who are linked, they are no more alike than strangers."
    elif "likeness" in group:
        yield (
            "Their profiles resemble each other, as those of friends do."
            if group["likeness"] > 0.5
            else "Their profiles resemble each other a little."
        )
    if "closeness" in group:
        yield (
            "They share other contacts no more than chance gives, unlike a natural community."
            if round(group["closeness"], 1) == 1
            else f"They share other contacts {group['closeness']:.1f} times as often as by chance."
        )
