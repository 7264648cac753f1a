from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import settings

import gadengine
from gadengine.experiments.payments import FILE_NAMES

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of public graphs and files that lies beside the checkout."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not (folder / "graphs").is_dir():
        pytest.skip("the public data folder ../shared is absent")
    return folder


@pytest.fixture(autouse=True)
def private_data_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("GADENGINE_HOME", str(tmp_path / "home"))


@pytest.fixture(scope="session")
def sample():
    assets = Path(__file__).resolve().parents[1] / "assets"
    return gadengine.read_graph(*(assets / name for name in FILE_NAMES))


@pytest.fixture(scope="session")
def sample_run(sample):
    quick_arise = gadengine.make_detector("arise", epochs=10, rounds=16)
    return gadengine.detect(sample, ["rings", quick_arise, "amnet", "trees"])


@pytest.fixture(scope="session")
def communities():
    """600 nodes in six communities, each with its own attributes. Nothing is planted."""
    network = nx.planted_partition_graph(6, 100, 0.05, 0.002, seed=1)
    rng = np.random.default_rng(1)
    values = 1.5 * rng.normal(size=(6, 12)).repeat(100, axis=0) + rng.normal(size=(600, 12))
    return gadengine.Graph(
        pd.Index([f"n{node}" for node in range(600)]),
        pd.DataFrame(network.edges, columns=["source", "target"]),
        attributes=pd.DataFrame(values).add_prefix("x"),
    )


@pytest.fixture(scope="session")
def planted(communities):
    return gadengine.inject(communities, gadengine.Injection(3, 10, attribute_anomalies=30))
