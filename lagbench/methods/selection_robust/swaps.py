"""A test that holds for any h: could two realizations have swapped their next states?

Under selection a move from x to y has a density proportional to f(x) · h(y) · exp(x'θy), where θ is the
effect over the noise's variance. For two moves at one step, the log odds that they are not swapped are
(x₁ − x₂)'θ(y₁ − y₂). Both f and h have cancelled, and what is left is a logistic regression.
"""

import numpy as np
from scipy.special import expit, log_expit

from lagbench.core.arrays import Floats, Ints
from lagbench.methods.selection_robust.linear import precision_of
from lagbench.methods.selection_robust.transitions import Transitions

_PAIRS_PER_MOVE, _FEWEST_PAIRS_PER_MOVE = 16, 3
_MOST_PARTNERS = 256
_MOST_VALUES = 10_000_000
# A pair with higher log odds either way says next to nothing.
_TELLING_ODDS = 6
# Doubtful swaps for each coefficient. With fewer, the fit's errors are far from normal.
_LEAST_DOUBT = 1.0
_RIDGE = 1e-3


def swap_test(moves: Transitions, causes: Ints, effects: Ints) -> Floats | None:
    """z for `θ[cause, effect]`, or None if the realizations lie too far apart to be swapped."""
    from scipy.optimize import minimize
    from scipy.sparse import coo_array

    size = len(causes) * len(effects)
    moves = moves.thinned(_MOST_VALUES // (size * _FEWEST_PAIRS_PER_MOVE))
    before, after = moves.before(causes), moves.after(effects)
    linear = -precision_of(np.hstack([before, after]))[: len(causes), len(causes) :]
    wanted = min(_PAIRS_PER_MOVE * len(before), _MOST_VALUES // size)
    pairs = _telling_pairs(before @ linear, after, moves.bounds, wanted)
    one, other = pairs
    terms = ((before[one] - before[other])[:, :, None] * (after[one] - after[other])[:, None]).reshape(
        -1, size
    )
    start = terms @ linear.ravel()
    if (expit(start) * expit(-start)).sum() < _LEAST_DOUBT * size:
        return None
    scale = np.sqrt(np.einsum("ij,ij->j", terms, terms) / len(terms)) + 1e-300
    terms /= scale

    def loss(change: Floats) -> tuple[float, Floats]:
        odds = start + terms @ change
        return _RIDGE * change @ change / 2 - log_expit(odds).sum(), _RIDGE * change - expit(-odds) @ terms

    def curvature(change: Floats) -> Floats:
        swapped = expit(-start - terms @ change)
        weighted = terms * np.sqrt(swapped * (1 - swapped))[:, None]
        return np.asarray(weighted.T @ weighted + _RIDGE * np.eye(size))

    change = minimize(loss, np.zeros(size), jac=True, hess=curvature, method="trust-exact", tol=1e-2).x
    # Pairs that share a move are not independent, so the variance comes from each move's sum.
    weights, places = np.tile(expit(-start - terms @ change), 2), np.tile(np.arange(len(terms)), 2)
    by_move = coo_array((weights, (pairs.ravel(), places)), (len(before), len(terms))) @ terms
    errors = np.linalg.norm(np.linalg.solve(curvature(change), by_move.T), axis=1)
    return np.asarray((linear.ravel() * scale + change) / (errors + 1e-300)).reshape(linear.shape)


def _telling_pairs(pull: Floats, after: Floats, bounds: Ints, wanted: int) -> Ints:
    """`[2, pair]`: moves of one group whose log odds are small. A swap would not change that choice."""
    sizes = np.diff(bounds)
    starts, sizes = bounds[:-1].repeat(sizes), sizes.repeat(sizes)
    found: list[Ints] = [np.empty((2, 0), np.int64)]
    for offset in range(1, _MOST_PARTNERS + 1):
        one = np.flatnonzero(2 * offset < sizes)
        if not len(one) or wanted <= 0:
            break
        other = starts[one] + (one - starts[one] + offset) % sizes[one]
        odds = np.vecdot(pull.take(one, 0) - pull.take(other, 0), after.take(one, 0) - after.take(other, 0))
        found.append(np.compress(np.abs(odds) < _TELLING_ODDS, [one, other], axis=1))
        wanted -= found[-1].shape[1]
    return np.concatenate(found, axis=1)
