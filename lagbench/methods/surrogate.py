"""P-values for any method, from data in which the variables no longer depend on each other."""

from dataclasses import replace
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from lagbench.core.apply_method import answer_of
from lagbench.core.arrays import Floats
from lagbench.core.edge_scores import EdgeScores
from lagbench.core.errors import NotApplicable
from lagbench.core.parameters import PluginOf
from lagbench.core.progress import tracked
from lagbench.core.registry import register
from lagbench.core.resolve import PluginLike, resolve
from lagbench.core.series import Series
from lagbench.methods._shared.calibration import gives_p_values
from lagbench.methods._shared.levels import at_common_level

# Four realizations have 24 orders, the fewest with which a p-value reaches 0.05.
_GROUP = 4
_KEPT = 0.75
_ROUNDING = 1e-9


@register.method(paper="Theiler et al. (1992), Physica D 58:77")
def surrogate(
    series: Series,
    *,
    method: Annotated[PluginLike, PluginOf("method")] = "transfer_entropy",
    kind: Literal["auto", "permutation", "shift", "phase"] = "auto",
    n: Annotated[int, Field(ge=1, le=100_000)] = 99,
    separately: bool = False,
    nominal: bool = False,
    rng: np.random.Generator,
) -> EdgeScores:
    """Another method's scores, with p-values from surrogates that keep each variable's own time course."""
    series = at_common_level(series)
    inner = resolve("method", method)
    if "nominal" in inner.plugin.signature.parameters:
        # Its own p-values are replaced, so it need not warn of them.
        inner = resolve("method", inner, {"nominal": True})
    if kind == "permutation" or (kind == "auto" and series.n_realizations >= _GROUP):
        grouped = _cut_into_groups(series)
        if kind == "permutation" or grouped.n_samples >= _KEPT * series.n_samples:
            kind, series = "permutation", grouped
    change = _CHANGES["shift" if kind == "auto" else kind]
    starts, lengths = series.bounds[:-1], series.lengths
    stacks = [starts[lengths == length, None] + np.arange(length) for length in np.unique(lengths)]
    edges = answer_of(inner, series, rng)
    if not gives_p_values(series, nominal, needs_stationarity=kind != "permutation"):
        return replace(edges, p_values=None, lag_p_values=None)
    finite = np.where(np.isfinite(edges.scores), edges.scores, 0)
    threshold = edges.scores - _ROUNDING * np.abs(finite)
    reached = np.ones_like(threshold)
    size = series.n_variables
    batches = np.eye(size, dtype=np.bool_)[series.source_mask] if separately else np.ones((1, size), np.bool_)
    for _ in tracked(range(n)):
        values = np.empty_like(series.values)
        for rows in stacks:
            values[rows] = change(series.values[rows], rng)
        for sources in batches:
            null = answer_of(inner, series.with_values(np.where(sources, values, series.values)), rng)
            reached[sources] += null.scores[sources] >= threshold[sources]
    # Surrogates keep a variable's own time course, so they cannot test it.
    np.fill_diagonal(reached, np.nan)
    return replace(edges, p_values=reached / (n + 1), lag_p_values=None, self_p_values=None)


def _cut_into_groups(series: Series) -> Series:
    """Shorten realizations as little as it takes for each length to occur at least four times."""
    if series.n_realizations < _GROUP:
        raise NotApplicable(f"permuting realizations needs at least {_GROUP}; got {series.n_realizations}")
    order = np.argsort(series.lengths, kind="stable")
    lengths, start = series.lengths[order], 0
    while start < len(order):
        stop = max(start + _GROUP, int(np.searchsorted(lengths, lengths[start], side="right")))
        stop = len(order) if stop + _GROUP > len(order) else stop
        lengths[start:stop], start = lengths[start], stop
    lengths = lengths[np.argsort(order)]
    return series.take_samples(np.flatnonzero(series.sample_steps() < np.repeat(lengths, series.lengths)))


def _permute(stack: Floats, rng: np.random.Generator) -> Floats:
    return np.take_along_axis(stack, rng.random(stack[:, :1].shape).argsort(axis=0), axis=0)


def _shift(stack: Floats, rng: np.random.Generator) -> Floats:
    length = stack.shape[1]
    times = np.arange(length)[:, None] - rng.integers(length, size=stack[:, :1].shape)
    return np.take_along_axis(stack, times, axis=1)


def _randomize_phases(stack: Floats, rng: np.random.Generator) -> Floats:
    """Then give each variable its own values back, in the new order, so that only their timing is new."""
    length = stack.shape[1]
    waves = np.fft.rfft(stack, axis=1)
    free = waves[:, 1 : (length + 1) // 2]
    free *= np.exp(2j * np.pi * rng.random(free.shape))
    values = np.empty_like(stack)
    np.put_along_axis(
        values, np.fft.irfft(waves, length, axis=1).argsort(axis=1), np.sort(stack, axis=1), axis=1
    )
    return values


# Each changes a stack `[realization, time, variable]` of equally long realizations, variable by variable.
_CHANGES = {"permutation": _permute, "shift": _shift, "phase": _randomize_phases}
