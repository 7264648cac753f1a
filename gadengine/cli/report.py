"""Write one HTML file of findings that opens offline."""

from argparse import ArgumentParser, Namespace

import gadengine
from gadengine.cli.arguments import (
    add_run,
    run_folder,
)
from gadengine.cli.output import write


def add_arguments(parser: ArgumentParser) -> None:
    add_run(parser, "FILE.html")
    parser.add_argument(
        "--top", type=int, default=10, help="Groups and nodes to show. Default: 10."
    )


def run(given: Namespace) -> None:
    saved = gadengine.load_run(run_folder(given.run))
    verdicts = gadengine.Library().verdicts(saved.graph)
    page = gadengine.exports.html_report(saved, verdicts, given.alpha, max(given.top, 1))
    write(given, page.encode())
