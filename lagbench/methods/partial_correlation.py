"""The Gaussian graphical model."""

from typing import Annotated

import numpy as np
from pydantic import Field

from lagbench.core.edge_scores import EdgeScores
from lagbench.core.registry import register
from lagbench.core.series import Series
from lagbench.methods._shared.lags import require_rows
from lagbench.methods._shared.levels import at_common_level
from lagbench.methods._shared.partial_correlations import partial_correlations
from lagbench.methods._shared.size_limits import FEWER_SOURCES, require_at_most, require_room
from lagbench.methods._shared.sources import from_sources, n_inputs

_MAX_SOURCES = 10_000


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

    The correlation matrix is shrunk towards the identity, so there may be more variables than samples. It
    takes about 10,000 sources at most.

    Parameters
    ----------
    shrinkage
        The weight of the identity. The default is Ledoit and Wolf's estimate, and 0 gives the plain partial
        correlation.
    """
    series = at_common_level(series)
    require_rows(series.n_samples, 4, "a partial correlation")
    require_at_most(n_inputs(series), _MAX_SOURCES, "sources", FEWER_SOURCES)
    require_room(series.n_variables)
    sources = series.source_mask
    partial = from_sources(sources, partial_correlations(series.standardized().values, sources, shrinkage), 0)
    return EdgeScores(np.abs(partial), signs=partial).without_self_edges()
