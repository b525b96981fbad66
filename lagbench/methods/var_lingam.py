# /// script
# requires-python = ">=3.10,<3.13"
# dependencies = [
#     "lingam==1.13.0", "numpy==1.26.4", "scipy==1.13.1", "scikit-learn==1.6.1", "statsmodels==0.14.4",
#     "pandas==2.2.3", "pydantic",
# ]
# ///
"""VAR-LiNGAM, by lingam."""

from types import SimpleNamespace

import numpy as np
from pydantic import PositiveInt

from lagbench.core.arrays import Floats
from lagbench.core.edge_scores import EdgeScores
from lagbench.core.registry import register
from lagbench.core.series import Series
from lagbench.methods._shared.rivals import in_samples, is_unbroken, step_of, windows


@register.method(
    assumes=["linear", "stationary", "non-Gaussian noise", "no hidden causes"],
    paper="Hyvärinen et al. (2010), JMLR 11:1709",
    tune={"lags": [1, 3, 5], "prune": [True, False]},
)
def var_lingam(
    series: Series, *, lags: PositiveInt = 3, prune: bool = True, horizon: PositiveInt | None = None
) -> EdgeScores:
    """An autoregression whose instantaneous edges are oriented by non-Gaussian noise, run by lingam.

    Parameters
    ----------
    lags
        The longest lag. BIC picks the order up to it.
    prune
        Refit each variable by the adaptive lasso, which sets weak edges to 0.
    horizon
        The samples that one lag spans. The default is the series' own.
    """
    from lingam import VARLiNGAM

    series, step = series.standardized(), step_of(series, horizon)
    windows(series, lags, step, needed=(lags + 1) * series.n_variables + 2)
    if is_unbroken(series, step):
        model = VARLiNGAM(lags=lags, prune=prune).fit(series.values)
    else:
        model = SimpleNamespace(adjacency_matrices_=_pooled_fit(series, lags, step, prune))
    return in_samples(EdgeScores(model), step)


def _pooled_fit(series: Series, lags: int, step: int, prune: bool) -> Floats:
    """`[lag, target, source]`. `VARLiNGAM` takes one unbroken series, so this calls its stages in turn."""
    from lingam import DirectLiNGAM
    from lingam.utils import predict_adaptive_lasso

    size, fits = series.n_variables, []
    for order in range(1, lags + 1):
        table = windows(series, order, step, 1)[:, ::-1].reshape(-1, (order + 1) * size)
        weights = np.linalg.lstsq(table[:, size:], table[:, :size], rcond=None)[0]
        noise, rows = table[:, :size] - table[:, size:] @ weights, len(table)
        bic = np.linalg.slogdet(noise.T @ noise / rows)[1] + np.log(rows) / rows * weights.size
        fits.append((bic, table, weights, noise))
    _, table, weights, noise = min(fits, key=lambda fit: fit[0])
    instant = DirectLiNGAM().fit(noise)
    effects = np.hstack([instant.adjacency_matrix_, (np.eye(size) - instant.adjacency_matrix_) @ weights.T])
    for place, target in enumerate(instant.causal_order_ if prune else ()):
        causes = [*instant.causal_order_[:place], *range(size, table.shape[1])]
        effects[target, causes] = predict_adaptive_lasso(table, causes, target)
    return effects.reshape(size, -1, size).swapaxes(0, 1)
