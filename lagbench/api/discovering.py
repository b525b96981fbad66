"""`lb.discover` and `lb.score`."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from lagbench.core.apply_method import apply_method
from lagbench.core.arguments import several
from lagbench.core.candidate_sources import require_same_sources
from lagbench.core.dataset import Dataset
from lagbench.core.edge_marks import may_be_endpoints
from lagbench.core.edge_scores import EdgeScores
from lagbench.core.errors import InputError
from lagbench.core.option_hints import options_for
from lagbench.core.progress import showing_progress
from lagbench.core.resolve import PluginLike, resolve
from lagbench.core.seeding import stream
from lagbench.core.series import Series, upright
from lagbench.core.truth import Truth
from lagbench.metrics import evaluate


def discover(
    method: PluginLike | Mapping[str, Any], data: Any, /, *, seed: int = 0, **parameters: Any
) -> EdgeScores:
    """Run one method on one data set, in this process.

    On a terminal, a progress bar shows after two seconds.

    Parameters
    ----------
    method
        A function, a spec such as "granger[lags=2]", or a table such as `{"use": spec, "python":
        interpreter}`.
    data
        A `Series` or `Dataset`, a `(time, variable)` array, a list of them, or whatever `read` takes.
    seed
        For the method's `rng`, and for dealing cells to lineages.
    **parameters
        The method's parameters.
    """
    if isinstance(method, Mapping):
        from lagbench.suites.entries import method_entry

        method = method_entry(method).method
    configured, series = resolve("method", method, parameters), as_series(data, seed)
    with showing_progress(configured.plugin.name):
        return apply_method(configured, series, stream(seed, "method"))


def score(
    edges: Any,
    truth: Any,
    metrics: Iterable[PluginLike] | None = None,
    *,
    self_edges: bool = False,
    edge_options: Mapping[str, Any] | None = None,
    **options: Any,
) -> dict[str, float | None]:
    """Compare edge scores with the truth, by every metric or by those named. An undefined metric is None.

    Variables are matched by name, and by position only where one side has no names and the other an order.

    Parameters
    ----------
    edges, truth
        A `[source, target]` matrix, an array by lag, a frame, another tool's result or a file.
    metrics
        The metrics to compute. By default all.
    self_edges
        Score the diagonal too.
    edge_options
        How to read `edges`, as in `{"values": "p_values"}`.
    **options
        How to read `truth`, as in `tested="sources"`. `data=` gives the variables and their order.
    """
    if isinstance(truth, Dataset):
        truth = truth.truth
    if truth is None:
        raise InputError("there is no truth to score against; give one with lb.read(…, truth=…)")
    if _is_plain_matrix(edges) and not edge_options:
        edges = EdgeScores(edges)
    if _is_plain_matrix(truth) and not options:
        truth = Truth(truth)
    if edge_options or options or not isinstance(edges, EdgeScores) or not isinstance(truth, Truth):
        from lagbench.io import read_edges_and_truth

        with options_for(edges, "in edge_options"):
            edges, truth = read_edges_and_truth(edges, truth, edge_options=edge_options, **options)
    elif np.isneginf(edges.scores).any():
        require_same_sources(edges, truth)
    if self_edges:
        truth = truth.scoring_self_edges()
    return evaluate(
        edges, truth, None if metrics is None else [resolve("metric", metric) for metric in several(metrics)]
    )


def as_series(data: Any, seed: int) -> Series:
    if isinstance(data, Series):
        return data
    if isinstance(data, Dataset):
        return data.series
    if _is_array(data) or (isinstance(data, list | tuple) and all(map(_is_array, data))):
        return upright(Series(data))
    from lagbench.io import read

    return read(data, truth=False, seed=seed).series


def _is_plain_matrix(graph: Any) -> bool:
    return _is_array(graph) and graph.ndim < 3 and graph.dtype.kind != "U" and not may_be_endpoints(graph)


def _is_array(data: Any) -> bool:
    """An array needs no reader, and so no import of pandas."""
    return isinstance(data, np.ndarray) and data.dtype.names is None
