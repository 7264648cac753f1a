"""Plant known anomalies in a copy of a graph."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

import gadengine
from gadengine.cli.arguments import (
    add_injection,
    add_input,
    add_options,
    add_output,
    chosen,
    read_injection,
    read_input,
)
from gadengine.cli.output import say, write
from gadengine.errors import InputError
from gadengine.options import Injection, RunOptions


def add_arguments(parser: ArgumentParser) -> None:
    add_input(parser)
    add_injection(parser)
    add_options(parser, RunOptions, "seed")
    add_output(parser, "FILE.mat")


def run(given: Namespace) -> None:
    if given.out.suffix.lower() != ".mat":
        raise InputError(f"inject writes a MATLAB file. End {given.out} with .mat.")
    if given.out.resolve() in [Path(name).resolve() for name in given.graph]:
        raise InputError("--out names the input, which is never changed. Choose another name.")
    graph = read_input(given)
    recipe = read_injection(given, graph) or Injection.suited_to(graph)
    planted = gadengine.inject(graph, recipe, **chosen(given, RunOptions))
    say(planted.import_report.notes[-1])
    write(given, gadengine.io.to_mat(planted))
