import json
import os
import subprocess
import sys

import pandas as pd
import pytest

from tests.runner.helpers import CORRELATE, SUITE_FILE, run, write

OPTIONS = ["--lagbench-suite", "small.toml", "--lagbench-method", "mine.py:f", "--lagbench-jobs", "1"]
MINE = f"""{CORRELATE}
def broken(series):
    raise ValueError("no good")
"""


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    write(folder / "small.toml", SUITE_FILE)
    write(folder / "mine.py", MINE)
    return folder


@pytest.fixture(scope="module")
def expected(project):
    run(project / "small.toml", f"{project}/mine.py:f", out=project / "direct")
    return table(project / "direct")


def table(folder):
    return pd.read_csv(folder / "results.csv").drop(columns="seconds")


def call(project, *options):
    command = [sys.executable, "-m", "pytest", "-p", "no:hypothesispytest", *options]
    # pytest-benchmark would take the child of an xdist worker for one, and switch itself off.
    plain = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
    done = subprocess.run(command, cwd=project, env=plain, capture_output=True, text=True)
    return done.returncode, done.stdout + done.stderr


def test_the_results_are_those_of_a_direct_run_and_reach_pytest_benchmark(project, expected):
    status, output = call(project, *OPTIONS, "--benchmark-json", "saved.json")
    assert (status, "6 passed" in output) == (0, True), output
    assert output.index("lagbench leaderboard") > output.rindex("skill=")
    pd.testing.assert_frame_equal(table(project / "results"), expected)
    saved = {row["fullname"]: row for row in json.loads((project / "saved.json").read_text())["benchmarks"]}
    rows = pd.read_csv(project / "results" / "results.csv").query("scenario == 'chain' and method == 'f'")
    assert saved["lagbench::chain-f"]["stats"]["data"] == pytest.approx(rows["seconds"].tolist())
    assert saved["lagbench::chain-f"]["extra_info"]["skill"] == pytest.approx(rows["skill"].mean())
    status, output = call(project, *OPTIONS, "-k", "chain-f", "--benchmark-compare", "saved.json")
    assert status == 0, output
    assert output.count(f"chain-f skill={rows['skill'].mean():.3f}") == 2
    assert len(table(project / "results")) == len(rows)


@pytest.mark.slow
def test_xdist_writes_the_same_results(project, expected):
    pytest.importorskip("xdist")
    status, output = call(project, *OPTIONS, "-n", "2", "--lagbench-out", "spread")
    assert (status, "lagbench leaderboard" in output) == (0, True), output
    pd.testing.assert_frame_equal(table(project / "spread"), expected)


@pytest.mark.slow
@pytest.mark.parametrize("spread", [[], ["-n", "2"]])
def test_a_method_is_replayed_once_for_all_its_tests_and_can_be_forced(tmp_path, spread):
    write(tmp_path / "small.toml", SUITE_FILE)
    source = """
        import os
        def f(series):
            with open("calls.log", "a") as log:
                log.write(".")
            return series.values.T @ series.values * (1 + os.path.exists("flag"))
        """
    write(tmp_path / "mine.py", source)

    def calls(*more):
        write(tmp_path / "calls.log", "")
        status, output = call(tmp_path, *OPTIONS, "--lagbench-only", "-p", "no:benchmark", *spread, *more)
        assert (status, len(table(tmp_path / "results"))) == (0, 9), output
        return len((tmp_path / "calls.log").read_text()), "no longer gives" in output

    assert calls("--lagbench-force")[0] >= 9
    assert calls() == (3, False)
    write(tmp_path / "flag", "")
    count, said = calls()
    assert (count >= 3 + 9, said) == (True, True)
    if spread:
        assert calls("--lagbench-force=f")[0] >= 9


def test_a_failed_run_fails_its_test_and_a_declined_one_skips_it(project):
    methods = [
        "--lagbench-method",
        "mine.py:broken",
        "--lagbench-method",
        "granger[lags=99]",
        "--lagbench-only",
    ]
    status, output = call(
        project, *OPTIONS, *methods, "-k", "wide", "-p", "no:benchmark", "--lagbench-out", "bad"
    )
    assert (status, "1 failed, 1 passed, 1 skipped" in output) == (1, True), output
    assert 'raise ValueError("no good")' in output
    assert "lagbench repeat" in output


def test_an_unknown_suite_is_a_usage_error(project):
    status, output = call(project, "--lagbench-suite", "quik")
    assert (status, output.strip()) == (4, "ERROR: lagbench: unknown suite 'quik'; did you mean 'quick'?")


def test_unused_it_imports_nothing():
    script = (
        "import sys, pytest; a = {*sys.modules}; import lagbench.pytest_plugin; print(*{*sys.modules} - a)"
    )
    new = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout.split()
    assert set(new) == {"lagbench", "lagbench.pytest_plugin", "lazy_loader"}
