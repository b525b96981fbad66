# /// script
# requires-python = ">=3.10,<3.14"
# dependencies = [
#     "arboreto==0.1.6", "numpy==2.2.6", "scipy==1.15.3", "scikit-learn==1.6.1", "pandas==2.2.3",
#     "dask==2025.5.1", "pydantic",
# ]
# ///
"""GRNBoost2, by arboreto."""

import numpy as np
from pydantic import PositiveInt

from lagbench.core.edge_scores import EdgeScores
from lagbench.core.registry import register
from lagbench.core.series import Series
from lagbench.methods._shared.lags import require_rows
from lagbench.methods._shared.rivals import step_of, windows

_FEWEST_ROWS = 10


@register.method(
    assumes=["no hidden causes"],
    accepts=["snapshots"],
    paper="Moerman et al. (2019), Bioinformatics 35:2159",
    departs="In true time it predicts from the past, and not from the same sample as published.",
    tune={"lagged": [False, True]},
)
def grnboost2(
    series: Series,
    *,
    lagged: bool | None = None,
    horizon: PositiveInt | None = None,
    rng: np.random.Generator,
) -> EdgeScores:
    """The importance of each source in boosted trees that predict a target, run by the authors' arboreto.

    Parameters
    ----------
    lagged
        Predict a target from the past of all variables, its own included, and not from the others in
        the same sample. The default is true in time, and false on cells, for which it was published.
    horizon
        How many samples back that past lies. The default is the series' own.
    """
    # These are what `arboreto.algo.grnboost2` hands to a Dask cluster for each target.
    from arboreto.core import SGBM_KWARGS, fit_model, to_feature_importances

    lagged = series.clock == "time" if lagged is None else lagged
    require_rows(series.n_samples, _FEWEST_ROWS, "boosting")
    causes = effects = series.values
    if lagged:
        causes, effects = windows(series, 1, step_of(series, horizon), _FEWEST_ROWS).swapaxes(0, 1)
    scores, seed = np.zeros((series.n_variables,) * 2), int(rng.integers(2**32))
    for target in range(series.n_variables):
        sources = series.source_mask.copy()
        sources[target] = lagged
        if sources.any():
            model = fit_model("GBM", SGBM_KWARGS, causes[:, sources], effects[:, target], seed=seed)
            scores[sources, target] = to_feature_importances("GBM", SGBM_KWARGS, model)
    if not lagged:
        np.fill_diagonal(scores, np.nan)
    return EdgeScores(scores)
