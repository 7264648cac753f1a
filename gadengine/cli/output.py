"""What commands print and write."""

import sys
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TextIO

from gadengine.detectors.registry import title


def say(*lines: str, file: TextIO | None = None) -> None:
    """Control characters in ids and file names must not reach the terminal."""
    for line in lines:
        print("".join(c if c.isprintable() else repr(c)[1:-1] for c in line), file=file, flush=True)


def write(given: Namespace, content: bytes) -> None:
    from gadengine.store.files import write_new

    write_new(given.out, content, given.force)
    say(f"Wrote {given.out}")


@contextmanager
def progress_bars() -> Iterator[Callable[[str, float], None]]:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    columns = (
        TextColumn("{task.description}"),
        BarColumn(),
        TaskProgressColumn(),
        TimeElapsedColumn(),
    )
    with Progress(
        *columns,
        console=Console(stderr=True),
        disable=not sys.stderr.isatty(),
        refresh_per_second=4,
    ) as bars:
        tasks = {}

        def update(stage: str, share: float) -> None:
            if stage not in tasks:
                tasks[stage] = bars.add_task(title(stage), total=1)
            bars.update(tasks[stage], completed=share)

        yield update


@contextmanager
def progress_lines() -> Iterator[Callable[[str, float], None]]:
    """For long work, which may be followed in a log."""
    with progress_bars() as bars:

        def update(line: str, share: float) -> None:
            say(f"{share:4.0%}  {line}", file=sys.stderr)
            bars("fits", share)

        yield update
