"""Show what was read, with every row accounted for."""

import json
from argparse import ArgumentParser, Namespace

import gadengine
from gadengine.cli.arguments import (
    add_input,
    read_input,
)
from gadengine.cli.output import say


def add_arguments(parser: ArgumentParser) -> None:
    add_input(parser)
    parser.add_argument("--json", action="store_true", help="For scripts, with each file's digest.")


def run(given: Namespace) -> None:
    graph = read_input(given)
    if given.json:
        print(json.dumps(gadengine.io.summary(graph), indent=2))
    else:
        say(*gadengine.io.describe(graph))
