"""What a researcher takes home from a run: arrays, tables, figures, and a comparison."""

import io
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
import torch
from sklearn.decomposition import PCA
from sklearn.metrics import roc_auc_score

import gadengine
from gadengine import InputError, detect
from gadengine.cli import main
from gadengine.exports import export_figure, export_group, export_table, html_report
from gadengine.exports.tables import TABLES, tables_of
from gadengine.graph import TEST
from gadengine.review import compare_runs, embedding_map
from gadengine.runs.run import Project


def table(run, name, **more):
    content = export_table(run, gadengine.Library().verdicts(run), name, "parquet", **more)
    return pd.read_parquet(io.BytesIO(content))


def test_embeddings_are_what_the_detectors_score_from(sample_run):
    weights = sample_run.detectors["amnet"].weights_
    logits = torch.tensor(sample_run.embeddings("amnet")) @ weights["classifier.weight"][0]
    assert (logits + weights["classifier.bias"]).numpy() == pytest.approx(
        sample_run.score("amnet"), abs=1e-4
    )
    group = sample_run.groups.query("detector == 'arise'").nsmallest(1, "size").iloc[0]
    members = sample_run.graph.positions(sample_run.members_of(group["substructure"]))
    unit = torch.nn.functional.normalize(torch.tensor(sample_run.embeddings("arise")[members]))
    pairs = (unit @ unit.T).numpy()[np.triu_indices(len(members), 1)]
    assert pairs.mean() == pytest.approx(group["similarity"], abs=1e-4)


def test_arrays_survive_a_save_and_go_to_files_with_their_ids(sample_run, tmp_path):
    gadengine.save_run(sample_run, tmp_path / "run")
    run = gadengine.load_run(tmp_path / "run")
    assert tables_of(run) == list(TABLES)
    found = table(run, "embeddings", ranking="amnet").set_index("node")
    assert found.index.tolist() == run.graph.ids.tolist()
    assert (found.to_numpy() == sample_run.embeddings("amnet")).all()
    assert table(run, "attention").iloc[:, 1:].sum(axis=1).to_numpy() == pytest.approx(1, abs=1e-5)
    assert list(table(run, "filters")) == ["frequency", "filter_0", "filter_1"]
    auc = table(run, "metrics").set_index("ranking").loc["amnet", "auc"]
    curve = table(run, "curves").query("ranking == 'amnet'")
    assert np.trapezoid(curve["recall"], curve["false_alarm_rate"]) == pytest.approx(auc, abs=1e-3)
    assert list(table(run, "precision")) == ["measured_on", "k", "ranking", "precision"]
    assert (
        main(["export", str(tmp_path / "run"), "--figure", "pr", "--out", str(tmp_path / "pr.svg")])
        == 0
    )
    assert (tmp_path / "pr.svg").read_bytes() == export_figure(run, "pr")


def test_what_a_run_lacks_is_said(communities):
    run = detect(communities)
    assert tables_of(run)[-1] == "history"
    for name, words in (("embeddings", "ARISE or AMNet"), ("curves", "no labelled")):
        with pytest.raises(InputError, match=words):
            table(run, name)


def test_the_map_is_scikit_learns_pca_and_keeps_the_highest_nodes(sample_run):
    nodes = embedding_map(sample_run, "amnet", most=300)
    assert len(nodes) == 300 and set(np.argsort(-sample_run.score("amnet"))[:50]) < set(nodes.index)
    vectors = sample_run.embeddings("amnet")[nodes.index]
    expected = PCA(2).fit_transform(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))
    assert nodes[["x", "y"]].abs().to_numpy() == pytest.approx(abs(expected), abs=1e-3)
    assert embedding_map(sample_run, "amnet", "t-sne", 100)["x"].nunique() > 90


def test_figures_are_well_formed_and_draw_the_measured_curve(sample_run):
    for name in ("pr", "precision", "filters", "roc"):
        figure = ElementTree.fromstring(export_figure(sample_run, name))
    assert "Default ranking" in "".join(figure.itertext())
    points = figure.findall(".//{*}polyline")[0].get("points").split()
    x, y = np.array([point.split(",") for point in points], float).T
    area = np.trapezoid((y[0] - y) / np.ptp(y), (x - x[0]) / np.ptp(x))
    assert area == pytest.approx(sample_run.evaluate().metrics["auc"].iloc[-1], abs=2e-3)
    verdicts = gadengine.Library().verdicts(sample_run)
    assert html_report(sample_run, verdicts, top=1).count("<polyline") == 3 * 7


def test_a_drawing_keeps_ids_as_text(planted):
    run = detect(replace(planted, ids="<b>\x01&" + planted.ids), "rings")
    drawing = ElementTree.fromstring(export_group(run, gadengine.Library().verdicts(run), 1, "svg"))
    assert r"<b>\x01&n" in "".join(drawing.itertext())


def test_two_runs_are_compared_on_nodes_that_neither_learned_from(sample_run, sample):
    other = detect(sample.without_truth(), "rings", alpha=0.1)
    found = compare_runs(sample_run, other, top=5)
    test = sample_run.split == TEST
    expected = roc_auc_score(sample.labels[test], other.score()[test])
    assert found.together.metrics.loc["second", "auc"] == pytest.approx(expected)
    assert found.settings.set_index("setting").loc["alpha"].tolist() == ["0.8", "0.1"]
    assert not {"rings.flows", "amnet.order"} & set(found.settings["setting"])
    ranks = [
        pd.Series(run.score(), sample.ids).rank(ascending=False) for run in (sample_run, other)
    ]
    assert found.nodes["node"][:1].item() == np.log(ranks[0] / ranks[1]).abs().idxmax()


def test_runs_are_matched_by_id_and_may_share_nothing(planted, planted_twin, tmp_path, capsys):
    planted = replace(planted, ids=planted.ids + "-account")
    run = detect(planted, "rings")
    moved = compare_runs(run, detect(replace(planted, ids=planted.ids[::-1]), "rings"))
    first = moved.nodes.iloc[0]
    mirrored = planted.ids[::-1][planted.positions(first["node"])[0]]
    assert first["second_rank"] == run.scores().set_index("node").loc[mirrored, "rank"]
    assert compare_runs(run, run).nodes.empty
    for name, own in (("a", run), ("b", detect(planted_twin, "rings"))):
        gadengine.save_run(own, tmp_path / name)
    assert main(["compare", str(tmp_path / "a"), str(tmp_path / "b")]) == 0
    assert "of 0 shared nodes" in capsys.readouterr().out


def test_graphs_that_only_number_their_nodes_alike_share_none(planted, planted_twin):
    numbers = pd.Index(np.arange(600).astype(str))
    runs = [detect(replace(graph, ids=numbers), "rings") for graph in (planted, planted_twin)]
    shuffled = np.random.default_rng(0).permutation(numbers)
    stranger = detect(replace(planted_twin, ids=pd.Index(shuffled)), "rings")
    assert compare_runs(runs[0], stranger).shared == 0
    assert compare_runs(runs[1], runs[1]).shared == 600
    filed = (replace(run, project=Project("cards", "key")) for run in (runs[0], stranger))
    assert compare_runs(*filed).shared == 600
