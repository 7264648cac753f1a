"""Write one HTML file that opens offline: the findings, or one case in full."""

from argparse import ArgumentParser, Namespace

import gadengine
from gadengine.cli.arguments import add_group, add_output, add_ranking, add_run, open_run
from gadengine.cli.output import write


def add_arguments(parser: ArgumentParser) -> None:
    add_run(parser)
    add_ranking(parser)
    add_output(parser, "FILE.html")
    parser.add_argument(
        "--top", type=int, default=10, help="Groups and nodes to show. Default: 10."
    )
    add_group(parser.add_mutually_exclusive_group())


def run(given: Namespace) -> None:
    page = gadengine.exports.html_report(
        *open_run(given), given.alpha, max(given.top, 1), given.ranking, given.group
    )
    write(given, page.encode())
