"""Assertions on results, with the leaderboard's means.

A gate fails where a one-sided test at 5% shows that the mean misses its mark. With `exact`, or where the
data allow no test, it fails for any miss. In results with several tracks it must hold in each.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from lagbench.core.arrays import Floats
from lagbench.core.errors import InputError, unknown_name
from lagbench.core.registry import plugin_from
from lagbench.results.types import Results

if TYPE_CHECKING:
    from lagbench.leaderboard.statistics import Design

Method = str | Callable[..., Any]
Scenarios = str | Iterable[str] | None


def assert_skill(
    results: Results, method: Method, at_least: float, *, scenarios: Scenarios = None, exact: bool = False
) -> None:
    """The method's mean skill is not shown to be below `at_least`.

    Parameters
    ----------
    results
        What `lb.run` or `lb.load` returned.
    method
        Its label, or its function.
    at_least
        The skill that it should reach, in each track.
    scenarios
        Names of scenarios, families or tracks. By default all count.
    exact
        Compare the mean itself, without a test.
    """
    __tracebackhide__ = True
    label = label_of(results, method)
    for values, (skill,), design, where in _scores(results, [label], "skill", scenarios):
        if _misses(values - at_least, design, exact):
            raise AssertionError(f"{label} has a mean skill of {skill:.3f}{where}, below {at_least:g}")


def assert_not_worse(
    results: Results,
    method: Method,
    than: Method,
    *,
    tolerance: float = 0.0,
    scenarios: Scenarios = None,
    exact: bool = False,
) -> None:
    """Paired by data set, the method's skill is not shown to be more than `tolerance` below the other's.

    Parameters
    ----------
    results
        What `lb.run` or `lb.load` returned.
    method, than
        The method to check and the other one, each as its label or its function.
    tolerance
        The gap in skill that does no harm.
    scenarios, exact
        As for `assert_skill`.
    """
    __tracebackhide__ = True
    label, other = label_of(results, method), label_of(results, than)
    for values, (ours, theirs), design, where in _scores(results, [label, other], "skill", scenarios):
        if _misses(tolerance - np.diff(values), design, exact):
            raise AssertionError(
                f"{label} is worse than {other}{where}: a mean skill of {ours:.3f} against {theirs:.3f}"
            )


def assert_false_positives(
    results: Results, method: Method, at_most: float, *, scenarios: Scenarios = None, exact: bool = False
) -> None:
    """The mean share of absent edges with p ≤ 0.05 is not shown to be above `at_most`.

    Parameters
    ----------
    results
        What `lb.run` or `lb.load` returned.
    method
        Its label, or its function. It has to give p-values on every data set.
    at_most
        The share that is allowed.
    scenarios, exact
        As for `assert_skill`.
    """
    __tracebackhide__ = True
    label = label_of(results, method)
    for values, (rate,), design, where in _scores(results, [label], "false_positive_rate", scenarios):
        if _misses(at_most - values, design, exact):
            raise AssertionError(f"{label} has a false-positive rate of {rate:.3f}{where}, above {at_most:g}")


def label_of(results: Results, method: Method) -> str:
    label = method if isinstance(method, str) else plugin_from("method", method).name
    if label not in results.methods:
        raise unknown_name("method", label, results.methods)
    if not isinstance(method, str) and f"{label} (2)" in results.methods:
        raise InputError(f"several methods are named {label!r}; give the label of the one that you mean")
    return label


def _misses(margins: Floats, design: "Design", exact: bool) -> bool:
    from lagbench.leaderboard.statistics import falls_short

    if np.isnan(margins).any():
        raise InputError("the mark of a gate must be a number; got nan")
    return bool(falls_short(margins, design, exact=exact).item())


def _scores(
    results: Results, labels: list[str], name: str, scenarios: Scenarios
) -> Iterator[tuple[Floats, Floats, "Design", str]]:
    """By track: `values[unit, method]`, their means and design, and the words that name the track.

    A gate must not pass on the runs that happen to be there.
    """
    __tracebackhide__ = True
    from lagbench.leaderboard.analysis.paired_runs import Runs
    from lagbench.leaderboard.analysis.standings import Standings

    if results.problems:
        raise AssertionError(f"the results are not complete: {results.problems[0]}")
    runs = Runs(results)
    if name not in runs.metrics:
        raise unknown_name("metric", name, runs.metrics)
    tracks = [
        Standings(runs, runs.metrics[name], within)
        for within in runs.by_track(runs.within(scenarios)).values()
    ]
    columns = [runs.labels.index(label) for label in labels]
    for standings in [each for each in tracks if each.rows.any() or each.skipped.any()] or tracks:
        where = f" in the track {standings.track}" if len(tracks) > 1 else ""
        for label, at in zip(labels, columns, strict=True):
            if not (coverage := standings.coverage[at]):
                raise AssertionError(f"{label} has no {name} of its own{where or ' in these scenarios'}")
            if at not in standings.ranked:
                raise AssertionError(
                    f"{label} was not run on all data sets{where}; name `scenarios` that it was run on"
                )
            if standings.metric.has_target and coverage < 1:
                raise AssertionError(
                    f"{label} has a {name} on only {coverage:.0%} of the data sets{where}, "
                    "so its mean is not known"
                )
        # A gate asks about these very sources. Their differences from each other would excuse any miss.
        design = standings.sample.design._replace(sources=())
        yield standings.sample.values[:, columns], standings.total.mean[columns], design, where
