"""How good a method's yes or no is, and whether its p-values keep their level."""

from math import sqrt

import numpy as np

from lagbench.core.arrays import Bools
from lagbench.core.edge_scores import EdgeScores
from lagbench.core.registry import register
from lagbench.core.truth import Truth
from lagbench.metrics._claims import LEVEL, reversals
from lagbench.metrics._comparison import compared

__all__ = ["LEVEL"]


@register.metric(best=LEVEL, bounds=(0, 1))
def false_positive_rate(edges: EdgeScores, truth: Truth) -> float | None:
    """The share of absent edges with p ≤ 0.05."""
    return _rejected(edges, truth.known & ~truth.adjacency)


@register.metric(best=LEVEL, bounds=(0, 1))
def selected_false_positive_rate(edges: EdgeScores, truth: Truth) -> float | None:
    """The share of absent edges with p ≤ 0.05, among the variables that a selection looks at."""
    if truth.selected is None:
        return None
    return _rejected(edges, truth.known & ~truth.adjacency & np.outer(truth.selected, truth.selected))


@register.metric(bounds=(0, 1))
def power(edges: EdgeScores, truth: Truth) -> float | None:
    """The share of true edges with p ≤ 0.05."""
    return _rejected(edges, truth.known & truth.adjacency)


@register.metric(bounds=(0, 1), guess="density")
def precision(edges: EdgeScores, truth: Truth) -> float | None:
    """The share of claimed edges that are true."""
    counts = compared(edges, truth).confusion
    return counts and _ratio(counts.found, counts.found + counts.invented)


@register.metric(bounds=(0, 1))
def recall(edges: EdgeScores, truth: Truth) -> float | None:
    """The share of true edges that are claimed."""
    counts = compared(edges, truth).confusion
    return counts and _ratio(counts.found, counts.found + counts.missed)


@register.metric(bounds=(0, 1))
def f1(edges: EdgeScores, truth: Truth) -> float | None:
    """The harmonic mean of precision and recall."""
    counts = compared(edges, truth).confusion
    return counts and counts.f1()


@register.metric(bounds=(-1, 1), guess=0)
def mcc(edges: EdgeScores, truth: Truth) -> float | None:
    """Matthews' correlation between the claimed and the true edges. Claiming none, or all, gives 0."""
    if (counts := compared(edges, truth).confusion) is None:
        return None
    found, invented, missed, dismissed = counts
    of_truth, of_claims = (found + missed) * (dismissed + invented), (found + invented) * (dismissed + missed)
    return _ratio(found * dismissed - invented * missed, sqrt(of_truth * max(of_claims, 1)))


@register.metric(best="low", bounds=(0, None))
def shd(edges: EdgeScores, truth: Truth) -> float | None:
    """Structural Hamming distance: the edges to add, remove or reverse. A reversal counts once."""
    comparison = compared(edges, truth)
    if (claimed := comparison.claimed) is None or (counts := comparison.confusion) is None:
        return None
    return counts.missed + counts.invented - reversals(claimed, truth.adjacency, truth.known)


def _rejected(edges: EdgeScores, pairs: Bools) -> float | None:
    if edges.p_values is None:
        return None
    return _ratio(np.count_nonzero(edges.p_values[pairs] <= LEVEL), np.count_nonzero(pairs))


def _ratio(part: float | np.integer, whole: float | np.integer) -> float | None:
    return float(part / whole) if whole else None
