import networkx as nx
import numpy as np
import pandas as pd
import pytest

import gadengine
from gadengine import InputError, Library
from gadengine.review import group_queue


@pytest.fixture
def verdicts(sample):
    return Library().verdicts(sample)


def test_the_latest_verdict_stands_and_undo_restores_the_one_before(sample_run, verdicts):
    members = sample_run.members_of(1)

    def status():
        return group_queue(sample_run, verdicts).set_index("substructure").loc[1, "status"]

    verdicts.record(members[:2], "confirmed")
    assert status() == "unreviewed"
    verdicts.record(members, "dismissed", "a family")
    assert status() == "dismissed"
    verdicts.undo()
    assert verdicts.labels()[sample_run.graph.positions(members)].tolist() == [1, 1] + [-1] * (
        len(members) - 2
    )


def test_verdicts_follow_ids_on_the_same_data_only():
    edges = pd.DataFrame({"source": list("abcd"), "target": list("bcde")})
    graph = gadengine.as_graph(edges)
    Library().verdicts(graph).record(["b"], "confirmed")
    reordered = gadengine.as_graph(nx.path_graph("edcba"))
    assert reordered.ids[Library().verdicts(reordered).labels() == 1].tolist() == ["b"]
    assert Library().verdicts(gadengine.as_graph(nx.path_graph("acbde"))).log().empty


@pytest.mark.parametrize(
    "nodes",
    [[3760, 3759], ["3760", "3759"], np.array([3760, 3759]), pd.Series([3760, 3759])],
    ids=repr,
)
def test_numbers_are_ids_and_never_positions(nodes):
    verdicts = Library().verdicts(gadengine.as_graph(nx.path_graph(range(100, 4100))))
    verdicts.record(nodes, "confirmed")
    assert verdicts.standing()["node"].tolist() == ["3760", "3759"]
    assert verdicts.graph.ids[verdicts.labels() == 1].tolist() == ["3759", "3760"]


@pytest.mark.parametrize(("nodes", "words"), [([5], "no node '5'"), ([], "at least one node")])
def test_a_verdict_on_no_node_is_refused_and_nothing_is_saved(verdicts, nodes, words):
    with pytest.raises(InputError, match=words):
        verdicts.record(nodes, "confirmed")
    assert verdicts.log().empty
