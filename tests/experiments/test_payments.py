from pathlib import Path

import networkx as nx
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from gadengine.errors import InputError
from gadengine.experiments.payments import (
    FILE_NAMES,
    LAUNDERING,
    payment_network,
    write_payment_network,
)

ASSETS = Path(__file__).resolve().parents[2] / "assets"
KINDS = {"clique", "loose ring", "block", "fan-in", "fan-out", "cycle", "odd attributes"}


@pytest.fixture(scope="module")
def sample():
    payments, accounts, labels = payment_network()
    return payments, accounts.set_index("account"), labels.set_index("account")


def schemes(sample, kind):
    """Each scheme's members, and the payments among them."""
    payments, _, labels = sample
    for _, scheme in labels[labels["anomaly_type"] == kind].groupby("ring"):
        inside = payments["sender"].isin(scheme.index) & payments["receiver"].isin(scheme.index)
        yield scheme.index, payments[inside]


def network(payments):
    return nx.from_pandas_edgelist(payments, "sender", "receiver")


def test_the_shipped_files_are_what_the_generator_makes(tmp_path):
    write_payment_network(tmp_path)
    for name in FILE_NAMES:
        same = (tmp_path / name).read_text() == (ASSETS / name).read_text()
        assert same, f"{name} is stale: run python -m gadengine.experiments.payments assets"
    assert sum((ASSETS / name).stat().st_size for name in FILE_NAMES) < 1_500_000


def test_the_tables_agree(sample):
    payments, accounts, labels = sample
    assert list(payments) == ["sender", "receiver", "amount", "time"]
    assert len(accounts) == 2500 and 18_000 < len(payments) < 22_000
    assert accounts.index.is_unique and accounts.index.equals(labels.index)
    assert accounts.index.str.fullmatch(r"[a-z]+-[a-z]+-\d+").all()
    assert set(payments["sender"]) | set(payments["receiver"]) == set(accounts.index)
    assert (payments["sender"] != payments["receiver"]).all() and (payments["amount"] > 0).all()
    assert payments["time"].is_monotonic_increasing
    assert (payments["time"].max() - payments["time"].min()).days == 89
    assert accounts["opened"].max() < payments["time"].min()
    assert 0 < accounts.isna().mean(axis=None) < 0.02
    assert labels["is_fraud"].mean() == pytest.approx(0.082, abs=0.005)
    assert set(labels.query("is_fraud == 1")["anomaly_type"]) == KINDS | set(LAUNDERING)
    honest = labels.query("is_fraud == 0")
    assert set(honest["anomaly_type"]) == {""} and not honest["ring"].any()


def test_honest_life_is_heavy_tailed_local_and_has_dense_groups(sample):
    payments, accounts, labels = sample
    graph = network(payments)
    degree = pd.Series(dict(graph.degree))
    assert degree.max() > 25 * degree.median()
    regions = [accounts.loc[payments[end], "region"].to_numpy() for end in ("sender", "receiver")]
    assert (regions[0] == regions[1]).mean() > 0.7
    honest = graph.subgraph(labels.query("is_fraud == 0").index).copy()
    assert len(nx.k_truss(honest, 5)) > 100


def test_dense_schemes_have_their_shapes(sample):
    for kind, low, high in ("clique", 1, 1), ("loose ring", 0.45, 0.7), ("block", 0.4, 0.55):
        for members, inside in schemes(sample, kind):
            graph = network(inside)
            assert len(graph) == len(members) and low <= nx.density(graph) <= high


@pytest.mark.parametrize(("kind", "hub"), [("fan-in", "receiver"), ("fan-out", "sender")])
def test_a_fan_is_one_burst(sample, kind, hub):
    for members, inside in schemes(sample, kind):
        burst = inside[inside["amount"].between(800, 1000)]
        assert burst[hub].nunique() == 1 and len(burst) == len(members) - 1
        assert (burst["time"].max() - burst["time"].min()).days <= 3


def test_a_cycle_passes_a_sum_round_in_order(sample):
    for members, inside in schemes(sample, "cycle"):
        lap = inside[inside["amount"] > 700].head(len(members))
        senders = list(lap["sender"])
        assert list(lap["receiver"]) == senders[1:] + senders[:1]
        assert lap["amount"].is_monotonic_decreasing
        assert lap["amount"].min() > 0.8 * lap["amount"].max()


def test_no_single_column_gives_fraud_away(sample):
    payments, accounts, labels = sample
    columns = accounts.assign(
        degree=pd.Series(dict(network(payments).degree)),
        largest_sent=payments.groupby("sender")["amount"].max(),
        opened=accounts["opened"].astype("int64"),
        name_order=range(len(accounts)),
        name_number=accounts.index.str.extract(r"(\d+)", expand=False).astype(int),
    )
    columns = pd.get_dummies(columns).astype(float).fillna(0)
    auc = columns.apply(lambda column: roc_auc_score(labels["is_fraud"], column))
    assert auc.between(0.18, 0.82).all(), auc
    assert auc[["name_order", "name_number"]].between(0.42, 0.58).all()


def test_other_seeds_and_sizes():
    payments, accounts, labels = payment_network(seed=1, accounts=500)
    assert len(accounts) == 500 and 3000 < len(payments) < 5500
    assert set(labels["anomaly_type"]) == KINDS | {""}
    assert not payments.equals(payment_network(seed=2, accounts=500)[0])
    with pytest.raises(InputError, match="500 accounts or more"):
        payment_network(accounts=50)
