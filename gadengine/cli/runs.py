"""List your saved runs."""

from argparse import ArgumentParser, Namespace

import gadengine
from gadengine.cli.output import say


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--delete", metavar="ID", help="Remove this run first. Verdicts stay.")


def run(given: Namespace) -> None:
    library = gadengine.Library()
    if given.delete is not None:
        library.delete(given.delete)
    if (table := library.runs()).empty:
        say(f"No runs are saved in {library.root}.")
    else:
        say(*table.to_string(index=False).splitlines())
