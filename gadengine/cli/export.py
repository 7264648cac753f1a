"""Write a table as .csv or .parquet, a figure as .svg, or a group also as .graphml or .gexf."""

from argparse import ArgumentParser, Namespace

from gadengine.cli.arguments import add_group, add_output, add_ranking, add_run, open_run
from gadengine.cli.output import write
from gadengine.errors import InputError


def add_arguments(parser: ArgumentParser) -> None:
    add_run(parser)
    add_ranking(parser)
    add_output(parser, "FILE")
    parser.add_argument(
        "--table",
        default="scores",
        help="scores (default), substructures, members, rows, verdicts or history; metrics, curves "
        "or precision; or the --ranking's embeddings, attention or filters.",
    )
    parser.add_argument("--top", type=int, metavar="K", help="Cut the ranking to its first K.")
    subject = parser.add_mutually_exclusive_group()
    add_group(subject)
    subject.add_argument("--figure", help="roc, pr, precision or filters.")
    parser.add_argument("--of-rows", action="store_true", help="Draw the curve of the rows.")


def run(given: Namespace) -> None:
    from gadengine.exports import export_figure, export_group, export_table

    (saved, verdicts), form = open_run(given), given.out.suffix.lower().lstrip(".")
    if given.figure is not None:
        if form != "svg":
            raise InputError(f"A figure is written as .svg, not .{form}.")
        write(given, export_figure(saved, given.figure, given.alpha, given.of_rows))
    elif given.group is None:
        write(
            given,
            export_table(saved, verdicts, given.table, form, given.alpha, given.ranking, given.top),
        )
    else:
        write(given, export_group(saved, verdicts, given.group, form, given.alpha))
