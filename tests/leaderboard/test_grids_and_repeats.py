import numpy as np
import pandas as pd
import pytest

import lagbench as lb
from lagbench import testing
from lagbench.leaderboard import compare, rank
from lagbench.leaderboard.statistics import variance_components
from tests.leaderboard.made_up import noisy, results_of, specs_of


def grid():
    return results_of(
        [
            row
            for size in (4, 8)
            for level in (1, 2)
            for row in noisy(
                {"a": size / 20 + level / 10}, 3, 0, parameter="p", level=level, other_levels=f"n={size}"
            )
        ]
    )


def test_every_point_of_a_grid_counts_and_has_its_curve():
    board = rank(grid())
    assert board.to_frame()["skill"].item() == pytest.approx(0.45)
    assert "12 data sets" in str(board)
    figures = {name: each for name, each in specs_of(grid()).items() if name.startswith("sweep")}
    curves = {
        each["title"]["text"]: [row["mean"] for row in each["datasets"]["rows"]] for each in figures.values()
    }
    assert curves == {"s, n=4": [0.3, 0.4], "s, n=8": [0.5, 0.6]}
    assert [*figures] == ["sweep_s_n_4", "sweep_s_n_8"]


def test_an_arm_meets_the_control_at_its_own_point_of_a_grid():
    rows = [
        row
        for size, cost in ((4, 0.1), (8, 0.3))
        for arm, skill in (("selected", 0.9 - cost), ("control", 0.9))
        for row in noisy({"a": skill}, 3, 0, parameter="p", level=1, other_levels=f"n={size}", arm=arm)
    ]
    assert rank(results_of(rows)).selection_cost()["cost"].item() == pytest.approx(0.2)


def repeated(repeats=4):
    return pd.DataFrame(
        [row for at in range(repeats) for row in noisy({"a": 0.55}, 6, 0.2, repeat=at)]
        + noisy({"b": 0.5}, 6, 0.2, repeat=0)
    )


def test_repeats_count_as_their_mean_and_as_no_further_data(tmp_path):
    rows = repeated()
    many = results_of(rows)
    once = results_of(rows.groupby(["method", "seed"], as_index=False)["skill"].mean())
    pd.testing.assert_frame_equal(rank(many).to_frame(), rank(once).to_frame())
    assert compare(many, "a", "b").overall == pytest.approx(compare(once, "a", "b").overall)
    for name, results in {"many": many, "once": once}.items():
        testing.write_baseline(results, "a", tmp_path / name)
    assert (tmp_path / "many").read_text() == (tmp_path / "once").read_text()


def test_repeats_on_one_file_are_no_evidence_of_a_fall(tmp_path):
    def runs(skills):
        return results_of(
            [
                {"method": "a", "data": "f", "seed": seed, "repeat": at, "skill": skill}
                for seed, skill in enumerate(skills)
                for at in range(30)
            ]
        )

    testing.write_baseline(runs([0.5, 0.5, 0.5]), "a", tmp_path / "base")
    testing.assert_no_regression(runs([0.2, 0.6, 0.4]), "a", tmp_path / "base")
    with pytest.raises(testing.Regression):
        testing.assert_no_regression(runs([0.2, 0.21, 0.22]), "a", tmp_path / "base")


def test_a_failed_repeat_is_one_guess():
    statuses = ["ok", "ok", "ok", "failed"]
    rows = [
        row for at, status in enumerate(statuses) for row in noisy({"a": 0.8}, 5, 0, repeat=at, status=status)
    ]
    found = rank(results_of(rows)).to_frame().iloc[0]
    assert found[["skill", "coverage", "failures"]].tolist() == pytest.approx([0.6, 0.75, 5])


def test_the_variances_are_those_that_made_the_scores():
    rng = np.random.default_rng(0)
    rows = [
        {"method": "a", "parameter": "p", "level": level, "seed": seed, "repeat": at, "skill": skill}
        for level in (0, 0.5)
        for seed in range(1000)
        for at, skill in enumerate(level + rng.normal(0, 0.05) + rng.normal(0, 0.1, 3))
    ]
    board = rank(results_of([*rows, {"method": "once", "seed": 0, "repeat": 0, "skill": 0.1}]))
    assert board.repeat_variance().to_numpy().tolist() == [
        ["a", 3, pytest.approx(0.01, rel=0.07), pytest.approx(0.0025, rel=0.2), pytest.approx(0.8, abs=0.04)]
    ]
    assert all("Between repeats" in text for text in (board.to_markdown(), board.to_latex()))


def test_variance_components_equal_the_analysis_of_variance():
    # Means of 2, 6 and 10: the mean squares are 32 between data sets and 2 within them.
    values, data_sets = np.array([1.0, 3, 5, 7, 9, 11]), np.repeat([7, 8, 9], 2)
    assert variance_components(values, data_sets, np.zeros(6, int)) == pytest.approx((2, (32 - 2) / 2))


def test_a_sweep_over_a_methods_parameter_shows_that_method():
    scenario = {"name": "lags", "generator": "var[n_nodes=4]", "vary": {"method.granger.lags": [1, 30]}}
    results = lb.run({"seeds": 2, "methods": ["correlation", "granger"], "scenario": [scenario]}, jobs=1)
    board = rank(results)
    figure = specs_of(results)["sweep_lags"]
    curve = [row["mean"] for row in figure["datasets"]["rows"] if row["method"] == "granger"]
    means = results.frame.query("method == 'granger'").groupby("level")["skill"].mean()
    assert curve == pytest.approx(means.tolist(), abs=1e-6)
    assert figure["params"][0]["value"][0] == "granger"
    assert "2 data sets" in str(board)
