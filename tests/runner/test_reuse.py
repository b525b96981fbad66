"""Stored runs: reused while they hold, hidden and made again when they do not."""

import random
import shutil
import sqlite3
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import lagbench as lb
from lagbench.api.running import carry_out, merge
from lagbench.results.store import Store
from lagbench.runner import Request, Session, Shard
from tests.runner.helpers import CORRELATE, SCENARIO, SUITE_FILE, counted, run, suite, to_run, untimed, write


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = tmp_path_factory.mktemp("reuse")
    run(write(home / "small.toml", SUITE_FILE), out=home / "whole")
    return home


@pytest.fixture
def copy(home, tmp_path):
    return shutil.copytree(home / "whole", tmp_path / "copy")


def test_a_stored_suite_starts_no_worker_and_keeps_its_timings(home, copy, monkeypatch):
    monkeypatch.setattr("lagbench.runner.workers.pool.WorkerProcess", None)
    made, results = counted(copy, home / "small.toml")
    assert made == 0
    pd.testing.assert_frame_equal(results.to_frame(), lb.load(home / "whole").to_frame())


def test_only_new_methods_and_seeds_run(home, copy):
    options = {"methods": ["granger"], "seeds": 4}
    assert to_run(copy, home / "small.toml", **options) == {
        **{("chain", "correlation"): 2, ("chain", "random"): 2, ("chain", "granger"): 8},
        **{("wide", "correlation"): 1, ("wide", "random"): 1, ("wide", "granger"): 4},
    }
    made, results = counted(copy, home / "small.toml", **options)
    assert (made, len(results.frame)) == (18, 36)


def test_a_folder_shows_its_last_command_and_forgets_nothing(home, copy):
    counted(copy, home / "small.toml", ["random"], only=True, scenarios=["wide"], seeds=2)
    shown = lb.load(copy).to_frame()[["scenario", "method", "seed"]]
    assert shown.to_numpy().tolist() == [["wide", "random", 0], ["wide", "random", 1]]
    assert not to_run(copy, home / "small.toml")


def test_changed_data_and_a_tighter_timeout_make_runs_stale(home, copy, tmp_path):
    changed = write(tmp_path / "small.toml", SUITE_FILE.replace("n_steps = 50", "n_steps = 51"))
    assert set(to_run(copy, changed)) == {("wide", "correlation"), ("wide", "random")}
    assert to_run(copy, home / "small.toml", timeout=1e-9).total() == 18


def test_asking_writes_nothing_and_slow_runs_count_as_timed_out_only_under_their_timeout(home, copy):
    store = Store.open(copy)
    before, strict = store.content(), Request(home / "small.toml", timeout=1e-9).plan()
    assert Session(strict, store).preview().total() == 18
    assert store.content() == before
    Session(strict, store).show()
    assert lb.load(copy).frame["status"].tolist() == ["timeout"] * 18
    assert lb.load(copy).frame["skill"].isna().all()
    Session(Request(home / "small.toml").plan(), store).show()
    assert lb.load(copy).frame["status"].tolist() == ["ok"] * 18


def test_a_timeout_never_replaces_a_finished_run(home, copy):
    made, results = counted(copy, home / "small.toml", timeout=1e-9, scenarios=["wide"])
    assert (made, set(results.frame["status"])) == (6, {"timeout"})
    made, results = counted(copy, home / "small.toml")
    assert made == 0
    pd.testing.assert_frame_equal(results.to_frame(), lb.load(home / "whole").to_frame())


def test_force_makes_the_runs_of_one_method_again_or_of_all(home, copy):
    assert to_run(copy, home / "small.toml", force=True).total() == 18
    made, results = counted(copy, home / "small.toml", force=["random"])
    assert (made, len(results.frame)) == (9, 18)
    assert not to_run(copy, home / "small.toml")
    with pytest.raises(lb.InputError, match="did you mean 'random'"):
        run(home / "small.toml", force="rondom")


def test_a_new_metric_needs_no_new_run(home, copy, tmp_path):
    def top(edges, truth):
        return float(np.nanmax(edges.scores))

    expected = [np.nanmax(edges.scores) for edges, _ in lb.load(copy).answers("correlation")]
    loaded = lb.load(copy, metrics=top).to_frame()
    assert loaded.query("method == 'correlation'")["top"].tolist() == expected
    write(
        tmp_path / "extra.py", "import numpy\ndef top(edges, truth):\n    return numpy.nanmax(edges.scores)"
    )
    made, _ = counted(copy, write(tmp_path / "small.toml", f'metrics = "extra.py:top"\n{SUITE_FILE}'))
    assert made == 0
    assert lb.load(copy).to_frame()["top"].tolist() == loaded["top"].tolist()


