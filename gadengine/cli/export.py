"""Write a ranking or a group's rows as .csv or .parquet, or a group as .graphml or .gexf."""

from argparse import ArgumentParser, Namespace

from gadengine.cli.arguments import add_group, add_output, add_ranking, add_run, open_run
from gadengine.cli.output import write


def add_arguments(parser: ArgumentParser) -> None:
    add_run(parser)
    add_ranking(parser)
    add_output(parser, "FILE")
    parser.add_argument(
        "--table",
        default="scores",
        help="scores (default), substructures, members, rows, verdicts or history.",
    )
    parser.add_argument("--top", type=int, metavar="K", help="Cut the ranking to its first K.")
    add_group(parser.add_mutually_exclusive_group())


def run(given: Namespace) -> None:
    from gadengine.exports import export_group, export_table

    (saved, verdicts), form = open_run(given), given.out.suffix.lower().lstrip(".")
    if given.group is None:
        write(
            given,
            export_table(saved, verdicts, given.table, form, given.alpha, given.ranking, given.top),
        )
    else:
        write(given, export_group(saved, verdicts, given.group, form, given.alpha))
