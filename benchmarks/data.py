"""The public graphs of the benchmarks, from a folder with graphs/, files/ and transactions/."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

import gadengine
from gadengine.graph import Graph

CITATION_GRAPHS = ("cora", "citeseer", "dblp", "citation", "acm")
SPLITS = {
    "reddit": (0.4, 0.2, 0.4),
    "tolokers": (0.5, 0.25, 0.25),
    "amlsim": (0.35, 0.15, 0.5),
    "bitcoin_otc": (0.35, 0.15, 0.5),
}
SEEDS = range(3)
_PLAIN_FILES = {"wiki_vote": "wiki-Vote.txt", "finbench": "finbench_transfers.csv"}


def load(folder: Path, name: str) -> Graph:
    files = folder / "files"
    if name == "bitcoin_otc":
        options = gadengine.ReadOptions(anomalous="-1")
        return gadengine.read_graph(
            files / "soc-sign-bitcoinotc.csv", None, files / "otc_gt.csv", options
        )
    if name == "filmtrust":
        options = gadengine.ReadOptions(bipartite=True)
        return gadengine.read_graph(files / "filmtrust_ratings.txt", options=options)
    if name in _PLAIN_FILES:
        return gadengine.read_graph(files / _PLAIN_FILES[name])
    if name == "amlsim":
        return gadengine.read_graph(
            files / "amlsim20k_transactions.csv", files / "amlsim20k_nodes.csv"
        )
    if name == "amlsim_transactions":
        return replace(load(folder, "amlsim"), attributes=pd.DataFrame())
    if name == "amlgentex":
        rows = pd.read_parquet(folder / "transactions" / "amlgentex.parquet")
        graph = gadengine.as_graph(rows[["source", "target", "amount", "day"]])
        bad = rows.loc[rows["is_laundering"] == 1, ["source", "target"]].stack().astype(str)
        return replace(graph, labels=graph.ids.isin(bad).astype("int8"))
    if name == "sample":
        return gadengine.sample_graph()
    return gadengine.read_graph(folder / "graphs" / f"{name}.mat")
