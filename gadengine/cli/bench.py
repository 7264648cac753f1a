"""Measure detectors on graphs, on the same splits and beside the trivial baseline."""

from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path

import gadengine
from gadengine.cli.arguments import (
    add_cluster,
    add_detectors,
    add_injection,
    add_input,
    add_options,
    chosen,
    read_injection,
    read_input,
    workplace,
)
from gadengine.cli.output import progress_lines, say
from gadengine.errors import InputError
from gadengine.options import BenchOptions, RunOptions, options_of


def add_arguments(parser: ArgumentParser) -> None:
    add_input(parser, apart=True)
    add_detectors(
        parser, "score is the default ranking; gcn, graphsage, gat and gin are general GNNs."
    )
    add_options(parser, BenchOptions, *options_of(BenchOptions).keys() - {"split_seed"})
    parser.add_argument(
        "--search",
        action="append",
        default=[],
        metavar="DETECTOR.SETTING=A,B,...",
        help="Values to try in tuning, beside the usual ones.",
    )
    add_options(parser, RunOptions, "device")
    add_cluster(parser)
    parser.add_argument(
        "--out",
        type=Path,
        metavar="FILE.csv",
        help="Gets a row for each graph, detector and seed. A bench goes on from what it holds.",
    )
    parser.add_argument(
        "--table",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help="Write the fair table as .csv, .md or .tex.",
    )
    parser.add_argument(
        "--against", metavar="NAME", help="What differences are taken from. Default: the first."
    )
    parser.add_argument(
        "--force",
        action="store_true",
        help="Replace rows from other data, settings or code, and other files of these names.",
    )
    add_injection(parser)


def run(given: Namespace) -> None:
    from gadengine.experiments.bench import usual_detectors
    from gadengine.experiments.bench.contenders import made, named, sources_of
    from gadengine.experiments.bench.measures import TRIVIAL
    from gadengine.runs.assignments import read_searches
    from gadengine.store.files import write_new

    options = BenchOptions(**chosen(given, BenchOptions))
    entries = named(given.detectors or usual_detectors(options.protocol))
    if given.against not in (None, TRIVIAL, *entries):
        raise InputError(f"--against names none of {', '.join([*entries, TRIVIAL])}.")
    _check_tables(given)
    with workplace(given), progress_lines() as progress:
        results = gadengine.bench(
            _graphs(given),
            made(entries.values(), given.set),
            out=given.out,
            overwrite=given.force,
            search=read_searches(sources_of(entries), given.search),
            injection=partial(read_injection, given),
            progress=progress,
            **vars(options) | chosen(given, RunOptions),
        )
    say(*results.table("txt", given.against).splitlines())
    for path in given.table:
        write_new(path, results.table(_form(path), given.against).encode(), given.force)
    say(*(f"Wrote {path}" for path in (given.out, *given.table) if path is not None))


def _graphs(given: Namespace) -> object:
    """Each as a function of the split's seed, which picks among a file's published splits."""
    tables = {name: getattr(given, name) or [""] * len(given.graph) for name in ("nodes", "labels")}
    for name, files in tables.items():
        if len(files) != len(given.graph):
            raise InputError(f"Give --{name} once for each graph, with '' for one that has none.")

    def read(graph: str, nodes: str, labels: str, seed: int) -> object:
        files = {"graph": [graph], "nodes": nodes or None, "labels": labels or None}
        return read_input(given, **files, split_seed=seed or None)

    readers = [partial(read, *own) for own in zip(given.graph, *tables.values(), strict=True)]
    namesakes = len({Path(own).name for own in given.graph}) < len(set(given.graph)) == len(readers)
    return dict(zip(given.graph, readers, strict=True)) if namesakes else readers


def _check_tables(given: Namespace) -> None:
    from gadengine.experiments.bench.journal import curves_file
    from gadengine.experiments.bench.tables import SIGNED, check_form
    from gadengine.store.files import check_new

    taken = [own.resolve() for own in (given.out, curves_file(given.out))] if given.out else []
    for path in given.table:
        check_form(_form(path))
        if path.resolve() in taken:
            raise InputError(f"--out writes {path} already. Give --table another name.")
        if not path.parent.is_dir():
            raise InputError(f"{path} cannot be written: there is no folder {path.parent}.")
        check_new(path, SIGNED.get(_form(path), "").encode(), given.force)


def _form(path: Path) -> str:
    return path.suffix.lower().lstrip(".")
