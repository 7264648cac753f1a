"""Arguments that commands share, and what they stand for."""

from __future__ import annotations

from argparse import SUPPRESS, ArgumentParser, BooleanOptionalAction, Namespace
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import gadengine
from gadengine.detectors.registry import DETECTORS
from gadengine.errors import InputError
from gadengine.options import Injection, Option, ReadOptions, RunOptions, flag, options_of

if TYPE_CHECKING:
    from gadengine.graph import Graph
    from gadengine.runs.run import Run
    from gadengine.store.verdicts import Verdicts

RUN_HELP = "A run's folder, or its id from `gadengine runs`."
names = Option((), kind=tuple).parse


def add_options(parser: Any, declared: type, *only: str, defaults: bool = True) -> None:
    """A flag for each option. One that is not given is absent from the arguments."""
    for name, option in options_of(declared).items():
        if only and name not in only:
            continue
        details: dict[str, Any] = {"action": BooleanOptionalAction}
        if option.kind is not bool:
            metavar = option.metavar or "|".join(option.choices) or name.rpartition("_")[2].upper()
            details = {"type": option.parse, "metavar": metavar}
            details |= {"action": "extend"} if option.kind is tuple else {}
        usual = defaults and option.default not in (None, ()) and option.kind is not bool
        help = option.help + f" Default: {option.default}." * usual
        parser.add_argument(flag(name), default=SUPPRESS, help=help, **details)


def chosen(given: Namespace, declared: type) -> dict[str, Any]:
    values = {name: getattr(given, name) for name in options_of(declared) if name in given}
    return {name: tuple(v) if isinstance(v, list) else v for name, v in values.items()}


def add_input(parser: ArgumentParser, apart: bool = False) -> None:
    """With ``apart``, each GRAPH is one by itself, and may have tables of its own."""
    parser.add_argument(
        "graph",
        nargs="+",
        metavar="GRAPH",
        help="A graph file; tables of rows, their folder or a pattern; or public:NAME."
        + " Each is a graph of its own." * apart,
    )
    group = parser.add_argument_group(
        "input", "Roles are proposed from the data; '' names no column."
    )
    tables = {
        "nodes": "A table of node attributes.",
        "labels": "Labels, or a list of known-bad ids.",
    }
    for name, help in tables.items():
        help += " Give it once for each graph, in their order." * apart
        group.add_argument(
            flag(name), metavar="FILE", action="append" if apart else "store", help=help
        )
    add_options(group, ReadOptions)


def read_input(given: Namespace, **changes: Any) -> Graph:
    given = Namespace(**vars(given) | changes)
    source, options = given.graph, ReadOptions(**chosen(given, ReadOptions))
    if len(source) == 1 and source[0].startswith("public:"):
        from gadengine.experiments.datasets import load_dataset
        from gadengine.store.library import data_folder

        name = source[0].removeprefix("public:")
        source = load_dataset(name, data_folder() / "datasets", options.split_seed)
    return gadengine.as_graph(source, given.nodes, given.labels, options)


def add_detectors(parser: ArgumentParser, more: str) -> None:
    parser.add_argument(
        "--detectors",
        type=names,
        metavar="NAME,...",
        help=f"Of {', '.join(DETECTORS)}, or anyone's as module:Class. {more}",
    )
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="DETECTOR.SETTING=VALUE",
        help="`gadengine detectors` lists the settings.",
    )


def add_injection(parser: ArgumentParser) -> None:
    group = parser.add_argument_group(
        "anomalies to plant", "The default is ARISE's recipe, sized to the graph."
    )
    add_options(group, Injection, defaults=False)
    group.add_argument(
        "--ratio",
        type=ratio,
        metavar="T:A",
        help="Share the anomalies between topology and attributes.",
    )


def read_injection(given: Namespace, graph: Graph) -> Injection | None:
    changes = chosen(given, Injection)
    if not changes and given.ratio is None:
        return None
    recipe = replace(Injection.suited_to(graph), **changes)
    if given.ratio is None:
        return recipe
    total = recipe.rings * recipe.ring_size + recipe.attribute_anomalies
    topology, attribute = given.ratio
    shared = recipe.from_ratio(topology, attribute, total, recipe.ring_size)
    return replace(recipe, rings=shared.rings, attribute_anomalies=shared.attribute_anomalies)


def ratio(text: str) -> tuple[int, int]:
    topology, attribute = text.split(":")
    return int(topology), int(attribute)


def add_cluster(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--cluster", metavar="ADDRESS", help="A Ray cluster to work on: HOST:PORT, or auto."
    )


def workplace(given: Namespace) -> AbstractContextManager[None]:
    return nullcontext() if given.cluster is None else gadengine.on_cluster(given.cluster)


def add_run(parser: ArgumentParser) -> None:
    parser.add_argument("run", metavar="RUN", help=RUN_HELP)


def add_ranking(parser: ArgumentParser) -> None:
    parser.add_argument("--ranking", default="score", help="A detector's, in place of the default.")
    add_options(parser, RunOptions, "alpha", defaults=False)
    parser.set_defaults(alpha=None)


def add_group(parser: Any) -> None:
    parser.add_argument("--group", type=int, metavar="N", help="A substructure of this run.")
    parser.add_argument("--case", type=int, metavar="N", help="The group that has this case.")


def open_run(given: Namespace) -> tuple[Run, Verdicts]:
    """It also turns any ``case`` into its ``group``."""
    library = gadengine.Library()
    run = library.filed(gadengine.load_run(run_folder(given.run)))
    if getattr(given, "case", None) is not None:
        if not len(found := run.groups["substructure"][run.groups["case"] == given.case]):
            raise InputError(f"This run has no case {given.case}.")
        given.group = int(found.iloc[0])
    return run, library.verdicts(run)


def run_folder(name: str) -> Path:
    if Path(name).exists():
        return Path(name)
    try:
        return gadengine.Library().folder(name)
    except InputError:
        raise InputError(
            f"{name} is neither a folder nor a saved run. `gadengine runs` lists those."
        ) from None


def add_output(parser: ArgumentParser, name: str, required: bool = True) -> None:
    parser.add_argument("--out", type=Path, required=required, metavar=name)
    parser.add_argument("--force", action="store_true", help="Replace any file of that name.")
