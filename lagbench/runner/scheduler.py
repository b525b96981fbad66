"""Keeping the workers busy, with few data sets in memory and within each method's limits."""

from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from queue import Empty, SimpleQueue
from typing import Any

from lagbench.core.errors import LagbenchError
from lagbench.runner.backends import Backend
from lagbench.runner.plan import Setting
from lagbench.runner.reuse import DatasetJob, Entrant, StoredRuns, WorkList, inputs_of
from lagbench.runner.workers.messages import Failure
from lagbench.runner.workers.pool import Outcome, WorkerPool
from lagbench.runner.workers.tasks import EncodedDataset

# Waking now and then lets Ctrl-C through on every platform, and notices a cluster that has grown.
_LONGEST_WAIT = 0.5
# Only runs quicker than this may share a commit, which could take longer than they do.
_QUICK_SECONDS = 0.05
_GIVEN_UP = "Dask gave up on it, having lost every worker that it was sent to"


@dataclass(eq=False)
class _OpenDataset:
    """A data set that is being made or used. `expected` is the number of its runs in the progress bar."""

    job: DatasetJob
    expected: int
    made: Any = None
    data_id: str = ""
    unfinished: int = 0


class Scheduler:
    """`advance` is told of each run's status, or None for runs that turn out not to be made."""

    def __init__(self, stored: StoredRuns, backend: Backend, advance: Callable[[str | None], None]) -> None:
        self._stored = stored
        self._backend = backend
        self._advance = advance
        self._finished: SimpleQueue[Callable[[], None]] = SimpleQueue()
        self._waiting: list[tuple[_OpenDataset, Entrant]] = []
        self._running: Counter[object] = Counter()
        self._futures: set[Any] = set()
        self._threads = 0
        self._open = 0

    def run(self, work: WorkList) -> None:
        # The cases of one replicate go together, since a worker remembers the trajectories that they share.
        jobs = (
            _OpenDataset(job, len(entrants))
            for _, group in groupby(work.pending, lambda each: each[0].case.case.scenario)
            for job, entrants in sorted(group, key=lambda each: each[0].replicate)
        )
        self._fill(jobs)
        while self._open:
            wait = self._stored.store.commit_when_due()
            with suppress(Empty):
                self._finished.get(timeout=min(wait or _LONGEST_WAIT, _LONGEST_WAIT))()
            self._fill(jobs)
        self._stored.store.commit()

    def _fill(self, jobs: Iterator[_OpenDataset]) -> None:
        slots = self._backend.slots
        while self._threads < slots:
            if run := next((run for run in self._waiting if self._has_turn(run[1])), None):
                # A run with several threads waits for them, and nothing overtakes it.
                if self._threads and self._threads + _threads_of(run[1]) > slots:
                    return
                self._waiting.remove(run)
                self._start_run(*run)
            elif self._open < 2 * slots and (data := next(jobs, None)):
                self._start_making(data)
            else:
                return

    def _has_turn(self, entrant: Entrant) -> bool:
        if not isinstance(entrant, Setting) or entrant.entry.concurrency is None:
            return True
        return self._running[entrant.entry] < entrant.entry.concurrency

    def _start_making(self, data: _OpenDataset) -> None:
        job, case, scoring = data.job, data.job.case, self._stored.plan.scoring
        self._open += 1
        self._threads += 1
        data.made = self._backend.submit(
            WorkerPool.make_dataset, case.pickled, case.worker_kind, job.replicate, job.with_example, scoring
        )
        self._when_done(
            self._backend.summary(data.made), partial(self._end_making, data), Failure("crashed", _GIVEN_UP)
        )

    def _end_making(self, data: _OpenDataset, made: EncodedDataset | Failure) -> None:
        self._threads -= 1
        self._stored.record_data(data.job, made)
        pending = []
        if isinstance(made, EncodedDataset):
            # The data id is known only now, and the same data may have runs from another recipe.
            self._stored.mark_stale(work := self._stored.work_list([data.job]))
            data.data_id, pending = made.data_id, [each for _, entrants in work.pending for each in entrants]
        for _ in range(data.expected - len(pending)):
            self._advance(None)
        data.unfinished = len(pending)
        self._waiting.extend((data, entrant) for entrant in pending)
        self._open -= not pending

    def _start_run(self, data: _OpenDataset, entrant: Entrant) -> None:
        self._count(entrant, 1)
        scoring, inputs = self._stored.plan.scoring, inputs_of(entrant, data.data_id)
        if isinstance(entrant, Setting):
            future = self._backend.submit(
                WorkerPool.run_method,
                data.made,
                entrant.pickled,
                entrant.worker_kind,
                entrant.limits,
                entrant.repeat,
                scoring,
            )
        else:
            future = self._backend.submit(
                WorkerPool.read_prediction, data.made, data.job.case.pickled, entrant.label, scoring
            )
        self._when_done(
            future, partial(self._end_run, data, entrant, inputs), Outcome(data.data_id, "crashed", _GIVEN_UP)
        )

    def _end_run(
        self, data: _OpenDataset, entrant: Entrant, inputs: dict[str, str], outcome: Outcome
    ) -> None:
        if outcome.data_id != data.data_id:
            raise LagbenchError(
                f"two workers made different data for {data.job.case.case.scenario}; "
                "the same command goes on where it stopped"
            )
        self._count(entrant, -1)
        self._stored.record_run(data.job, entrant, outcome, inputs)
        if (outcome.seconds or 0) > _QUICK_SECONDS:
            self._stored.store.commit()
        self._advance(outcome.status)
        data.unfinished -= 1
        self._open -= not data.unfinished

    def _count(self, entrant: Entrant, change: int) -> None:
        self._threads += change * _threads_of(entrant)
        if isinstance(entrant, Setting):
            self._running[entrant.entry] += change

    def _when_done(self, future: Any, handle: Callable[[Any], None], if_given_up: object) -> None:
        def finish() -> None:
            self._futures.remove(future)
            handle(if_given_up if self._backend.gave_up(future) else result_of(future))

        # Dask drops a task whose future nobody holds.
        self._futures.add(future)
        future.add_done_callback(lambda _: self._finished.put(finish))


def result_of(future: Any) -> Any:
    """A job returns a method's failures, so an exception here means that the workers are lost."""
    try:
        return future.result()
    except LagbenchError:
        raise
    except (Exception, CancelledError) as error:
        cause = " ".join(f"{type(error).__name__}: {error}".split())
        raise LagbenchError(
            f"the workers failed ({cause}); the same command goes on where it stopped"
        ) from error


def _threads_of(entrant: Entrant) -> int:
    return entrant.worker_kind.threads if isinstance(entrant, Setting) else 1
