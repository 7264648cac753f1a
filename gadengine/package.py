"""The package's version, and the folders that ship with it."""

from pathlib import Path

VERSION = "0.2.0"


def shipped(name: str) -> Path:
    """Dashboard and assets lie inside the package in a wheel, and beside it in a checkout."""
    package = Path(__file__).parent
    return package / name if (package / name).is_dir() else package.parent / name
