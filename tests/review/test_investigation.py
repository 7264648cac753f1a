import networkx as nx
import numpy as np

import gadengine
from gadengine.review.exploration import paths_to, search
from gadengine.review.insides import region_tree, score_plane
from gadengine.review.queues import node_queue


def test_the_node_queue_is_the_head_of_the_scores(sample_run):
    queue = node_queue(sample_run, np.full(2500, -1), 30, 0.4)
    assert queue["node"].tolist() == sample_run.scores(0.4)["node"].head(30).tolist()


def test_search_puts_the_exact_id_first_and_reads_no_pattern(communities):
    assert search(communities, "n5")[0] == "n5"
    assert len(search(communities, "N59")) == 11
    assert len(search(communities, "n.*")) == 0


def test_paths_are_the_shortest_to_the_nearest_known_bad(communities):
    wanted = np.arange(600) % 97 == 0
    distance = nx.single_source_shortest_path_length(
        network := nx.from_scipy_sparse_array(communities.adjacency), 1
    )
    paths = [
        communities.positions(path)
        for path in paths_to(communities, "n1", communities.ids[wanted], 3)
    ]
    assert [len(path) - 1 for path in paths] == sorted(
        distance[node] for node in np.flatnonzero(wanted)
    )[:3]
    assert all(nx.is_path(network, path.tolist()) and wanted[path[-1]] for path in paths)


def test_the_region_tree_nests_as_networkx_cores_do():
    network = nx.disjoint_union_all(
        [nx.random_labeled_tree(300, seed=0), *map(nx.complete_graph, (6, 9, 12))]
    )
    network.add_edges_from(
        (300 + step, 306 + step + shift) for step in range(3) for shift in (0, 1)
    )
    run = gadengine.detect(network, gadengine.make_detector("arise", epochs=1, rounds=1))
    tree = region_tree(run, "arise", 0.8)
    for region in tree.itertuples():
        assert set(map(int, run.members_of(region.Index))) in nx.connected_components(
            nx.k_core(network, int(region.k))
        )
    sizes = tree["size"].to_dict() | {0: None}
    assert {(region.size, sizes[region.parent]) for region in tree.itertuples()} == {
        (15, None),
        (12, None),
        (9, 15),
    }


def test_a_thinned_plane_keeps_the_top_and_the_extremes(sample_run):
    plane, parts = (
        score_plane(sample_run, "arise", 0.5, 40, 200),
        sample_run.detections["arise"].nodes,
    )
    assert len(plane) < 300
    assert set(plane.index[plane["top"]]) == set(np.argsort(-sample_run.score("arise", 0.5))[:40])
    assert plane[["topology", "attribute"]].max().tolist() == parts.max().tolist()
