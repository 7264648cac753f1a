from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from sklearn.metrics import roc_auc_score

from gadengine.errors import InputError
from gadengine.experiments.injection import PAPER_RATIOS, inject
from gadengine.experiments.shuffling import shuffle_edges
from gadengine.graph import ANOMALOUS, NORMAL, Graph
from gadengine.options import Injection

SIZE = 2000
RINGS_ONLY = Injection(attribute_anomalies=0)
BLOCKS_ONLY = Injection(rings=0, attribute_anomalies=0, blocks=3, block_size=10)


def graph_of(source, target, size=SIZE, **fields):
    edges = pd.DataFrame({"source": source, "target": target}).query("source != target")
    return Graph(pd.RangeIndex(size), edges.reset_index(drop=True), **fields)


@pytest.fixture
def rng():
    return np.random.default_rng(1)


@pytest.fixture
def bare(rng):
    return graph_of(*rng.integers(SIZE, size=(2, 4000)))


@pytest.fixture
def documents(bare, rng):
    """Four topics with their own words, and documents of very different lengths."""
    row = np.arange(SIZE).repeat(rng.integers(5, 60, SIZE))
    word = row % 4 * 100 + rng.integers(100, size=len(row))
    words = sp.csr_array((np.ones(len(row), bool), (row, word)))
    return replace(bare, sparse_attributes=words.astype(np.float32))


@pytest.fixture
def table(bare, rng):
    attributes = pd.DataFrame(
        {
            "balance": np.where(rng.random(SIZE) < 0.1, np.nan, rng.lognormal(8, 1, SIZE)),
            "visits": pd.array(rng.integers(50, size=SIZE), "Int64"),
            "region": pd.Categorical(rng.choice(["north", "south", None], SIZE)),
            "plan": rng.choice(["free", "paid"], SIZE),
            "verified": rng.random(SIZE) < 0.8,
            "opened": pd.to_datetime(rng.integers(10**9, size=SIZE), unit="s", utc=True),
            "empty": np.nan,
        }
    )
    return replace(bare, attributes=attributes)


@pytest.fixture
def payments(bare, rng):
    rows = len(bare.edges)
    edges = bare.edges.assign(
        amount=rng.lognormal(3, 1, rows),
        rating=rng.choice([-10.0, -1.0, 2.0, 5.0], rows),
        time=pd.to_datetime(rng.integers(10**6, size=rows), unit="s"),
        row=np.arange(rows) + 2,
    )
    details = pd.DataFrame({"reference": 2**62 + np.arange(rows), "memo": "rent"})
    return replace(bare, events=edges, event_attributes=details, directed=True)


def planted_rows(planted, original):
    return planted.edges.iloc[len(original.edges) :]


def groups(graph):
    numbers = graph.planted_rings
    return [np.flatnonzero(numbers == number) for number in range(1, numbers.max() + 1)]


def edges_among(graph, members):
    return graph.adjacency[members][:, members].nnz // 2


def test_the_default_is_the_papers_recipe(documents):
    planted = inject(documents, Injection())
    assert [edges_among(planted, ring) for ring in groups(planted)] == [105] * 5
    assert planted.anomaly_types.value_counts().to_dict() == {"topology": 75, "attribute": 75}
    assert (planted.labels == np.where(planted.anomaly_types.isna(), NORMAL, ANOMALOUS)).all()
    assert planted.import_report.counts["planted_nodes"] == 150
    assert "planted" in planted.import_report.notes[-1]
    changed = (planted.sparse_attributes != documents.sparse_attributes).sum(axis=1) > 0
    assert (changed == (planted.anomaly_types == "attribute")).all()


def test_the_original_is_untouched_and_its_labels_are_not_carried(table):
    original = replace(table, labels=np.ones(SIZE, np.int8), split=np.zeros(SIZE, np.int8))
    edges, attributes = original.edges.copy(), original.attributes.copy()
    planted = inject(original, Injection(blocks=1))
    shuffle_edges(original)
    assert original.edges.equals(edges) and original.attributes.equals(attributes)
    assert (
        original.labels.all()
        and not original.import_report.notes
        and not original.import_report.counts
    )
    assert planted.split is None and (planted.labels == ANOMALOUS).sum() == 180
    assert not (planted.labels == NORMAL).any()  # its own anomalies are unknown, not normal


