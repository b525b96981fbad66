"""The covariances of the sources' terms with every variable, and what is left given a target's own past."""

from functools import partial

import numpy as np

from lagbench.core.arrays import Floats, Ints
from lagbench.methods._shared.blas import covariance_of, row_runs
from lagbench.methods.coupling.screening import ridge_inverse
from lagbench.methods.coupling.state_pairs import StatePairs

LEAST_NOISE = 1e-6


class Moments:
    """In the arguments, `chosen[target, k]` numbers sources, and `weights[target, k, term]` are theirs.

    `noise[target]` is the variance that its own past leaves.
    """

    def __init__(self, pairs: StatePairs) -> None:
        self._pairs, size, width = pairs, len(pairs.sources), pairs.width
        self._terms = np.arange(size * (width + 1)).reshape(size, -1)[pairs.sources, :-1].ravel()
        cross = covariance_of(partial(self._columns, slice(None)), pairs.rows, self._terms)
        # [source, term, variable, column] and [variable, column, column]. The present is the last column.
        self._cross = cross.reshape(-1, width, size, width + 1)
        own = np.array(
            [covariance_of(partial(self._columns, slice(at, at + 1)), pairs.rows) for at in range(size)]
        )
        own += LEAST_NOISE * np.eye(width + 1)
        self._past = own[:, :-1, :-1]
        self._memory = np.linalg.solve(self._past, own[:, :-1, -1:])[..., 0]
        self._loadings = self._cross[..., -1] - np.vecdot(self._cross[..., :-1], self._memory)
        self.noise: Floats = own[:, -1, -1] - np.vecdot(self._memory, own[:, -1, :-1])

    def ridge_slopes(self) -> Floats:
        """`[source, term, target]`, from one fit on all sources."""
        among = self._cross.reshape(len(self._terms), -1)[:, self._terms]
        slopes = ridge_inverse(among, len(self._pairs.rows)) @ self._loadings.reshape(len(among), -1)
        return np.asarray(slopes.reshape(self._loadings.shape))

    def normal_equations(self, chosen: Ints, targets: Ints) -> tuple[Floats, Floats]:
        """For each target: the covariance of the chosen sources' terms, and theirs with its present."""
        count, variables = len(targets), np.flatnonzero(self._pairs.sources)[chosen]
        among = self._cross[chosen[:, :, None], :, variables[:, None], :-1].swapaxes(2, 3)
        with_past = self._cross[chosen, :, targets[:, None], :-1].reshape(count, -1, self._pairs.width)
        in_past = with_past @ np.linalg.solve(self._past[targets], with_past.mT)
        return among.reshape(in_past.shape) - in_past, self._loadings[chosen, :, targets[:, None]].reshape(
            count, -1
        )

    def trends(self, chosen: Ints, weights: Floats) -> Floats:
        """`[target, k]`: the covariance of a fitted effect with its source."""
        with_itself = self._cross[np.arange(len(self._cross)), 0, self._pairs.sources, :-1]
        return np.asarray(np.vecdot(weights, with_itself[chosen]))

    def residuals(self, chosen: Ints, weights: Floats) -> Floats:
        """`[target, row]`: what those weights and its own past leave of each sample, up to a constant."""
        pairs, targets = self._pairs, np.arange(len(chosen))[:, None]
        of_sources = np.zeros((len(targets), *self._cross.shape[:2]))
        of_sources[targets, chosen] = weights
        taken = np.einsum("tkw,tkwv->tv", weights, self._cross[chosen, :, targets, :-1])
        of_past = self._memory - np.linalg.solve(self._past, taken[..., None])[..., 0]
        left = np.empty((len(targets), len(pairs.rows)))
        for run in row_runs(len(pairs.rows), len(targets) * pairs.width):
            columns = pairs.columns(pairs.rows[run])
            terms = columns[pairs.sources, :-1].reshape(-1, columns.shape[2])
            left[:, run] = columns[:, -1] - (of_past[:, None] @ columns[:, :-1])[:, 0]
            left[:, run] -= of_sources.reshape(len(targets), -1) @ terms
        return left

    def _columns(self, variables: slice, rows: Ints) -> Floats:
        return self._pairs.columns(rows, variables).reshape(-1, len(rows))
