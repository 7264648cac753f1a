"""Every stage's time and peak memory on large generated graphs.

python -m benchmarks.scale FOLDER [--cases 1M-edges,hub] [--device cuda]
"""

import argparse
import shutil
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import gadengine
from benchmarks.graphs import make_graph, write_graph
from benchmarks.measure import WorkingFiles, hardware, in_fresh_process, peak_gigabytes, show, timed
from benchmarks.quarter import write_quarter
from gadengine.evaluation.metrics import ring_recovery
from gadengine.exports.drawing import draw
from gadengine.exports.report import html_report
from gadengine.exports.tables import export_group, export_table
from gadengine.graph import Graph
from gadengine.review.exploration import nearest_paths, search
from gadengine.review.queues import group_queue, node_queue
from gadengine.runs.run import member_positions

CASES = {
    "10k-edges": ("heavy-tailed", 2_000, 10_000),
    "1M-edges": ("heavy-tailed", 200_000, 1_000_000),
    "5M-edges": ("heavy-tailed", 1_000_000, 5_000_000),
    "payments": ("payments", 1_000_000, 5_000_000),
    "hub": ("hub", 1_000_000, 5_000_000),
    "dense": ("dense", 40_000, 20_000_000),
    "bipartite": ("bipartite", 1_000_000, 5_000_000),
    "sparse": ("sparse", 200_000, 1_000_000),
    "50M-edges": ("heavy-tailed", 10_000_000, 50_000_000),
    "quarter": ("quarter", 2_000_000, 180_000_000),
}
RANKING_ONLY = {"50M-edges", "quarter"}


def generate(case: str, folder: Path) -> None:
    shape, nodes, edges = CASES[case]
    if shape == "quarter":
        write_quarter(nodes, edges, folder)
    else:
        write_graph(make_graph(shape, nodes, edges), folder)


def read(folder: Path, labelled: bool = False) -> Graph:
    labels = folder / "labels.csv" if labelled else None
    if days := sorted(folder.glob("*.parquet")):
        return gadengine.read_graph(days)
    if (folder / "graph.mat").exists():
        return gadengine.read_graph(folder / "graph.mat", labels=labels)
    return gadengine.read_graph(folder / "edges.csv", folder / "nodes.csv", labels)


def default_ranking(folder: Path) -> dict[str, str]:
    """From the files to a saved run, the engine's imports included."""
    shutil.rmtree(folder / "run", ignore_errors=True)
    files = WorkingFiles()
    graph, reading = timed(read, folder)
    run, ranking = timed(gadengine.detect, graph)
    disk = files.gigabytes
    _, saving = timed(gadengine.save_run, run, folder / "run")
    peak = peak_gigabytes()
    truth = pd.read_csv(folder / "truth.csv", dtype={"node": str})
    planted = np.zeros(len(graph), int)
    planted[graph.positions(truth["node"].tolist())] = truth["ring"]
    groups = [member_positions(run, number) for number in run.substructures()["substructure"]]
    return {
        "Read": f"{reading:.1f} s",
        "`rings`": f"{ranking:.1f} s",
        "Save": f"{saving:.1f} s",
        "Files to saved ranking": f"{reading + ranking + saving:.1f} s, {peak:.1f} GB",
        "Working files": f"{disk:.1f} GB",
        "Rings recovered": f"{ring_recovery(planted, groups):.2f}",
    }


def detector(folder: Path, name: str, device: str) -> dict[str, str]:
    run = gadengine.detect(read(folder, name != "arise"), [name], device=device)
    return {f"`{name}`": f"{run.seconds[name]:.1f} s, {peak_gigabytes():.1f} GB"}


