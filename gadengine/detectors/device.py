"""Where the neural detectors run, and how much they take on at once."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch

from gadengine.kernels.devices import computing_on

_CPU_CHUNK_BYTES = 8 << 20  # stays in the cache
_global_seed = threading.RLock()


@contextmanager
def on_device(name: str) -> Iterator[torch.device]:
    with computing_on(name) as device:
        yield torch.device(device.name)


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Seed the initial weights, leaving the caller's random state and other runs undisturbed."""
    with _global_seed, torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        yield


def chunk_rows(device: torch.device, bytes_a_row: int) -> int:
    room = torch.cuda.mem_get_info(device)[0] // 8 if device.type == "cuda" else _CPU_CHUNK_BYTES
    return max(room // bytes_a_row, 256)


def upload(values: np.ndarray, device: torch.device) -> torch.Tensor:
    return torch.from_numpy(values).to(device, non_blocking=True)
