"""Evidence for a source from all small sets of soft switches that could together drive a target."""

from collections.abc import Sequence
from functools import cache
from itertools import combinations

import numpy as np

from lagbench.core.arrays import Bools, Floats, Ints
from lagbench.core.threads import map_costly
from lagbench.methods._shared.blas import covariance_of
from lagbench.methods.coupling.cell_views import View

MOST_CANDIDATES = 12

_MOST_INPUTS = 4
# The misfit is mostly bias, which more cells do not shrink. So they count as twice this many samples.
_SHARPNESS, _PRICE = 10, 1.5
_RIDGE = 3e-3


def switch_evidence(views: Sequence[View], candidates: Ints, sources: Bools) -> Floats:
    """`[view, target, k]`: the log of 1 plus the odds of the sets with a candidate, per unit of sharpness.

    A set's switches and their products, which cover AND, OR and NOT, explain the target. It weighs
    `unexplained^−sharpness · exp(−price · inputs)`.
    """
    variables = np.flatnonzero(sources)

    def of_target(target: int) -> Floats:
        found, others = np.zeros((len(views), candidates.shape[1])), variables[candidates[target]] != target
        if others.any():
            members = _sets(others.sum())[0]
            left = np.array([_unexplained(view, candidates[target, others], target) for view in views])
            weights = (left / left.min(axis=1, keepdims=True)) ** -_SHARPNESS
            weights *= np.exp(-_PRICE * members.sum(axis=1))
            found[:, others] = np.log1p((weights @ members) / (weights @ ~members)) / _SHARPNESS
        return found

    seconds = 1e-7 * len(candidates) * candidates.shape[1] ** 4
    return np.stack(map_costly(of_target, range(len(candidates)), seconds), axis=1)


def _unexplained(view: View, candidates: Ints, target: int) -> Floats:
    """For each set, the share of the target's variance that it leaves."""
    first, second = np.triu_indices(len(candidates), 1)
    ends = [view.later[target]] if view.own is None else [view.later[target], view.own[target]]
    all_switches = view.switches[candidates]

    def terms(rows: Ints) -> Floats:
        switches = all_switches.take(rows, axis=1)
        return np.vstack([switches, switches[first] * switches[second], *(end[rows] for end in ends)])

    gram = covariance_of(terms, np.arange(len(ends[0])))
    if view.own is not None:
        gram = gram[:-1, :-1] - np.outer(gram[-1, :-1], gram[-1, :-1]) / (gram[-1, -1] + _RIDGE)
    loading, gram = gram[-1], gram + _RIDGE * np.eye(len(gram))
    explained = [np.zeros(1)]
    for used in _sets(len(candidates))[1]:
        slopes = np.linalg.solve(gram[used[:, :, None], used[:, None]], loading[used, None])[..., 0]
        explained.append(np.vecdot(slopes, loading[used]))
    return np.asarray(np.maximum(loading[-1] - np.concatenate(explained), 1e-9))


@cache
def _sets(size: int) -> tuple[Bools, list[Ints]]:
    """`members[set, candidate]`, the empty set first; and by number of inputs, the terms of each set."""
    product = {pair: size + place for place, pair in enumerate(combinations(range(size), 2))}
    by_inputs = [list(combinations(range(size), inputs)) for inputs in range(min(size, _MOST_INPUTS) + 1)]
    members = np.array([[each in chosen for each in range(size)] for sets in by_inputs for chosen in sets])
    terms = [
        [[*chosen, *map(product.get, combinations(chosen, 2))] for chosen in sets] for sets in by_inputs[1:]
    ]
    return members, [np.array(used) for used in terms]