def investigation(folder: Path) -> dict[str, str]:
    run, reopening = timed(gadengine.load_run, folder / "run")
    verdicts = gadengine.Library(folder).verdicts(run)
    graph, score, reviewed = run.graph, run.score(), verdicts.labels()
    hub, bad = int(graph.degree.argmax()), score >= np.quantile(score, 1 - 20 / len(score))
    steps: dict[str, Any] = {
        "Re-fuse": lambda: (group_queue(run, verdicts, 0.5), node_queue(run, reviewed, 100, 0.5)),
        "Reasons": lambda: (
            gadengine.group_reasons(run, 1),
            gadengine.node_reasons(run, graph.ids[hub]),
        ),
        "Search": lambda: search(graph, "123"),
        "Expand the hub": lambda: draw(run, score, node=hub, expanded=[hub]),
        "Paths": lambda: nearest_paths(graph, np.array([hub]), bad),
        "CSV": lambda: export_table(run, verdicts, "scores", "csv"),
        "Parquet": lambda: export_table(run, verdicts, "scores", "parquet"),
        "GraphML": lambda: export_group(run, verdicts, 1, "graphml"),
        "GEXF": lambda: export_group(run, verdicts, 1, "gexf"),
        "Report": lambda: html_report(run, verdicts),
    }
    seconds = {"Reopen": reopening} | {name: timed(step)[1] for name, step in steps.items()}
    return {name: f"{1000 * value:,.0f}" for name, value in seconds.items()}


def floors(folder: Path) -> list[dict[str, str]]:
    """What each stage must move or compute, at the rates that this machine shows."""
    import torch

    graph = read(folder)
    nodes, slots, width = len(graph), graph.adjacency.nnz, graph.attributes.shape[1]
    table = np.ones((1_000_000, 64), np.float32)
    stream = table.nbytes / min(timed(np.copyto, table[::-1], table.copy())[1] for _ in range(3))
    order = torch.randperm(len(table))
    rows = torch.from_numpy(table)
    gather = table.nbytes / min(
        timed(torch.nn.functional.embedding_bag, order, rows, torch.arange(0, len(table), 10))[1]
        for _ in range(3)
    )
    text = sum((folder / name).stat().st_size for name in ("edges.csv", "nodes.csv"))
    saved = sum(path.stat().st_size for path in (folder / "run").rglob("*.*"))
    work = {
        "Read": ("the text, once", text, stream),
        "`rings`": (
            "4 passes over the edges, a row of attributes each",
            4 * slots * width * 4,
            gather,
        ),
        "Save": ("the files, once", saved, stream),
        "`arise`": (
            "32M subgraphs of 4 rows of 64",
            min(256 * nodes, 32_000_000) * 4 * 256,
            gather,
        ),
        "`amnet`": ("10 sparse products", 10 * slots * (width + 8) * 4, gather),
    }
    return [
        {
            "Stage": stage,
            "Must move": what,
            "GB": f"{size / 1e9:.1f}",
            "GB/s": f"{rate / 1e9:.0f}",
            "Floor": f"{size / rate:.2f} s",
        }
        for stage, (what, size, rate) in work.items()
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where generated graphs are kept")
    parser.add_argument("--cases", default=",".join(CASES))
    parser.add_argument("--detectors", default="arise,amnet,trees")
    parser.add_argument("--device", default="cpu", choices=["cpu", "cuda"])
    options = parser.parse_args()
    stages, clicks = [], []
    for case in options.cases.split(","):
        folder = options.folder / case
        if not (folder / "truth.csv").exists():
            in_fresh_process(generate, case, folder)
        stages.append({"Graph": case} | in_fresh_process(default_ranking, folder))
        for name in filter(None, [] if case in RANKING_ONLY else options.detectors.split(",")):
            stages[-1] |= in_fresh_process(detector, folder, name, options.device)
        clicks.append({"Graph": case} | in_fresh_process(investigation, folder))
    show("Time and peak memory", stages)
    show("Investigation, in milliseconds", clicks)
    if "5M-edges" in options.cases:
        show("Floors at 5M edges", in_fresh_process(floors, options.folder / "5M-edges"))
    print(f"\n{hardware(options.device)}")


if __name__ == "__main__":
    main()
