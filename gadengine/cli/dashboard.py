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
    from gadengine.store.runs import read_manifest

    if given.run is not None:
        read_manifest(folder := run_folder(given.run))
        os.environ["GADENGINE_RUN"] = str(folder.resolve())
    launch({} if given.port is None else {"server.port": given.port})


def launch(options: dict[str, object]) -> None:
    from streamlit import net_util
    from streamlit.web import cli

    # Streamlit would ask outside hosts for these: to greet, and to judge a foreign origin.
    vars(net_util).update(get_external_ip=lambda: None, get_internal_ip=lambda: None)
    flags = [f"--{name}={value}" for name, value in options.items()]
    cli.main(["run", str(shipped("dashboard") / "app.py"), *flags], prog_name="streamlit")
