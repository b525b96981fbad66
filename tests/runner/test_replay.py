"""Changes that no fingerprint sees."""

import shutil
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lagbench as lb
from lagbench.api.running import carry_out, merge
from lagbench.core.codec import encode_edges
from lagbench.core.resolve import resolve
from lagbench.runner import Request, Shard
from lagbench.runner.workers.comparison import ROUNDING, distance
from tests.runner.helpers import SCENARIO, run, suite, write

MINE = """
import os, pathlib
import numpy as np
import lagbench as lb

HERE = pathlib.Path(__file__).parent
STREAM, ONCE = np.random.default_rng(0), np.random.default_rng().random((4, 4))

def sign():
    return -1 if os.path.exists(HERE / "flag") else 1

def plain(series):
    return series.values.T @ series.values

def flagged(series):
    with open(HERE / "calls.log", "a") as log:
        log.write(".")
    return sign() * plain(series)

def mute_when_quick(series):
    if series.n_samples < 60:
        return np.zeros((4, 4))
    sum(range(10**6))
    return sign() * plain(series)

def rounding(series):
    return plain(series) * (1 + sign() * 1e-9)

def by_call(series):
    return STREAM.random((4, 4))

def by_process(series):
    return ONCE

def slightly_noisy(series):
    return sign() * plain(series) * np.random.default_rng().normal(1, 1e-4, (4, 4))

def fragile(series):
    assert sign() > 0, "no GPU"
    return plain(series)

def configured(series):
    return plain(series) * float((HERE / "config.txt").read_text())

def flipped(data):
    return lb.Dataset(data.series.with_values(sign() * data.series.values), data.truth)

def signed(edges, truth):
    return sign()
"""


@pytest.fixture
def mine(tmp_path):
    return write(tmp_path / "a" / "mine.py", MINE)


def go(mine, settings, *names, **options):
    methods = [f"{mine}:{name}" for name in names]
    plan = Request(settings, methods, **options).plan()
    return carry_out(plan, mine.with_name("out"), 1, Shard(), None, False)


def first_scores(results, label):
    return np.array([edges.scores[0, 1] for edges, _ in results.answers(label)])


@pytest.mark.slow
def test_each_kind_of_method_gets_its_verdict(mine):
    names = ["flagged", "mute_when_quick", "rounding", "by_process", "slightly_noisy", "fragile"]
    settings = suite(scenario=[{**SCENARIO, "name": str(size), "n_steps": size} for size in (30, 40, 60)])
    _, results = go(mine, settings, *names)
    before = {name: first_scores(results, name) for name in names}
    write(mine.with_name("flag"), "")
    session, after = go(mine, settings, *names)
    notes = dict(note.split(": ", 1) for note in session.notes)
    for name in ("flagged", "mute_when_quick", "slightly_noisy"):
        assert "no longer gives" in notes.pop(name)
        np.testing.assert_allclose(first_scores(after, name), -before[name], rtol=0.01)
    assert "does not repeat itself" in notes.pop("by_process")
    assert "no GPU" in notes.pop("fragile")
    assert (notes, session.n_run, session.n_reused) == ({}, 18, 18)
    assert set(after.frame["status"]) == {"ok"}


@pytest.mark.slow
def test_a_method_that_varies_from_call_to_call_resumes(mine):
    go(mine, suite(seeds=3), "by_call")
    with pytest.warns(lb.LagbenchWarning, match="by_call: it does not repeat itself"):
        lb.run(suite(seeds=3), f"{mine}:by_call", out=mine.with_name("out"), jobs=1)


def test_runs_from_after_a_change_do_not_vouch_for_those_from_before(mine):
    settings = suite(scenario=[SCENARIO, {**SCENARIO, "name": "other"}])
    go(mine, settings, "flagged", scenarios=["chain"])
    write(mine.with_name("flag"), "")
    go(mine, settings, "flagged", scenarios=["other"])
    session, _ = go(mine, settings, "flagged")
    assert (session.n_run, session.n_reused) == (2, 2)


@pytest.mark.slow
def test_a_slow_method_is_replayed_once(mine, monkeypatch):
    monkeypatch.setattr("lagbench.runner.replay._MOST_SECONDS", 0)
    go(mine, suite(seeds=4), "flagged")
    log = write(mine.with_name("calls.log"), "")
    session, _ = go(mine, suite(seeds=4), "flagged")
    assert (session.n_run, session.notes, log.read_text()) == (0, {}, ".")


