"""Matrix products on our own threads.

numpy and scipy each bring a pool of spinning BLAS threads. Between short calls these fight each other and
any other busy process, which can cost far more than they gain, and they make the rounding vary by machine.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from threading import Lock
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from lagbench.core.arrays import Floats, Ints
from lagbench.core.threads import map_threads, shares

_PRODUCTS_PER_THREAD = 2 * 10**7
_MOST_SHARES = 8
_VALUES_AT_ONCE, _FEWEST_ROWS_AT_ONCE = 2_000_000, 1024

_lock = Lock()
_found: list[list[tuple[Any, int]]] = []


@cache
def _blas() -> Any:
    import scipy.linalg  # noqa: F401 - loaded, so that its BLAS is found

    return ThreadpoolController().select(user_api="blas").lib_controllers


@contextmanager
def serial_blas() -> Iterator[None]:
    """The limit is process-wide, so the last caller to leave restores what the first one found."""
    with _lock:
        _found.append([(blas, threads) for blas in _blas() if (threads := blas.num_threads) > 1])
        for blas, _ in _found[-1]:
            blas.set_num_threads(1)
    try:
        yield
    finally:
        with _lock:
            for blas, threads in _found.pop():
                blas.set_num_threads(threads)


def cross_products(left: Floats, right: Floats) -> Floats:
    """`left @ right.T`, summed over stretches of the samples."""
    samples = left.shape[1]
    if len(left) * len(right) * samples <= _PRODUCTS_PER_THREAD:
        return left @ right.T
    stretch = max(
        _PRODUCTS_PER_THREAD // (len(left) * len(right)), -(-samples // _MOST_SHARES), 2 * len(left)
    )
    total, *others = map_threads(lambda share: left[:, share] @ right[:, share].T, shares(samples, stretch))
    for part in others:
        total += part
    return np.asarray(total)


def row_runs(n_rows: int, n_columns: int) -> list[slice]:
    """Runs of rows that are short enough to hold so many columns for."""
    return shares(n_rows, max(_FEWEST_ROWS_AT_ONCE, _VALUES_AT_ONCE // n_columns))


def covariance_of(
    columns_at: Callable[[Ints], Floats], rows: Ints, some: Ints | slice = slice(None)
) -> Floats:
    """The covariance of `some` columns with all. `columns_at(rows)` makes a fresh `[column, row]`."""
    origin, totals, products = None, np.zeros(1), np.zeros((1, 1))
    few = len(rows) <= _FEWEST_ROWS_AT_ONCE
    for run in row_runs(len(rows), 1 if few else len(columns_at(rows[:1]))):
        columns = columns_at(rows[run])
        origin = columns.mean(axis=1, keepdims=True) if origin is None else origin
        columns -= origin
        totals, products = totals + columns.sum(axis=1), products + columns[some] @ columns.T
    products -= np.outer(totals[some], totals / len(rows))
    return products / len(rows)