def test_a_seed_fixes_the_result(table):
    first, again, other = (inject(table, Injection(blocks=2), seed) for seed in (3, 3, 4))
    assert first.edges.equals(again.edges) and first.attributes.equals(again.attributes)
    assert (first.labels != other.labels).any()


def test_the_edge_drop_variant_drops_a_tenth(bare):
    assert len(planted_rows(inject(bare, replace(RINGS_ONLY, density=0.9)), bare)) == 5 * 94


def test_sizes_and_densities_are_drawn_from_their_ranges(bare):
    loose = replace(RINGS_ONLY, rings=30, ring_size=8, largest_ring=30, density=0.5, densest=0.9)
    planted = inject(bare, loose)
    sizes = np.array([len(ring) for ring in groups(planted)])
    densities = [edges_among(planted, ring) for ring in groups(planted)] / (sizes * (sizes - 1) / 2)
    assert 8 <= sizes.min() < 12 and 26 < sizes.max() <= 30
    assert 0.48 < densities.min() < 0.6 and 0.8 < densities.max() < 0.93


def test_the_thinnest_group_is_still_connected(bare):
    planted = inject(bare, replace(RINGS_ONLY, blocks=2, density=0.01))
    network = nx.from_scipy_sparse_array(planted.adjacency)
    assert all(nx.is_connected(network.subgraph(members)) for members in groups(planted))


@pytest.mark.parametrize(("total", "rings"), [(150, [9, 7, 5, 3, 1]), (450, [27, 21, 15, 9, 3])])
def test_ratios_match_table_xi(total, rings):
    recipes = [Injection.from_ratio(*ratio, total) for ratio in PAPER_RATIOS]
    assert [recipe.rings for recipe in recipes] == rings
    assert {recipe.rings * 15 + recipe.attribute_anomalies for recipe in recipes} == {total}


@pytest.mark.parametrize("either_way", [False, True])
def test_blocks_respect_the_sides_of_a_bipartite_graph(rng, either_way):
    pairs = np.stack([rng.integers(1500, size=12000), rng.integers(1500, SIZE, 12000)])
    graph = graph_of(*(rng.permuted(pairs, axis=0) if either_way else pairs))
    planted = inject(graph, BLOCKS_ONLY)
    source, target = planted.endpoints
    assert ((source < 1500) != (target < 1500)).all()
    assert [edges_among(planted, block) for block in groups(planted)] == [100] * 3
    assert set(planted.anomaly_types.categories) == {"block"}


def test_camouflage_goes_to_popular_honest_nodes(rng):
    graph = graph_of(rng.integers(SIZE, size=6000), (SIZE * rng.random(6000) ** 4).astype(int))
    planted = inject(graph, replace(BLOCKS_ONLY, camouflage=2))
    added = planted_rows(planted, graph)
    covers = added["target"][planted.labels[added["target"]] == NORMAL]
    assert len(covers) == 600 and planted.labels[added["source"]].all()
    assert graph.degree[covers].mean() > 3 * graph.degree.mean()


def test_only_the_papers_swap_shows_in_the_norm(documents):
    def swap(kind):
        planted = inject(documents, Injection(rings=0, attribute_anomalies=400, swap=kind))
        words = planted.sparse_attributes
        shared_words = words.multiply(documents.sparse_attributes).sum(axis=1)
        assert shared_words[planted.labels == ANOMALOUS].mean() < 0.1
        return roc_auc_score(planted.labels, words.sum(axis=1))

    assert swap("farthest") > 0.9
    assert swap("even") == pytest.approx(0.5, abs=0.04)


