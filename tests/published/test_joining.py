"""Publishing a tiny suite's scores, and joining them."""

import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import lagbench as lb
from lagbench.api.running import carry_out, publish
from lagbench.cli import main
from lagbench.core.codec import decode_edges
from lagbench.core.resolve import resolve
from lagbench.published import files
from lagbench.published.board import example_case
from lagbench.published.writing import _for_the_page
from lagbench.results.load import read_results
from lagbench.results.provenance import hardware
from lagbench.results.store import Store
from lagbench.runner import Request, Session, Shard, local_backend
from lagbench.suites import loading
from tests.published.sample import Sample
from tests.runner.helpers import CORRELATE, to_run, write

pytest_plugins = ["pytester"]

TINY = """
seeds = 3
methods = ["granger", "random"]

[[scenario]]
name = "chain"
generator = "var[n_nodes=5]"
vary = { n_steps = [30, 40] }

[[scenario]]
name = "wide"
generator = "var[n_nodes=6]"
n_steps = 30
"""
PART = """
methods = ["granger", "random"]
include = [{ suite = "tiny", scenarios = "chain", levels = 40, seeds = 2 }]
"""
# It is published, but not in the suite's list.
RIVAL = "correlation"
N = 9


class SharedBackend:
    """Starting workers is most of a tiny run's cost."""

    def __init__(self):
        self.backend = local_backend(1)

    def __getattr__(self, name):
        return (lambda: None) if name == "close" else getattr(self.backend, name)


def use(folder, patch, backend):
    patch.setattr(loading, "_BUILT_IN", folder / "suites")
    patch.setattr(files, "SCORES", folder / "scores")
    patch.setattr("lagbench.api.running.local_backend", lambda _: backend)
    patch.setattr("lagbench.api.running.write_report", lambda *_: None)


def join(*methods, suite="tiny", out=None, **options):
    session, results = carry_out(Request(suite, methods, **options).plan(), out, 1, Shard(), None, False)
    return session, results


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    folder, backend = tmp_path_factory.mktemp("published"), SharedBackend()
    write(folder / "suites/tiny.toml", TINY)
    write(folder / "suites/part.toml", PART)
    with pytest.MonkeyPatch.context() as patch:
        use(folder, patch, backend)
        _, results = join(RIVAL, out=folder / "full")
        publish([folder / "full"])
    mine = write(folder / "mine.py", CORRELATE + "\ncorrelation = f\ndef granger(series): return f(series)")
    yield folder, backend, results, f"{mine}:f"
    backend.backend.close()


@pytest.fixture(autouse=True)
def here(source, tmp_path, monkeypatch):
    shutil.copytree(source[0], tmp_path, dirs_exist_ok=True)
    use(tmp_path, monkeypatch, source[1])
    return tmp_path


@pytest.fixture
def full(source):
    return source[2]


@pytest.fixture
def mine(source):
    return source[3]


def published(results):
    return {label for label, info in results.methods.items() if info.published_on}


def counts(results):
    return results.frame["method"].value_counts().to_dict()


def rewrite(label, change, **header):
    (method,) = files.read_methods("tiny", label)
    runs = [change(run) for runs in method.runs.values() for run in runs.values()]
    files.write_method("tiny", replace(method.header, **header), runs)


def shifted(by):
    return lambda run: run._replace(scores=(np.frombuffer(run.scores) + by).tobytes())


def make_other_data():
    """As if they were published on a machine on which the first replicates come out differently."""

    def change(row):
        return row._replace(data_id=row.data_id[::-1]) if row.replicate == 0 else row

    files.write_data_sets("tiny", list(map(change, files.read_data_sets("tiny"))))
    for label in ("granger", "random", RIVAL):
        rewrite(label, change)


