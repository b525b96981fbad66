"""What several metrics need of one answer and one truth, worked out once."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lagbench.core.arrays import Bools, Floats
from lagbench.core.edge_scores import EdgeScores
from lagbench.core.truth import Truth
from lagbench.metrics._claims import Confusion, supported
from lagbench.metrics._ranked import Ranking


class Edges(NamedTuple):
    """Which entries of an array are true edges, and which are scored."""

    true: Bools
    known: Bools

    def ranking(self, scores: Floats) -> Ranking:
        return Ranking(scores[self.known], self.true[self.known])

    def confusion(self, claimed: Bools) -> Confusion:
        return Confusion.of(claimed & self.known, self.true & self.known, self.known)


class Comparison:
    """Arrays of links are `[lag, source, target]` here, since numpy is slow over a short last axis."""

    def __init__(self, edges: EdgeScores, truth: Truth) -> None:
        self.edges, self.truth = edges, truth
        self.pairs = Edges(truth.adjacency, truth.known)

    @cached_property
    def ranking(self) -> Ranking:
        return self.pairs.ranking(self.edges.scores)

    @cached_property
    def claimed(self) -> Bools | None:
        """The method's own graph, or else what its p-values support."""
        if self.edges.graph is not None:
            return self.edges.graph & self.truth.known
        return None if self.edges.p_values is None else supported(self.edges.p_values, self.truth.known)

    @cached_property
    def confusion(self) -> Confusion | None:
        return None if self.claimed is None else self.pairs.confusion(self.claimed)

    def links(self, depth: int) -> Edges:
        """The (source, target, lag) links between distinct variables, over at least `depth` lags."""
        truth = self.truth
        assert truth.lags is not None
        true = lag_first(truth.lags, max(depth, truth.lags.shape[2]), False)
        known = np.empty_like(true)
        known[:] = self._apart
        if truth.last_known_lag is not None:
            known &= np.arange(len(true))[:, None, None] <= truth.last_known_lag
        return Edges(true, known)

    @cached_property
    def link_scores(self) -> tuple[Floats, Edges] | None:
        if self.edges.lag_scores is None or self.truth.lags is None:
            return None
        links = self.links(self.edges.lag_scores.shape[2])
        return lag_first(self.edges.lag_scores, len(links.true), -np.inf), links

    @cached_property
    def link_claims(self) -> tuple[Bools, Edges] | None:
        graph, p_values = self.edges.lag_graph, self.edges.lag_p_values
        if (given := p_values if graph is None else graph) is None or self.truth.lags is None:
            return None
        links = self.links(given.shape[2])
        if graph is not None:
            return lag_first(graph, len(links.true), False), links
        tests = lag_first(given, len(links.true), np.nan)
        return supported(tests, self._apart & ~np.isnan(tests)), links

    def lagged(self, links: Edges) -> Edges:
        """The pairs with a link at any lag but 0. One without is scored only if all its lags are known."""
        true = np.asarray((links.true[1:] & links.known[1:]).any(axis=0))
        limits = self.truth.last_known_lag
        return Edges(true, self._apart if limits is None else self._apart & (true | (limits == np.inf)))

    @cached_property
    def _apart(self) -> Bools:
        known = self.truth.known.copy()
        known.flat[:: len(known) + 1] = False
        return known


def lag_first(array: NDArray[Any], depth: int, absent: Any) -> NDArray[Any]:
    moved = np.empty((depth, *array.shape[:2]), array.dtype)
    moved[: array.shape[2]], moved[array.shape[2] :] = array.transpose(2, 0, 1), absent
    return moved


_current: ContextVar[Comparison | None] = ContextVar("comparison", default=None)


@contextmanager
def sharing_work(edges: EdgeScores, truth: Truth) -> Iterator[None]:
    """Let the metrics of this answer share their work. Its arrays may change later, so nothing is kept.

    Parameters
    ----------
    edges, truth
        The objects that the metrics get inside the `with` block.
    """
    token = _current.set(Comparison(edges, truth))
    try:
        yield
    finally:
        _current.reset(token)


def compared(edges: EdgeScores, truth: Truth) -> Comparison:
    shared = _current.get()
    return shared if shared and shared.edges is edges and shared.truth is truth else Comparison(edges, truth)