def test_an_even_swap_hides_in_dense_columns_too(bare, rng):
    values = rng.normal(size=(SIZE, 8)) * rng.lognormal(0, 0.5, (SIZE, 1))
    graph = replace(bare, attributes=pd.DataFrame(values))
    planted = inject(graph, Injection(rings=0, attribute_anomalies=400, swap="even"))
    after = planted.attributes.to_numpy()
    assert roc_auc_score(planted.labels, (after**2).sum(axis=1)) == pytest.approx(0.5, abs=0.04)
    assert ((after * values).sum(axis=1)[planted.labels == ANOMALOUS] < 0).all()


@pytest.mark.parametrize("swap", ["farthest", "even"])
def test_a_table_swaps_whole_rows_and_keeps_its_types(table, swap):
    planted = inject(table, Injection(swap=swap))
    assert planted.attributes.dtypes.equals(table.attributes.dtypes)
    before, after = (pd.util.hash_pandas_object(g.attributes, False) for g in (table, planted))
    assert ((before != after) == (planted.anomaly_types == "attribute")).all()
    assert after.isin(before).all()


def test_planted_rows_look_like_the_graphs_own(payments):
    planted = inject(payments, replace(RINGS_ONLY, blocks=1))
    added, own = planted_rows(planted, payments), len(payments.edges)
    assert planted.directed and set(added["rating"]) == {2, 5}
    assert added["amount"].isin(payments.edges["amount"]).all()
    assert added["time"].isin(payments.edges["time"]).all()
    assert added["row"].isna().all() and planted.edges["row"][own - 1] == own + 1
    assert len(planted.event_attributes) == len(planted.edges)
    assert list(planted.event_attributes["reference"][:own]) == list(
        payments.event_attributes["reference"]
    )
    assert planted.event_attributes[own:].isna().all(axis=None)


@pytest.mark.parametrize(
    "wrong",
    [
        {"rings": -1},
        {"rings": 2.5},
        {"ring_size": 2},
        {"largest_ring": 10},
        {"density": 0},
        {"density": float("nan")},
        {"densest": 0.5},
        {"block_size": 1},
        {"camouflage": -1},
        {"swap": "nearest"},
    ],
)
def test_a_wrong_parameter_is_named(wrong):
    with pytest.raises(InputError, match=next(iter(wrong))):
        Injection(**wrong)


def test_what_cannot_be_planted_is_explained(bare):
    with pytest.raises(InputError, match="Nothing to plant"):
        Injection(rings=0, attribute_anomalies=0)
    with pytest.raises(InputError, match="no node attributes"):
        inject(bare, Injection())
    with pytest.raises(InputError, match="same attributes"):
        inject(replace(bare, attributes=pd.DataFrame({"age": [30] * SIZE})), Injection())
    with pytest.raises(InputError, match="3,000 anomalies among the 2,000 nodes"):
        inject(bare, replace(RINGS_ONLY, rings=200))
    with pytest.raises(InputError, match="over 50,000,000 links"):
        inject(bare, replace(BLOCKS_ONLY, camouflage=1e9))
    with pytest.raises(InputError, match="one side has 1"):
        inject(graph_of(0, np.arange(1, SIZE)), BLOCKS_ONLY)


@pytest.mark.parametrize("directed", [False, True])
def test_a_shuffle_keeps_degrees_and_dissolves_rings(payments, directed):
    planted = inject(replace(payments, directed=directed), RINGS_ONLY)
    shuffled = shuffle_edges(planted, seed=2)
    assert (shuffled.degree == planted.degree).all()
    assert max(edges_among(shuffled, ring) for ring in groups(planted)) < 12
    assert sorted(shuffled.edges["amount"]) == sorted(planted.edges["amount"])
    assert shuffled.labels is None and shuffled.planted_rings is None
    assert shuffled.edges.equals(shuffle_edges(planted, seed=2).edges)


def test_a_shuffle_keeps_two_sides_apart(rng):
    graph = graph_of(rng.integers(100, size=900), rng.integers(100, 200, 900), size=200)
    source, target = shuffle_edges(graph).endpoints
    assert source.max() < 100 <= target.min()
