"""Whether one answer is better than guessing."""

import numpy as np

from lagbench.core.arrays import Bools, Ints
from lagbench.core.edge_scores import EdgeScores
from lagbench.core.seeding import stream
from lagbench.core.truth import Truth
from lagbench.metrics._ranked import Ranking
from lagbench.metrics._self_edges import as_scored

RELABELLINGS = 999


def p_value_against_guessing(edges: EdgeScores, truth: Truth, seed: int = 0) -> float | None:
    """The chance that this answer has as much skill when its variables are relabelled at random.

    Shuffling the pairs would treat the scores as independent, and an answer that merely favours a few
    sources would then pass whenever one of them happens to be a hub.

    Parameters
    ----------
    edges, truth
        A method's answer, and the graph that it should find.
    seed
        For the 999 relabellings.
    """
    edges, truth = as_scored(edges.reindexed(truth.names), truth)
    ranking = Ranking(edges.scores[truth.known], truth.adjacency[truth.known])
    if not ranking.has_both_classes:
        return None
    source, target = np.nonzero(truth.adjacency & truth.known)
    kinds, rng = _interchangeable(truth.known), stream(seed, "guessing")
    places = np.argsort(kinds, kind="stable")
    labels = np.empty_like(places)
    observed, reached = ranking.expected_average_precision() - 1e-12, 1
    for _ in range(RELABELLINGS):
        labels[places] = np.lexsort((rng.random(len(kinds)), kinds))
        reached += ranking.expected_precision_at(edges.scores[labels[source], labels[target]]) >= observed
    return reached / (RELABELLINGS + 1)


def _interchangeable(known: Bools) -> Ints:
    """Number the variables alike where they can change places without changing which pairs are scored."""
    size = len(known)
    kinds = np.arange(size)
    # Either both pairs between two such variables are scored, or neither is.
    for between in (False, True):
        pattern = np.where(np.eye(size, dtype=np.bool_), between, known)
        rows = np.packbits(np.column_stack([pattern, pattern.T, known.diagonal()]), axis=1)
        first: dict[bytes, int] = {}
        kinds = np.minimum(kinds, [first.setdefault(row.tobytes(), at) for at, row in enumerate(rows)])
    return kinds
