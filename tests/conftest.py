from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import settings

import gadengine
from gadengine.detectors.registry import DETECTORS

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
    return gadengine.sample_graph()


@pytest.fixture(scope="session")
def sample_run(sample):
    quick_arise = gadengine.make_detector("arise", epochs=10, rounds=16)
    return gadengine.detect(sample, ["rings", quick_arise, "amnet", "trees"])


@pytest.fixture(scope="session")
def quick():
    """Every registered detector, with short training."""
    short = {
        "arise": {"epochs": 3, "rounds": 4},
        "amnet": {"epochs": 15},
        "trees": {"boosting_rounds": 8},
    }
    return [gadengine.make_detector(name, **short.get(name, {})) for name in DETECTORS]


def six_communities(seed, prefix):
    network = nx.planted_partition_graph(6, 100, 0.05, 0.002, seed=seed)
    rng = np.random.default_rng(1)
    centres = 1.5 * rng.normal(size=(6, 12)).repeat(100, axis=0)
    values = centres + rng.normal(size=(seed, 600, 12))[-1]
    return gadengine.Graph(
        pd.Index([f"{prefix}{node}" for node in range(600)]),
        pd.DataFrame(network.edges, columns=["source", "target"]),
        attributes=pd.DataFrame(values).add_prefix("x"),
    )


@pytest.fixture(scope="session")
def communities():
    """600 nodes in six communities, each with its own attributes. Nothing is planted."""
    return six_communities(1, "n")


@pytest.fixture(scope="session")
def planted_twin():
    """Another graph of the same kind as ``planted``, with other nodes."""
    recipe = gadengine.Injection(3, 10, attribute_anomalies=30)
    return gadengine.inject(six_communities(2, "m"), recipe, seed=5)


@pytest.fixture(scope="session")
def planted(communities):
    return gadengine.inject(communities, gadengine.Injection(3, 10, attribute_anomalies=30))
