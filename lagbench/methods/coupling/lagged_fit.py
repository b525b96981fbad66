"""Bayes factors for each source's past, with a prior on effects that is learnt from all pairs.

An effect is absent, linear or curved, and has one of several sizes. Each round fits a target on all its
conditions under normal priors, takes each source out in turn to weigh these kinds, and gives the source
the variance that they predict. So a few sources take over from those that only resemble them.
"""

from functools import partial

import numpy as np
from scipy.special import logsumexp, softmax

from lagbench.core.arrays import Floats
from lagbench.core.threads import map_costly, shares
from lagbench.methods._shared.blas import covariance_of, row_runs
from lagbench.methods._shared.sources import from_sources
from lagbench.methods.coupling.screening import best_sources, ridge_inverse, with_the_rest_below
from lagbench.methods.coupling.state_pairs import StatePairs

# The variances of an effect's coefficients, with the source in its own spread and the target in its noise.
_SIZES = np.logspace(-3, 1, 5)
_FIRST_SIZE = 0.01
# Before the data speak, as this many pairs would: absent, then linear and curved at each size.
_FIRST_PRIOR = 5 * np.append(0.8, np.full(2 * len(_SIZES), 0.1 / len(_SIZES)))
_ROUNDS, _PRIOR_STEPS = 3, 5
_RIDGE = 1e-6
_TARGETS_AT_ONCE = 16


