"""The posterior over one variable's parents in a Gaussian regression.

`gram` holds the products of the candidates' columns, `width` to a candidate, and of the response, which comes
last. Its diagonal includes the prior precision of 1. `prior` is the log prior odds of each candidate.
"""

import numpy as np

from lagbench.core.arrays import Bools, Floats
from lagbench.core.compiled import kernel

_MAX_ENUMERATED = 12
_BURN_IN = 50


def parent_posterior(
    gram: Floats, width: int, dof: float, prior: float, n_draws: int, rng: np.random.Generator
) -> tuple[Floats, Bools]:
    """Return each candidate's log posterior odds, and `draws[draw, candidate]`. `gram` is overwritten."""
    size = (len(gram) - 1) // width
    if size <= _MAX_ENUMERATED:
        steps = np.arange(2**size)
        members = ((steps ^ steps >> 1)[:, None] >> np.arange(size) & 1).astype(np.bool_)
        weights = _gray_code_evidence(gram, width, dof, len(steps)) + prior * members.sum(axis=1)
        odds = _log_sum(np.where(members, weights[:, None], -np.inf))
        odds -= _log_sum(np.where(members, -np.inf, weights[:, None]))
        return odds, members[rng.choice(steps, n_draws, p=np.exp(weights - _log_sum(weights)))]
    thresholds = rng.logistic(size=(_BURN_IN + n_draws, size))
    given_rest = _gibbs_odds(gram, width, dof, prior, thresholds)[_BURN_IN:]
    # Averaging conditional probabilities, not draws, keeps edges that are nearly sure or ruled out in order.
    log_present = -np.logaddexp(0, -given_rest)
    return _log_sum(log_present) - _log_sum(log_present - given_rest), given_rest > thresholds[_BURN_IN:]


def _log_sum(logs: Floats) -> Floats:
    top = logs.max(axis=0)
    total: Floats = top + np.log(np.exp(logs - top).sum(axis=0))
    return total


@kernel()
def _toggle(gram: Floats, first: int, width: int, dof: float) -> float:
    """Sweep a candidate's columns into the regression or out of it, and return the change in log evidence."""
    last = len(gram) - 1
    residual, pivots = gram[last, last], 1.0
    for column in range(first, first + width):
        pivot = gram[column, column]
        pivots *= pivot
        for row in range(last + 1):
            if row != column:
                factor = gram[row, column] / pivot
                for other in range(last + 1):
                    gram[row, other] -= factor * gram[column, other]
                gram[row, column] = factor
        for other in range(last + 1):
            gram[column, other] /= pivot
        gram[column, column] = -1 / pivot
    return -float(np.log(abs(pivots)) + dof * np.log(gram[last, last] / residual)) / 2


@kernel()
def _gray_code_evidence(gram: Floats, width: int, dof: float, n_sets: int) -> Floats:
    evidence = np.zeros(n_sets)
    for step in range(1, n_sets):
        changed = 0
        while not step >> changed & 1:
            changed += 1
        evidence[step] = evidence[step - 1] + _toggle(gram, changed * width, width, dof)
    return evidence


@kernel()
def _gibbs_odds(gram: Floats, width: int, dof: float, prior: float, thresholds: Floats) -> Floats:
    """Each candidate's log odds given the others, at each sweep. It is in where they pass the threshold.

    Of the swept matrix only some rows are kept, those of the response and of the columns that are in, and
    each candidate's own block. So a change costs parents × candidates, and not candidates squared.
    """
    last, swept = len(gram) - 1, gram.copy()
    odds, inside = np.zeros(thresholds.shape), np.zeros(last + 1, np.bool_)
    trial = np.zeros((width + 1, width + 1))
    for sweep in range(len(odds)):
        for candidate in range(thresholds.shape[1]):
            first, was_in = candidate * width, inside[candidate * width]
            for row in range(width + 1):
                for column in range(row + 1):
                    trial[row, column] = trial[column, row] = swept[
                        first + row if row < width else last, first + column if column < width else last
                    ]
            odds[sweep, candidate] = prior + (1 - 2 * was_in) * _toggle(trial, 0, width, dof)
            if (odds[sweep, candidate] > thresholds[sweep, candidate]) != was_in:
                for column in range(first, first + width):
                    _sweep_kept(gram, swept, inside, column, width)
    return odds


@kernel()
def _sweep_kept(gram: Floats, swept: Floats, inside: Bools, column: int, width: int) -> None:
    last, line = len(gram) - 1, swept[column]
    if not inside[column]:
        for other in range(last + 1):
            line[other] = 0.0 if inside[other] else gram[column, other]
        for row in range(last):
            if inside[row]:
                for other in range(last + 1):
                    line[other] -= gram[column, row] * swept[row, other]
    pivot, sign = line[column], -1 if inside[column] else 1
    for row in range(last + 1):
        if row != column:
            factor, is_kept = line[row] / pivot, inside[row] or row == last
            start = 0 if is_kept else row - row % width
            for other in range(start, last + 1 if is_kept else start + width):
                swept[row, other] -= factor * line[other]
            if is_kept or start == column - column % width:
                swept[row, column] = sign * factor
    for other in range(last + 1):
        line[other] *= sign / pivot
    line[column], inside[column] = -1 / pivot, not inside[column]
