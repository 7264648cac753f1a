from itertools import combinations

import networkx as nx
import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import rankdata

from gadengine.graph import symmetric_adjacency
from gadengine.kernels.books import Motifs, quantile_spans
from gadengine.kernels.cores import core_hierarchy, core_numbers
from gadengine.kernels.flows import find_cycles
from gadengine.kernels.neighbourhoods import neighbour_mean, two_hop_mean
from gadengine.kernels.seeds import Links, find_seeds
from gadengine.kernels.sorting import by_owner
from gadengine.kernels.triangles import triangle_counts
from gadengine.kernels.walks import sample_subgraphs


@st.composite
def networks(draw):
    parts = st.builds(
        nx.gnm_random_graph, st.integers(2, 14), st.integers(1, 40), st.integers(0, 99)
    )
    network = nx.disjoint_union_all(draw(st.lists(parts, min_size=1, max_size=4)))
    node = st.integers(0, len(network) - 1)
    network.add_edges_from(
        (u, v) for u, v in draw(st.lists(st.tuples(node, node), max_size=4)) if u != v
    )
    return network


def adjacency_of(network):
    return symmetric_adjacency(*np.array(network.edges, np.int32).T, len(network))


@given(networks())
def test_cores_and_triangles_match_networkx(network):
    adjacency = adjacency_of(network)
    assert dict(enumerate(core_numbers(adjacency))) == nx.core_number(network)
    assert dict(enumerate(triangle_counts(adjacency))) == nx.triangles(network)


@given(networks())
def test_hierarchy_holds_each_component_of_each_core(network):
    adjacency = adjacency_of(network)
    core = core_numbers(adjacency)
    tree = core_hierarchy(adjacency, core, 1)
    members = [set(np.flatnonzero(tree.innermost == region)) for region in range(len(tree.level))]
    for region, parent in enumerate(tree.parent):
        if parent >= 0:
            members[parent] |= members[region]
    below = np.where(tree.parent >= 0, tree.level[tree.parent], 0)
    for k in range(1, core.max() + 1):
        ours = {frozenset(members[r]) for r in np.flatnonzero((below < k) & (k <= tree.level))}
        assert ours == set(map(frozenset, nx.connected_components(nx.k_core(network, k))))


@given(networks(), st.integers(0, 1000))
def test_a_sampled_subgraph_is_connected_and_its_links_are_true(network, seed):
    nodes, links = sample_subgraphs(adjacency_of(network), np.arange(len(network)), seed)
    for row, bits in zip(nodes.tolist(), links, strict=True):
        reached = [node for node in row if node >= 0]
        assert len(set(reached)) == len(reached)
        assert nx.is_connected(network.subgraph(reached))
        if network.degree[row[0]] >= 3:
            assert len(set(reached[1:]) & set(network[row[0]])) == 3
        for i, j in combinations(range(4), 2):
            assert bool(bits >> (j * (j - 1) // 2 + i) & 1) == network.has_edge(row[i], row[j])


def test_walks_pick_neighbours_evenly_across_threads():
    nodes, _ = sample_subgraphs(adjacency_of(nx.star_graph(10)), np.zeros(50_000, int), 0)
    assert np.allclose(np.bincount(nodes[:, 1:].ravel())[1:] / 50_000, 0.3, atol=0.01)


@given(networks())
def test_two_hop_mean_is_the_squared_walk_without_its_diagonal(network):
    adjacency = adjacency_of(network)
    walk = adjacency.toarray() / np.maximum(adjacency.sum(axis=1), 1)[:, None]
    values = np.random.default_rng(0).normal(size=(len(network), 3)).astype(np.float32)
    near, twice = neighbour_mean(adjacency, values), walk @ walk
    np.fill_diagonal(twice, 0)
    assert np.allclose(near, walk @ values, atol=1e-5)
    assert np.allclose(two_hop_mean(adjacency, values), twice @ values, atol=1e-5)


@given(st.integers(0, 1000), st.integers(0, 3000), st.sampled_from([1, 7, 500]))
def test_lists_are_sorted_as_a_stable_sort_does(seed, size, owners):
    rng = np.random.default_rng(seed)
    owner, key = rng.integers(owners, size=size), rng.choice([np.nan, *range(-20, 20)], size)
    order, starts = by_owner(owner, key, owners)
    assert order.tolist() == np.lexsort((np.nan_to_num(key, nan=-99), owner)).tolist()
    assert starts.tolist() == np.searchsorted(owner[order], np.arange(owners + 1)).tolist()


@given(st.lists(st.sampled_from([np.nan, -1.5, 0.0, 2.0, 1e12]), min_size=1))
def test_quantile_spans_are_the_lowest_and_highest_ranks(values):
    low, high = (rankdata(values, way, nan_policy="omit") for way in ("min", "max"))
    expected = np.nan_to_num((low - 1) / len(values)), np.nan_to_num(high / len(values), nan=1)
    assert np.allclose(quantile_spans(np.array(values)), expected)


@given(st.integers(0, 1000))
def test_where_every_hop_is_close_the_cycles_are_those_of_networkx(seed):
    network = nx.gnm_random_graph(9, 12, seed, directed=True)
    source, target = np.array(network.edges, np.int32).T
    rows = np.argwhere(target[:, None] == source).astype(np.int32)
    hops = Motifs(rows.ravel(), np.full(len(rows), 2), np.ones(len(rows)))
    found = find_cycles(hops, source, target)
    ours = {frozenset(source[lap]) for lap in np.split(found.rows, found.starts)[1:]}
    assert ours == {frozenset(c) for c in nx.simple_cycles(network, 8) if len(c) > 2}
    assert found.nats.tolist() == (found.sizes - 1).tolist()


def test_a_ring_starts_from_the_neighbour_with_the_most_improbable_contacts_in_common():
    network = nx.powerlaw_cluster_graph(9000, 4, 0.7, seed=0)  # enough to clear the counters
    adjacency, degree = adjacency_of(network), dict(network.degree)
    links = Links(adjacency.indptr, adjacency.indices, np.full(adjacency.nnz, 20, np.float32))
    anchors = np.tile(np.arange(len(network)), 40)
    partner = dict(find_seeds(links, anchors, thorough=False).rings.tolist())
    for u in range(0, len(network), 30):
        middles = {w for w in network[u] if degree[w] <= adjacency.nnz**0.5}
        chance, excess = sum(degree[w] for w in middles) / adjacency.nnz, {}
        for v in network[u]:
            seen, expected = len(middles & set(network[v])), chance * degree[v]
            if seen:
                excess[v] = (seen * np.log(seen / expected) - seen + expected) * (seen > expected)
        assert np.isclose(excess[partner[u]], max(excess.values())) if excess else u not in partner
