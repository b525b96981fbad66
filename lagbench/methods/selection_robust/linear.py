"""Partial correlations between one step and the next, fitted apart on each stage of the realizations."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from lagbench.core.arrays import Bools, Floats
from lagbench.methods._shared.lags import require_rows
from lagbench.methods._shared.size_limits import FEWER_SOURCES, require_room
from lagbench.methods.selection_robust.transitions import Transitions

_ROWS_PER_COLUMN = 100
_MOST_STAGES = 50
_RIDGE = 1e-9


class LinearTest(NamedTuple):
    """`[source, target]`: z for the target's present with the source's past, and with its present.

    `overlap[source, 0]` is the partial correlation of the source's past and present, which is minus the
    correlation of the errors of the two.
    """

    edge: Floats
    same_step: Floats
    overlap: Floats


def linear_test(moves: Transitions, sources: Bools) -> LinearTest:
    """Each pair is given the past and the present of the sources, and the target's own past."""
    size, n_rows, width = len(sources), len(moves.rows), 2 * min(sources.sum() + 1, len(sources))
    require_room(size, 2)
    require_rows(
        n_rows, width + len(moves.bounds) + 1, f"fitting both steps of {width // 2} variables", FEWER_SOURCES
    )
    n_stages = np.clip(n_rows // (_ROWS_PER_COLUMN * width), 1, _MOST_STAGES)
    middles = (moves.bounds[:-1] + moves.bounds[1:]) // 2
    firsts = np.unique(middles * n_stages // n_rows, return_index=True)[1]
    sums, total = np.zeros((2, size, size)), 0
    overlap = np.zeros((size, 1))
    for first, stop in pairwise([*firsts, len(middles)]):
        stage = moves.groups(first, stop)
        freedom = max(len(stage.rows) - (stop - first) - width, 0)
        partial = _partial_correlations(stage, sources)
        overlap[sources, 0] += freedom * partial[0][:, sources].diagonal()
        sums[:, sources] += freedom * np.arctanh(partial.clip(_RIDGE - 1, 1 - _RIDGE))
        total += freedom
    sums[:, np.arange(size), np.arange(size)] = 0
    edge, same_step = sums / np.sqrt(total)
    return LinearTest(edge, same_step, overlap / total * (1 - _RIDGE))


def precision_of(states: Floats) -> Floats:
    """The inverse covariance of centred `states[move, column]`."""
    return np.asarray(np.linalg.inv(states.T @ states / len(states) + _RIDGE * np.eye(states.shape[1])))


def _partial_correlations(moves: Transitions, sources: Bools) -> Floats:
    """`[past or present, source, target]`. A target that is no source joins the sources on its own."""
    inside, outside = np.flatnonzero(sources), np.flatnonzero(~sources)
    states = np.hstack([moves.before(inside), moves.after(inside)])
    precision = precision_of(states)
    own = precision.diagonal()
    partial = np.empty((len(own), len(sources)))
    partial[:, inside] = (-precision / np.sqrt(np.outer(own, own)))[:, len(inside) :]

    pair = np.stack([moves.before(outside), moves.after(outside)], axis=2)
    shared = np.tensordot(states, pair, (0, 0)) / len(states)
    slopes = np.tensordot(precision, shared, 1)
    left = np.einsum("mta,mtb->tab", pair, pair) / len(states) - np.einsum("cta,ctb->tab", shared, slopes)
    inner = np.linalg.inv(left + _RIDGE * np.eye(2))
    pull = np.einsum("cta,tab->ctb", slopes, inner)
    partial[:, outside] = pull[..., 1] / np.sqrt(
        np.abs((own[:, None] + np.vecdot(pull, slopes)) * inner[:, 1, 1])
    )
    return partial.reshape(2, len(inside), -1)