def test_a_plain_run_makes_nothing_and_gives_the_rows_that_were_published(full, monkeypatch):
    monkeypatch.setattr("lagbench.api.running.local_backend", lambda _: local_backend(1))
    monkeypatch.setattr("lagbench.runner.backends.local.LocalBackend.submit", None)
    session, results = join()
    pd.testing.assert_frame_equal(results.frame, full.frame, check_exact=True)
    pd.testing.assert_frame_equal(results.guesses, full.guesses, check_exact=True)
    assert not session.notes
    assert not results.problems
    assert {info.published_on for info in results.methods.values()} == {hardware()}
    with pytest.raises(lb.InputError, match="only scores"):
        next(results.answers("granger"))


def test_only_the_new_method_runs_and_its_folder_outlives_the_scores(here, mine, full):
    session, results = join(mine, out=here / "out")
    assert session.n_run == N
    assert counts(results) == dict.fromkeys(["granger", "random", "f", RIVAL], N)
    assert published(results) == {"granger", "random", RIVAL}
    assert len(list(results.answers("f"))) == N
    assert join(mine, out=here / "out")[0].n_run == 0
    answers = results.example("chain")[1]
    order = [each["granger"].scores.argsort(axis=None) for each in (answers, full.example("chain")[1])]
    assert set(answers) == set(results.methods)
    assert results.example_cases == {"chain": "n_steps=30", "wide": ""}
    assert list(order[0]) == list(order[1])

    shutil.rmtree(here / "scores")
    pd.testing.assert_frame_equal(lb.load(here / "out").frame, results.frame)
    merged = lb.merge(here / "out", out=here / "merged")
    pd.testing.assert_frame_equal(merged.frame, results.frame)
    assert merged.methods == results.methods


def test_a_folder_that_names_suites_gives_their_shipped_scores(here, full, capsys):
    listing = write(here / "board/published-suites.txt", "")
    listing.write_bytes(b"\xef\xbb\xbftiny\r\n\r\n")
    results = lb.load(here / "board")
    assert published(results) == {"granger", "random", RIVAL}
    assert lb.compare(results, RIVAL, "random").overall == lb.compare(full, RIVAL, "random").overall
    assert main(["compare", str(here / "board"), "granger", "random"]) == 0
    assert "Overall, granger is" in capsys.readouterr().out
    assert [path.name for path in (here / "board").iterdir()] == [listing.name]
    write(here / "suites/unpublished.toml", TINY)
    for text, message in {"tiyn": "did you mean 'tiny'", "": "no suite", "unpublished": "no scores"}.items():
        listing.write_text(text)
        with pytest.raises(lb.InputError, match=message):
            lb.load(here / "board")


def test_a_published_example_without_edges_keeps_the_methods_claims():
    claims, truth = np.eye(3, k=1, dtype=bool), lb.Truth(np.zeros((3, 3)))
    kept = decode_edges(_for_the_page(lb.EdgeScores(np.ones((3, 3)), graph=claims), truth), truth)
    assert (kept.graph == claims).all()


@pytest.mark.parametrize(("key", "levels"), [("error", [0.0, 0.1, 0.2]), ("shuffle", [False, True])])
def test_the_example_is_not_of_a_level_that_turns_the_sweep_off(key, levels):
    swept = {
        "generator": "switch_tree",
        "observe": ["pseudotime"],
        "vary": {f"observe.pseudotime.{key}": levels},
    }
    (scenario,) = loading.load_suite({"scenario": [{"name": "s", **swept}]}).scenarios
    assert example_case(scenario) is scenario.cases[1]


def test_the_report_marks_published_rows(here, mine):
    text = lb.report(join(mine)[1], here / "report").to_markdown()
    assert "granger (published)" in text.replace("\\", "")
    assert "f (published)" not in text
    assert "their times are those on" in text


