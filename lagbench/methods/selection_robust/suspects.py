"""The variables that a selection may act on, and those that may drive them."""

import numpy as np
from scipy.special import ndtri

from lagbench.core.arrays import Bools, Ints
from lagbench.methods.selection_robust.linear import LinearTest, precision_of
from lagbench.methods.selection_robust.transitions import Transitions

_LEVEL = 0.2
_MOST_SUSPECTS, _MOST_CAUSES = 8, 16


def suspects_of(moves: Transitions, test: LinearTest, sources: Bools) -> Ints:
    """The sources whose steps or states depend on each other, as those of one outcome do."""
    inside = np.flatnonzero(sources)
    precision = precision_of(moves.after(inside))
    partial = precision / np.sqrt(np.outer(precision.diagonal(), precision.diagonal())) - np.eye(len(inside))
    # Bartlett's formula: series with a memory hold fewer independent states.
    memory = test.overlap[inside] * test.overlap[inside].T
    of_states = partial * np.sqrt(len(moves.rows) * (1 - memory) / (1 + memory))
    strongest = np.maximum(np.abs(of_states), np.abs(test.same_step[np.ix_(inside, inside)])).max(axis=1)
    ranked = np.argsort(-strongest)[:_MOST_SUSPECTS]
    return np.asarray(inside[ranked[strongest[ranked] > -ndtri(_LEVEL / len(inside) ** 2)]])


def causes_of(suspects: Ints, test: LinearTest, sources: Bools) -> Ints:
    """The suspects, and then the likeliest sources of any of them."""
    others = np.setdiff1d(np.flatnonzero(sources), suspects)
    strongest = np.abs(test.edge[np.ix_(others, suspects)]).max(axis=1)
    return np.append(suspects, others[np.argsort(-strongest)])[:_MOST_CAUSES]