@pytest.mark.slow
def test_runs_that_come_back_with_their_data_are_checked_too(mine):
    _, before = go(mine, suite(), "flagged")
    scores = first_scores(before, "flagged")
    write(mine.with_name("flag"), "")
    same_data = suite(scenario={**SCENARIO, "observe": lambda data: data})
    session, after = go(mine, same_data, "flagged")
    assert after.frame["data_id"].equals(before.frame["data_id"])
    assert (session.n_run, session.n_reused) == (2, 0)
    np.testing.assert_allclose(first_scores(after, "flagged"), -scores)


@pytest.mark.slow
def test_a_copied_project_follows_its_own_files(mine, tmp_path):
    data = lb.generate("var", n_nodes=4, n_steps=50)
    pd.DataFrame(data.series.values, columns=list("abcd")).to_csv(
        mine.with_name("net_timeseries.csv"), index=False
    )
    write(mine.with_name("net_goldstandard.csv"), "source,target\na,b\nb,c\n")
    write(mine.with_name("config.txt"), "1")
    write(mine.with_name("s.toml"), 'seeds = 1\n[[scenario]]\nname = "mine"\ndata = "net_timeseries.csv"')
    _, before = go(mine, mine.with_name("s.toml"), "configured")
    copy = shutil.copytree(mine.parent, tmp_path / "b") / "mine.py"
    # Too small a change for the answer to show.
    write(copy.with_name("config.txt"), "1.000000001")
    assert go(copy, copy.with_name("s.toml"), "configured")[0].n_run == 1
    write(copy.with_name("net_goldstandard.csv"), "source,target\na,b\n")
    _, after = go(copy, copy.with_name("s.toml"), "configured")
    assert [next(each.answers("configured"))[1].adjacency.sum() for each in (before, after)] == [2, 1]


@pytest.mark.slow
def test_observations_and_metrics_are_checked(mine):
    scenarios = [SCENARIO, {**SCENARIO, "name": "seen", "observe": f"{mine}:flipped"}]
    settings = suite(scenario=scenarios, metrics=f"{mine}:signed", methods="correlation")
    before = go(mine, settings)[1].frame
    write(mine.with_name("flag"), "")
    after = go(mine, settings)[1].frame
    assert (before["data_id"] == after["data_id"]).tolist() == [True, True, False, False]
    assert (set(before["signed"]), set(after["signed"])) == ({1}, {-1})


@pytest.mark.slow
def test_shards_from_before_and_after_an_edit_of_a_script_stay_apart(tmp_path):
    source = "import sys; open(sys.argv[2], 'w').write('source,target,score\\nx0,x1,{}')"
    script, parts = tmp_path / "tool.py", [tmp_path / name for name in "123"]
    words = [sys.executable, "-S", str(script), "{input}", "{output}"]
    method = {"use": resolve("method", "command", {"run": words}), "label": "tool"}
    for index, (part, score) in enumerate(zip(parts, (1, 2, 1), strict=True), start=1):
        write(script, source.format(score))
        run(suite(seeds=3), method, out=part, shard=f"{index}/3")
    for combine in (lb.load, lambda *folders: merge(*folders, out=tmp_path / "all")):
        with pytest.warns(lb.LagbenchWarning, match="different versions of a file"):
            frame = combine(*parts).frame
        assert frame["method"].tolist() == ["tool", "tool (2)", "tool"]
        assert set(frame["status"]) == {"ok"}


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.integers(0, 2**32), st.integers(-100, 100), st.sampled_from([0, 1e3]), st.booleans())
def test_rounding_is_no_change_and_an_exchange_of_two_scores_is_one(seed, exponent, offset, outlier):
    rng = np.random.default_rng(seed)
    scores = (rng.permutation(16).reshape(4, 4) + offset) * 10.0**exponent
    scores[3, 2] = 1e200 if outlier else -np.inf
    exchanged = scores.copy()
    exchanged[0, [1, 2]] = scores[0, [2, 1]]
    rounded = scores * rng.uniform(1 - 1e-9, 1 + 1e-9, (4, 4))
    stored, rounded, exchanged = (encode_edges(lb.EdgeScores(each)) for each in (scores, rounded, exchanged))
    assert distance(stored, rounded) <= ROUNDING < distance(stored, exchanged)


def test_rounding_of_a_constant_diagonal_is_no_change():
    scores = np.corrcoef(np.random.default_rng(0).normal(size=(4, 50)))
    stored, rounded, other = (
        encode_edges(lb.EdgeScores(scores + change * np.diag([1, 0, -1, 0]))) for change in (0, 1e-7, 0.1)
    )
    assert distance(stored, rounded) <= ROUNDING < distance(stored, other)
