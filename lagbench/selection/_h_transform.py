"""Doob's h-transform: the exact dynamics of the trajectories that an outcome keeps.

With `h(i)` the probability of the outcome from state `i`, kept trajectories move from `i` to `j` with
probability, or at rate, `p(i→j) · h(j) / h(i)`. With `rates=True` a matrix holds rates, and its diagonal
is taken as minus the exit rate. States with `h = 0` are never entered, and keep their rows.

A rare outcome makes `h` span hundreds of orders of magnitude, and its ratios matter everywhere. So it is
held as a logarithm, and found by methods that give even its smallest entries all their digits.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from lagbench.core.arrays import Bools, Floats, as_floats, square
from lagbench.core.chains import checked_chain
from lagbench.core.errors import InputError

_RESOLVED = 1e-200
_TAYLOR_TERMS = 12
_SETTLED = 1e-13
_MOST_ROUNDS = 2000


def outcome_probability(
    transitions: ArrayLike, keep: Sequence[int], *, avoid: Sequence[int] = (), rates: bool = False
) -> Floats:
    """`h`: from each state, the probability of reaching a state in `keep` before one in `avoid`.

    Parameters
    ----------
    transitions
        The matrix `[from, to]` of the chain.
    keep, avoid
        The states that give the outcome, and those that rule it out.
    rates
        The matrix holds rates, and not probabilities.
    """
    return np.exp(_log_outcome(checked_chain(transitions, rates), keep, avoid, rates))


def h_transform(
    transitions: ArrayLike, keep: Sequence[int], *, avoid: Sequence[int] = (), rates: bool = False
) -> Floats:
    """The chain as seen in trajectories that end in a state of `keep`, without touching `avoid`.

    A move from i to j has the probability p(i→j) · h(j) / h(i). States with h = 0 keep their rows.

    Parameters
    ----------
    transitions
        The matrix `[from, to]` of the chain.
    keep, avoid
        The states that give the outcome, and those that rule it out.
    rates
        The matrix holds rates, and not probabilities.
    """
    matrix = checked_chain(transitions, rates)
    log_h = _log_outcome(matrix, keep, avoid, rates)
    conditioned = np.where(log_h[:, None] > -np.inf, _reweighted(matrix, log_h, rates), matrix)
    ended = _marked(keep, len(matrix), "keep")
    conditioned[ended] = 0 if rates else np.eye(len(matrix))[ended]
    return conditioned


def h_transform_at(
    transitions: ArrayLike, keep: Sequence[int], time_left: float, *, rates: bool = False
) -> Floats:
    """The next move of trajectories that will be in `keep` after exactly `time_left` steps, or time.

    A state from which that is over 10³⁰⁰ times less likely than from the best one counts as h = 0.

    Parameters
    ----------
    transitions
        The matrix `[from, to]` of the chain.
    keep
        The states that give the outcome.
    time_left
        The steps until the outcome, or with `rates` the time.
    rates
        The matrix holds rates, and not probabilities.
    """
    matrix = checked_chain(transitions, rates)
    if not 0 < time_left < np.inf or not (rates or float(time_left).is_integer()):
        raise InputError(f"time_left must be positive, and whole in discrete time; got {time_left!r}")
    kept = _marked(keep, len(matrix), "keep").astype(np.float64)
    step, n_steps = _short_step(matrix, time_left) if rates else (matrix, int(time_left) - 1)
    return _reweighted(matrix, _log(_scaled_power_times(step, n_steps, kept)), rates)


def h_transform_survival(transitions: ArrayLike, *, rates: bool = False) -> Floats:
    """The chain as seen in trajectories that stay clear of the absorbing states for a very long time.

    Parameters
    ----------
    transitions
        The matrix `[from, to]` of the chain.
    rates
        The matrix holds rates, and not probabilities.
    """
    from scipy.sparse.csgraph import connected_components

    matrix = checked_chain(transitions, rates)
    moves = (matrix - np.diag(np.diag(matrix))) > 0
    labels = connected_components(moves, connection="strong")[1]
    groups = [labels == label for label in np.unique(labels[moves.any(axis=1)])]
    modes = sorted(
        ((*_slowest_mode(matrix[np.ix_(group, group)]), group) for group in groups), key=lambda mode: -mode[0]
    )
    if not modes or not (rates or modes[0][0] > 0):
        raise InputError("no trajectory of this chain can survive for long")
    value, shape, group = modes[0]
    if len(modes) > 1 and value - modes[1][0] <= 10 * _SETTLED * np.abs(matrix).max():
        raise InputError("survival has no single limit here: several groups of states decay equally slowly")
    log_h = np.full(len(matrix), -np.inf)
    log_h[group] = shape
    drift = matrix - value * np.eye(len(matrix))
    return _reweighted(matrix, _extended(drift, log_h, _can_reach(matrix, group) & ~group), rates)


def inverse_h_transform(conditioned: ArrayLike, h: ArrayLike) -> Floats:
    """Undo `h_transform`, for probabilities or rates. Moves from or into states with `h = 0` are NaN.

    Parameters
    ----------
    conditioned
        The matrix `[from, to]` that the kept trajectories follow.
    h
        The probability of the outcome from each state, as `outcome_probability` gives it.
    """
    matrix, weights = square(conditioned, "the conditioned matrix"), as_floats(h, "h")
    if weights.shape != (len(matrix),) or not (weights >= 0).all():
        raise InputError(f"h must hold {len(matrix)} probabilities, one for each state")
    seen = np.where(weights > 0, weights, np.nan)
    return matrix * seen[:, None] / seen


def _marked(states: Sequence[int], size: int, what: str) -> Bools:
    listed = np.atleast_1d(states)
    if listed.size and (listed.dtype.kind not in "iu" or listed.min() < -size or listed.max() >= size):
        raise InputError(f"{what} must list state indices from 0 to {size - 1}; got {states!r}")
    marked = np.zeros(size, dtype=np.bool_)
    marked[listed.astype(np.int64)] = True
    return marked


def _log_outcome(matrix: Floats, keep: Sequence[int], avoid: Sequence[int], rates: bool) -> Floats:
    kept, avoided = _marked(keep, len(matrix), "keep"), _marked(avoid, len(matrix), "avoid")
    if not kept.any() or (kept & avoided).any():
        raise InputError("keep must list at least one state, and none that is also in avoid")
    drift = matrix if rates else matrix - np.eye(len(matrix))
    return _extended(drift, np.where(kept, 0.0, -np.inf), _can_reach(matrix, kept, avoided) & ~kept)


def _extended(drift: Floats, log_h: Floats, free: Bools) -> Floats:
    """Solve `drift @ h = 0` on the `free` states. Those that would underflow are solved again, rescaled."""
    while free.any():
        border = (log_h > -np.inf) & drift[free].any(axis=0)
        top = log_h[border].max()
        inflow = drift[np.ix_(free, border)] @ np.exp(log_h[border] - top)
        h = np.linalg.solve(-drift[np.ix_(free, free)], inflow)
        if not h.max() > 0:
            raise InputError("the chain leaves some states too slowly for floating point")
        log_h[free] = top + _log(np.where(h > _RESOLVED * h.max(), h, 0))
        free = free & (log_h == -np.inf)
    return log_h


def _slowest_mode(block: Floats) -> tuple[float, Floats]:
    """The leading eigenvalue of connected states, and the log of its right eigenvector.

    By Noda's iteration, on a matrix that is rescaled until its rows have equal sums. A general solver
    returns noise for a chain with drift.
    """
    log_h, tolerance = np.zeros(len(block)), _SETTLED * np.abs(block).max()
    for _ in range(_MOST_ROUNDS):
        sums = block.sum(axis=1)
        if np.ptp(sums) <= tolerance:
            return float(sums.mean()), log_h
        factors = np.linalg.solve((sums.max() + tolerance) * np.eye(len(block)) - block, np.ones(len(block)))
        factors /= factors.max()
        block, log_h = block * factors / factors[:, None], log_h + np.log(factors)
    raise InputError("the limit of survival cannot be resolved for this chain; use h_transform_at")


def _short_step(rates: Floats, time: float) -> tuple[Floats, int]:
    """A matrix, and the power of it that is a multiple of `expm(rates · time)`. No term is negative."""
    identity, fastest = np.eye(len(rates)), -rates.diagonal().min()
    n_steps = 4 << int(max(fastest * time, len(rates))).bit_length()
    lifted, step = (rates + fastest * identity) * (time / n_steps), identity
    for order in range(_TAYLOR_TERMS, 0, -1):
        step = identity + lifted @ step / order
    return step, n_steps


def _can_reach(matrix: Floats, goal: Bools, blocked: Bools | np.bool_ = np.False_) -> Bools:
    """Elsewhere `h` is exactly 0, and leaving those states out keeps the linear system regular."""
    reached, frontier = goal.copy(), goal
    while frontier.any():
        frontier = (matrix[:, frontier] > 0).any(axis=1) & ~reached & ~blocked
        reached |= frontier
    return reached


def _scaled_power_times(matrix: Floats, power: int, vector: Floats) -> Floats:
    """`matrix^power @ vector` up to a factor, which keeps a rare outcome from underflowing."""
    live = _can_reach(matrix, vector > 0)
    matrix = matrix * live
    while power:
        if power % 2:
            vector = matrix @ vector
            vector /= vector.max() or 1.0
        matrix = matrix @ matrix
        matrix /= matrix.max() or 1.0
        power //= 2
    return vector


def _reweighted(matrix: Floats, log_h: Floats, rates: bool) -> Floats:
    """In discrete time each row is scaled to sum to 1, which is the division by `h(i)`."""
    weights = _log(matrix) + log_h
    scale = log_h if rates else weights.max(axis=1)
    live = scale > -np.inf
    conditioned, rows = matrix.copy(), np.exp(weights[live] - scale[live, None])
    conditioned[live] = rows if rates else rows / rows.sum(axis=1, keepdims=True)
    return checked_chain(conditioned, rates=True) if rates else conditioned


def _log(values: Floats) -> Floats:
    return np.asarray(np.log(values, out=np.full(values.shape, -np.inf), where=values > 0))
