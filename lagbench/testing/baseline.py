"""A gate against a small file of earlier results, which the user commits."""

import json
import os
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from pydantic import BaseModel, FiniteFloat, ValidationError

from lagbench.core.errors import InputError
from lagbench.io.files import FilePath, read_text
from lagbench.results.types import Results
from lagbench.testing._falls import is_deterministic, shown_falls
from lagbench.testing.gates import Method, label_of

if TYPE_CHECKING:
    import pandas as pd

UPDATE_VARIABLE = "LAGBENCH_UPDATE_BASELINE"

_UPDATE = f"to accept the new results, run again with {UPDATE_VARIABLE}=1"
_DECIMALS = 6

Skills = dict[str, dict[str, float]]


class Regression(AssertionError):
    """On the same data, the method does worse than its baseline."""


class DataChanged(AssertionError):
    """The baseline was made on other data, so it says nothing about the method."""


class _Baseline(BaseModel):
    """`skill[scenario][data_id]`."""

    lagbench_baseline: Literal[1]
    skill: dict[str, dict[str, FiniteFloat]]


def write_baseline(results: Results, method: Method, path: FilePath) -> None:
    """Write the method's skill on each data set as JSON. Only an earlier baseline is replaced.

    Parameters
    ----------
    results
        What `lb.run` or `lb.load` returned.
    method
        Its label, or its function.
    path
        The file to write.
    """
    file = Path(path).expanduser()
    if file.exists():
        _read(file)
    label = label_of(results, method)
    if not (skills := _skills(results, label)):
        raise InputError(f"{label} has no skill in these results, so there is no baseline to write")
    file.parent.mkdir(parents=True, exist_ok=True)
    content = _Baseline(lagbench_baseline=1, skill=skills).model_dump()
    file.write_text(json.dumps(content, indent=1, sort_keys=True) + "\n", encoding="utf-8")


def assert_no_regression(
    results: Results, method: Method, baseline: FilePath, *, tolerance: float = 0.01, exact: bool = False
) -> None:
    """The mean skill is not shown to have fallen by more than `tolerance`, in any scenario or any track.

    Runs are paired by `data_id`. More seeds or scenarios than the baseline has do no harm.

    Parameters
    ----------
    results
        What `lb.run` or `lb.load` returned.
    method
        Its label, or its function.
    baseline
        The file that `write_baseline` wrote.
    tolerance
        The fall in skill that does no harm.
    exact
        Fail for any larger fall, even one that the method's randomness could explain.
    """
    __tracebackhide__ = True
    file, label = Path(baseline).expanduser(), label_of(results, method)
    if os.environ.get(UPDATE_VARIABLE, "0") not in ("", "0"):
        write_baseline(results, label, file)
    if not file.exists():
        raise AssertionError(f"there is no baseline {file}; to write it, run again with {UPDATE_VARIABLE}=1")
    pairs, changed = _paired(results, label, _read(file))
    if fallen := shown_falls(pairs, tolerance, exact, partial(is_deterministic, method, results)):
        raise Regression(f"{label} regressed: its mean skill fell {', '.join(fallen)}; {_UPDATE}")
    if changed:
        raise DataChanged(
            f"the data changed: data sets of the baseline are not among the results in "
            f"{', '.join(changed)}; {_UPDATE}"
        )


def _paired(results: Results, label: str, skills: Skills) -> tuple[dict[str, "pd.DataFrame"], list[str]]:
    """By scenario, the runs on the baseline's data with `before` and `track` added; and those with gaps."""
    frame = results.counted(label).dropna(subset="skill")
    pairs, changed = {}, []
    for scenario, before in skills.items():
        runs = frame[(frame["scenario"] == scenario) & frame["data_id"].isin(list(before))]
        if gone := len(before) - runs["data_id"].nunique():
            changed.append(f"{scenario} ({gone} of {len(before)})")
        elif before:
            pairs[scenario] = runs.assign(
                before=runs["data_id"].map(before), track=results.scenarios[scenario].track
            )
    return pairs, changed


def _skills(results: Results, label: str) -> Skills:
    frame = results.counted(label)
    if not frame["status"].eq("ok").any():
        return {}
    means = frame.groupby(["scenario", "data_id"])["skill"].mean().dropna().round(_DECIMALS).reset_index()
    skills: Skills = {}
    for scenario, data_id, skill in means.itertuples(index=False):
        skills.setdefault(scenario, {})[data_id] = skill
    return skills


def _read(file: Path) -> Skills:
    try:
        skills = _Baseline.model_validate_json(read_text(file)).skill
    except ValidationError as error:
        problem = error.errors()[0]
        cause = ": ".join(map(str, (*problem["loc"], problem["msg"])))
        raise InputError(f"{file} is not a lagbench baseline: {cause}") from None
    if not any(skills.values()):
        raise InputError(f"the baseline {file} holds no data sets")
    return skills
