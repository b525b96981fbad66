"""Scoring one answer with many metrics."""

from collections.abc import Iterable
from math import isnan

from lagbench.core.edge_scores import EdgeScores
from lagbench.core.errors import InputError
from lagbench.core.plugin import Configured
from lagbench.core.registry import plugins
from lagbench.core.truth import Truth
from lagbench.metrics._comparison import sharing_work
from lagbench.metrics._self_edges import as_scored

_HEADLINE = ("skill", "average_precision", "auroc")


def default_metrics() -> list[Configured]:
    """Every registered metric, the headline ones first."""
    found = plugins("metric")
    return [Configured(found[name]) for name in dict.fromkeys([*_HEADLINE, *found])]


def evaluate(
    edges: EdgeScores, truth: Truth, metrics: Iterable[Configured] | None = None
) -> dict[str, float | None]:
    """Match an answer to the truth by name, and return each metric under its spec.

    `lb.score` does the same for files, matrices and the names of metrics.

    Parameters
    ----------
    edges, truth
        A method's answer, and the graph that it should find.
    metrics
        Those to compute, as `default_metrics` gives them. The default is all.
    """
    edges, truth = as_scored(edges.reindexed(truth.names), truth)
    chosen = default_metrics() if metrics is None else metrics
    with sharing_work(edges, truth):
        return {str(metric): value_of(metric, edges, truth) for metric in chosen}


def value_of(metric: Configured, edges: EdgeScores, truth: Truth) -> float | None:
    """One metric of an answer that is in the order of the truth, and `as_scored`.

    Parameters
    ----------
    metric
        One of those that `default_metrics` gives.
    edges, truth
        What `as_scored` returns.
    """
    value = metric(edges, truth)
    try:
        return None if value is None or isnan(value) else float(value)
    except TypeError:
        raise InputError(
            f"the metric {metric} must return a number or None; got {type(value).__name__}"
        ) from None
