"""Priors and posteriors over graphs, and what a posterior says about each node."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Annotated

import numpy as np
from pydantic import Field

from lagbench.core.arrays import Bools, off_diagonal
from lagbench.core.edge_scores import EdgeScores
from lagbench.core.errors import InputError
from lagbench.core.fields import per_pair
from lagbench.core.messages import warn
from lagbench.core.seeding import stream
from lagbench.core.series import Series

if TYPE_CHECKING:
    import pandas as pd

Density = Annotated[float, Field(gt=0, lt=1)] | None

_EXPECTED_PARENTS = 2
_INDEPENDENT_DRAWS = 1000
_STATISTICS = ("in_degree", "out_degree", "degree", "transitivity")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class GraphPosterior(EdgeScores):
    """Edge probabilities with graphs from the joint posterior, as `draws[source, target, draw]`."""

    draws: Bools = field(metadata=per_pair(False))


def prior_density(series: Series, density: float | None) -> float:
    """The prior probability of each edge: `density`, or else two parents a variable and at most a half."""
    n_candidates = min(int(series.source_mask.sum()), series.n_variables - 1)
    return density or _EXPECTED_PARENTS / max(n_candidates, 2 * _EXPECTED_PARENTS)


def node_distributions(edges: EdgeScores, *, seed: int = 0) -> "pd.DataFrame":
    """The distribution of each node's degrees and transitivity, for an answer that holds probabilities.

    The columns are `variable`, `statistic`, `value` and `probability`. `degree` and `transitivity` ignore
    direction: they are the number of neighbours, and the share of their pairs that are joined (0 without a
    pair). Where the method gives no joint `draws`, the edges are taken as independent.

    Parameters
    ----------
    edges
        An answer with `probabilities`.
    seed
        For the 1,000 graphs that are drawn where the answer holds none.
    """
    import pandas as pd

    if edges.probabilities is None:
        raise InputError("node distributions need edge probabilities, such as bayesian_var gives; got none")
    pairs = off_diagonal(len(edges.names))
    if (draws := getattr(edges, "draws", None)) is not None:
        graphs = (graph & pairs for graph in np.moveaxis(draws, 2, 0))
    else:
        warn("this answer holds no joint draws of graphs, so its edges are taken as independent")
        rng = stream(seed, "node distributions")
        graphs = (rng.random(pairs.shape) < edges.probabilities for _ in range(_INDEPENDENT_DRAWS))
    values = np.array([_node_statistics(graph) for graph in graphs])
    rows = [
        (name, statistic, value, count / len(values))
        for node, name in enumerate(edges.names)
        for at, statistic in enumerate(_STATISTICS)
        for value, count in zip(*np.unique(values[:, at, node], return_counts=True), strict=True)
    ]
    return pd.DataFrame(rows, columns=["variable", "statistic", "value", "probability"])


def _node_statistics(graph: Bools) -> list[np.ndarray]:
    joined = (graph | graph.T).astype(np.float64)
    degree = joined.sum(axis=0)
    closed = (joined @ joined * joined).sum(axis=0)
    return [graph.sum(axis=0), graph.sum(axis=1), degree, closed / np.maximum(degree * (degree - 1), 1)]
