"""`lagbench run`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from lagbench.core.errors import InputError

if TYPE_CHECKING:
    from lagbench.results.types import Results
    from lagbench.runner import Plan, Session, Shard

INTERRUPTED = 130


def run(
    suite: str = "quick",
    /,
    *,
    method: list[str] | None = None,
    only: bool = False,
    scenario: list[str] | None = None,
    seeds: int | None = None,
    out: Path = Path("results"),
    jobs: int | None = None,
    timeout: float | None = None,
    memory: float | None = None,
    predictions: list[str] | None = None,
    shard: str | None = None,
    scheduler: str | None = None,
    force: Annotated[list[str] | None, Parameter(consume_multiple=True)] = None,
    secret: str | None = None,
    examples: bool = False,
    dry_run: bool = False,
) -> int:
    """Run a suite, print its leaderboard, and write the results and the report.

    Stored runs are reused while their code, parameters, data and packages stay the same. Methods
    whose scores are published for the suite are ranked without being run.

    Parameters
    ----------
    suite
        A suite's name, or a TOML file.
    method
        A method to add, such as granger[lags=3] or mine.py:my_method. Repeat it for several.
    only
        Leave out the suite's own methods, and the published ones.
    scenario
        A scenario, a family or a pattern to keep. Repeat it for several.
    seeds
        The number of replicates, in place of the suite's own.
    out
        The folder of the results.
    jobs
        How many runs go at once. The default is one for each core.
    timeout
        The seconds that one run may take. The default is the suite's, or an hour.
    memory
        The GB that one run may use.
    predictions
        Another tool's answers on the exported data, as LABEL=DIR/{data_id}/edges.csv.
    shard
        Run only part I of N, given as I/N, for an array job.
    scheduler
        The address of a Dask scheduler whose workers make the runs.
    force
        Make the runs of these methods again, although they are stored or published. Alone, those of
        your methods and the suite's own.
    secret
        Run on fresh replicates that nobody can make without this text. It is not stored.
    examples
        Make each scenario's example data set for the page, even if all scores are published ones.
    dry_run
        List what would run, and change nothing.
    """
    from lagbench.api.running import carry_out
    from lagbench.runner import Request, Shard

    patterns = _by_label(predictions or [])
    forced = force or force is not None
    plan = Request(
        suite, method or (), only, scenario or (), seeds, timeout, memory, patterns, forced, secret, examples
    ).plan()
    if dry_run:
        return _preview(plan, out, Shard.parse(shard))
    try:
        return _conclude(*carry_out(plan, out, jobs, Shard.parse(shard), scheduler, progress=True), out)
    except KeyboardInterrupt:
        print("lagbench: interrupted; the same command goes on where it stopped", file=sys.stderr)
        return INTERRUPTED


def _by_label(predictions: list[str]) -> dict[str, str]:
    pairs = [text.partition("=") for text in predictions]
    patterns = {label.strip(): pattern.strip() for label, _, pattern in pairs if label.strip() and pattern}
    if len(patterns) < len(predictions):
        raise InputError("--predictions takes LABEL=DIR/{data_id}/edges.csv, each with a label of its own")
    return patterns


def _preview(plan: "Plan", out: Path, shard: "Shard") -> int:
    from lagbench.results.store import open_or_empty
    from lagbench.runner import Session

    session = Session(plan, open_or_empty(out.expanduser()), shard)
    counts = session.preview()
    width = max((len(scenario) for scenario, _ in counts), default=0)
    for (scenario, label), count in counts.items():
        print(f"{count:7,}  {scenario:{width}}  {label}")
    print(f"{counts.total():7,}  runs to make, and {session.n_reused:,} to reuse")
    for note in plan.notes:
        print(note)
    if session.n_reused and plan.has_own_code:
        print("A real run first replays a few, and makes more if your code now gives other results.")
    return 0


def _conclude(session: "Session", results: "Results", out: Path) -> int:
    import rich

    from lagbench.leaderboard import rank
    from lagbench.results.stored_answers import without_published
    from lagbench.runner import failure_lines, repeat_command, transposition_lines

    if not results.frame.empty:
        rich.print(rank(results))
        sys.stdout.flush()
    here = without_published(results)
    failures = [*failure_lines(here), *session.tuning.failure_lines()]
    where = f"the results are in {out}" if results.frame.empty else f"the report is {out / 'index.html'}"
    n_published = len(results.frame) - len(here.frame)
    published = f", beside {n_published:,} published" * bool(n_published)
    lines = [f"{session.n_run:,} runs made and {session.n_reused:,} reused{published}; {where}"]
    lines += [*session.notes, *transposition_lines(session, results), *results.problems, *failures]
    if command := repeat_command(session, here):
        lines.append(f"To repeat the first of them here, add --pdb for a debugger:\n  {command}")
    print(*lines, sep="\n", file=sys.stderr)
    return 1 if failures else 2 if results.has_faults else 0
