# /// script
# requires-python = "==3.10.*"
# dependencies = [
#     "causalnex==0.12.2", "numpy==1.23.5", "scipy==1.15.3", "pandas==1.5.3", "scikit-learn==1.7.2",
#     "networkx==3.4.2", "torch==2.7.0", "pydantic",
# ]
# ///
"""DYNOTEARS, by causalnex."""

from pydantic import NonNegativeFloat, PositiveInt

from lagbench.core.edge_scores import EdgeScores
from lagbench.core.registry import register
from lagbench.core.series import Series
from lagbench.methods._shared.rivals import in_samples, step_of, windows


@register.method(
    assumes=["linear", "stationary", "no hidden causes"],
    paper="Pamfil et al. (2020), AISTATS",
    departs="Its penalties are 0.05 and its threshold 0.01, as in common use. causalnex has 0.1 and 0.",
    tune={"lags": [1, 3], "lambda_w": [0.05, 0.1], "lambda_a": [0.01, 0.05, 0.1]},
)
def dynotears(
    series: Series,
    *,
    lags: PositiveInt = 3,
    lambda_w: NonNegativeFloat = 0.05,
    lambda_a: NonNegativeFloat = 0.05,
    horizon: PositiveInt | None = None,
) -> EdgeScores:
    """A sparse autoregression whose instantaneous edges form no cycle, run by the authors' causalnex.

    Parameters
    ----------
    lags
        The longest lag.
    lambda_w, lambda_a
        The L1 penalties on instantaneous and on lagged weights.
    horizon
        The samples that one lag spans. The default is the series' own.
    """
    from causalnex.structure.dynotears import from_numpy_dynamic

    step = step_of(series, horizon)
    rows = windows(series.standardized(), lags, step, needed=2)[:, ::-1]
    graph = from_numpy_dynamic(
        rows[:, 0], rows[:, 1:].reshape(len(rows), -1), lambda_w, lambda_a, w_threshold=0.01
    )
    return in_samples(EdgeScores(graph), step)