@pytest.mark.parametrize(
    ("options", "n_run", "labels"),
    [
        ({"scenarios": ["wide"], "seeds": 2}, 2, {"granger", "random", RIVAL}),
        ({"suite": "part"}, 2, {"granger", "random", RIVAL}),
        ({"only": True}, N, set()),
        ({"force": ["granger"]}, 2 * N, {"random", RIVAL}),
        ({"force": [RIVAL]}, 2 * N, {"granger", "random"}),
        ({"force": True}, 3 * N, {RIVAL}),
    ],
)
def test_options(mine, options, n_run, labels):
    session, results = join(mine, **options)
    assert (session.n_run, published(results), results.problems) == (n_run, labels, [])
    assert len(set(counts(results).values())) == 1


def test_a_method_that_is_named_runs_here():
    session, results = join("granger")
    assert (session.n_run, published(results)) == (N, {"random", RIVAL})


@pytest.mark.parametrize(
    ("options", "n_run", "n_rival", "why"),
    [({"seeds": 4}, 6, N, "number of seeds asks for 3 "), ({"secret": "x"}, 2 * N, None, "a secret")],
)
def test_the_suites_methods_run_where_nothing_is_published(options, n_run, n_rival, why):
    session, results = join(**options)
    assert (session.n_run, counts(results).get(RIVAL), results.problems) == (n_run, n_rival, [])
    assert why in " ".join(session.notes)


def test_a_changed_scenario_is_run_here(here):
    write(here / "suites/tiny.toml", TINY.replace("n_steps = 30", "n_steps = 31"))
    session, results = join()
    assert (session.n_run, counts(results)) == (6, {"granger": N, "random": N, RIVAL: 6})
    assert "the suite's file" in " ".join(session.notes)
    assert len(Sample("tiny").orphans()) == 3


def test_other_data_are_never_paired(here, mine, full):
    make_other_data()
    for n_run in (N + 2 * 3, 0):
        session, results = join(mine, out=here / "out")
        assert (session.n_run, results.problems) == (n_run, [])
        assert counts(results) == {"granger": N, "random": N, "f": N, RIVAL: N - 3}
        assert set(results.frame["data_id"]) == set(full.frame["data_id"])
        assert "3 data set(s) of chain, wide come out differently" in " ".join(session.notes)
    assert lb.rank(results).to_frame().set_index("method")["rank"].isna().to_dict()[RIVAL]
    assert len(Sample("tiny").other_data()) == 2


def test_a_users_method_never_takes_a_published_label(here, mine):
    def correlation(series): ...

    plan = Request("tiny", [correlation, mine.replace(":f", ":granger")]).plan()
    assert plan.scenarios[0].labels == ["correlation (2)", "granger (2)"]
    with pytest.raises(lb.InputError, match="label"):
        Request("tiny", [{"use": mine, "label": RIVAL}]).plan()
    with pytest.raises(lb.InputError, match="label"):
        Request("tiny", predictions={RIVAL: "{data_id}.csv"}).plan()


def test_tuned_rows_are_made_here():
    tuned = {"use": "granger", "label": "mine", "tune": {"lags": [1, 2]}}
    _, results = join(tuned, scenarios=["wide"])
    assert set(counts(results).values()) == {3}
    assert "granger (tuned)" in results.methods.keys() - published(results)
    assert {"random", RIVAL} <= published(results)


def test_a_users_metric_makes_the_suites_methods_run(here, monkeypatch):
    write(here / "suites/size.py", "def size(edges, truth): return len(truth.names)")
    join(out=here / "out")
    with pytest.warns(lb.LagbenchWarning, match="no answers"):
        assert lb.load(here / "out", metrics=f"{here}/suites/size.py:size").frame["size"].isna().all()
    write(here / "suites/tiny.toml", 'metrics = "size.py:size"' + TINY)
    assert to_run(here / "none", "tiny").total() == 2 * N


