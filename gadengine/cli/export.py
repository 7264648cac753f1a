"""Write a table as .csv or .parquet, or a group as .graphml or .gexf."""

from argparse import ArgumentParser, Namespace

import gadengine
from gadengine.cli.arguments import (
    add_run,
    run_folder,
)
from gadengine.cli.output import write


def add_arguments(parser: ArgumentParser) -> None:
    add_run(parser, "FILE")
    parser.add_argument(
        "--table", default="scores", help="scores (default), substructures, members or verdicts."
    )
    parser.add_argument("--group", type=int, metavar="SUBSTRUCTURE")


def run(given: Namespace) -> None:
    from gadengine.exports import export_group, export_table

    saved, form = gadengine.load_run(run_folder(given.run)), given.out.suffix.lower().lstrip(".")
    verdicts = gadengine.Library().verdicts(saved.graph)
    if given.group is None:
        write(given, export_table(saved, verdicts, given.table, form, given.alpha))
    else:
        write(given, export_group(saved, verdicts, given.group, form, given.alpha))
