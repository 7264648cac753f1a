from itertools import combinations

import pandas as pd
import pytest

import gadengine
from gadengine.exports.drawing import MOST_EXPANDED, MOST_MEMBERS, draw


def test_a_hub_and_a_large_group_are_drawn_in_part_and_say_so():
    hub = [(0, leaf) for leaf in range(1, 100_001)]
    run = gadengine.detect(
        pd.DataFrame([*hub, *combinations(range(1, 101), 2)], columns=["source", "target"])
    )
    group = draw(run, run.score(), substructure=1)
    assert (group.nodes["role"] == "member").sum() == MOST_MEMBERS
    assert "of 100 members" in group.notes[0]
    before, after = (draw(run, run.score(), node=0, expanded=opened) for opened in ([], [0]))
    assert len(after.nodes) == len(before.nodes) + MOST_EXPANDED
    assert "not drawn" in after.notes[-1]
    assert after.nodes.loc[before.nodes.index, ["x", "y"]].equals(before.nodes[["x", "y"]])


@pytest.mark.parametrize("kind", ["cycle", "fan-in", "fan-out"])
def test_a_drawing_marks_the_edges_of_its_flow(sample_run, kind):
    group = sample_run.groups[sample_run.groups["kind"] == kind].iloc[0]
    edges = draw(sample_run, sample_run.score(), substructure=group["substructure"]).edges
    assert edges["in_flow"].sum() == group["size"] - (kind != "cycle")
