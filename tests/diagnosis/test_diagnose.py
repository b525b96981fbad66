from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lagbench as lb
from lagbench.cli import main
from lagbench.diagnosis.character import character_of
from lagbench.diagnosis.trials import Trial, halves
from tests.leaderboard.browser import show, start_chromium

pytestmark = pytest.mark.filterwarnings("ignore::lagbench.LagbenchWarning")

QUICK = ["granger", "pcmci", "correlation"]


def character(series):
    return character_of(series, np.random.default_rng(0))


def pairs(frame):
    return set(zip(frame["source"], frame["target"], strict=True))


def true_pairs(data):
    return set(data.truth.to_networkx().edges)


def test_the_edges_of_a_clear_chain_survive_and_no_others():
    data = lb.generate("var", n_nodes=5, graph="chain", coupling=0.4, n_steps=1000)
    found = lb.diagnose(data)
    assert pairs(found.edges) == true_pairs(data)
    assert found.contradicted is None
    assert found.character.family == "networks"
    assert found.methods.loc["granger", "shared_by_halves"] >= 4
    assert found.agreement.loc["granger", "pcmci"] >= 0.8


@pytest.mark.parametrize("alpha", [0, 0.95])
def test_hardly_anything_survives_among_independent_variables(alpha):
    found = [lb.diagnose(lb.generate("ar1", alpha=alpha, seed=seed), methods=QUICK) for seed in range(10)]
    assert sum(len(each.edges) + len(each.unoriented) for each in found) <= 3
    assert "No edge survives" in str(min(found, key=lambda each: len(each.edges)))


def test_a_link_within_one_step_survives_without_a_direction():
    values = np.random.default_rng(0).normal(size=(500, 6))
    values[:, 4] += values[:, 1]
    found = lb.diagnose(
        values, methods=["coupling[terms=1]", "partial_correlation[shrinkage=0.05]", "correlation"]
    )
    assert len(found.edges) + len(found.unoriented) == 1
    assert found.character.family == "coarse"
    undirected = lb.diagnose(values, methods=["partial_correlation[shrinkage=0.05]"])
    assert (pairs(undirected.unoriented), len(undirected.edges)) == ({("x1", "x4")}, 0)
    named = lb.diagnose(
        lb.Series(values, sources=["x0", "x4"]), methods=["partial_correlation[shrinkage=0.05]"]
    )
    assert pairs(named.edges) == {("x4", "x1")}


def test_edges_that_selection_made_are_contradicted_and_do_not_survive():
    data = lb.generate("ar1", alpha=0.9, n_steps=10, n_realizations=300, select="survival")
    found = lb.diagnose(data, methods=QUICK)
    among = {(f"x{i}", f"x{j}") for i in range(3) for j in range(3) if i != j}
    assert len(pairs(found.contradicted)) >= 4
    assert pairs(found.contradicted) <= among
    assert not pairs(found.contradicted) & (pairs(found.edges) | pairs(found.unoriented))
    assert found.character.family == "selection"


def test_a_trend_a_season_and_a_near_copy_are_found_where_they_are():
    values, steps = lb.generate("ar1", alpha=0.8, n_steps=1000).series.values.copy(), np.arange(1000)
    values[:, 1] += steps / 100
    values[:, 2] += 3 * np.sin(2 * np.pi * steps / 24.3)
    values[:, 5] = values[:, 4] + 0.05 * values[:, 5]
    found = character(lb.Series(values))
    assert np.flatnonzero(found.trend > 0.3).tolist() == [1]
    assert np.flatnonzero(found.season > 0.1).tolist() == [2]
    assert found.period[2] == pytest.approx(24.3, rel=0.02)
    assert found.collinear == ("x4", "x5")


@pytest.mark.parametrize("alpha", [0, 0.9, 0.99])
def test_a_memory_is_no_season(alpha):
    assert (character(lb.generate("ar1", alpha=alpha, n_nodes=30).series).season > 0.1).sum() <= 1


def test_baselines_and_curves_are_found():
    paths = lb.generate("var", n_realizations=6, n_steps=100).series.realizations
    assert not character(lb.Series(paths)).levels_differ
    assert character(lb.Series([path + 3 * at for at, path in enumerate(paths)])).levels_differ
    assert character(lb.generate("var").series).nonlinear < 0.1
    assert character(lb.generate("nonlinear_var", response="even").series).nonlinear > 0.5