def test_what_a_method_reads_or_imports_by_name_counts_and_failures_are_tried_again(tmp_path):
    weights, helper, out = tmp_path / "weights.txt", write(tmp_path / "by_name.py", "B = 0"), tmp_path / "out"
    source = f"""
        import importlib, pathlib, numpy as np
        def f(series):
            with open({str(tmp_path / "calls.log")!r}, "a") as log:
                log.write(".")
            weight = float(pathlib.Path({str(weights)!r}).read_text())
            return np.full((4, 4), weight + importlib.import_module("by_" + "name").B)
        """
    request = suite(), [f"{write(tmp_path / 'mine.py', source)}:f"]
    assert set(counted(out, *request)[1].frame["status"]) == {"failed"}
    weights.write_text("1")
    assert set(counted(out, *request)[1].frame["status"]) == {"ok"}
    assert not to_run(out, *request)
    helper.write_text("B = 0  # zero")
    assert not to_run(out, *request)
    for file, edit in ((helper, "B = 1"), (weights, "2")):
        before = file.read_text()
        file.write_text(edit)
        assert to_run(out, *request).total() == 2
        file.write_text(before)


def test_each_file_has_its_own_helpers_as_they_were_when_planned(tmp_path):
    for name, value in (("a", 1), ("b", 2)):
        write(tmp_path / name / "utils.py", f"VALUE_{name} = {value}")
        body = f"from utils import VALUE_{name}\ndef f(series):\n    return [[VALUE_{name}] * 4] * 4"
        write(tmp_path / name / "mine.py", body)
    plan = Request(suite(seeds=1), [f"{tmp_path}/{name}/mine.py:f" for name in "ab"]).plan()
    write(tmp_path / "a" / "utils.py", "VALUE_a = 7")
    shutil.rmtree(tmp_path / "b")
    _, results = carry_out(plan, None, 1, Shard(), None, False)
    assert [next(results.answers(label))[0].scores[0, 1] for label in ("f", "f (2)")] == [1, 2]


def test_outside_data_and_predictions_are_stale_when_their_files_change(tmp_path):
    data = lb.generate("var", n_nodes=4, n_steps=50)
    pd.DataFrame(data.series.values, columns=list("abcd")).to_csv(tmp_path / "data.csv", index=False)
    write(tmp_path / "truth.csv", "source,target\na,b\nb,c\n")
    answer = write(tmp_path / "tool.csv", "source,target,score\na,b,2\nb,c,1\n")
    scenario = {"name": "mine", "data": tmp_path / "data.csv", "truth": tmp_path / "truth.csv"}
    tuned = {"use": "correlation", "tune": {"lags": [2, 3]}}
    settings = {"seeds": 1, "methods": [tuned], "scenario": {**scenario, "predictions": {"Tool": answer}}}
    _, results = counted(tmp_path / "out", settings)
    rows = results.to_frame().set_index("method")
    assert (rows.loc["Tool", "skill"], rows.loc["Tool", "data"]) == (pytest.approx(1), "data.csv")
    assert results.methods["Tool"].imported
    assert results.methods["correlation (tuned)"].chosen == {"mine": "correlation"}
    assert not to_run(tmp_path / "out", settings)
    write(answer, "source,target,score\nb,a,2\nb,c,1\n")
    assert set(to_run(tmp_path / "out", settings)) == {("mine", "Tool")}
    write(tmp_path / "truth.csv", "source,target\na,b\n")
    assert to_run(tmp_path / "out", settings).total() == 2


def test_shards_add_up_to_the_whole(home, tmp_path):
    parts = [tmp_path / "one", tmp_path / "two"]
    for index, part in enumerate(parts, start=1):
        run(home / "small.toml", out=part, shard=f"{index}/2")
    with pytest.warns(lb.LagbenchWarning, match="10 of 18 runs"):
        part = lb.load(parts[0])
    assert (part.unfinished, part.has_faults) == (True, False)
    assert replace(part, problems=["the results are unfinished too", *part.problems]).has_faults
    whole = untimed(lb.load(home / "whole"))
    pd.testing.assert_frame_equal(untimed(lb.load(*parts, parts[0])), whole)
    pd.testing.assert_frame_equal(untimed(merge(*parts, out=tmp_path / "all")), whole)
    assert not to_run(tmp_path / "all", home / "small.toml")
    assert lb.load(tmp_path / "all").example("wide")[1].keys() == {"correlation", "random"}


def test_other_data_or_code_under_one_name_are_kept_apart(home, tmp_path):
    other = write(tmp_path / "small.toml", SUITE_FILE.replace("n_steps = 50", "n_steps = 51"))
    run(other, {"use": "granger", "label": "correlation"}, only=True, out=tmp_path / "other", seeds=1)
    with pytest.warns(lb.LagbenchWarning, match="kept apart"):
        merged = lb.load(home / "whole", tmp_path / "other").to_frame()
    assert merged.groupby("scenario")["method"].agg(set).to_dict() == {
        "chain": {"correlation", "random", "correlation (2)"},
        "wide": {"correlation", "random"},
        "wide (2)": {"correlation (2)"},
    }


