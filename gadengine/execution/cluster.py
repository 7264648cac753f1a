"""The parts of a run as tasks on a Ray cluster."""

import logging
import os
import re
import socket
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from typing import Any

from gadengine.errors import InputError
from gadengine.machine.parts import cluster, in_turn
from gadengine.package import VERSION

_RETRIES = 5  # of a part whose worker dies
_TASKS_A_CORE = 2  # under way at once, which bounds the rows in Ray's store


@contextmanager
def on_cluster(address: str) -> Iterator[None]:
    """Within this block, runs and studies send their parts to a Ray cluster. Results are the same.

    Args:
        address: ``HOST:PORT`` of its head, or ``auto``, on a machine that is one of its nodes.

    Example:
        >>> with gadengine.on_cluster("the big one"):
        ...     run = gadengine.detect(gadengine.sample_graph())
        Traceback (most recent call last):
        gadengine.errors.InputError: A cluster's address is HOST:PORT or auto, not 'the big one'.
    """
    _check(address)
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    try:
        import ray
    except ImportError as error:
        raise InputError("--cluster needs Ray. Install gadengine's extra, cluster.") from error
    if is_ours := not ray.is_initialized():
        try:
            ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
        except (ConnectionError, RuntimeError, ray.exceptions.RayError) as error:
            raise InputError(f"The cluster at {address} cannot be joined: {error}") from error
    token = cluster.set(_remote)
    try:
        yield
    finally:
        cluster.reset(token)
        if is_ours:
            ray.shutdown()


def _check(address: str) -> None:
    """Ray would try a wrong address for minutes."""
    if address == "auto":
        return
    if not (found := re.fullmatch(r"\[?([\w.:-]+?)\]?:(\d{1,5})", address)):
        raise InputError(f"A cluster's address is HOST:PORT or auto, not {address!r}.")
    try:
        socket.create_connection((found[1], int(found[2])), timeout=5).close()
    except (OSError, OverflowError) as error:
        raise InputError(
            f"No cluster answers at {address} ({error}). Check the address."
        ) from error


def _remote(work: Callable[..., Any], parts: Iterable[tuple], shared: tuple) -> Iterator[Any]:
    import ray

    task = ray.remote(max_retries=_RETRIES, scheduling_strategy="SPREAD")(_perform)
    stored = [ray.put(value) for value in shared]
    started = (task.remote(VERSION, work, *own, *stored) for own in parts)
    ahead = _TASKS_A_CORE * int(ray.cluster_resources().get("CPU", 1))
    try:
        # Copied, since a view of any piece of a result would keep all of it in Ray's store.
        yield from map(deepcopy, in_turn(started, ray.get, ahead))
    except InputError as error:
        raise getattr(error, "cause", error) from None
    except ray.exceptions.RayError as error:
        cause = str(error).strip().splitlines()[-1]
        raise InputError(
            f"The cluster could not finish a part of the work ({cause}). Each node needs "
            f"gadengine {VERSION}, and memory for its workers."
        ) from error


def _perform(version: str, work: Callable[..., Any], *arguments: Any) -> Any:
    if version != VERSION:
        raise InputError(f"A node of the cluster has gadengine {VERSION}. Install {version} on it.")
    return work(*arguments)
