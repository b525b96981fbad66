"""Scoring the diagonal, where the truth asks for it."""

from copy import copy

import numpy as np

from lagbench.core.edge_scores import SELF_FIELDS, EdgeScores
from lagbench.core.fields import marks_of
from lagbench.core.truth import Truth


def as_scored(edges: EdgeScores, truth: Truth) -> tuple[EdgeScores, Truth]:
    """What a metric gets: if self-edges are scored, copies that have them on their diagonals.

    Parameters
    ----------
    edges, truth
        An answer and its truth, with the variables in the same order.
    """
    if truth.self_known is None:
        return edges, truth
    edges, truth = copy(edges), copy(truth)
    fields = [(edges, name, own) for name, own in SELF_FIELDS.items()]
    for record, name, own in (*fields, (truth, "adjacency", "self_edges"), (truth, "known", "self_known")):
        kind: type = type(record)
        if (matrix := getattr(record, name)) is not None:
            diagonal = getattr(record, own)
            vars(record)[name] = matrix = matrix.copy()
            np.fill_diagonal(matrix, marks_of(kind)[own].absent if diagonal is None else diagonal)
    return edges, truth
