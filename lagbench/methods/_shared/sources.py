"""Making a method's cost follow sources × targets, where only some variables may be causes."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from lagbench.core.arrays import Bools, Ints
from lagbench.core.edge_scores import EdgeScores
from lagbench.core.fields import marked_arrays
from lagbench.core.progress import tracked
from lagbench.core.series import Series
from lagbench.methods._shared.lags import rows_with_context

_FEWEST_IN_A_PART = 64
_REPRESENTED_TARGETS = 20

_Edges = TypeVar("_Edges", bound=EdgeScores)


def n_inputs(series: Series) -> int:
    """The most variables in one target's equation: the sources, and itself."""
    return min(int(series.source_mask.sum()) + 1, series.n_variables)


def sources_of(series: Series, target: int) -> Ints:
    sources = np.flatnonzero(series.source_mask)
    return np.asarray(sources[sources != target])


def from_sources(sources: Bools, rows: NDArray[Any], absent: Any = -np.inf) -> NDArray[Any]:
    """Lay an array with a row for each source out over all variables."""
    if sources.all():
        return rows
    whole = np.full((len(sources), *rows.shape[1:]), absent, rows.dtype)
    whole[sources] = rows
    return whole


def representatives(series: Series) -> Series:
    """The sources and a few other variables, from the smoothest to the roughest, to choose settings on."""
    others = np.flatnonzero(~series.source_mask)
    if len(others) <= _REPRESENTED_TARGETS:
        return series
    rows = rows_with_context(series, 1)
    roughness = [
        np.abs(column[rows] - column[rows - 1]).sum() / (np.abs(column - column.mean()).sum() + 1e-300)
        for column in (np.ascontiguousarray(series.values[:, other]) for other in others)
    ]
    chosen = np.argsort(roughness)[np.linspace(0, len(others) - 1, _REPRESENTED_TARGETS).astype(int)]
    return series.take_variables(np.append(np.flatnonzero(series.source_mask), others[chosen]))


def in_parts(series: Series, fit: Callable[[Series], _Edges]) -> _Edges:
    """Join the answers of `fit` for the sources with a few other targets at a time.

    What `fit` says of a target must depend on that and on the sources alone. The sources keep their order.
    """
    sources, others = np.flatnonzero(series.source_mask), np.flatnonzero(~series.source_mask)
    n_parts = len(others) // max(2 * len(sources), _FEWEST_IN_A_PART)
    if n_parts < 2:
        return fit(series)
    joined: dict[str, Any] = {}
    for targets in tracked(np.array_split(others, n_parts)):
        variables = np.append(sources, targets)
        edges = fit(series.take_variables(variables))
        for name, mark, array in marked_arrays(edges):
            if name not in joined:
                shape = (series.n_variables,) * mark.axes + array.shape[mark.axes :]
                joined[name] = np.full(shape, mark.absent, array.dtype)
            joined[name][np.ix_(*[variables] * mark.axes)] = array
    return replace(edges, names=series.names, **joined)
