"""The `race` fixture: lagbench and its peers, timed in one run on one thread."""

from dataclasses import dataclass
from time import perf_counter

import pytest
from threadpoolctl import threadpool_limits

from lagbench.core.threads import THREADS_VARIABLE

# Each side is repeated for about this long, and its best time counts.
SECONDS = 0.5
MOST_ROUNDS = 200


@dataclass
class Row:
    job: str
    ours: float
    peer: str = ""
    theirs: float | None = None
    goal: float | None = None

    def __str__(self):
        cells = [self.job, f"{self.ours:.3g}", self.peer, "", "", ""]
        if self.theirs is not None:
            ratio = self.theirs / self.ours
            cells[3:5] = f"{self.theirs:.3g}", f"{ratio:,.{0 if ratio >= 100 else 1}f}×"
            if self.goal is not None:
                cells[5] = f"{self.goal:,g}×" + ("" if ratio >= self.goal else " (missed)")
        return f"| {' | '.join(cells)} |"


ROWS = pytest.StashKey[list[Row]]()
TABLES = pytest.StashKey[dict[str, list[dict[str, str]]]]()


def timed(function):
    start = perf_counter()
    result = function()
    return perf_counter() - start, result


def rounds_for(seconds):
    return min(int(SECONDS / seconds), MOST_ROUNDS)


def best_time(function):
    """The first call warms up. Only if it takes seconds is it also the one that counts."""
    first, result = timed(function)
    rounds = 0 if first > 10 * SECONDS else max(rounds_for(first), 2)
    return min([first, *(timed(function)[0] for _ in range(rounds))]), result


@pytest.fixture
def race(benchmark, request, monkeypatch):
    """`race(job, ours, {"peer": function}, goal=ratio)` returns our result and a dict of the peers'.

    A goal that is one number is for the first peer; a dict gives it by peer. `threads` is for our side.
    `peer_share` is the part of the job that the peers are given.
    """

    def run(job, ours, peers=None, goal=None, threads=1, peer_share=1):
        peers = peers or {}
        goals = goal if isinstance(goal, dict) else dict.fromkeys(list(peers)[:1], goal)
        monkeypatch.setenv(THREADS_VARIABLE, str(threads))
        # Before the limit, which reaches only the libraries that are loaded by then.
        ours()
        with threadpool_limits(threads):
            seconds, result = timed(ours)
            benchmark.pedantic(ours, rounds=max(rounds_for(seconds), 1))
        if benchmark.stats:
            seconds = min(seconds, benchmark.stats.stats.min)
        monkeypatch.setenv(THREADS_VARIABLE, "1")
        rows, results = [], {}
        for name, peer in peers.items():
            with threadpool_limits(1):
                theirs, results[name] = best_time(peer)
            theirs /= peer_share
            benchmark.extra_info[name] = theirs
            rows.append(Row(job, seconds, name, theirs, goals.get(name)))
        request.config.stash.setdefault(ROWS, []).extend(rows or [Row(job, seconds)])
        return result, results

    return run


def pytest_terminal_summary(terminalreporter, config):
    if rows := config.stash.get(ROWS, []):
        terminalreporter.section("seconds beside the peers")
        terminalreporter.line(
            "| Job | lagbench | Peer | Its seconds | Ratio | Goal |\n|---|--:|---|--:|--:|--:|"
        )
        for row in rows:
            terminalreporter.line(str(row))
    for kind, table in config.stash.get(TABLES, {}).items():
        terminalreporter.section(f"seconds of each {kind}")
        for cells in [table[0], ["---"] * len(table[0]), *(row.values() for row in table)]:
            terminalreporter.line(f"| {' | '.join(cells)} |")
