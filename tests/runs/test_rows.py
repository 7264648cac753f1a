"""Learning from labelled rows, and what is saved of it."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gadengine
from benchmarks.adversaries import clean_payments
from gadengine.detectors.trees.inputs import RowInputs
from gadengine.graph import TEST
from gadengine.graph.splits import row_split
from gadengine.kernels.windows import Timeline
from gadengine.review import follow_money, row_reasons


@pytest.fixture(scope="module")
def table():
    graph = gadengine.inject(
        clean_payments(800, 0), gadengine.Injection(0, attribute_anomalies=0, schemes=20), 1
    )
    rows = graph.events.drop(columns="row").assign(is_laundering=graph.event_labels)
    return rows.sample(frac=1, random_state=0, ignore_index=True)


@pytest.fixture(scope="module")
def run(table, quick):
    return gadengine.detect(table, quick)


def test_the_latest_rows_are_held_out_and_their_labels_change_no_score(table, run, quick):
    held_out = row_split(run.graph) == TEST
    assert table["time"][held_out].min() > table["time"][~held_out].max()
    assert held_out.mean() == pytest.approx(0.2, abs=0.01)
    assert run.evaluate_rows().basis.startswith(f"{held_out.sum():,} held-out rows")
    for labels in (1 - table["is_laundering"], np.nan):
        other = gadengine.detect(
            table.assign(is_laundering=table["is_laundering"].mask(held_out, labels)), quick
        )
        pd.testing.assert_frame_equal(run.rows(), other.rows(), check_exact=True)
        pd.testing.assert_frame_equal(run.scores(), other.scores(), check_exact=True)


def test_a_rows_own_label_never_reaches_its_features(run):
    def features(labels, row):
        graph = replace(run.graph, event_labels=labels)
        return np.ravel(list(RowInputs(graph, gadengine.Features.of(graph), 5).at([row]).values()))

    labels, taught = run.graph.event_labels, row_split(run.graph) != TEST
    for row in (np.flatnonzero(taught & (labels == label))[0] for label in (0, 1)):
        flipped = labels.copy()
        flipped[row] ^= 1
        np.testing.assert_array_equal(features(labels, row), features(flipped, row))


def test_rows_are_saved_in_the_inputs_order_and_reopen_with_their_reasons(
    table, run, tmp_path, planted
):
    gadengine.save_run(run, tmp_path)
    saved, reopened = pd.read_csv(tmp_path / "rows.csv"), gadengine.load_run(tmp_path)
    assert saved["row"].tolist() == list(range(1, len(table) + 1))
    assert table["is_laundering"][saved["score"].nlargest(50).index].mean() > 0.9
    pd.testing.assert_frame_equal(reopened.rows(), run.rows())
    said = row_reasons(reopened, saved["score"].idxmax() + 1)
    assert any(sentence.startswith("What raises its learned score") for sentence in said)
    gadengine.save_run(gadengine.detect(planted, "rings"), tmp_path)
    assert not (tmp_path / "rows.csv").exists()


@given(st.integers(0, 1000))
def test_window_sums_are_those_of_a_plain_filter(seed):
    rng, reaches = np.random.default_rng(seed), np.array([0, 2.0, 7])
    account, time, weights = (
        rng.integers(5, size=60),
        rng.integers(20, size=60) * 1.0,
        rng.random((60, 2)),
    )
    near = (account[:, None] == account) & (np.abs(time[:, None] - time) <= reaches[:, None, None])
    sums = Timeline.of(account, time, weights, 5).around(account, time, reaches)
    np.testing.assert_allclose(sums, (near @ weights).swapaxes(0, 1), rtol=1e-5)


def test_money_is_followed_in_order_of_time_only():
    rows = [
        ("a", "b", 900, 5),
        ("b", "early", 900, 4),
        ("b", "coffee", 3, 6),
        ("b", "c", 880, 7),
        ("b", "late", 500, 9),
        ("c", "d", 400, 7),
        ("c", "e", 470, 8),
        ("z", "a", 950, 2),
        ("y", "a", 950, 6),
    ]
    graph = gadengine.as_graph(pd.DataFrame(rows, columns=["from", "to", "amount", "time"]))
    assert follow_money(graph, 1)[["target", "hop"]].to_numpy().tolist() == [
        ["b", 0],
        ["c", 1],
        ["d", 2],
        ["e", 2],
    ]
    assert follow_money(graph, 7, backwards=True)["source"].tolist() == ["z", "a", "b", "c"]
    with pytest.raises(gadengine.InputError, match="has no row 10"):
        follow_money(graph, 10)
