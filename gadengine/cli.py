"""The command line's arguments. The work is in commands.py, which loads only once they parse."""

import argparse
import io
import sys
from collections.abc import Sequence
from pathlib import Path

from gadengine.errors import InputError

_GRAPH = "an edge list or graph file, or public:NAME for a public data set such as public:cora"
_RUN = "a run's folder, or its id from `gadengine runs`"


def main(arguments: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):  # an id may not fit the terminal's encoding
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        from gadengine import commands

        getattr(commands, options.command)(options)
    except InputError as error:
        print(f"gadengine: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("gadengine", description="Find what is wrong in a graph.")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=summary, description=summary)

    detect = command("detect", "Score every node and find suspicious substructures.")
    _add_input(detect)
    detect.add_argument(
        "--detectors",
        type=_names,
        help="of rings, arise, amnet, trees (default: what suits the data)",
    )
    detect.add_argument(
        "--alpha",
        type=float,
        default=0.8,
        help="0 weighs topology alone, 1 attributes alone (default: 0.8)",
    )
    detect.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="DETECTOR.SETTING=VALUE",
        help="such as arise.epochs=50",
    )
    detect.add_argument("--seed", type=int, default=0)
    _add_device(detect)
    detect.add_argument(
        "--out", type=Path, metavar="RUN", help="a folder (default: your saved runs)"
    )

    inspect = command("inspect", "Show what was read, with every row accounted for.")
    _add_input(inspect)
    inspect.add_argument("--json", action="store_true")

    dashboard = command("dashboard", "Open the dashboard.")
    dashboard.add_argument("run", nargs="?", metavar="RUN", help=_RUN)
    dashboard.add_argument("--port", type=int)

    report = command("report", "Write one HTML file of findings that opens offline.")
    _add_run(report, "FILE.html")
    report.add_argument(
        "--top", type=int, default=10, help="groups and nodes to show (default: 10)"
    )

    export = command(
        "export", "Write a table as .csv or .parquet, or a group as .graphml or .gexf."
    )
    _add_run(export, "FILE")
    export.add_argument(
        "--table", default="scores", help="scores (default), substructures, members or verdicts"
    )
    export.add_argument("--group", type=int, metavar="SUBSTRUCTURE")

    command("runs", "List your saved runs.").add_argument("--delete", metavar="ID")

    inject = command("inject", "Plant known anomalies in a copy of a graph.")
    _add_input(inject)
    _add_injection(inject)
    inject.add_argument("--seed", type=int, default=0)
    _add_output(inject, "FILE.mat")

    study = command(
        "study", "Repeat the papers' experiments; without labels, on planted anomalies."
    )
    _add_input(study)
    _add_injection(study)
    study.add_argument(
        "--studies",
        type=_names,
        default=["detectors"],
        help="a wrong name lists them all (default: detectors)",
    )
    study.add_argument("--seeds", type=int, default=3)
    _add_device(study)
    _add_output(study, "FILE.csv", required=False)
    return parser


def _add_input(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("graph", metavar="GRAPH", help=_GRAPH)
    add = parser.add_argument_group(
        "input", "Roles are proposed from the data; '' names no column."
    ).add_argument
    add("--nodes", metavar="FILE", help="a table of node attributes")
    add("--labels", metavar="FILE", help="a table of labels, or a list of known-bad ids")
    add("--anomalous", metavar="VALUE", help="the label that means anomalous")
    for role in (
        "source",
        "target",
        "amount",
        "rating",
        "time",
        "node-id",
        "label-id",
        "name",
        "label",
    ):
        add(f"--{role}", metavar="COLUMN")
    add("--attributes", type=_names, metavar="COLUMN,...")
    add("--bipartite", action="store_true", help="sources and targets are separate id spaces")
    add("--decimal", metavar="MARK", help=". or ,")
    add("--dates", metavar="ORDER", help="day-first or month-first")
    for switch in ("directed", "header", "nodes-header", "labels-header"):
        add(f"--{switch}", action=argparse.BooleanOptionalAction)
    for sheet in ("sheet", "nodes-sheet", "labels-sheet"):
        add(f"--{sheet}", metavar="NAME")


def _add_injection(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group(
        "anomalies to plant", "The default is ARISE's recipe, sized to the graph."
    ).add_argument
    add("--rings", type=int, metavar="P")
    add("--ring-size", type=int, metavar="S")
    add("--largest-ring", type=int, metavar="S", help="draw ring sizes up to this")
    add("--density", type=float, help="0.9 is the paper's edge-drop variant, 0.5 a loose ring")
    add("--densest", type=float, help="draw densities up to this")
    add("--blocks", type=int, metavar="B", help="bipartite blocks")
    add("--block-size", type=int, metavar="S", help="nodes on each side")
    add("--camouflage", type=float, help="edges to honest nodes for each edge of a block")
    add("--attribute-anomalies", type=int, metavar="N")
    add("--swap", choices=["farthest", "even"], help="even leaves the norm uninformative")
    add(
        "--ratio",
        type=_ratio,
        metavar="T:A",
        help="share the anomalies between topology and attributes",
    )


def _add_run(parser: argparse.ArgumentParser, output: str) -> None:
    parser.add_argument("run", metavar="RUN", help=_RUN)
    parser.add_argument("--alpha", type=float, help="default: the run's own")
    _add_output(parser, output)


def _add_output(parser: argparse.ArgumentParser, name: str, required: bool = True) -> None:
    parser.add_argument("--out", type=Path, required=required, metavar=name)
    parser.add_argument("--force", action="store_true", help="replace any file of that name")


def _add_device(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--device", choices=["auto", "cpu", "cuda"], default="auto")


def _names(text: str) -> tuple[str, ...]:
    return tuple(name.strip() for name in text.split(",") if name.strip())


def _ratio(text: str) -> tuple[int, int]:
    topology, attribute = text.split(":")
    return int(topology), int(attribute)
