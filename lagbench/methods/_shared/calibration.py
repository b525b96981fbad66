"""Withholding p-values from data on which a test is known not to keep its level."""

import warnings

import numpy as np

from lagbench.core.errors import LagbenchWarning
from lagbench.core.series import Series

_STAGES = 4
_PROBED_ROWS = 128
_FEWEST_ROWS = 20
# The share of a variable's variance that counts as a drift: in one realization, and at least.
_DRIFTING, _LEAST_DRIFTING = 0.6, 0.1
# White noise passes this many samples' worth of variance once in 1,000 times.
_CHANCE = 16


def gives_p_values(series: Series, nominal: bool, *, needs_stationarity: bool = True) -> bool:
    """Whether a test keeps its level here, or `nominal` asks for p-values anyway. If not, warn why."""
    if nominal:
        return True
    if series.clock == "pseudotime":
        reason = "in pseudotime"
    elif needs_stationarity and is_transient(series):
        reason = "on series that drift from start to end, as these do,"
    else:
        return True
    warnings.warn(
        f"no p-values: {reason} this test finds too many false edges; the method's nominal=true gives them",
        LagbenchWarning,
        stacklevel=2,
    )
    return False


def is_transient(series: Series) -> bool:
    """Whether the quarter of its realization that a sample lies in explains much of several variables.

    Parameters
    ----------
    series
        Data without holes.
    """
    if series.n_samples < _FEWEST_ROWS:
        return False
    if series.n_realizations == 1:
        count = min(series.n_samples, _PROBED_ROWS) // _STAGES * _STAGES
        probe = series.values.take(np.arange(count) * series.n_samples // count, axis=0)
    else:
        progress = (series.sample_steps() + 0.5) / series.lengths.repeat(series.lengths)
        probe = series.values[np.argsort(progress, kind="stable")[series.n_samples % _STAGES :]]
    rows = np.subtract(probe.T, probe[0, :, None], order="C")
    rows /= np.abs(rows).max(axis=1, keepdims=True) + 1e-300
    stages = rows.reshape(len(rows), _STAGES, -1).sum(axis=2)
    of_mean = stages.sum(axis=1) ** 2 / len(probe)
    explained = np.vecdot(stages, stages) * (_STAGES / len(probe)) - of_mean
    # Slow wandering averages out over realizations, and a shared course does not.
    share = max(_DRIFTING / series.n_realizations**0.75, _LEAST_DRIFTING, _CHANCE / len(probe))
    drifting = np.count_nonzero(explained > share * (np.vecdot(rows, rows) - of_mean))
    return bool(drifting >= max(2, series.n_variables / 4))
