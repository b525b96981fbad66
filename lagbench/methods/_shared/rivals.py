"""Bringing a series into the shapes that other authors' code takes. This runs in their environments."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from lagbench.core.arrays import Floats
from lagbench.core.edge_scores import EdgeScores
from lagbench.core.series import Series
from lagbench.methods._shared.lags import past_lags, require_rows, rows_with_context


def step_of(series: Series, horizon: int | None) -> int:
    """The samples that one lag spans."""
    return int(past_lags(series, 1, horizon)[0])


def windows(series: Series, lags: int, step: int, needed: int) -> Floats:
    """`[row, time, variable]`: each sample after the `lags` before it, `step` apart, in its realization."""
    rows = rows_with_context(series, lags * step)
    require_rows(len(rows), needed, f"{lags} lag(s)")
    return np.asarray(series.values[rows[:, None] - step * np.arange(lags, -1, -1)])


def is_unbroken(series: Series, step: int) -> bool:
    """Whether code that takes one series, and lags of one sample, can have it as it is."""
    return series.n_realizations == step == 1


def in_samples(edges: EdgeScores, step: int) -> EdgeScores:
    """Leave out what is said of single lags, unless a lag is one sample."""
    return edges if step == 1 else replace(edges, lag_scores=None, lag_graph=None, lag_p_values=None)


def run_tigramite(
    series: Series, lags: int, horizon: int | None, run: Callable[[Any, Any], dict[str, Any]]
) -> EdgeScores:
    """`run` gets tigramite's data frame and its test of partial correlation."""
    from tigramite.data_processing import DataFrame
    from tigramite.independence_tests.parcorr import ParCorr

    step, reach = step_of(series, horizon), 2 * lags
    complete = np.isfinite(windows(series, reach, step, 1)).all(axis=(1, 2))
    require_rows(int(complete.sum()), 10, f"conditions up to lag {reach}")
    series = series.standardized()
    paths = [path[start::step] for path in series.realizations for start in range(min(step, len(path)))]
    if len(paths) > 1:
        # No test reaches across so many missing rows. tigramite's own mode for several realizations loops
        # over them in every test, and drops more samples.
        gap = np.full((reach, series.n_variables), np.nan)
        paths = [part for path in paths for part in (gap, path)]
    values = np.concatenate(paths)
    # No standardised value is this large.
    flag = float(len(values))
    frame = DataFrame(np.nan_to_num(values, nan=flag), missing_flag=flag if np.isnan(values).any() else None)
    return in_samples(EdgeScores(run(frame, ParCorr())), step)  # type: ignore[arg-type]