class LaggedFit:
    """`evidence[source, target]` is log(1 + Bayes factor), and `slopes` the overall trend of each effect.

    `conditions[target]` numbers the sources that it was fitted on, the most evident first. `prior` holds
    the chance of each kind of effect. If it is given, it is not learnt.
    """

    def __init__(self, pairs: StatePairs, n_conditions: int, prior: Floats | None = None) -> None:
        self._pairs, size, n_rows = pairs, len(pairs.sources), len(pairs.rows)
        self._prepare(n_conditions)
        is_other = np.flatnonzero(pairs.sources)[self._chosen] != np.arange(size)[:, None]
        variances = np.full((size, n_conditions, pairs.width), _FIRST_SIZE)
        self.prior = _FIRST_PRIOR / _FIRST_PRIOR.sum() if prior is None else prior
        groups, seconds = shares(size, _TARGETS_AT_ONCE), size * (n_conditions * pairs.width) ** 3 * 3e-10
        for _ in range(_ROUNDS):
            ridges = 1 / (n_rows * np.maximum(variances * is_other[..., None], 1e-9))
            fits = map_costly(partial(self._round, ridges), groups, seconds)
            self._weights, odds, squares = (np.concatenate(part) for part in zip(*fits, strict=True))
            for _ in range(_PRIOR_STEPS if prior is None else 0):
                counts = softmax(odds[is_other] + np.log(self.prior), axis=1).sum(axis=0) + _FIRST_PRIOR
                self.prior = counts / counts.sum()
            variances = np.einsum(
                "tkc,tkcw->tkw", softmax(odds + np.log(self.prior), axis=2)[..., 1:], squares
            )
        factors = logsumexp(odds[..., 1:], axis=2, b=self.prior[1:] / self.prior[1:].sum())
        found = np.logaddexp(0, factors) * is_other
        self.conditions = np.take_along_axis(self._chosen, np.argsort(-found, axis=1), axis=1)
        places = np.arange(len(self._slopes))
        self._slopes[self._chosen, np.arange(size)[:, None]] = np.vecdot(
            self._weights, self._cross[places, 0, pairs.sources, :-1][self._chosen]
        )
        self.evidence = from_sources(pairs.sources, with_the_rest_below(found, self._chosen, self._sizes), 0)
        np.fill_diagonal(self.evidence, 0)
        self.slopes = from_sources(pairs.sources, self._slopes, 0)

    def innovations(self) -> Floats:
        """`[variable, row]`: what the fit leaves of each sample."""
        pairs, targets = self._pairs, np.arange(len(self._chosen))[:, None]
        weights = np.zeros((len(targets), *self._cross.shape[:2]))
        weights[targets, self._chosen] = self._weights
        taken = np.einsum("tkw,tkwv->tv", self._weights, self._cross[self._chosen, :, targets, :-1])
        own = self._memory - np.linalg.solve(self._own[:, :-1, :-1], taken[..., None])[..., 0]
        left = np.empty((len(targets), len(pairs.rows)))
        for run in row_runs(len(pairs.rows), len(targets) * pairs.width):
            columns = pairs.columns(pairs.rows[run])
            terms = columns[pairs.sources, :-1].reshape(-1, columns.shape[2])
            left[:, run] = columns[:, -1] - (own[:, None] @ columns[:, :-1])[:, 0]
            left[:, run] -= weights.reshape(len(targets), -1) @ terms
        return left

    def _prepare(self, n_conditions: int) -> None:
        """Take the moments, take each target's own past off it, and choose its conditions."""
        pairs, size, width = self._pairs, len(self._pairs.sources), self._pairs.width
        terms = np.arange(size * (width + 1)).reshape(size, -1)[pairs.sources, :-1].ravel()
        cross = covariance_of(lambda rows: pairs.columns(rows).reshape(-1, len(rows)), pairs.rows, terms)
        self._cross = cross.reshape(-1, width, size, width + 1)
        self._own = np.array(
            [covariance_of(lambda rows: pairs.columns(rows, one)[0], pairs.rows) for one in shares(size, 1)]  # noqa: B023
        )
        self._own += _RIDGE * np.eye(width + 1)
        self._memory = np.linalg.solve(self._own[:, :-1, :-1], self._own[:, :-1, -1:])[..., 0]
        self._loadings = self._cross[..., -1] - np.vecdot(self._cross[..., :-1], self._memory)
        slopes = ridge_inverse(cross[:, terms], len(pairs.rows)) @ self._loadings.reshape(-1, size)
        slopes = slopes.reshape(-1, width, size)
        self._sizes, self._slopes = np.linalg.norm(slopes, axis=1), slopes[:, 0]
        self._chosen = best_sources(self._sizes, pairs.sources, n_conditions)

    def _round(self, ridges: Floats, group: slice) -> tuple[Floats, Floats, Floats]:
        """The coefficients, and each kind of effect's log Bayes factor and mean squared coefficients."""
        ridges, chosen, own = ridges[group], self._chosen[group], self._own[group]
        targets, n_rows = np.arange(len(self._own))[group, None], len(self._pairs.rows)
        count, n_conditions, width = ridges.shape
        variables, places = np.flatnonzero(self._pairs.sources)[chosen], np.arange(n_conditions)
        gram = self._cross[chosen[:, :, None], :, variables[:, None], :-1].swapaxes(2, 3)
        shared = self._cross[chosen, :, targets, :-1].reshape(count, -1, width)
        gram = gram.reshape(count, -1, shared.shape[1]) - shared @ np.linalg.solve(
            own[:, :-1, :-1], shared.mT
        )
        inverse = np.linalg.inv(gram + (ridges + 1e-12).reshape(count, -1, 1) * np.eye(gram.shape[1]))
        loadings = self._loadings[chosen, :, targets].reshape(count, -1)
        weights = (inverse @ loadings[..., None])[..., 0]
        noise = (
            own[:, -1, -1] - np.vecdot(self._memory[group], own[:, -1, :-1]) - np.vecdot(weights, loadings)
        )
        weights = weights.reshape(ridges.shape)
        blocks = inverse.reshape(count, n_conditions, width, n_conditions, width)[:, places, :, places]
        curvature = np.linalg.inv(blocks.swapaxes(0, 1))
        pull = (curvature @ weights[..., None]) * (n_rows / np.sqrt(np.maximum(noise, _RIDGE)))[
            :, None, None, None
        ]
        curvature = n_rows * (curvature - ridges[..., None] * np.eye(width))
        kinds = [_kinds(curvature, pull, used) for used in (len(self._pairs.back), width)]
        odds, squares = (np.concatenate(part, axis=2) for part in zip(*kinds, strict=True))
        return weights, np.concatenate([np.zeros((count, n_conditions, 1)), odds], axis=2), squares


def _kinds(curvature: Floats, pull: Floats, used: int) -> tuple[Floats, Floats]:
    """For an effect of each size in the first `used` terms, given the likelihood's curvature and slope."""
    values, vectors = np.linalg.eigh(curvature[..., :used, :used])
    along = pull[..., :used, :].mT @ vectors
    variances = 1 / (np.maximum(values, 0)[..., None, :] + 1 / _SIZES[:, None])
    odds = (along**2 * variances + np.log(variances / _SIZES[:, None])).sum(axis=-1) / 2
    squares = np.zeros((*odds.shape, curvature.shape[-1]))
    squares[..., :used] = ((along * variances) @ vectors.mT) ** 2 + variances @ vectors.mT**2
    return odds, squares