@pytest.mark.parametrize("name", ["results.sqlite", "results.csv", "index.html"])
def test_other_peoples_files_are_left_alone(tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(lb.InputError, match="not written by lagbench"):
        run(suite(), "random", out=tmp_path)
    assert (tmp_path / name).read_text() == "mine"


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("PRAGMA application_id = 0", "not written by lagbench"),
        ("PRAGMA user_version = 3", "has format 3"),
        ("UPDATE views SET view = '{}'", "damaged"),
        ("DROP TABLE runs", "cannot use"),
    ],
)
def test_a_store_that_cannot_be_read_says_why(copy, statement, message):
    database = sqlite3.connect(copy / "results.sqlite", isolation_level=None)
    database.execute(statement)
    database.close()
    with pytest.raises(lb.InputError, match=message):
        lb.load(copy)


@pytest.mark.parametrize("folder", ["format_1", "format_2"])
def test_every_format_can_be_read(folder):
    """Later releases must open these stores. Never write them again."""
    results = lb.load(Path(__file__).with_name(folder))
    frame = results.to_frame()
    assert frame["method"].tolist() == ["granger", "broken"] * 2
    assert frame["status"].tolist() == ["ok", "failed"] * 2
    assert frame["skill"].dropna().tolist() == [
        lb.score(*pair)["skill"] for pair in results.answers("granger")
    ]
    assert "ZeroDivisionError" in results.failures()["traceback"].iloc[0]
    data, answers = results.example("chain")
    assert (data.series.values.shape, answers["granger"].p_values.shape) == ((30, 4), (4, 4))


def test_what_is_published_holds_no_private_path(tmp_path):
    mine = write(
        tmp_path / "secret folder" / "mine.py", f"{CORRELATE}\ndef g(series):\n    open(__file__ + 'x')"
    )
    run(write(mine.with_name("small.toml"), SUITE_FILE), f"{mine}:g", seeds=1, out=tmp_path / "out")
    assert (
        lb.load(tmp_path / "out").provenance.command == "lagbench run small.toml --method mine.py:g --seeds 1"
    )
    for name in ("results.csv", "index.html", "leaderboard.json", "leaderboard.md"):
        assert "secret" not in (tmp_path / "out" / name).read_text()


def test_machines_that_make_different_data_by_one_recipe_are_never_paired(home, copy, tmp_path):
    database = sqlite3.connect(copy / "results.sqlite", isolation_level=None)
    for table in ("datasets", "truths", "examples", "runs", "answers"):
        database.execute(f"UPDATE {table} SET data_id = 'other ' || data_id")
    database.close()
    with pytest.warns(lb.LagbenchWarning, match="kept apart"):
        merged = merge(home / "whole", copy, out=tmp_path / "all").to_frame()
    assert len(merged) == 36
    assert merged["scenario"].str.endswith("(2)").equals(merged["data_id"].str.startswith("other"))


def test_answers_on_exported_data_are_further_rows(home, copy, tmp_path):
    for folder in lb.export(home / "small.toml", tmp_path / "export", scenarios=["wide"])[1:]:
        lb.discover("correlation", folder).to_frame().to_csv(folder / "edges.csv", index=False)
    predictions = {"Tool": f"{tmp_path}/export/{{data_id}}/edges.csv"}
    made, results = counted(copy, home / "small.toml", scenarios=["wide"], predictions=predictions)
    rows = dict(list(results.to_frame().groupby("method")))
    assert (made, rows["Tool"]["status"].tolist()) == (3, ["failed", "ok", "ok"])
    assert rows["Tool"]["skill"].tolist()[1:] == pytest.approx(rows["correlation"]["skill"].tolist()[1:])


@pytest.mark.slow
def test_a_file_that_changes_during_a_run_makes_it_stale(tmp_path):
    weights = write(tmp_path / "weights.txt", "1")

    def racing(series):
        weight = float(weights.read_text())
        script = f"open({str(weights)!r}, 'a').write('1')"
        subprocess.run([sys.executable, "-Sc", script], check=True)
        return np.full((4, 4), weight)

    made, results = counted(tmp_path / "out", suite(seeds=1), [racing])
    assert (made, len(results.frame)) == (1, 1)
    # The first new run must not vouch for the older ones.
    assert [counted(tmp_path / "out", suite(seeds=4), [racing])[0] for _ in range(2)] == [4, 4]


def test_an_export_has_the_data_of_a_run_and_each_plug_in_its_own_helpers(tmp_path):
    source = """
        import dataclasses, numpy as np
        from shifts import SHIFT
        def shaken(data):
            values = data.series.values + np.random.rand() * SHIFT
            return dataclasses.replace(data, series=data.series.with_values(values))
        """
    scenarios = []
    for shift, name in enumerate("ab", start=1):
        write(tmp_path / name / "shifts.py", f"SHIFT = {shift}")
        observe = f"{write(tmp_path / name / 'mine.py', source)}:shaken"
        scenarios.append({**SCENARIO, "name": name, "observe": observe, "standardize": False})
    settings, state = suite(seeds=1, scenario=scenarios), random.getstate()
    exported = [folder.name for folder in lb.export(settings, tmp_path / "export")]
    assert random.getstate() == state
    results = run(settings, "random")
    assert (results.problems, results.frame["data_id"].tolist()) == ([], exported)
