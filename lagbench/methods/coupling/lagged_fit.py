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
from lagbench.methods._shared.sources import from_sources
from lagbench.methods.coupling.moments import LEAST_NOISE, Moments
from lagbench.methods.coupling.screening import best_sources, with_the_rest_below
from lagbench.methods.coupling.state_pairs import StatePairs

# The variances of an effect's coefficients, with the source in its own spread and the target in its noise.
_SIZES = np.logspace(-3, 1, 5)
_FIRST_SIZE = 0.01
# Before the data speak, as this many pairs would: absent, then linear and curved at each size.
_FIRST_PRIOR = 5 * np.append(0.8, np.full(2 * len(_SIZES), 0.1 / len(_SIZES)))
_ROUNDS, _PRIOR_STEPS = 3, 5
_TARGETS_AT_ONCE = 16


class LaggedFit:
    """`evidence[source, target]` is log(1 + Bayes factor), and `slopes` the overall trend of each effect.

    `conditions[target]` numbers the sources that it was fitted on, the most evident first. `prior` holds
    the chance of each kind of effect. If it is given, it is not learnt.
    """

    def __init__(self, pairs: StatePairs, n_conditions: int, prior: Floats | None = None) -> None:
        self._pairs, self._moments, size = pairs, Moments(pairs), len(pairs.sources)
        screened, targets = self._moments.ridge_slopes(), np.arange(size)[:, None]
        sizes, slopes = np.linalg.norm(screened, axis=1), screened[:, 0]
        self._chosen = best_sources(sizes, pairs.sources, n_conditions)
        is_other = np.flatnonzero(pairs.sources)[self._chosen] != targets
        variances = np.full((size, n_conditions, pairs.width), _FIRST_SIZE)
        self.prior = _FIRST_PRIOR / _FIRST_PRIOR.sum() if prior is None else prior
        groups, seconds = shares(size, _TARGETS_AT_ONCE), size * (n_conditions * pairs.width) ** 3 * 3e-10
        for _ in range(_ROUNDS):
            ridges = 1 / (len(pairs.rows) * np.maximum(variances * is_other[..., None], 1e-9))
            fits = map_costly(partial(self._round, ridges), groups, seconds)
            self._weights, odds, squares = (np.concatenate(part) for part in zip(*fits, strict=True))
            if prior is None:
                self.prior = _learnt(self.prior, odds[is_other])
            chances = softmax(odds + np.log(self.prior), axis=2)
            variances = np.einsum("tkc,tkcw->tkw", chances[..., 1:], squares)
        factors = logsumexp(odds[..., 1:], axis=2, b=self.prior[1:] / self.prior[1:].sum())
        found = np.logaddexp(0, factors) * is_other
        self.conditions = np.take_along_axis(self._chosen, np.argsort(-found, axis=1), axis=1)
        self.evidence = from_sources(pairs.sources, with_the_rest_below(found, self._chosen, sizes), 0)
        np.fill_diagonal(self.evidence, 0)
        slopes[self._chosen, targets] = self._moments.trends(self._chosen, self._weights)
        self.slopes = from_sources(pairs.sources, slopes, 0)

    def innovations(self) -> Floats:
        """`[variable, row]`: what the fit leaves of each sample."""
        return self._moments.residuals(self._chosen, self._weights)

    def _round(self, ridges: Floats, group: slice) -> tuple[Floats, Floats, Floats]:
        """The coefficients, and each kind of effect's log Bayes factor and mean squared coefficients."""
        ridges, targets, n_rows = ridges[group], np.arange(len(ridges))[group], len(self._pairs.rows)
        count, n_conditions, width = ridges.shape
        among, loadings = self._moments.normal_equations(self._chosen[group], targets)
        inverse = np.linalg.inv(among + (ridges + 1e-12).reshape(count, -1, 1) * np.eye(among.shape[1]))
        weights = (inverse @ loadings[..., None])[..., 0]
        spread = np.sqrt(np.maximum(self._moments.noise[group] - np.vecdot(weights, loadings), LEAST_NOISE))
        weights, places = weights.reshape(ridges.shape), np.arange(n_conditions)
        # A source's block of the inverse, less its own prior, is its likelihood given the other sources.
        blocks = inverse.reshape(count, n_conditions, width, n_conditions, width)[:, places, :, places]
        precision = np.linalg.inv(blocks.swapaxes(0, 1))
        pull = (precision @ weights[..., None]) * (n_rows / spread).reshape(-1, 1, 1, 1)
        curvature = n_rows * (precision - ridges[..., None] * np.eye(width))
        kinds = [_kinds(curvature, pull, used) for used in (len(self._pairs.back), width)]
        odds, squares = (np.concatenate(part, axis=2) for part in zip(*kinds, strict=True))
        return weights, np.concatenate([np.zeros((count, n_conditions, 1)), odds], axis=2), squares


def _learnt(prior: Floats, odds: Floats) -> Floats:
    """A few steps of expectation–maximisation, from each pair's log Bayes factors."""
    for _ in range(_PRIOR_STEPS):
        counts = softmax(odds + np.log(prior), axis=1).sum(axis=0) + _FIRST_PRIOR
        prior = counts / counts.sum()
    return prior


def _kinds(curvature: Floats, pull: Floats, used: int) -> tuple[Floats, Floats]:
    """For an effect of each size in the first `used` terms, given the likelihood's curvature and slope."""
    values, vectors = np.linalg.eigh(curvature[..., :used, :used])
    along = pull[..., :used, :].mT @ vectors
    variances = 1 / (np.maximum(values, 0)[..., None, :] + 1 / _SIZES[:, None])
    odds = (along**2 * variances + np.log(variances / _SIZES[:, None])).sum(axis=-1) / 2
    squares = np.zeros((*odds.shape, curvature.shape[-1]))
    squares[..., :used] = ((along * variances) @ vectors.mT) ** 2 + variances @ vectors.mT**2
    return odds, squares
