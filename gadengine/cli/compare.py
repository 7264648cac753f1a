"""Set two runs side by side: their metrics, their settings, and where they disagree most."""

from argparse import ArgumentParser, Namespace

import gadengine
from gadengine.cli.arguments import RUN_HELP, run_folder
from gadengine.cli.output import say


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("runs", nargs=2, metavar="RUN", help=RUN_HELP)
    parser.add_argument("--top", type=int, default=10, help="Nodes to list. Default: 10.")


def run(given: Namespace) -> None:
    runs = (gadengine.load_run(run_folder(name)) for name in given.runs)
    found = gadengine.review.compare_runs(*runs, max(given.top, 1))
    tables = {"Each run's own metrics": found.metrics}
    if found.together is not None:
        both = found.together.metrics.reset_index(names="run")
        tables[f"The default rankings on {found.together.basis}"] = both
    tables["Settings that differ"] = found.settings
    tables[f"Most disagreement, of {found.shared:,} shared nodes"] = found.nodes
    for heading, table in tables.items():
        lines = table.round(3).to_string(index=False).splitlines() if len(table) else ["None."]
        say(f"{heading}:", *lines, "")
