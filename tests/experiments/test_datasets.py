import pickle
from http.client import IncompleteRead
from urllib.error import URLError

import numpy as np
import pytest
import scipy.sparse as sp
from torch_geometric import datasets

from gadengine.errors import InputError
from gadengine.experiments.datasets import DATASETS, load_dataset
from gadengine.graph import ANOMALOUS, NORMAL, TEST, TRAIN, UNASSIGNED, UNKNOWN, VALIDATION


@pytest.fixture(autouse=True)
def offline(monkeypatch):
    def download(self):
        raise URLError("no route to host")

    for loader in "Planetoid", "HeterophilousGraphDataset", "EllipticBitcoinDataset":
        monkeypatch.setattr(getattr(datasets, loader), "download", download)


def raw_folder(home):
    (home / "raw").mkdir(parents=True)
    return home / "raw"


@pytest.mark.parametrize("name", ["Cora", "CiteSeer", "PubMed"])
def test_a_citation_graph_has_words_and_no_labels(tmp_path, name):
    size, known = 520, 510  # the loader takes 500 nodes for validation
    words = sp.random(size, 300, density=0.02, format="csr", rng=0)
    topics = np.eye(2)[np.arange(size) % 2]
    parts = {
        "x": words[:5],
        "y": topics[:5],
        "allx": words[:known],
        "ally": topics[:known],
        "tx": words[known:],
        "ty": topics[known:],
        "graph": {node: [(node - 1) % size, (node + 1) % size] for node in range(size)},
    }
    raw = raw_folder(tmp_path / name)
    for part, content in parts.items():
        (raw / f"ind.{name.lower()}.{part}").write_bytes(pickle.dumps(content))
    np.savetxt(raw / f"ind.{name.lower()}.test.index", np.arange(known, size), "%d")

    graph = load_dataset(name.lower(), tmp_path)
    assert (graph.title, len(graph), graph.edge_count) == (name, size, size)
    assert graph.has_attributes and not graph.directed
    assert graph.labels is None and graph.split is None
    assert "topics" in graph.import_report.notes[-1]


@pytest.mark.parametrize("name", ["Tolokers", "Questions"])
def test_a_published_split_is_kept(tmp_path, name):
    splits = np.array([[0, 0, 1, 1, 2, 2], [2, 2, 0, 0, 1, 1]])
    np.savez(
        raw_folder(tmp_path / name.lower()) / f"{name.lower()}.npz",
        node_features=np.arange(18, dtype=np.float32).reshape(6, 3),
        node_labels=np.array([0, 1] * 3),
        edges=np.array([[0, 1], [1, 2], [2, 3], [4, 5]]),
        train_masks=splits == 0,
        val_masks=splits == 1,
        test_masks=splits == 2,
    )
    graph = load_dataset(name, tmp_path)
    assert graph.edge_count == 4 and graph.attributes.shape == (6, 3)
    assert list(graph.labels) == [NORMAL, ANOMALOUS] * 3
    assert list(graph.split) == [TRAIN, TRAIN, VALIDATION, VALIDATION, TEST, TEST]
    assert list(load_dataset(name, tmp_path, split_seed=1).split) == list(splits[1])


def test_elliptic_is_split_by_time_and_keeps_its_unknowns(tmp_path):
    raw = raw_folder(tmp_path / "elliptic")
    files = {
        "features": "10,1,.5,2\n11,34,.1,3\n12,34,.2,4\n13,35,.3,5\n14,49,.4,6\n",
        "edgelist": "txId1,txId2\n10,11\n11,12\n14,13\n",
        "classes": "txId,class\n10,1\n11,2\n12,unknown\n13,1\n14,2\n",
    }
    for part, text in files.items():
        (raw / f"elliptic_txs_{part}.csv").write_text(text)
    graph = load_dataset("Elliptic", tmp_path)
    assert graph.directed and graph.edge_count == 3
    assert list(graph.labels) == [ANOMALOUS, NORMAL, UNKNOWN, ANOMALOUS, NORMAL]
    assert list(graph.split) == [TRAIN, TRAIN, UNASSIGNED, TEST, TEST]


@pytest.mark.parametrize("name", DATASETS)
def test_offline_it_says_where_the_files_go(tmp_path, name):
    with pytest.raises(InputError, match=f"Could not download {name}.*connection.*raw"):
        load_dataset(name, tmp_path)


def test_a_wrong_name_or_folder_is_explained(tmp_path):
    with pytest.raises(InputError, match="Choose from Cora"):
        load_dataset("Corra", tmp_path)
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="Cannot keep Cora"):
        load_dataset("Cora", tmp_path / "file")


@pytest.mark.parametrize("fault", [IncompleteRead(b""), None])
def test_a_download_that_was_cut_short_gets_one_message_and_leaves_nothing(
    tmp_path, monkeypatch, fault
):
    def download(self):
        (tmp_path / "tolokers" / "raw" / "tolokers.npz").write_bytes(b"PK\x03\x04 half")
        if fault:
            raise fault

    monkeypatch.setattr(datasets.HeterophilousGraphDataset, "download", download)
    with pytest.raises(InputError, match="Could not download Tolokers"):
        load_dataset("Tolokers", tmp_path)
    assert not list((tmp_path / "tolokers" / "raw").iterdir())


def test_a_half_file_from_earlier_is_named_and_kept(tmp_path):
    (half := raw_folder(tmp_path / "tolokers") / "tolokers.npz").write_bytes(b"PK\x03\x04 half")
    with pytest.raises(InputError, match="cut short: delete"):
        load_dataset("Tolokers", tmp_path)
    assert half.exists()
