"""Whether `rings` can be dodged, and how often it cries wolf.

python -m benchmarks.adversaries FOLDER
"""

import argparse
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import networkx as nx
import numpy as np

import gadengine
from benchmarks import quality
from benchmarks.data import load
from benchmarks.measure import show
from gadengine import Graph, Injection
from gadengine.experiments.payments import payment_network
from gadengine.experiments.shuffling import shuffle_edges

SEEDS = range(5)
_RING = Injection(1, 12, attribute_anomalies=0)
_CYCLE = replace(_RING, rings=0, cycles=1)
EVASIONS = {
    "12-clique": _RING,
    "cloned": replace(_RING, clone=True),
    "repeated 6 times": replace(_RING, repeats=6),
    "camouflage 3 to 1": replace(_RING, ring_camouflage=3.0),
    "a member with 2,100 links": replace(_RING, hub_links=2100),
    "farm of 25": replace(_RING, rings=0, farms=1),
    "5-cycle": _CYCLE,
    "run 3 times": replace(_CYCLE, repeats=3),
    "run 6 times": replace(_CYCLE, repeats=6),
    "3 times, split in 4": replace(_CYCLE, repeats=3, split=4),
    "smear by 25": replace(_RING, rings=0, smears=1),
}
FAMILIES: dict[str, Callable[[int, int], nx.Graph]] = {
    "random": lambda n, seed: nx.gnm_random_graph(n, 5 * n, seed),
    "preferential": lambda n, seed: nx.barabasi_albert_graph(n, 4, seed),
    "clustered preferential": lambda n, seed: nx.powerlaw_cluster_graph(n, 4, 0.6, seed),
    "small world": lambda n, seed: nx.watts_strogatz_graph(n, 10, 0.1, seed),
    "geometric": lambda n, seed: nx.random_geometric_graph(n, (4 / n) ** 0.5, seed=seed),
    "communities": lambda n, seed: nx.planted_partition_graph(n // 50, 50, 0.2, 2 / n, seed),
    "caves": lambda n, seed: nx.relaxed_caveman_graph(n // 8, 8, 0.15, seed),
    "two-sided": lambda n, seed: nx.bipartite.random_graph(n, n // 5, 25 / n, seed),
}
HELD_OUT: dict[str, Callable[[int, int], nx.Graph]] = {
    "dense random": lambda n, seed: nx.gnm_random_graph(n, 30 * n, seed),
    "uneven communities": lambda n, seed: nx.gaussian_random_partition_graph(
        n, 25, 2, 0.35, 2 / n, seed=seed
    ),
    "copying": lambda n, seed: nx.duplication_divergence_graph(n, 0.4, seed),
    "shared affiliations": lambda n, seed: nx.bipartite.projected_graph(
        nx.bipartite.random_graph(n, n // 2, 4 / n, seed), range(n)
    ),
    "directed web": lambda n, seed: nx.scale_free_graph(n, seed=seed),
    "lattice with shortcuts": lambda n, seed: nx.newman_watts_strogatz_graph(n, 6, 0.3, seed),
}
"""Families that had no part in the design of `rings`."""


def clean_payments(accounts: int, seed: int) -> Graph:
    rows, profiles, labels = payment_network(seed, accounts)
    bad = labels.loc[labels["is_fraud"] == 1, "account"]
    rows = rows[~rows["sender"].isin(bad) & ~rows["receiver"].isin(bad)]
    return gadengine.as_graph(rows, profiles[~profiles["account"].isin(bad)])


def strong_leads(graph: Graph) -> list[np.ndarray]:
    return quality.strong_leads(gadengine.detect(graph, ["rings"]))


def best_f1(graph: Graph) -> float:
    """Of the first planted group against any strong lead."""
    assert graph.planted_rings is not None
    planted = graph.planted_rings == 1
    scores = (2 * planted[lead].sum() / (planted.sum() + len(lead)) for lead in strong_leads(graph))
    return max(scores, default=0)


def evasions(graphs: dict[str, Graph]) -> None:
    rows = []
    for name, graph in graphs.items():
        rows.append({"Graph": name})
        for evasion, recipe in EVASIONS.items():
            try:
                caught = [best_f1(gadengine.inject(graph, recipe, seed)) >= 0.8 for seed in SEEDS]
                rows[-1][evasion] = str(sum(caught))
            except gadengine.InputError:
                rows[-1][evasion] = ""
    show(f"Strong leads with an F1 of .8, of {len(SEEDS)}", rows)


def false_alarms(graphs: dict[str, Graph]) -> None:
    def alarms(make: Callable[[int], Graph]) -> str:
        return str(sum(bool(strong_leads(make(seed))) for seed in SEEDS))

    def simulated(family: str, size: int) -> Callable[[int], Graph]:
        if family == "payments":
            return lambda seed: clean_payments(size, seed)
        return lambda seed: gadengine.as_graph((FAMILIES | HELD_OUT)[family](size, seed))

    rows = [
        {"Family": family}
        | {f"{n:,} nodes": alarms(simulated(family, n)) for n in (600, 2500, 10_000)}
        for family in (*FAMILIES, "payments", *HELD_OUT)
    ]
    show(f"Clean graphs with a strong lead, of {len(SEEDS)}", rows)
    shuffled = {name: alarms(partial(shuffle_edges, graph)) for name, graph in graphs.items()}
    show(f"Shuffles with a strong lead, of {len(SEEDS)}", [shuffled])


def main() -> None:
    parts = {"evasions": evasions, "false-alarms": false_alarms}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", choices=parts)
    options = parser.parse_args()
    names: tuple[str, ...] = (
        "sample",
        "dblp_clean",
        "amlgentex",
        "amlsim_transactions",
        "bitcoin_otc",
        "filmtrust",
    )
    names += "citeseer", "blogcatalog", "facebook", "reddit", "wiki_vote", "finbench"
    graphs = {name: load(options.folder, name) for name in names}
    for name in [options.only] if options.only else parts:
        parts[name](graphs)


if __name__ == "__main__":
    main()
