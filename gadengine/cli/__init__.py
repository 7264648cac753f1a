"""The command line: a file for each command, with its ``add_arguments`` and its ``run``.

The engine is imported inside ``run``, so that help and wrong arguments answer at once.
"""

import argparse
import io
import sys
from collections.abc import Sequence
from importlib import import_module

from gadengine.detectors.registry import look_in_working_folder
from gadengine.errors import InputError
from gadengine.package import VERSION

COMMANDS = (
    "detect", "inspect", "dashboard", "explain", "verdict", "audit", "report", "export", "runs",
    "compare", "projects", "detectors", "inject", "bench", "study", "sample", "serve",
)  # fmt: skip


def main(arguments: Sequence[str] | None = None) -> int:
    given = _parser().parse_args(arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):  # an id may not fit the terminal's encoding
        sys.stdout.reconfigure(errors="backslashreplace")
    look_in_working_folder(getattr(given, "detectors", None) or ())
    try:
        given.command(given)
    except InputError as error:
        print(f"gadengine: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("gadengine", description="Find what is wrong in a graph.")
    parser.add_argument("--version", action="version", version=f"gadengine {VERSION}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name in COMMANDS:
        module = import_module(f"gadengine.cli.{name}")
        # Abbreviated, --seed would pass for --seeds.
        command = commands.add_parser(
            name, help=module.__doc__, description=module.__doc__, allow_abbrev=False
        )
        module.add_arguments(command)
        command.set_defaults(command=module.run)
    return parser
