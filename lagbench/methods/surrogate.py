"""P-values for any method, from data in which the variables no longer depend on each other."""

from dataclasses import replace
from typing import Annotated

import numpy as np
from pydantic import Field

from lagbench.core.apply_method import answer_of
from lagbench.core.edge_scores import EdgeScores
from lagbench.core.parameters import PluginOf
from lagbench.core.progress import tracked
from lagbench.core.registry import register
from lagbench.core.resolve import PluginLike, resolve
from lagbench.core.series import Series
from lagbench.methods._shared.calibration import gives_p_values
from lagbench.methods._shared.levels import at_common_level
from lagbench.methods._shared.surrogates import Kind, prepared, surrogates

_ROUNDING = 1e-9


@register.method(paper="Theiler et al. (1992), Physica D 58:77")
def surrogate(
    series: Series,
    *,
    method: Annotated[PluginLike, PluginOf("method")] = "transfer_entropy",
    kind: Kind = "auto",
    n: Annotated[int, Field(ge=1, le=100_000)] = 99,
    separately: bool = False,
    nominal: bool = False,
    rng: np.random.Generator,
) -> EdgeScores:
    """Another method's scores, with p-values from surrogates that keep each variable's own time course.

    The p-value is (1 + the surrogates that score at least as high) / (1 + `n`).

    Parameters
    ----------
    method
        The method to test, such as `transfer_entropy[k=8]`.
    kind
        How each variable is changed. "permutation" deals its realizations out anew, "shift" rotates it in
        time, and "phase" gives it random Fourier phases. "auto" is "permutation" if there are four
        realizations and that keeps three quarters of the samples, and else "shift".
    n
        The number of surrogates.
    separately
        Change one source at a time, which keeps the links among the other variables. A conditional method
        needs that. It multiplies the time by the number of sources.
    """
    series = at_common_level(series)
    inner = resolve("method", method)
    if "nominal" in inner.plugin.signature.parameters:
        # Its own p-values are replaced, so it need not warn of them.
        inner = resolve("method", inner, {"nominal": True})
    series, kind = prepared(series, kind)
    edges = answer_of(inner, series, rng)
    if not gives_p_values(series, nominal, needs_stationarity=kind != "permutation"):
        return replace(edges, p_values=None, lag_p_values=None)
    finite = np.where(np.isfinite(edges.scores), edges.scores, 0)
    threshold = edges.scores - _ROUNDING * np.abs(finite)
    reached = np.ones_like(threshold)
    size = series.n_variables
    batches = np.eye(size, dtype=np.bool_)[series.source_mask] if separately else np.ones((1, size), np.bool_)
    for _, changed in zip(tracked(range(n)), surrogates(series, rng, kind), strict=False):
        for sources in batches:
            null = answer_of(inner, series.with_values(np.where(sources, changed.values, series.values)), rng)
            reached[sources] += null.scores[sources] >= threshold[sources]
    # Surrogates keep a variable's own time course, so they cannot test it.
    np.fill_diagonal(reached, np.nan)
    return replace(edges, p_values=reached / (n + 1), lag_p_values=None, self_p_values=None)
