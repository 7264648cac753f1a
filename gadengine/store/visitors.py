"""The libraries of a hosted server's visitors: how much each may keep, and for how long."""

import os
import shutil
import time
from contextlib import suppress
from pathlib import Path

from gadengine.errors import InputError
from gadengine.store.library import Library, clear_unfinished

_ANONYMOUS = "last-anonymous-visit"


def quota() -> int:
    """In bytes."""
    return int(1e6 * float(os.environ.get("GADENGINE_QUOTA_MB", 2000)))


def expiry_days() -> float:
    return float(os.environ.get("GADENGINE_EXPIRY_DAYS", 30))


def used(root: Path) -> int:
    """A table that runs share counts once."""
    sizes = {}
    for path in root.rglob("*.*"):
        with suppress(FileNotFoundError):  # deleted meanwhile
            facts = path.stat()
            sizes[facts.st_ino] = facts.st_size
    return sum(sizes.values())


def make_room(allowed: int, library: Library) -> None:
    """Before a job. They run one at a time, so no save is under way."""
    clear_unfinished(library.root, 0)
    check_room(allowed, library.root)


def check_room(allowed: int, root: Path) -> None:
    if (taken := used(root)) > allowed:
        raise _over_quota(f"Your saved runs and verdicts take {taken / 1e6:,.1f} MB", allowed)
    # Anyone can become a new visitor, so quotas alone would let the disk fill.
    if shutil.disk_usage(next(own for own in (root, *root.parents) if own.exists())).free < allowed:
        raise InputError("The server's disk is nearly full. Tell whoever runs it.")


def keep_within(allowed: int, library: Library, newest: str) -> None:
    """A run's size is known only once it is saved."""
    if (taken := used(library.root)) > allowed:
        library.delete(newest)
        raise _over_quota(f"This run would bring your saved runs to {taken / 1e6:,.1f} MB", allowed)


def _over_quota(how_much: str, allowed: int) -> InputError:
    return InputError(
        f"{how_much}, and each visitor has {allowed / 1e6:g} MB. "
        "Delete some runs under Runs and exports, or upload less."
    )


def note_anonymous_visit(root: Path) -> None:
    with suppress(OSError):  # where nothing can be kept, nothing need expire
        root.mkdir(0o700, parents=True, exist_ok=True)
        (root / _ANONYMOUS).touch()


def expire(visitors: Path) -> None:
    """Those who signed in have no such note, and stay."""
    for note in visitors.glob(f"*/{_ANONYMOUS}"):
        with suppress(OSError):
            if time.time() - note.stat().st_mtime > 86_400 * expiry_days():
                shutil.rmtree(note.parent)
