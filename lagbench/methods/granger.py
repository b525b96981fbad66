"""Linear Granger causality."""

import numpy as np
from pydantic import PositiveInt

from lagbench.core.arrays import Bools, Floats
from lagbench.core.edge_scores import EdgeScores
from lagbench.core.registry import register
from lagbench.core.series import Series
from lagbench.methods._shared.blas import serial_blas
from lagbench.methods._shared.calibration import gives_p_values
from lagbench.methods._shared.lag_order import Lags, chosen_lags
from lagbench.methods._shared.lags import by_lag, past_lags, require_rows, rows_with_context, strongest
from lagbench.methods._shared.levels import at_common_level
from lagbench.methods._shared.regression.blocks import add_one_block, drop_one_block
from lagbench.methods._shared.regression.f_test import f_test, overlap
from lagbench.methods._shared.regression.lag_table import Gain, LagTable
from lagbench.methods._shared.size_limits import FEWER_SOURCES
from lagbench.methods._shared.sources import in_parts, n_inputs


@register.method(
    assumes=["linear", "stationary", "no hidden causes"],
    paper="Granger (1969), Econometrica 37:424",
    tune={"lags": ["auto", 1, 2, 3, 5]},
)
def granger(
    series: Series,
    *,
    lags: Lags = "auto",
    conditional: bool = True,
    horizon: PositiveInt | None = None,
    nominal: bool = False,
) -> EdgeScores:
    """Test whether a source's past improves the linear prediction of a target.

    The score of i → j is the F statistic for dropping all lags of i from the fit of j.

    Parameters
    ----------
    lags
        Past samples of each variable. "auto" picks 1 to 5 by AICc.
    conditional
        Fit on all sources. If false, fit on the pair alone, which also finds indirect paths.
    horizon
        How many samples back the first lag lies. The default is the series' own.
    nominal
        Give p-values even where they do not keep their level.
    """
    series = at_common_level(series)
    order, tests = chosen_lags(series, lags, horizon), gives_p_values(series, nominal)
    return in_parts(series, lambda part: linear_test(part, order, conditional, horizon, tests)[0])


@serial_blas()
def linear_test(
    series: Series, lags: int, conditional: bool, horizon: int | None, tests: bool
) -> tuple[EdgeScores, Gain]:
    back, sources = past_lags(series, lags, horizon), series.source_mask
    fitted = n_inputs(series) if conditional else 2
    rows = len(rows_with_context(series, back[-1]))
    remedy = f"{FEWER_SOURCES}, set conditional=false, or use lasso_granger" if fitted > 2 else ""
    require_rows(rows, fitted * lags + 2, f"fitting {lags} lag(s) of {fitted} variables", remedy)
    table = LagTable(series, np.append(0, back))
    gain = (drop_one_block if conditional else add_one_block)(table, sources)
    inflation, width = _overlap(table, gain, conditional, sources) if tests and back[0] > 1 else (1.0, lags)
    del table
    noise = gain.residual / gain.freedom
    statistic = gain.explained / lags / noise
    of_lags = gain.parts**2 / noise[..., None]
    p_values = lag_p_values = None
    if tests:
        p_values = f_test(statistic, width, gain.freedom, inflation)
        if back[0] == 1:
            each = p_values[..., None] if lags == 1 else f_test(of_lags, 1, gain.freedom[..., None])
            lag_p_values = by_lag(each, back, np.nan)
    edges = EdgeScores(
        statistic,
        series.names,
        p_values=p_values,
        signs=strongest(gain.parts),
        lag_scores=by_lag(of_lags, back),
        lag_p_values=lag_p_values,
    )
    return edges if conditional else edges.without_self_edges(), gain


def _overlap(table: LagTable, gain: Gain, conditional: bool, sources: Bools) -> tuple[Floats, Floats]:
    inflation, width = overlap(
        *_sources_and_residuals(table, conditional, sources), table.rows, table.lags[1]
    )
    # Each fitted column also takes that many samples' worth of variance out of the residuals, not one.
    own = inflation.diagonal()
    fitted = inflation[sources].sum(axis=0) + own * ~sources if conditional else inflation + own
    taken = own + (len(table.lags) - 1) * fitted
    return inflation * gain.freedom / np.maximum(len(table.rows) - taken, 1), width


def _sources_and_residuals(table: LagTable, conditional: bool, sources: Bools) -> tuple[Floats, Floats]:
    """A target that is no source keeps what the sources explain, which errs on the safe side."""
    past = table.columns(table.lags[1:])
    tested, residuals = table.samples(past), np.array([table.residuals(*pair) for pair in enumerate(past)])
    if conditional:
        inner = table.of_variables(np.flatnonzero(sources))
        whitener, loadings, _ = inner.whitener()
        white = whitener.T @ table.samples(past[sources].T.ravel())
        # cov(X)⁻¹ X holds what each column does not share with the others.
        tested[sources] = (whitener @ white).reshape(past.shape[1], inner.n_variables, -1).transpose(1, 0, 2)
        residuals[sources] = table.samples(np.flatnonzero(sources)) - loadings.T @ white
    return tested, residuals
