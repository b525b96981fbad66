"""Calling a method: what is done before and after every one of them, built in or not."""

import warnings
from collections import defaultdict
from typing import Any

import numpy as np

from lagbench.core.derived_columns import are_plainly_distinct, derived_columns
from lagbench.core.edge_marks import may_be_endpoints
from lagbench.core.edge_scores import EdgeScores
from lagbench.core.errors import InputError, LagbenchWarning, NotApplicable
from lagbench.core.holes import without_holes
from lagbench.core.messages import listed
from lagbench.core.plugin import Accepted, Configured
from lagbench.core.series import Series

_PROBED_ROWS = 16


def apply_method(method: Configured, series: Series, rng: np.random.Generator) -> EdgeScores:
    """Run a method on the informative variables, and return its checked answer under the series' names."""
    if series.n_variables < 2:
        raise InputError("finding edges needs at least two variables, in columns; got one")
    if series.n_samples < 2:
        raise InputError("the series is too short: it has one sample, and time runs down the rows")
    if series.clock == "snapshots":
        series = _unordered(method, series)
    aside = {} if are_plainly_distinct(series) else _set_aside(series)
    kept = [index for index in range(series.n_variables) if index not in aside]
    if len(kept) < 2 or not series.source_mask[kept].any():
        return EdgeScores(np.full((series.n_variables,) * 2, -np.inf), series.names)
    seen = series.take_variables(kept) if aside else series
    if seen.has_holes and not _accepts(method, "holes"):
        seen, report = without_holes(seen)
        warnings.warn(report, LagbenchWarning, stacklevel=3)
    edges = answer_of(method, seen, rng)
    if aside:
        edges = edges.reindexed(series.names)
    return edges if series.sources is None else edges.restricted_to(series.source_mask)


def answer_of(method: Configured, series: Series, rng: np.random.Generator) -> EdgeScores:
    """A method's checked answer for the series as it is."""
    return as_edge_scores(method(series, rng=rng)).reindexed(series.names)


def as_edge_scores(answer: Any) -> EdgeScores:
    """Accept `EdgeScores`, or whatever it can be made from."""
    if isinstance(answer, EdgeScores):
        return answer
    if answer is None:
        raise InputError("the method returned None; it must return a [source, target] matrix or EdgeScores")
    if (
        isinstance(answer, np.ndarray)
        and answer.dtype.kind == "i"
        and -1 in answer
        and may_be_endpoints(answer)
    ):
        raise InputError(
            "the matrix may hold causal-learn's endpoints; return its graph, or else EdgeScores(matrix)"
        )
    return EdgeScores(answer)


def _accepts(method: Configured, kind: Accepted) -> bool:
    return kind in method.plugin.traits.accepts


def _unordered(method: Configured, series: Series) -> Series:
    """Sort snapshots by their values, so that no answer depends on the order in which they came."""
    if not _accepts(method, "snapshots"):
        raise NotApplicable(
            f"{method.plugin.name} needs samples in order, and these are snapshots; estimate a pseudotime, "
            'or use a method that declares accepts=["snapshots"], such as partial_correlation'
        )
    keys = (*series.values.T, series.sample_times(), series.sample_realizations())
    return series.take_samples(np.lexsort(keys), series.lengths)


def _set_aside(series: Series) -> dict[int, str]:
    """Find the columns that say nothing of their own, each with its reason, and warn of them."""
    aside = _uninformative(series)
    derived, tied = derived_columns(series, [at for at in range(series.n_variables) if at not in aside])
    aside |= derived
    if tied:
        warnings.warn(
            f"each of {listed([repr(name) for name in tied], 5)} is a linear combination of the others, "
            "which hides their edges from a method that conditions on them; leave one out",
            LagbenchWarning,
            stacklevel=4,
        )
    if aside:
        reasons = [f"{series.names[index]!r} ({reason})" for index, reason in sorted(aside.items())]
        warnings.warn(f"set aside and ranked last: {listed(reasons, 5)}", LagbenchWarning, stacklevel=4)
    return aside


def _uninformative(series: Series) -> dict[int, str]:
    """Find the constant columns and the later exact copies of a column, each with its reason."""
    values, aside = series.values, {}
    if series.has_holes:
        lowest, highest = np.fmin.reduce(values), np.fmax.reduce(values)
        aside = dict.fromkeys(np.flatnonzero(~(lowest < highest)).tolist(), "constant or empty")
    # A few rows clear most columns, so that only the suspects are read in full. Adding 0.0 turns −0 into 0.
    probe = values[:: max(1, len(values) // _PROBED_ROWS)].T + 0.0
    flat = np.flatnonzero((probe == probe[:, :1]).all(axis=1)).tolist()
    aside |= {index: "constant" for index in flat if (values[:, index] == values[0, index]).all()}
    suspects = defaultdict(list)
    for index, column in enumerate(probe):
        if index not in aside:
            suspects[column.tobytes()].append(index)
    for group in suspects.values():
        first_with: dict[bytes, int] = {}
        for index in group if len(group) > 1 else ():
            original = first_with.setdefault((values[:, index] + 0.0).tobytes(), index)
            if original != index:
                aside[index] = f"a copy of {series.names[original]!r}"
    return aside
