from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp

import gadengine
from gadengine.features import Features
from gadengine.features.encoding import Components, TableEncoder


def test_activity_matches_pandas(sample):
    table, rows = Features.of(sample).activity_table, sample.edges
    sent = rows.groupby("source")["amount"]
    for column, expected in {
        "edges out": sent.size(),
        "total amount sent": sent.sum(),
        "spread of amounts sent": sent.std(ddof=0),
    }.items():
        assert np.allclose(table.loc[expected.index, column], expected, rtol=1e-4, atol=1e-3)
    events = rows.melt("time", ["source", "target"]).sort_values("time")
    days = (events["time"] - events["time"].min()).dt.total_seconds() / 86_400
    span = days.groupby(events["value"]).agg(np.ptp)
    assert np.allclose(table.loc[span.index, "activity span in days"], span, atol=1e-3)
    gaps = days[events["value"] == 7].diff().dropna().to_numpy()
    assert table.loc[7, "burstiness"] == pytest.approx(
        (gaps.std() - gaps.mean()) / (gaps.std() + gaps.mean()), abs=1e-4
    )


def test_signs_and_reciprocity():
    edges = pd.DataFrame({"source": list("abac"), "target": list("bacb"), "rating": [5, -3, 1, -2]})
    table = Features.of(gadengine.as_graph(edges)).activity_table
    assert table["negative ratings received"].tolist() == [1, 1, 0]
    assert table["reciprocity"].tolist() == [0.5, 0.5, 0]


def test_columns_of_every_kind_encode_to_finite_numbers():
    table = pd.DataFrame(
        {
            "huge": [1e30, 2e30, 5e29, -1e30],
            "gaps": [1.0, np.nan, 3.0, 4.0],
            "constant": 7,
            "empty": np.nan,
            "kind": pd.Categorical(["a", "a", "b", None]),
            "flag": pd.array([True, None, False, True]),
            "day": pd.to_datetime(["2024-01-01", None, "2024-03-01", "2025-01-01"]),
        }
    )
    encoder = TableEncoder()
    assert np.isfinite(encoder.fit_transform(table)).all()
    assert {part.column for part in encoder.parts} == {"huge", "gaps", "kind", "flag", "day"}


def test_encoding_ignores_units():
    values = np.random.default_rng(0).lognormal(size=200)
    block = TableEncoder().fit_transform(pd.DataFrame({"euros": values, "cents": 100 * values + 5}))
    assert np.allclose(*block.T, atol=1e-4)


def test_leading_components_keep_the_geometry_of_a_low_rank_matrix():
    rng = np.random.default_rng(0)
    matrix = (rng.random((80, 10)) @ rng.normal(size=(10, 300))).astype(np.float32)
    reduced = Components().fit_transform(sp.csr_array(matrix))
    assert np.allclose(reduced @ reduced.T, matrix @ matrix.T, rtol=1e-2, atol=1)


def test_later_rows_are_encoded_as_the_first_ones_were(sample):
    encoder = TableEncoder()
    whole = encoder.fit_transform(sample.attributes)
    shops = (sample.attributes["segment"] == "shop").to_numpy()
    later = sample.attributes[shops].iloc[:, ::-1].assign(segment="shop", new_column=1.0)
    assert np.array_equal(encoder.transform(later), whole[shops])
    with pytest.raises(gadengine.InputError, match="'balance' held numbers"):
        encoder.transform(later.assign(balance="high"))


def test_another_graphs_words_get_the_topics_of_the_first(communities):
    words = sp.random_array((600, 200), density=0.05, dtype=np.float32, rng=0).tocsr()
    first = Features.of(replace(communities, sparse_attributes=words))
    repeated = replace(communities, sparse_attributes=words[np.arange(600) % 5])
    assert first.profile.shape == (600, 12 + 64)
    assert np.allclose(Features.of(repeated, first.encoders).profile[:5], first.profile[:5])
    with pytest.raises(gadengine.InputError, match="200 sparse attributes"):
        _ = Features.of(communities, first.encoders).profile
