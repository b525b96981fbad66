"""Choosing a few sources for each target. Arrays here have a row for each source, not for each variable."""

import numpy as np

from lagbench.core.arrays import Bools, Floats, Ints

_LEAST_RIDGE, _RIDGE_PER_COLUMN = 0.4, 4


def ridge_inverse(covariance: Floats, n_rows: int) -> Floats:
    """For one ridge fit of every target on all sources."""
    ridge = max(_RIDGE_PER_COLUMN * len(covariance) / n_rows, _LEAST_RIDGE)
    return np.asarray(np.linalg.inv(covariance + ridge * np.eye(len(covariance))))


def best_sources(sizes: Floats, sources: Bools, count: int) -> Ints:
    """`[target, k]`: the rows with the largest sizes. A target's own row comes only if no other is left."""
    ranked = -sizes
    ranked[np.arange(len(sizes)), np.flatnonzero(sources)] = np.inf
    return np.argsort(ranked.T, axis=1, kind="stable")[:, :count]


def with_the_rest_below(found: Floats, chosen: Ints, sizes: Floats) -> Floats:
    """Put `found[target, k]` in the `chosen` rows. The others keep the order of their sizes, below those."""
    evidence = (sizes + 1e-9) * (found.min(initial=1, where=found > 0) / (2 * sizes.max() + 1))
    evidence[chosen, np.arange(len(chosen))[:, None]] = found
    return np.asarray(evidence)
