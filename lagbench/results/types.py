"""The results of a suite, and what is known about its methods and scenarios."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, Protocol

from lagbench.core.dataset import Dataset
from lagbench.core.edge_scores import EdgeScores
from lagbench.core.errors import unknown_name
from lagbench.core.plugin import Bounds, Configured, Guess
from lagbench.core.truth import Truth

if TYPE_CHECKING:
    import pandas as pd

FAILURES = ("failed", "timeout", "crashed")
CASE_COLUMNS = ("scenario", "family", "data", "other_levels", "parameter", "level", "arm")
COLUMNS = (
    *CASE_COLUMNS,
    "seed",
    "data_id",
    "method",
    "repeat",
    "status",
    "reason",
    "seconds",
    "acceptance_rate",
)

Example = tuple[Dataset, dict[str, EdgeScores]]


@dataclass(frozen=True)
class MethodInfo:
    """A tuned row names the default row in `tuned_from`, and the spec picked per scenario in `chosen`.

    `simulator` names the generator that the method itself simulates from, if any. `published_on` is the
    hardware of its times, if its scores came with the package.
    """

    label: str
    spec: str = ""
    summary: str = ""
    assumes: tuple[str, ...] = ()
    directed: bool = True
    paper: str = ""
    control: bool = False
    imported: bool = False
    tuned_from: str | None = None
    n_settings: int = 1
    chosen: dict[str, str] = field(default_factory=dict)
    simulator: str | None = None
    published_on: str | None = None
    ours: bool = False
    developed_on: str = ""
    departs: str = ""


@dataclass(frozen=True)
class Credit:
    """Whose outside data a scenario uses. `published` holds, by metric and method, means that compare."""

    citation: str
    licence: str
    protocol: str
    trust: str
    published: dict[str, dict[str, float]] = field(default_factory=dict)
    published_in: str = ""


@dataclass(frozen=True)
class ScenarioInfo:
    """Scenarios of one `track` are ranked together. If `split`, each seed is one part of a file."""

    name: str
    family: str
    description: str = ""
    generator: str | None = None
    outside: bool = False
    track: str = ""
    split: bool = False
    credit: Credit | None = None

    def __post_init__(self) -> None:
        vars(self)["track"] = self.track or ("outside data" if self.outside else "simulators")


@dataclass(frozen=True)
class MetricInfo:
    name: str
    summary: str = ""
    best: Literal["high", "low"] | float = "high"
    bounds: Bounds = (None, None)
    guess: Guess = None


def timeout_reason(timeout: float) -> str:
    return f"took longer than its timeout of {timeout:g} s"


def metric_info(metric: Configured) -> MetricInfo:
    traits = metric.plugin.traits
    guess = float(traits.guess) if isinstance(traits.guess, int) else traits.guess
    return MetricInfo(str(metric), metric.plugin.summary, traits.best, traits.bounds, guess)


@dataclass(frozen=True)
class Provenance:
    """How the results were made. It is published, so it holds no host name and no private path."""

    suite: str
    suite_version: str = ""
    description: str = ""
    seeds: int = 0
    versions: dict[str, str] = field(default_factory=dict)
    hardware: str = ""
    command: str = ""


class Archive(Protocol):
    """The bulky parts of the runs, fetched on demand. Rows are positions in `Results.frame`."""

    def answer(self, row: int) -> tuple[EdgeScores, Truth]: ...
    def traceback(self, row: int) -> str: ...
    def example(self, scenario: str) -> Example | None: ...


@dataclass(frozen=True, eq=False, repr=False)
class Results:
    """The scored runs of one or more folders.

    Attributes
    ----------
    frame
        The runs. `to_frame` gives a copy.
    methods, scenarios, metrics
        What is known about each, by name.
    provenance
        The suite, versions, hardware and command.
    guesses
        By `data_id`, the metrics of an answer that ties all pairs.
    archive
        Where `answers`, `failures` and `example` find the bulky parts of the runs.
    problems
        What is missing through no method's fault, such as a data set that could not be made.
    unfinished
        Whether runs are still to come. One of the `problems` then says so.
    example_cases
        The file, level and arm of each scenario's example.
    """

    frame: "pd.DataFrame"
    methods: Mapping[str, MethodInfo]
    scenarios: Mapping[str, ScenarioInfo]
    metrics: Mapping[str, MetricInfo]
    provenance: Provenance
    guesses: "pd.DataFrame"
    archive: Archive
    problems: Sequence[str] = ()
    unfinished: bool = False
    example_cases: Mapping[str, str] = field(default_factory=dict)

    def __repr__(self) -> str:
        counts = self.frame["status"].value_counts()
        statuses = ", ".join(f"{count:,} {status}" for status, count in counts.items())
        sizes = f"{len(self.methods)} methods, {len(self.scenarios)} scenarios"
        return f"Results({self.provenance.suite}: {sizes}; {statuses or 'no runs'})"

    @property
    def has_faults(self) -> bool:
        """Whether there is a problem other than runs that are still to come."""
        return len(self.problems) > int(self.unfinished)

    def to_frame(self, *, guess_failures: bool = False) -> "pd.DataFrame":
        """One row per scored run. A run that is not ok has missing metrics.

        This is `results.csv`. Its columns are `scenario`, `family`, `data`, `other_levels`, `parameter`,
        `level`, `arm`, `seed`, `data_id`, `method`, `repeat`, `status`, `reason`, `seconds`,
        `acceptance_rate` and each metric.

        Parameters
        ----------
        guess_failures
            Score a failed or declined run as if it had tied all pairs.
        """
        frame = self.frame.copy()
        if guess_failures and (unanswered := frame["status"] != "ok").any():
            names = list(self.metrics)
            frame.loc[unanswered, names] = self.guesses.reindex(frame["data_id"][unanswered])[
                names
            ].to_numpy()
        return frame

    def counted(self, method: str) -> "pd.DataFrame":
        """The rows behind a method's place on the leaderboard: no control arms, and no answer as a guess.

        Parameters
        ----------
        method
            Its label.
        """
        frame = self.to_frame(guess_failures=True)
        return frame[(frame["method"] == method) & (frame["arm"].isna() | frame["arm"].isin(["selected"]))]

    def failures(self) -> "pd.DataFrame":
        """The runs that failed, timed out or crashed, each with its `traceback` and last 8 kB of output."""
        failed = self.frame.loc[self.frame["status"].isin(FAILURES), list(COLUMNS)]
        return failed.assign(traceback=[self.archive.traceback(row) for row in failed.index])

    def answers(self, method: str) -> Iterator[tuple[EdgeScores, Truth]]:
        """The stored answer and the truth of each of a method's ok runs, in the order of the frame.

        Parameters
        ----------
        method
            Its label. Published runs have no answers.
        """
        if method not in self.methods:
            raise unknown_name("method", method, self.methods)
        rows = self.frame.index[(self.frame["method"] == method) & (self.frame["status"] == "ok")]
        return map(self.archive.answer, rows)

    def example(self, scenario: str) -> Example | None:
        """A small part of the scenario's example data set, with each method's answer on it.

        It has at most 30 variables and 2,000 samples.

        Parameters
        ----------
        scenario
            Its name.
        """
        if scenario not in self.scenarios:
            raise unknown_name("scenario", scenario, self.scenarios)
        return self.archive.example(scenario)
