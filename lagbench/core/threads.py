"""Spreading one call over threads."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

from lagbench.core.errors import InputError
from lagbench.core.progress import counted

THREADS_VARIABLE = "LAGBENCH_THREADS"

_WORTH_THREADS = 0.005

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


@cache
def _cores() -> int:
    from joblib import cpu_count

    return int(cpu_count())


def thread_count() -> int:
    """The threads that one call may use: `LAGBENCH_THREADS`, or else all cores."""
    limit = os.environ.get(THREADS_VARIABLE)
    if not limit:
        return _cores()
    if not limit.isdecimal() or int(limit) < 1:
        raise InputError(f"{THREADS_VARIABLE} must be a whole number, 1 or more; got {limit!r}")
    return int(limit)


def map_threads(function: Callable[[_Item], _Result], items: Iterable[_Item]) -> list[_Result]:
    """Apply a function that releases the GIL to each item, keeping their order."""
    return list(_mapped(function, list(items)))


def map_costly(function: Callable[[_Item], _Result], items: Iterable[_Item], seconds: float) -> list[_Result]:
    """A method's main loop, on threads where that pays. `seconds` is a rough figure for all on one core."""
    items = list(items)
    return list(counted((_mapped if seconds > _WORTH_THREADS else map)(function, items), len(items)))


def _mapped(function: Callable[[_Item], _Result], items: list[_Item]) -> Iterator[_Result]:
    threads = min(thread_count(), len(items)) if len(items) > 1 else 1
    if threads <= 1:
        yield from map(function, items)
    else:
        with ThreadPoolExecutor(threads) as pool:
            yield from pool.map(function, items)


def shares(count: int, size: int) -> list[slice]:
    """Cut `count` items into runs of `size`, the least that is worth handing to a thread."""
    return [slice(start, start + size) for start in range(0, count, size)]
