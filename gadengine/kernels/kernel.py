"""How kernels are compiled, and the small pieces that they share."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

from gadengine.machine.parts import on_threads, slices

_CACHE_LINE = 64


def _compiled(function: Callable[..., Any], **options: Any) -> Callable[..., Any]:
    options |= {"nogil": True, "error_model": "numpy", "fastmath": {"reassoc", "contract"}}
    options |= {"no_cfunc_wrapper": True, "cache": options.get("cache", True)}
    try:
        return numba.njit(function, **options)
    except RuntimeError:  # no folder can hold the cache, so each process compiles for itself
        options["cache"] = False
        return numba.njit(function, **options)


kernel = partial(_compiled, _nrt=False)
"""It makes no arrays, so it counts no references, for which threads would contend."""
allocating_kernel = partial(_compiled, _nrt=True)
subroutine = partial(kernel, cache=False, forceinline=True, no_cpython_wrapper=True)
"""For kernels to call, and never Python. It becomes part of them."""


def in_parallel(work: Callable[..., Any], size: int, *args: Any, grain: int = 4096) -> list[Any]:
    """Call ``work(start, stop, *args)`` on slices of ``range(size)``; results come in order."""
    return list(on_threads(lambda own: work(own.start, own.stop, *args), slices(size, grain)))


def _prefetch(_: Any, array: Any, position: Any) -> Any:
    """Start to load ``array[position]``, or the first lines of that row. Any position is safe."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        byte, word = ir.IntType(8).as_pointer(), ir.IntType(32)
        values = context.make_array(array)(context, builder, arguments[0])
        at = context.cast(builder, arguments[1], position, numba.intp)
        offset = builder.mul(at, cgutils.unpack_tuple(builder, values.strides)[0])
        start = builder.gep(builder.bitcast(values.data, byte), [offset])
        kind = ir.FunctionType(ir.VoidType(), [byte, word, word, word])
        fetch = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        for line in range(1 if array.ndim == 1 else 3):
            address = builder.gep(start, [word(line * _CACHE_LINE)])
            builder.call(fetch, [address, word(0), word(3), word(1)])  # to read, keep, as data

    return numba.void(array, position), emit


prefetch: Any = intrinsic(_prefetch)


@subroutine
def random_below(bound: int, seed: int, counter: int) -> int:
    """SplitMix64 (Steele et al., 2014) of a counter, so threads need share no state."""
    z = np.uint64(seed) + np.uint64(counter) * np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return int(np.int64(((z >> np.uint64(32)) * np.uint64(bound)) >> np.uint64(32)))


@subroutine
def first_from(values: np.ndarray, low: int, high: int, least: float) -> int:
    """The first position in a sorted stretch whose value is at least this; else its end."""
    while low < high:
        middle = (low + high) >> 1
        if values[middle] < least:
            low = middle + 1
        else:
            high = middle
    return low


@subroutine
def linked(indptr: np.ndarray, indices: np.ndarray, u: int, v: int) -> bool:
    """Whether v is in u's sorted row."""
    at = first_from(indices, indptr[u], indptr[u + 1], v)
    return at < indptr[u + 1] and indices[at] == v
