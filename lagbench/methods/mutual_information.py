"""Mutual information between simultaneous values."""

import numpy as np
from pydantic import PositiveInt

from lagbench.core.arrays import Floats
from lagbench.core.edge_scores import EdgeScores
from lagbench.core.registry import register
from lagbench.core.series import Series
from lagbench.core.threads import map_costly
from lagbench.methods._shared.information import Bins, EstimatorName, model_free
from lagbench.methods._shared.levels import at_common_level
from lagbench.methods._shared.size_limits import require_room
from lagbench.methods.correlation import correlation


@register.method(
    assumes=["pairwise"],
    directed=False,
    accepts=["snapshots"],
    paper="Kraskov, Stögbauer and Grassberger (2004), Physical Review E 69:066138",
    tune={"k": [4, 8, 16, 32]},
)
def mutual_information(
    series: Series,
    *,
    estimator: EstimatorName = "ksg",
    k: PositiveInt = 4,
    bins: Bins = 4,
    rng: np.random.Generator,
) -> EdgeScores:
    """The information, in nats, that two variables share at the same time.

    Parameters
    ----------
    estimator
        Nearest neighbours ("ksg"), the correlation ("gaussian"), or counts in bins ("binned").
    k
        The neighbours of "ksg".
    bins
        The equally filled bins of each variable, for "binned".
    """
    series = at_common_level(series)
    if estimator == "gaussian":
        linear = correlation(series, lags=0)
        unexplained = np.maximum(1 - linear.scores**2, np.finfo(float).eps)
        return EdgeScores(-np.log(unexplained) / 2, series.names, signs=linear.signs)
    require_room(series.n_variables)
    measure = model_free(estimator, series, k, bins, rng)
    columns, size = measure.columns, series.n_variables
    # The sources come first, so that each meets all the variables after it.
    order, n_sources = np.argsort(~series.source_mask, kind="stable"), int(series.source_mask.sum())

    def with_later(place: int) -> Floats:
        return measure.information(columns[:, None], order[place + 1 :], columns[order[place]], columns[:0])

    seconds = measure.seconds(series.n_samples, 2) * n_sources * (size - n_sources / 2)
    scores = np.zeros((size, size))
    for place, found in enumerate(map_costly(with_later, range(min(n_sources, size - 1)), seconds)):
        scores[order[place], order[place + 1 :]] = scores[order[place + 1 :], order[place]] = found
    return EdgeScores(scores, series.names).without_self_edges()
