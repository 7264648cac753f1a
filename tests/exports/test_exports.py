import csv
import io
from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import gadengine
from gadengine import Library
from gadengine.exports import export_group, export_table, html_report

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


def test_the_rows_of_a_run_without_groups_export():
    run = gadengine.detect(gadengine.io.Upload("a.csv", b"source,target,amount\na,b,1\nb,c,2"))
    content = gadengine.exports.export_table(run, gadengine.Library().verdicts(run), "rows", "csv")
    assert content.count(b"unreviewed") == 2
