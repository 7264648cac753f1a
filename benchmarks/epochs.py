"""The time of one of AMNet's epochs.

python -m benchmarks.epochs FOLDER [--device cuda]
"""

import argparse
from dataclasses import replace
from pathlib import Path

import gadengine
from benchmarks.data import SPLITS, load
from benchmarks.measure import hardware, in_fresh_process, show
from gadengine.graph.splits import stratified_split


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
    parser.add_argument("--device", default="cpu", choices=["cpu", "cuda"])
    options = parser.parse_args()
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
