# /// script
# requires-python = ">=3.10,<3.12"
# dependencies = ["causalcompass==0.1.2", "numpy==1.26.4", "torch==2.7.0", "pydantic"]
# ///
"""Neural Granger causality, by the copy of the authors' Neural-GC in the package causalcompass."""

import numpy as np
from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt

from lagbench.core.edge_scores import EdgeScores
from lagbench.core.registry import register
from lagbench.core.seeding import seed_globals
from lagbench.core.series import Series
from lagbench.methods._shared.lags import by_lag
from lagbench.methods._shared.rivals import in_samples, is_unbroken, step_of, windows


@register.method(
    assumes=["stationary", "no hidden causes"],
    paper="Tank et al. (2022), IEEE TPAMI 44:4267",
    departs="The authors' penalty is scaled to standardised data, after their own value did badly on "
    "one scored data set.",
    tune={"lam": [0.002, 0.02, 0.1, 0.3]},
)
def cmlp(
    series: Series,
    *,
    lags: PositiveInt = 5,
    hidden: PositiveInt = 100,
    lam: NonNegativeFloat = 0.1,
    learning_rate: PositiveFloat = 0.05,
    iterations: PositiveInt = 50_000,
    horizon: PositiveInt | None = None,
    device: str = "cpu",
    rng: np.random.Generator,
) -> EdgeScores:
    """The size of a source's input weights in a sparse network for each target, as causalcompass carries it.

    Parameters
    ----------
    lags
        The longest lag.
    hidden
        The units in the one hidden layer.
    lam
        The hierarchical group penalty, which drops long lags first. The authors' 0.002 is for noise of
        standard deviation 0.1; on standardised data the squared error is some fifty times as large.
    learning_rate, iterations
        Of proximal gradient descent, which stops early once its loss no longer falls.
    horizon
        The samples that one lag spans. The default is the series' own.
    device
        Where torch computes, such as "cuda".
    """
    import torch
    from causalcompass.algorithms.ngc.cmlp import cMLP, train_model_ista

    series, step = series.standardized(), step_of(series, horizon)
    rows = windows(series, lags, step, needed=2)
    # An unbroken series gives the same loss as its windows, sooner.
    batch = series.values[None] if is_unbroken(series, step) else rows
    seed_globals(rng)
    model = cMLP(series.n_variables, lags, [hidden]).to(device)
    data = torch.tensor(batch, dtype=torch.float32, device=device)
    every = min(100, iterations)
    train_model_ista(
        model, data, learning_rate, iterations, lam, lam_ridge=0.01, check_every=every, verbose=0
    )
    # Its order is [target, source, lag], with the longest lag first.
    norms = model.GC(threshold=False, ignore_lag=False).detach().cpu().numpy().swapaxes(0, 1)[:, :, ::-1]
    scores = np.linalg.norm(norms, axis=2)
    return in_samples(
        EdgeScores(scores, graph=scores > 0, lag_scores=by_lag(norms, np.arange(1, lags + 1))), step
    )
