"""The Gaussian graphical model."""

from typing import Annotated

import numpy as np
from pydantic import Field

from lagbench.core.edge_scores import EdgeScores
from lagbench.core.errors import NotApplicable
from lagbench.core.registry import register
from lagbench.core.series import Series
from lagbench.methods._shared.lags import require_rows
from lagbench.methods._shared.levels import at_common_level
from lagbench.methods._shared.size_limits import FEWER_SOURCES, require_at_most, require_room
from lagbench.methods._shared.sources import from_sources, n_inputs

_MAX_SOURCES = 10_000
# Keeps an estimated matrix invertible, and is far below any sampling error.
_LEAST_SHRINKAGE = 1e-8


@register.method(
    assumes=["linear", "no hidden causes"],
    directed=False,
    accepts=["snapshots"],
    paper="Schäfer and Strimmer (2005), Statistical Applications in Genetics and Molecular Biology 4:32",
    tune={"shrinkage": [None, 0.01, 0.1, 0.5]},
)
def partial_correlation(
    series: Series, *, shrinkage: Annotated[float, Field(ge=0, lt=1)] | None = None
) -> EdgeScores:
    """Correlate two variables at the same time, given all the other sources.

    The correlation matrix is shrunk towards the identity, by Ledoit and Wolf's estimate unless `shrinkage`
    is given, so there may be more variables than samples.
    """
    series = at_common_level(series)
    require_rows(series.n_samples, 4, "a partial correlation")
    require_at_most(n_inputs(series), _MAX_SOURCES, "sources", FEWER_SOURCES)
    require_room(series.n_variables)
    standard, sources = series.standardized().values, series.source_mask
    values = standard.compress(sources, axis=1)
    n_rows, size = values.shape
    correlation, identity = values.T @ values / n_rows, np.eye(size)
    if shrinkage is None:
        error = (np.mean(np.sum(values**2, axis=1) ** 2) - np.sum(correlation**2)) / n_rows
        distance = np.sum((correlation - identity) ** 2)
        shrinkage = 1.0 if error >= distance else max(error / distance, _LEAST_SHRINKAGE)
        # Full shrinkage would tie all pairs.
        shrinkage = min(shrinkage, 0.99)
    shrunk = (1 - shrinkage) * correlation + shrinkage * identity
    if shrinkage < _LEAST_SHRINKAGE and np.linalg.matrix_rank(shrunk, hermitian=True) < size:
        raise NotApplicable("the correlation matrix is singular; leave shrinkage out, or raise it")
    precision = np.linalg.inv(shrunk)
    spread = np.sqrt(np.diag(precision))
    partial = np.empty((size, series.n_variables))
    partial[:, sources] = -(precision + precision.T) / (2 * np.outer(spread, spread))
    # Any other variable joins the sources on its own.
    shared = (1 - shrinkage) * values.T @ standard.compress(~sources, axis=1) / n_rows
    slopes = precision @ shared
    left = np.maximum(1 - np.vecdot(shared, slopes, axis=0), _LEAST_SHRINKAGE)
    partial[:, ~sources] = slopes / np.sqrt(np.outer(spread**2, left) + slopes**2)
    partial = from_sources(series, partial, 0)
    return EdgeScores(np.abs(partial), signs=partial).without_self_edges()
