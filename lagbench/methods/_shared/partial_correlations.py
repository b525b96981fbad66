"""The correlation of two variables at one time, given the other sources."""

import numpy as np

from lagbench.core.arrays import Bools, Floats
from lagbench.core.errors import NotApplicable

# Keeps an estimated matrix invertible, and is far below any sampling error.
_LEAST_SHRINKAGE = 1e-8


def partial_correlations(standard: Floats, sources: Bools, shrinkage: float | None = None) -> Floats:
    """A row for each source, from `standard[sample, variable]`. The shrinkage defaults to Ledoit–Wolf."""
    values = standard if sources.all() else standard[:, sources]
    n_rows, size = values.shape
    correlation, identity = values.T @ values / n_rows, np.eye(size)
    if shrinkage is None:
        error = (np.mean(np.vecdot(values, values) ** 2) - np.sum(correlation**2)) / n_rows
        distance = np.sum((correlation - identity) ** 2)
        shrinkage = 1.0 if error >= distance else max(error / distance, _LEAST_SHRINKAGE)
        # Full shrinkage would tie all pairs.
        shrinkage = min(shrinkage, 0.99)
    shrunk = (1 - shrinkage) * correlation + shrinkage * identity
    if shrinkage < _LEAST_SHRINKAGE and np.linalg.matrix_rank(shrunk, hermitian=True) < size:
        raise NotApplicable("the correlation matrix is singular; leave shrinkage out, or raise it")
    precision = np.linalg.inv(shrunk)
    spread = np.sqrt(np.diag(precision))
    partial = np.empty((size, len(sources)))
    partial[:, sources] = -(precision + precision.T) / (2 * np.outer(spread, spread))
    # Any other variable joins the sources on its own.
    shared = (1 - shrinkage) * values.T @ standard[:, ~sources] / n_rows
    slopes = precision @ shared
    left = np.maximum(1 - np.vecdot(shared.T, slopes.T), _LEAST_SHRINKAGE)
    partial[:, ~sources] = slopes / np.sqrt(np.outer(spread**2, left) + slopes**2)
    return partial
