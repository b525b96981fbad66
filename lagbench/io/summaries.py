"""One line that says what was read."""

from collections.abc import Sequence

import numpy as np

from lagbench.core.dataset import Dataset
from lagbench.core.edge_scores import EdgeScores
from lagbench.core.messages import counted, listing
from lagbench.core.names import Positions
from lagbench.core.truth import Truth


def describe(dataset: Dataset) -> str:
    """Say in one line what a data set holds, so that a misreading shows.

    Parameters
    ----------
    dataset
        What `read` or `generate` returned.
    """
    series, truth = dataset.series, dataset.truth
    whole, part = ("lineage", "cell") if series.clock == "pseudotime" else ("realization", "sample")
    shortest, longest = series.lengths.min(), series.lengths.max()
    lengths = ("" if shortest == longest else f"{shortest:,} to ") + counted(longest, part)
    order = "row order" if series.times is None else f"order of {series.clock}"
    order = "no order (snapshots)" if series.clock == "snapshots" else order
    parts = [
        _variables(series.names),
        f"{counted(series.n_realizations, whole)} of {lengths} in {order}",
    ]
    if series.has_holes:
        parts.append(counted((~series.observed).sum(), "missing value"))
    if series.sources is not None:
        parts.append(counted(len(series.sources), "candidate source"))
    if truth is not None:
        parts.append(_edges_of(truth))
    return "; ".join(parts)


def describe_scoring(edges: EdgeScores, truth: Truth) -> str:
    """Say in one line what is about to be scored.

    Parameters
    ----------
    edges, truth
        What `read_edges_and_truth` returned.
    """
    ranked = (edges.scores > -np.inf)[truth.known].sum()
    return f"{_variables(truth.names)}; {_edges_of(truth)}, of which {ranked:,} have a score"


def _variables(names: Sequence[str]) -> str:
    shown = "unnamed, so x0, x1, …" if isinstance(names, Positions) else listing(names)
    return f"{counted(len(names), 'variable')} ({shown})"


def _edges_of(truth: Truth) -> str:
    edges = counted((truth.adjacency & truth.known).sum(), "true edge")
    return f"{edges} among {counted(truth.known.sum(), 'pair')}"
