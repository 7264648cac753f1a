"""Host the dashboard for visitors, each with runs of their own."""

import os
from argparse import ArgumentParser, Namespace

from gadengine.cli.dashboard import launch


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--port", type=int, default=8501)
    parser.add_argument(
        "--address", default="0.0.0.0", help="127.0.0.1 behind a proxy here. Default: all."
    )


def run(given: Namespace) -> None:
    os.environ["GADENGINE_HOSTED"] = "1"
    options = {
        "server.port": given.port,
        "server.address": given.address,
        "server.allowedHosts": (host := os.environ.get("ALLOWED_HOST")) or "*",
        "server.headless": "true",
        "server.maxUploadSize": os.environ.get("MAX_UPLOAD_MB") or 500,
        "client.showErrorDetails": "none",
    }
    # A proxy may drop the port from the host name, which then differs from the page's origin.
    launch(options | ({"server.corsAllowedOrigins": f"https://{host}"} if host else {}))
