"""Write the sample's payments, accounts and labels as CSV files."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from gadengine.cli.output import say


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument("--force", action="store_true", help="Replace any files of those names.")


def run(given: Namespace) -> None:
    from gadengine.experiments.sample import sample_files
    from gadengine.store.files import explained, write_new

    with explained(given.folder):
        given.folder.mkdir(parents=True, exist_ok=True)
    for source in sample_files():
        write_new(given.folder / source.name, source.read_bytes(), given.force)
        say(f"Wrote {given.folder / source.name}")
