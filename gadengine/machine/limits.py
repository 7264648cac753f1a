"""The cores and memory that this process may use, which in a container are not the host's."""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

CGROUPS, MEMBERSHIP = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")
_MEMORY_FILES = [
    ("memory.max", "memory.current", ""),
    ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_"),
]
"""In versions 2 and 1 of Linux's control groups: the limit, the usage, and a statistic's prefix."""


def cores() -> int:
    if chosen := os.environ.get("NUMBA_NUM_THREADS"):
        return int(chosen)
    counts = [len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()]
    for group in _control_groups("cpu"):
        for names in (["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]):
            with suppress(OSError, ValueError):  # no such file, or no limit in it
                quota, period = map(int, " ".join((group / n).read_text() for n in names).split())
                counts.append(math.ceil(quota / period))
    return min((count for count in counts if count and count > 0), default=1)


def free_memory() -> int:
    """In bytes. Cached files count as free, since the system drops them on demand."""
    free = [psutil.virtual_memory().available]
    for group in _control_groups("memory"):
        for limit, usage, prefix in _MEMORY_FILES:
            with suppress(OSError, ValueError):
                figures = dict(map(str.split, (group / "memory.stat").read_text().splitlines()))
                cached = sum(int(figures.get(f"{prefix}{s}active_file", 0)) for s in ("", "in"))
                most, used = (int((group / name).read_text()) for name in (limit, usage))
                free.append(most - used + cached)
    return max(min(free), 0)


def _control_groups(controller: str) -> Iterator[Path]:
    """This process's own and those above it, whose limits all hold."""
    for line in MEMBERSHIP.read_text().splitlines() if MEMBERSHIP.exists() else ():
        _, controllers, path = line.split(":", 2)
        if not controllers or controller in controllers.split(","):
            own = Path(path.lstrip("/"))
            yield from (CGROUPS / controllers / group for group in (own, *own.parents))
