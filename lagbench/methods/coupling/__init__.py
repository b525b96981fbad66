"""The general implicit-function coupling test."""

from dataclasses import dataclass, field, replace

import numpy as np
from pydantic import PositiveInt

from lagbench.core.arrays import Floats, Ints
from lagbench.core.edge_scores import EdgeScores
from lagbench.core.fields import per_pair
from lagbench.core.registry import register
from lagbench.core.series import Series
from lagbench.methods._shared.blas import serial_blas
from lagbench.methods._shared.calibration import gives_p_values
from lagbench.methods._shared.lag_order import Lags, chosen_lags
from lagbench.methods._shared.lags import past_lags, require_rows, rows_with_context
from lagbench.methods._shared.levels import at_common_level
from lagbench.methods._shared.size_limits import FEWER_SOURCES, require_at_most, require_room
from lagbench.methods._shared.sources import from_sources, in_parts, n_inputs, representatives
from lagbench.methods.coupling.cell_views import cell_views, mean_course
from lagbench.methods.coupling.lagged_fit import LaggedFit
from lagbench.methods.coupling.p_values import p_values
from lagbench.methods.coupling.same_step import same_step_evidence, same_step_share
from lagbench.methods.coupling.screening import best_sources, with_the_rest_below
from lagbench.methods.coupling.state_pairs import StatePairs
from lagbench.methods.coupling.switch_sets import MOST_CANDIDATES, switch_evidence

_FEWEST_ROWS = 20
_MOST_TERMS = 12_000
# Keeps one view of the cells from vetoing the other.
_NO_EVIDENCE = 1e-3


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class TimedCoupling(EdgeScores):
    """Also the evidence, in nats, from the source's past and from the same step, and the latter's weight."""

    lagged: Floats = field(metadata=per_pair(0.0))
    same_step: Floats = field(metadata=per_pair(0.0))
    same_step_share: float = 0.0


@register.method(
    assumes=["sparse", "no hidden causes"],
    paper='after Wolf (2016), "Causality in branching time series"',
    ours=True,
    developed_on="Other seeds of the scenarios of standard, and further gene circuits. It was checked on "
    "public about twenty times meanwhile, so its scores there are not blind.",
    tune={"terms": [1, 3, 6]},
)
@serial_blas()
def coupling(
    series: Series,
    *,
    lags: Lags = "auto",
    horizon: PositiveInt | None = None,
    terms: PositiveInt = 5,
    conditions: PositiveInt = 20,
    nominal: bool = False,
) -> EdgeScores:
    """Test whether a target's future helps to rebuild a source, given the other variables' present.

    Parameters
    ----------
    lags
        Past samples of each variable in true time. "auto" picks 1 to 5 by AICc.
    horizon
        How far ahead the future lies. The default is the series' own.
    terms
        Functions of each source in true time: itself, and cosines over its range, which find curved effects.
    conditions
        The most sources that a target is fitted on, and in pseudotime 12 at most. One ridge fit chooses them.
    nominal
        Give p-values even where they do not keep their level.
    """
    series = at_common_level(series)
    require_room(series.n_variables)
    # Several realizations show a shared course, which the test takes off.
    tests = gives_p_values(series, nominal, needs_stationarity=series.n_realizations == 1)
    order = chosen_lags(series, lags, horizon) if series.clock == "time" else 1
    back, width = past_lags(series, order, horizon), order + terms - 1 if series.clock == "time" else 1
    require_rows(len(rows_with_context(series, back[-1])), _FEWEST_ROWS + 4 * order, "the coupling test")
    require_at_most(int(series.source_mask.sum()) * width, _MOST_TERMS, "sources × terms", FEWER_SOURCES)
    conditions = min(conditions, n_inputs(series) - 1)
    if series.clock == "time":
        return _in_time(series, back, terms, conditions, tests).without_self_edges()
    return _in_pseudotime(series, int(back[0]), min(conditions, MOST_CANDIDATES), tests).without_self_edges()


def _in_time(series: Series, back: Ints, terms: int, conditions: int, tests: bool) -> TimedCoupling:
    sample = representatives(series)
    prior = None if sample is series else LaggedFit(StatePairs(sample, back, terms), conditions).prior

    def evidence(part: Series) -> TimedCoupling:
        pairs = StatePairs(part, back, terms)
        fit = LaggedFit(pairs, conditions, prior)
        same_step, sign = same_step_evidence(part, fit.innovations())
        return TimedCoupling(
            fit.evidence,
            p_values=p_values(pairs, fit.conditions) if tests else None,
            signs=np.where(fit.evidence > same_step, fit.slopes, sign),
            lagged=fit.evidence,
            same_step=same_step,
        )

    edges = in_parts(series, evidence)
    share = same_step_share(edges.lagged, edges.same_step)
    return replace(edges, scores=(1 - share) * edges.lagged + share * edges.same_step, same_step_share=share)


def _in_pseudotime(series: Series, ahead: int, conditions: int, tests: bool) -> EdgeScores:
    cells, course = cell_views(series, ahead)
    slopes = cells.slopes(series.source_mask)
    candidates = best_sources(np.abs(slopes), series.source_mask, conditions)
    # Single cells tell direct edges from indirect ones. The mean course withstands noise and delay.
    found = switch_evidence([cells, course], candidates, series.source_mask)
    del cells, course
    evidence = with_the_rest_below(np.sqrt((found + _NO_EVIDENCE).prod(axis=0)), candidates, np.abs(slopes))
    # Within one cell an effect also tells of its cause, so the weaker direction is partly an echo.
    among = evidence[:, series.source_mask]
    evidence[:, series.source_mask] *= np.sqrt(np.minimum(1, among / among.T))
    tested = StatePairs(mean_course(series, ahead), np.array([ahead]), 1) if tests else None
    return EdgeScores(
        from_sources(series.source_mask, evidence),
        p_values=p_values(tested, candidates) if tested else None,
        signs=from_sources(series.source_mask, slopes, 0),
    )
