"""`lb.run`, `lb.load` and `lb.merge`."""

import sys
import warnings
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from os import PathLike
from pathlib import Path
from typing import Any

from lagbench.core.arguments import several
from lagbench.core.errors import InputError, LagbenchWarning
from lagbench.core.loading import refuse_while_importing
from lagbench.core.plugin import is_built_in
from lagbench.core.resolve import PluginLike, resolve
from lagbench.leaderboard import check_folder, write_report
from lagbench.metrics import default_metrics
from lagbench.published import writing as publishing
from lagbench.published.folder import published_suites
from lagbench.results.load import read_results
from lagbench.results.merge import merge_folders
from lagbench.results.store import Store, writing
from lagbench.results.stored_answers import without_published
from lagbench.results.types import Results
from lagbench.runner import (
    Backend,
    DaskBackend,
    Plan,
    Request,
    Session,
    Shard,
    failure_lines,
    local_backend,
    transposition_lines,
    with_codes,
)
from lagbench.suites.entries import MethodLike
from lagbench.suites.loading import SuiteLike

Folder = str | PathLike[str]


def run(
    suite: SuiteLike = "quick",
    methods: MethodLike | Iterable[MethodLike] = (),
    *,
    only: bool = False,
    out: Folder | None = None,
    seeds: int | None = None,
    scenarios: str | Iterable[str] = (),
    jobs: int | None = None,
    timeout: float | None = None,
    memory: float | None = None,
    shard: str | None = None,
    scheduler: Any = None,
    predictions: Mapping[str, str] | None = None,
    progress: bool | None = None,
    force: bool | str | Iterable[str] = False,
    secret: str | int | None = None,
) -> Results:
    """Run methods on a suite, with each run in an isolated process.

    Where the package ships scores for the suite, those methods are ranked without being run, unless `methods`
    or `force` names them.

    Parameters
    ----------
    suite
        A suite's name, a TOML file, or a mapping with the keys of such a file.
    methods
        Functions, specs, or tables such as `{"use": f, "label": "Ours", "timeout": 600}`. They are added to
        the suite's own.
    only
        Leave out the suite's own methods, and the published ones.
    out
        The folder in which runs are stored and reused, and the report is written. Without it nothing is kept
        on disk.
    seeds
        The number of replicates, in place of the suite's own.
    scenarios
        The scenarios or families to keep, by name or by a pattern such as "branch*".
    jobs
        How many runs go at once. The default is one for each usable core.
    timeout
        The seconds that one run may take. The default is the suite's, or an hour.
    memory
        The GB of resident memory that one run may use, its children included. By default only the suite
        limits it.
    shard
        "I/N" runs every Nth data set, starting at the Ith.
    scheduler
        The address of a Dask scheduler, or a `distributed.Client`.
    predictions
        By label, the path of another tool's answers on exported data, with `{data_id}` in it. A missing file
        is a failed run.
    progress
        Show a progress bar. By default it shows in a terminal or notebook.
    force
        Make the runs of the methods with these labels again, although they are stored or published. True
        means your methods and the suite's own.
    secret
        Run on fresh replicates, which nobody can make without it. It is not stored.
    """
    refuse_while_importing()
    request = Request(
        suite,
        several(methods),
        only,
        several(scenarios),
        seeds,
        timeout,
        memory,
        predictions or {},
        force if isinstance(force, bool) else several(force),
        secret,
    )
    if progress is None:
        progress = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    session, results = carry_out(request.plan(), out, jobs, Shard.parse(shard), scheduler, progress)
    failures = [*failure_lines(without_published(results)), *session.tuning.failure_lines()]
    return _with_warnings(results, [*session.notes, *transposition_lines(session, results), *failures])


def load(*folders: Folder, metrics: PluginLike | Iterable[PluginLike] = ()) -> Results:
    """Read the results that the last command in each folder asked for, and merge them.

    Parameters
    ----------
    *folders
        Folders that `lb.run` wrote. One without a store may name suites in `published-suites.txt`, as the
        project's `leaderboard` does, and then gives the scores that the package ships for them.
    metrics
        Further metrics. These, and registered ones that are new or have changed, are computed from the
        stored answers.
    """
    stores = [
        store
        for folder in _paths(folders)
        for store in [*map(_shipped_scores, published_suites(folder))] or [Store.open(folder)]
    ]
    wanted = [*default_metrics(), *(resolve("metric", metric) for metric in several(metrics))]
    return _with_warnings(read_results(stores, with_codes(wanted)))


def merge(*folders: Folder, out: Folder) -> Results:
    """Copy the runs of several folders into one, and write its report. A later run there reuses them.

    Parameters
    ----------
    *folders
        Folders that `run` wrote, such as shards.
    out
        The folder to copy into. Name it among the folders too, to keep showing its own results.
    """
    (target,) = _paths([out])
    check_folder(target)
    results = read_results([merge_folders(_paths(folders), target)], with_codes(default_metrics()))
    _write_report(results, target)
    return _with_warnings(results)


def publish(folders: Sequence[Folder], labels: Sequence[str] = (), varies: bool = False) -> list[str]:
    """Write the folders' scores, by today's built-in metrics, into the package. Return what was done."""
    stores = [Store.open(folder) for folder in _paths(folders)]
    return publishing.publish(stores, with_codes(filter(is_built_in, default_metrics())), labels, varies)


def carry_out(
    plan: Plan, out: Folder | None, jobs: int | None, shard: Shard, scheduler: Any, progress: bool
) -> tuple[Session, Results]:
    folder = None if out is None else _paths([out])[0]
    if folder:
        check_folder(folder)
    with closing(_backend(plan, jobs, scheduler)) as backend, writing(folder) as store:
        session = Session(plan, store, shard)
        session.run(backend, progress=progress)
        backend.close()
        return session, conclude(store, folder, may_be_empty=shard.count > 1)


def conclude(store: Store, folder: Path | None, *, may_be_empty: bool = False) -> Results:
    results = read_results([store])
    if results.frame.empty and not may_be_empty:
        raise InputError(results.problems[0])
    if folder:
        _write_report(results, folder)
    return results


def _shipped_scores(suite: str) -> Store:
    plan, store = Request(suite).plan(), Store.in_memory()
    # With no method named, only the published ones stay, and so no data set is needed.
    Session(plan.only((each.info.name, "") for each in plan.scenarios), store).show()
    if not store.recipes():
        raise InputError(f"lagbench ships no scores for the suite {suite}")
    return store


def _backend(plan: Plan, jobs: int | None, scheduler: Any) -> Backend:
    if scheduler is None:
        return local_backend(jobs)
    if jobs is not None:
        raise InputError("jobs does not go with a scheduler, whose workers' threads set the number")
    return DaskBackend(scheduler, plan.modules, plan.environments)


def _write_report(results: Results, folder: Path) -> None:
    if not results.frame.empty:
        write_report(results, folder)


def _paths(folders: Sequence[Any]) -> list[Path]:
    paths = [folder for given in folders for folder in several(given)]
    if not paths or not all(isinstance(path, str | PathLike) for path in paths):
        raise InputError(f"expected the path of a folder of results; got {paths or 'none'}")
    return [Path(path).expanduser().absolute() for path in paths]


def _with_warnings(results: Results, more: Sequence[str] = ()) -> Results:
    for line in (*results.problems, *more):
        warnings.warn(line, LagbenchWarning, stacklevel=3)
    return results
