import csv
import io
from dataclasses import replace
from itertools import combinations

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import gadengine
from gadengine import InputError, Library
from gadengine.exports.drawing import MOST_EXPANDED, MOST_MEMBERS, draw
from gadengine.exports.report import html_report
from gadengine.exports.tables import export_group, export_table
from gadengine.review.exploration import paths_to, search, source_rows
from gadengine.review.queues import group_queue, node_queue
from gadengine.review.reasons import node_contrasts


@pytest.fixture
def verdicts(sample):
    return Library().verdicts(sample)


def test_the_latest_verdict_stands_and_undo_restores_the_one_before(sample_run, verdicts):
    members = sample_run.members_of(1)

    def status():
        return group_queue(sample_run, verdicts.labels()).set_index("substructure").loc[1, "status"]

    verdicts.record(members[:2], "confirmed")
    assert status() == "partly reviewed"
    verdicts.record(members, "dismissed", "a family")
    assert status() == "dismissed"
    verdicts.undo()
    assert verdicts.labels()[members].tolist() == [1, 1] + [-1] * (len(members) - 2)


def test_verdicts_follow_ids_on_the_same_data_only():
    edges = pd.DataFrame({"source": list("abcd"), "target": list("bcde")})
    graph = gadengine.as_graph(edges)
    Library().verdicts(graph).record(graph.positions(["b"]), "confirmed")
    reordered = gadengine.as_graph(nx.path_graph("edcba"))
    assert reordered.ids[Library().verdicts(reordered).labels() == 1].tolist() == ["b"]
    assert Library().verdicts(gadengine.as_graph(nx.path_graph("acbde"))).log().empty


def test_learning_from_verdicts_lifts_nodes_like_the_confirmed(communities):
    suspect = communities.attributes["x0"].to_numpy() > communities.attributes["x0"].quantile(0.8)
    first = gadengine.detect(communities)
    labels = np.where(np.arange(600) % 6 == 0, suspect, -1).astype(np.int8)
    learned = gadengine.learn(first, labels)
    assert {"amnet", "trees"} <= set(learned.detections)
    assert learned.graph.labels is None
    before, after = (
        suspect[np.argsort(np.where(labels < 0, -run.score(), np.inf))[:50]].mean()
        for run in (first, learned)
    )
    assert after > max(2 * before, 0.7)
    with pytest.raises(InputError, match="Confirm at least one"):
        gadengine.learn(first, np.minimum(labels, 0))


def test_the_node_queue_is_the_head_of_the_scores(sample_run, verdicts):
    queue = node_queue(sample_run, verdicts.labels(), 30, 0.4)
    assert queue["node"].tolist() == sample_run.scores(0.4)["node"].head(30).tolist()


def test_a_groups_reasons_and_money_agree_with_its_rows(sample_run):
    group = sample_run.groups.query("kind == 'ring'").iloc[0]
    rows = source_rows(sample_run.graph, sample_run.members_of(group["substructure"]))
    links = nx.from_pandas_edgelist(rows).number_of_edges()
    assert (
        f"share {links} of {group['possible']} possible links"
        in gadengine.group_reasons(sample_run, group["substructure"])[0]
    )
    assert group["amount"] == pytest.approx(rows["amount"].sum())


def test_a_nodes_reasons_name_what_is_odd(communities):
    attributes = communities.attributes.copy()
    attributes.loc[5, "x3"] = 900
    run = gadengine.detect(replace(communities, attributes=attributes))
    assert node_contrasts(run, 5)["feature"][0] == "x3"
    assert any(reason.startswith("x3: 900, against") for reason in gadengine.node_reasons(run, 5))


def test_search_puts_the_exact_id_first_and_reads_no_pattern(communities):
    assert communities.ids[search(communities, "n5")][0] == "n5"
    assert len(search(communities, "N59")) == 11
    assert len(search(communities, "n.*")) == 0


def test_paths_are_the_shortest_to_the_nearest_known_bad(communities):
    wanted = np.arange(600) % 97 == 0
    distance = nx.single_source_shortest_path_length(
        network := nx.from_scipy_sparse_array(communities.adjacency), 1
    )
    paths = paths_to(communities, np.array([1]), wanted, 3)
    assert [len(path) - 1 for path in paths] == sorted(
        distance[node] for node in np.flatnonzero(wanted)
    )[:3]
    assert all(nx.is_path(network, path.tolist()) and wanted[path[-1]] for path in paths)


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


ODD_IDS = [
    "=1+1",
    "+cmd",
    "@sum",
    "-2+3",
    "<script>alert(1)</script>",
    'a,"b";=c',
    "007",
    "-5",
    "bell\x07",
]


@pytest.fixture
def odd(communities):
    graph = gadengine.inject(
        communities, gadengine.Injection(1, len(ODD_IDS), attribute_anomalies=0)
    )
    ids = graph.ids.to_numpy(object).copy()
    ids[graph.planted_rings == 1] = ODD_IDS
    run = gadengine.detect(
        replace(graph, ids=pd.Index(ids, dtype=str), title="<b>title</b>"), ["rings"]
    )
    verdicts = Library().verdicts(run.graph)
    verdicts.record(run.members_of(1), "confirmed", "=HYPERLINK(<i>)")
    return run, verdicts


@pytest.mark.parametrize("table", ["scores", "members", "verdicts"])
def test_no_csv_cell_runs_as_a_formula_and_parquet_is_exact(odd, table):
    cells = {
        cell
        for row in csv.reader(io.StringIO(export_table(*odd, table, "csv").decode()))
        for cell in row
    }
    assert {"'=1+1", "'+cmd", "'@sum", "'-2+3", 'a,"b";=c', "007", "-5"} <= cells
    assert not any(cell.startswith(("=", "@", "+")) for cell in cells)
    assert set(ODD_IDS) <= set(
        pd.read_parquet(io.BytesIO(export_table(*odd, table, "parquet")))["node"]
    )


@pytest.mark.parametrize(("form", "read"), [("graphml", nx.read_graphml), ("gexf", nx.read_gexf)])
def test_a_group_exports_for_gephi(odd, form, read):
    network = read(io.BytesIO(export_group(*odd, 1, form)))
    assert set(network) == {*ODD_IDS[:-1], "bell\\x07"}
    assert network.number_of_edges() == 36
    assert network.nodes["007"]["status"] == "confirmed"


def test_the_report_holds_the_findings_as_text(odd):
    page = html_report(*odd)
    assert "9 nodes share 36 of 36" in page
    assert "&lt;script&gt;alert(1)" in page
    assert "=HYPERLINK(&lt;i&gt;)" in page
    assert not any(part in page for part in ("<script", "<b>", "<i>", "http://", "https://"))


def test_exported_verdicts_read_back_as_the_same_labels(odd, tmp_path):
    run, verdicts = odd
    verdicts.record(run.members_of(1)[:4], "dismissed")
    (tmp_path / "v.parquet").write_bytes(export_table(run, verdicts, "verdicts", "parquet"))
    relabelled = gadengine.as_graph(run.graph.without_truth(), labels=tmp_path / "v.parquet")
    assert np.array_equal(relabelled.labels, verdicts.labels())


@pytest.mark.parametrize("kind", ["cycle", "fan-in", "fan-out"])
def test_a_drawing_marks_the_edges_of_its_flow(sample_run, kind):
    group = sample_run.groups[sample_run.groups["kind"] == kind].iloc[0]
    edges = draw(sample_run, sample_run.score(), substructure=group["substructure"]).edges
    assert edges["in_flow"].sum() == group["size"] - (kind != "cycle")