@given(
    st.lists(st.integers(2, 9), min_size=1, max_size=6), st.sampled_from(["time", "pseudotime", "snapshots"])
)
def test_the_halves_share_out_all_samples_and_keep_their_order(lengths, clock):
    values = np.arange(2.0 * sum(lengths)).reshape(-1, 2)
    parts = halves(
        lb.Series(np.split(values, np.cumsum(lengths)[:-1]), clock=clock), np.random.default_rng(0)
    )
    assert sorted(np.concatenate([part.values[:, 0] for part in parts])) == values[:, 0].tolist()
    for steps in (np.diff(path[:, 0]) for part in parts for path in part.realizations):
        assert (steps == 2).all() if clock == "time" else (steps > 0).all()


def test_an_edge_must_be_high_in_both_halves_and_clear_of_the_decoys():
    scores = np.zeros((3, 30))
    scores[:, :3] = [[9, 8, 2], [9, 8, 2], [9, -1, 2]]
    decoys = np.zeros((9, 30))
    decoys[:, 0] = 3
    trial = Trial(scores, np.zeros_like(scores), decoys, 3)
    assert np.flatnonzero(trial.passed).tolist() == [0]
    assert (trial.shared_by_halves, trial.among_decoys) == (2, 1)


@settings(max_examples=15, deadline=None, derandomize=True)
@given(
    lengths=st.lists(st.sampled_from([1, 3, 30, 70]), min_size=1, max_size=5),
    clock=st.sampled_from(["time", "pseudotime", "snapshots"]),
    flaw=st.sampled_from(["none", "constant", "holes", "counts"]),
)
def test_awkward_data_get_a_diagnosis_or_a_reason(lengths, clock, flaw):
    values = np.random.default_rng(0).normal(size=(sum(lengths) + 4, 4))
    values = np.round(values).clip(0) if flaw == "counts" else values
    values[:, 0] = 1 if flaw == "constant" else values[:, 0]
    values[2, 1] = np.nan if flaw == "holes" else values[2, 1]
    series = lb.Series(np.split(values, np.cumsum(lengths)), clock=clock)
    try:
        assert "Read the family" in str(lb.diagnose(series, methods=["granger", "correlation"]))
    except lb.NotApplicable:
        assert sum(lengths) < 30


def test_a_method_that_declines_is_named_with_its_reason():
    snapshots = replace(lb.generate("var").series, clock="snapshots")
    assert "snapshots" in lb.diagnose(snapshots, methods=["granger", "correlation"]).declined["granger"]
    with pytest.raises(lb.NotApplicable, match="no method can take these data; for granger"):
        lb.diagnose(snapshots, methods="granger")


def test_the_command_writes_a_page_in_which_names_stay_text(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    values = lb.generate("var", n_nodes=3, graph="chain", coupling=0.5).series.values
    pd.DataFrame(values, columns=["</script><b>", "[red]b", "c"]).to_csv("data.csv", index=False)
    for _ in range(2):
        assert main(["diagnose", "data.csv", "--method", "granger", "--prepare", "detrend"]) == 0
    assert "[red]b" in capsys.readouterr().out
    page = (tmp_path / "diagnosis.html").read_text(encoding="utf-8")
    assert "&lt;/script&gt;&lt;b&gt;" in page
    assert "</script><b>" not in page

    before = (tmp_path / "data.csv").read_bytes()
    assert main(["diagnose", "data.csv", "--out", "data.csv"]) == 2
    assert "is no diagnosis" in capsys.readouterr().err
    assert (tmp_path / "data.csv").read_bytes() == before


def test_the_page_draws_its_pictures_at_any_width(tmp_path):
    data = lb.generate("var", n_nodes=4, graph="chain", coupling=0.5)
    lb.diagnose(data, methods=QUICK, out=tmp_path / "page.html")
    browser = start_chromium(tmp_path)
    try:
        show(browser, tmp_path / "page.html", width=390)
        assert browser.execute_script("return document.querySelectorAll('.chart svg').length") == 5
        assert browser.execute_script("return document.documentElement.scrollWidth") <= 390
        assert [entry for entry in browser.get_log("browser") if entry["level"] == "SEVERE"] == []
    finally:
        browser.quit()