def test_published_values_go_only_if_their_metric_is_seen_to_have_changed(here, mine):
    _, results = join(mine, out=here / "out")
    auroc = resolve("metric", "auroc")
    upgraded = read_results([Store.open(here / "out")], [(auroc, "other code")])
    pd.testing.assert_frame_equal(upgraded.frame, results.frame)

    other = replace(auroc, plugin=replace(auroc.plugin, function=resolve("metric", "skill").plugin.function))
    changed = read_results([Store.open(here / "out")], [(other, "other code")])
    assert set(changed.frame.dropna(subset=str(auroc))["method"]) == {"f"}
    assert str(auroc) in changed.problems[0]


def test_a_published_failure_is_shown_but_fails_no_command(here, capsys):
    rewrite(RIVAL, lambda run: run._replace(status="timeout", reason="slow", seconds=None, example=None))
    assert main(["run", "tiny", "--out", str(here / "out"), "--examples"]) == 0
    assert f"0 runs made and 0 reused, beside {3 * N} published" in capsys.readouterr().err
    results = lb.load(here / "out")
    assert len(results.failures()) == N
    assert set(results.example("wide")[1]) == {"granger", "random"}


def test_pytest_tests_only_the_new_method(here, mine, pytester, source, monkeypatch):
    monkeypatch.setattr("lagbench.pytest_plugin._hooks.local_backend", lambda *_: source[1])
    rewrite(RIVAL, lambda run: run._replace(status="timeout", reason="slow", seconds=None, example=None))
    options = ["--lagbench-suite=tiny", f"--lagbench-method={mine}", f"--lagbench-out={here / 'out'}"]
    pytester.runpytest_inprocess(*options, "-p", "no:benchmark").assert_outcomes(passed=2)
    results = lb.load(here / "out")
    assert (published(results), set(counts(results).values())) == ({"granger", "random", RIVAL}, {N})


def test_one_method_is_published_by_itself(here):
    before = {file: file.read_bytes() for file in (here / "scores").rglob("*.parquet")}
    join("partial_correlation", suite="part", out=here / "out")
    assert main(["publish", str(here / "out")]) == 0
    assert all(file.read_bytes() == content for file, content in before.items())
    assert published(join(suite="part")[1]) == {"granger", "random", RIVAL, "partial_correlation"}
    assert "partial_correlation" not in join()[1].methods


def test_what_cannot_be_published(here, mine):
    join(mine, out=here / "own", seeds=1)
    join(RIVAL, only=True, secret="x", out=here / "secret", seeds=1)
    for folder in ("own", "secret"):
        with pytest.raises(lb.InputError, match="nothing to publish"):
            publish([here / folder])
    join(RIVAL, only=True, out=here / "few", seeds=1)
    assert "left as it is" in publish([here / "few"])[0]
    make_other_data()
    with pytest.raises(lb.InputError, match="differ from the published"):
        publish([here / "few"])
    publish([here / "full"])
    assert Sample("tiny").other_data() == []


def test_a_damaged_file_is_named(here):
    (here / "scores/tiny/methods/granger.parquet").write_bytes(b"PAR1")
    with pytest.raises(lb.InputError, match=r"granger\.parquet are damaged"):
        Session(Request("tiny").plan(), Store.in_memory())


@pytest.mark.parametrize(
    ("shift", "varies", "passes"),
    [(0, False, True), (1e-4, False, False), (0.05, True, True), (0.2, True, False)],
)
def test_the_sample_notices_other_scores(shift, varies, passes):
    rewrite("granger", shifted(shift), varies=varies)
    sample = Sample("tiny")
    lines = [line for method in sample.methods for line in sample.other_scores(method, 1)]
    assert sample.orphans() == sample.other_data() == []
    assert (lines == []) == passes
    assert all(line.startswith("granger") for line in lines)


def test_the_sample_notices_other_code():
    (method,) = files.read_methods("tiny", "granger")
    rewrite("granger", lambda run: run, info=replace(method.header.info, spec="granger[lags=3]"))
    assert Sample("tiny").other_scores(files.read_methods("tiny", "granger")[0], 1)
