"""List your projects."""

from argparse import ArgumentParser, Namespace

import gadengine
from gadengine.cli.output import say


def add_arguments(parser: ArgumentParser) -> None:
    """It takes none."""


def run(given: Namespace) -> None:
    library = gadengine.Library()
    if (table := library.projects()).empty:
        say(f"No projects are kept in {library.root}.")
    else:
        say(*table.to_string(index=False).splitlines())
