"""PyGOD's detectors and ours on the same graphs, each warmed up in a process of its own.

pip install -e '.[peers]' && python -m benchmarks.peers FOLDER [--device cuda]
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np

import gadengine
from benchmarks.data import SPLITS, load
from benchmarks.measure import hardware, in_fresh_process, pair, peak_gigabytes, show, timed
from gadengine.graph import ANOMALOUS
from gadengine.graph.splits import stratified_split
from gadengine.kernels.ranks import Ranking

PEERS = ("DOMINANT", "AnomalyDAE", "CoLA")
OURS = ("rings", "arise")


def measure(folder: Path, graph_name: str, name: str, device: str) -> tuple[float, str, float]:
    graph = load(folder, graph_name)
    if name in PEERS:
        path, gpu = f"pygod.detector:{name}", 0 if device == "cuda" else -1
        warm_up, detector = (gadengine.make_detector(path, epoch=e, gpu=gpu) for e in (1, 100))
    else:
        warm_up = detector = gadengine.make_detector(name)
    gadengine.detect(graph, warm_up, device=device)
    run, seconds = timed(gadengine.detect, graph, detector, device=device)
    score = run.score()
    ranking = Ranking.of(score, np.asarray(graph.labels == ANOMALOUS))
    return seconds, pair(ranking.auc, ranking.average_precision), peak_gigabytes()


def amnet_epoch(folder: Path, name: str, device: str) -> float:
    """The time that 200 more epochs take, validation included, by the epoch."""
    graph = load(folder, name)
    assert graph.labels is not None
    graph = replace(graph, split=stratified_split(graph.labels, 0, SPLITS[name]))
    detectors = (
        gadengine.make_detector("amnet", epochs=epochs, patience=epochs) for epochs in (1, 1, 201)
    )
    _, short, long = (
        gadengine.detect(graph, [amnet], device=device).seconds["amnet"] for amnet in detectors
    )
    return (long - short) / 200


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--graphs", default="cora,facebook,dblp_hard")
    parser.add_argument("--device", default="cpu", choices=["cpu", "cuda"])
    options, rows = parser.parse_args(), []
    for graph in options.graphs.split(","):
        results = {
            name: in_fresh_process(measure, options.folder, graph, name, options.device)
            for name in PEERS + OURS
        }
        for name, (seconds, quality, peak) in results.items():
            ratios = {
                f"Time over `{ours}`": f"{seconds / results[ours][0]:.1f}x"
                for ours in OURS
                if name in PEERS
            }
            rows.append(
                {
                    "Graph": graph,
                    "Detector": name if name in PEERS else f"`{name}`",
                    "AUC / AP": quality,
                    "Time": f"{seconds:.2f} s",
                    "Peak memory": f"{peak:.1f} GB",
                }
                | ratios
            )
    show("Beside PyGOD", rows)
    epochs = {
        name: in_fresh_process(amnet_epoch, options.folder, name, options.device)
        for name in ("reddit", "tolokers")
    }
    show(
        "One AMNet epoch",
        [{"Graph": name, "Time": f"{1000 * seconds:.1f} ms"} for name, seconds in epochs.items()],
    )
    print(f"\n{hardware(options.device)}")


if __name__ == "__main__":
    main()
