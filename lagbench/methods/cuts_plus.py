# /// script
# requires-python = ">=3.10,<3.12"
# dependencies = ["causalcompass==0.1.2", "numpy==1.26.4", "torch==2.7.0", "pydantic"]
# ///
"""CUTS+, by the copy of the authors' code in the package causalcompass."""

import io
from contextlib import redirect_stderr, redirect_stdout
from types import SimpleNamespace

import numpy as np
from pydantic import PositiveFloat, PositiveInt

from lagbench.core.edge_scores import EdgeScores
from lagbench.core.registry import register
from lagbench.core.seeding import seed_globals
from lagbench.core.series import Series
from lagbench.methods._shared.rivals import is_unbroken, step_of, windows


@register.method(
    assumes=["stationary", "no hidden causes"],
    accepts=["holes"],
    paper="Cheng et al. (2024), AAAI",
    tune={"lags": [1, 3], "sparsity": [0.01, 0.1, 1.0]},
)
def cuts_plus(
    series: Series,
    *,
    lags: PositiveInt = 1,
    sparsity: PositiveFloat = 0.1,
    epochs: PositiveInt = 64,
    batch_size: PositiveInt = 128,
    horizon: PositiveInt | None = None,
    device: str = "cpu",
    rng: np.random.Generator,
) -> EdgeScores:
    """The odds of each edge in a graph that gates a recurrent network, as causalcompass carries it.

    Parameters
    ----------
    lags
        The past samples that the network reads.
    sparsity
        The penalty on edges at the start. It falls to a tenth.
    epochs, batch_size
        Each epoch fits the network, and then the graph.
    horizon
        The samples that one lag spans. The default is the series' own.
    device
        Where torch computes, such as "cuda".
    """
    from causalcompass.algorithms.cutsplus.cuts_plus import main
    from causalcompass.algorithms.cutsplus.cutsplus_config import create_cutsplus_config

    series, step, size = series.standardized(), step_of(series, horizon), series.n_variables
    rows = windows(series, lags, step, needed=2)
    # It takes blocks of one length, and no lag spans two.
    blocks = series.values[None] if is_unbroken(series, step) else rows
    observed = ~np.isnan(blocks)
    # As in the paper, a missing value starts as the last one before it.
    latest = np.maximum.accumulate(observed * np.arange(blocks.shape[1])[:, None], axis=1)
    filled = np.nan_to_num(np.take_along_axis(blocks, latest, axis=1))
    given = {"input_step": lags, "batch_size": min(batch_size, len(rows)), "weight_decay": 0}
    options = create_cutsplus_config(
        SimpleNamespace(p=size, **{f"cutsplus_{key}": given[key] for key in given})
    )
    # The authors' own settings, which causalcompass changes. They start from 32 groups of sources.
    vars(options).update(total_epoch=epochs, block_size=blocks.shape[1], show_graph_every=epochs + 1)
    vars(options).update(n_groups=min(size, max(32, -(-size // 4))), group_policy="multiply_2_every_20")
    vars(options.data_pred).update(lr_data_start=1e-2, lr_data_end=1e-3)
    vars(options.graph_discov).update(lr_graph_start=1e-3, lr_graph_end=1e-4)
    vars(options.graph_discov).update(lambda_s_start=sparsity, lambda_s_end=sparsity / 10)
    seed_globals(rng)
    log = SimpleNamespace(log_metrics=lambda *_: None)
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
        # It returns [source, target], and the transpose only when it is given a truth.
        return EdgeScores(
            main(filled.reshape(-1, size), observed.reshape(-1, size), None, options, log, device)
        )
