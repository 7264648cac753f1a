"""Open the dashboard."""

import os
from argparse import ArgumentParser, Namespace

from gadengine.cli.arguments import (
    RUN_HELP,
    run_folder,
)
from gadengine.package import shipped


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("run", nargs="?", metavar="RUN", help=RUN_HELP)
    parser.add_argument("--port", type=int)


def run(given: Namespace) -> None:
    from streamlit.web import cli

    from gadengine.store.runs import read_manifest

    if given.run is not None:
        read_manifest(folder := run_folder(given.run))
        os.environ["GADENGINE_RUN"] = str(folder.resolve())
    port = [] if given.port is None else [f"--server.port={given.port}"]
    cli.main(["run", str(shipped("dashboard") / "app.py"), *port], prog_name="streamlit")
