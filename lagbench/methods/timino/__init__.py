"""Time series models with independent noise."""

from dataclasses import dataclass, field
from functools import cache
from typing import Literal

import numpy as np
from pydantic import PositiveInt
from scipy.special import chdtrc

from lagbench.core.arrays import Bools, Floats, Ints
from lagbench.core.edge_scores import EdgeScores
from lagbench.core.fields import per_variable
from lagbench.core.progress import tracked
from lagbench.core.registry import register
from lagbench.core.series import Series
from lagbench.methods._shared.blas import serial_blas
from lagbench.methods._shared.calibration import gives_p_values
from lagbench.methods._shared.lag_order import Lags, chosen_lags
from lagbench.methods._shared.lags import past_lags, require_rows, rows_with_context
from lagbench.methods._shared.levels import at_common_level
from lagbench.methods._shared.size_limits import FEWER_SOURCES, require_at_most, require_room
from lagbench.methods._shared.sources import in_parts, n_inputs, representatives
from lagbench.methods.timino.equations import SPLINE_TERMS, Design, Equation
from lagbench.methods.timino.hsic import FREEDOM, dependence, rank_polynomials
from lagbench.methods.timino.order import same_time_causes

_MAX_INPUTS, _AFFORDABLE_INPUTS = 700, 250
_LEVEL = 0.001


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class StructuralModel(EdgeScores):
    """Edge scores with each variable's p-value for noise that is independent of its equation's inputs."""

    independence: Floats = field(metadata=per_variable(np.nan))


@register.method(
    assumes=["additive noise", "stationary", "no hidden causes"],
    paper="Peters, Janzing and Schölkopf (2013), NIPS",
    departs="Lagged edges may form cycles, independence is tested on polynomials of the ranks, and it"
    " goes on where the paper's algorithm would stop undecided.",
    tune={"lags": ["auto", 1, 2], "instantaneous": [True, False]},
)
@serial_blas()
def timino(
    series: Series,
    *,
    lags: Lags = "auto",
    horizon: PositiveInt | None = None,
    model: Literal["auto", "linear", "additive"] = "auto",
    instantaneous: bool = True,
    nominal: bool = False,
) -> StructuralModel:
    """Order the variables so that their equations have independent noise, then test each input.

    An equation holds the past of the target and of all sources, and the present of the earlier sources. An
    edge scores the stronger F test, of its source's past or present. An equation whose noise is not
    independent is not trusted to orient the present, and keeps only the past.

    Independence is tested on at most 30,000 evenly spaced rows. It takes about 700 sources × (lags + 1) at
    most.

    Parameters
    ----------
    lags
        Past samples of each variable. "auto" picks 1 to 5 by AICc, and fewer where sources × (lags + 1) would
        pass 250.
    model
        Equations are "linear", or "additive" sums of natural splines. "auto" chooses by BIC.
    instantaneous
        Also look for edges that act within one step.
    """
    series, size = at_common_level(series), n_inputs(series)
    order = chosen_lags(series, lags, horizon, _AFFORDABLE_INPUTS // size - 1)
    require_at_most(size * (order + 1), _MAX_INPUTS, "sources × (lags + 1)", FEWER_SOURCES)
    require_room(series.n_variables, order + 1)
    series, back = series.standardized(), np.append(0, past_lags(series, order, horizon))
    n_terms = size * (order + instantaneous) * (SPLINE_TERMS if model == "additive" else 1)
    remedy = FEWER_SOURCES + ", or set instantaneous=false" * instantaneous
    require_rows(len(rows_with_context(series, back[-1])), n_terms + 4, "these equations", remedy)
    additive = model == "additive" or (model == "auto" and _needs_splines(representatives(series), back))
    sources = series.take_variables(np.flatnonzero(series.source_mask))
    causes = same_time_causes(Design.of(sources, back, additive)) if instantaneous else None
    # Overlapping horizons mix the lags, and correlate the noise, which F does not allow for.
    tests = gives_p_values(series, nominal) and back[1] == 1
    return in_parts(
        series,
        lambda part: _test_inputs(
            Design.of(part, back, additive), part.source_mask, causes, back[1] == 1, tests
        ),
    )


def _needs_splines(series: Series, back: Ints) -> bool:
    n_rows = len(rows_with_context(series, back[-1]))
    if n_rows < 2 * series.n_variables * len(back) * SPLINE_TERMS:
        return False
    linear, additive = (Design.of(series, back, each).mean_log_noise() for each in (False, True))
    # Equations are sparse, so the splines must beat chance by BIC's price for one input to an equation.
    return bool(n_rows * (linear - additive) > (SPLINE_TERMS - 1) * np.log(n_rows))


def _test_inputs(
    design: Design, is_source: Bools, causes: Bools | None, by_lag: bool, tests: bool
) -> StructuralModel:
    """`causes` are those within a step, among the sources. Any other target comes after all of these."""
    columns, sources = design.columns, np.flatnonzero(is_source)
    depth, size, _ = columns.shape
    lag_scores = np.full((size, size, depth), -np.inf)
    lag_p_values = np.full_like(lag_scores, np.nan)
    scores, p_values, independence = np.full((size, size), -np.inf), np.ones((size, size)), np.empty(size)
    ranked = rank_polynomials(design.samples[columns[..., 0].ravel()])

    @cache
    def shared(first_lag: int) -> tuple[Ints, Floats]:
        return columns[first_lag:, sources].ravel(), design.inverse(columns[first_lag:, sources].ravel())

    for target in tracked(range(size)):
        earlier = sources[:0] if causes is None else sources
        if causes is not None and is_source[target]:
            earlier = sources[causes[:, np.searchsorted(sources, target)]]
        inputs = np.union1d(sources, [target])
        for present in (earlier, earlier[:0]):
            used = np.zeros((depth, size), np.bool_)
            used[0, present] = used[1:, inputs] = True
            known, inverse = shared(0 if len(present) == len(sources) else 1)
            equation = Equation(
                design, known, inverse, np.setdiff1d(columns[used], known), columns[0, target, 0]
            )
            worst = dependence(rank_polynomials(equation.noise[None]), ranked)[0, used.ravel()].max()
            independence[target] = min(1, used.sum() * chdtrc(FREEDOM, worst))
            if independence[target] > _LEVEL or not len(present):
                break
        lag, source = np.nonzero(used)
        lag_scores[source, target, lag], each = equation.test(columns[used])
        lag_p_values[source, target, lag] = each
        scores[inputs, target], p_values[inputs, target] = equation.test(np.hstack(list(columns[1:, inputs])))
        scores[:, target] = np.maximum(scores[:, target], lag_scores[:, target, 0])
        p_values[present, target] = 2 * np.minimum(p_values[present, target], each[: len(present)])
    return StructuralModel(
        scores,
        p_values=p_values.clip(max=1) if tests else None,
        lag_p_values=lag_p_values if tests else None,
        lag_scores=lag_scores if by_lag else None,
        independence=independence,
    )
