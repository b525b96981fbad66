"""Transfer entropy."""

from contextlib import nullcontext
from dataclasses import replace

import numpy as np
from pydantic import PositiveInt

from lagbench.core.arrays import Floats
from lagbench.core.edge_scores import EdgeScores
from lagbench.core.registry import register
from lagbench.core.series import Series
from lagbench.core.threads import map_costly
from lagbench.methods._shared.blas import serial_blas
from lagbench.methods._shared.calibration import gives_p_values
from lagbench.methods._shared.information import Bins, Estimator, EstimatorName, model_free
from lagbench.methods._shared.information.embedding import embedded_entropies
from lagbench.methods._shared.information.ksg import ResidualKsg
from lagbench.methods._shared.lags import past_lags, rows_with_context
from lagbench.methods._shared.levels import at_common_level
from lagbench.methods._shared.size_limits import require_room
from lagbench.methods._shared.sources import in_parts
from lagbench.methods.granger import linear_test

_CONDITIONAL_LAGS = 3


@register.method(
    assumes=["pairwise", "stationary", "no hidden causes"],
    paper="Schreiber (2000), Physical Review Letters 85:461",
    developed_on="The conditional form's defaults were chosen on the tuning seeds of nine scenarios of "
    "standard.",
    tune={"history": [1, 2], "k": [4, 16, 32]},
)
def transfer_entropy(
    series: Series,
    *,
    estimator: EstimatorName = "ksg",
    k: PositiveInt | None = None,
    history: PositiveInt | None = None,
    bins: Bins = 4,
    conditional: bool = False,
    max_conditions: PositiveInt = 3,
    horizon: PositiveInt | None = None,
    nominal: bool = False,
    rng: np.random.Generator,
) -> EdgeScores:
    """The information, in nats, that a source's past adds to a target's own past about its present.

    Parameters
    ----------
    estimator
        Nearest neighbours ("ksg"), a linear fit ("gaussian"), or counts in bins ("binned").
    k
        The neighbours of "ksg". The default is 4, or if conditional 8,000 / samples, from 8 to 40.
    history
        Past samples of each variable. The default is 1. If conditional and not Gaussian, it is 3 to choose
        from, or 1 with a horizon above 1.
    bins
        The equally filled bins of each variable, for "binned".
    conditional
        Also condition on the other sources: on all if Gaussian, and else on a few chosen lagged values.
    max_conditions
        The most lagged values that are chosen.
    nominal
        Give the Gaussian p-values even where they do not keep their level.
    """
    series = at_common_level(series)
    if estimator == "gaussian":
        tests = gives_p_values(series, nominal)
        return in_parts(series, lambda part: _gaussian(part, history or 1, conditional, horizon, tests))
    back = past_lags(series, history or (_affordable_lags(series, horizon) if conditional else 1), horizon)
    rows = rows_with_context(series, back[-1])
    require_room(series.n_variables)
    k = k or (_conditional_neighbours(len(rows)) if conditional else 4)
    measure: Estimator = (
        ResidualKsg(series, k, rng)
        if conditional and estimator == "ksg"
        else model_free(estimator, series, k, bins, rng)
    )
    past = measure.columns.take(rows - back[:, None], axis=1)
    allowed = np.flatnonzero(series.source_mask)

    def into(target: int) -> Floats:
        present, sources = measure.columns[target].take(rows), allowed[allowed != target]
        if conditional:
            # A gain must pass roughly the standard error of an estimate.
            least_gain = 1 / np.sqrt(k * len(rows))
            return embedded_entropies(
                measure, past, present, np.append(sources, target), max_conditions, least_gain
            )
        scores = np.full(series.n_variables, -np.inf)
        scores[sources] = measure.information(past, sources, present, past[target])
        return scores

    if conditional:
        seconds = (
            2 * len(back) * measure.seconds(len(rows), min(max_conditions, len(allowed) * len(back)) + 3)
        )
    else:
        seconds = measure.seconds(len(rows), 2 * len(back) + 1)
    with serial_blas() if conditional else nullcontext():
        columns = map_costly(
            into, range(series.n_variables), seconds * len(allowed) * (series.n_variables - 1)
        )
    return EdgeScores(np.column_stack(columns), series.names)


def _gaussian(
    series: Series, history: int, conditional: bool, horizon: int | None, tests: bool
) -> EdgeScores:
    edges, gain = linear_test(series, history, conditional, horizon, tests)
    nats = np.log1p(gain.explained / gain.residual) / 2
    return replace(edges, scores=nats, lag_scores=None, lag_p_values=None).without_self_edges()


def _affordable_lags(series: Series, horizon: int | None) -> int:
    """As many of three as keep most of the rows. A long horizon blurs them into one."""
    if (horizon or series.horizon) > 1:
        return 1
    rows = np.maximum(series.lengths - np.arange(1, _CONDITIONAL_LAGS + 1)[:, None], 0).sum(axis=1)
    return max(1, int((2 * rows > rows[0]).sum()))


def _conditional_neighbours(rows: int) -> int:
    """More neighbours lower the variance, which matters most, and costs least, in short series."""
    return max(1, min(max(8000 // rows, 8), 40, rows // 5))
