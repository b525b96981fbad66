import re
from dataclasses import replace

import numpy as np
import pytest

import lagbench as lb
from lagbench.leaderboard import rank
from tests.leaderboard.made_up import full_suite, noisy, results_of, specs_of


def table(rows, *arguments):
    return rank(results_of(rows), *arguments).to_frame().set_index("method")


def test_close_methods_share_a_rank():
    assert table(noisy({"c": 0.1, "a": 0.8, "b": 0.8}))["rank"].tolist() == [1, 1, 3]


@pytest.mark.parametrize(
    ("metric", "order"), [("auroc", "cba"), ("shd", "abc"), ("false_positive_rate", "bac")]
)
def test_each_metric_ranks_its_own_way(metric, order):
    found = table(noisy({"a": 0.01, "b": 0.06, "c": 0.5}, spread=0.001, metric=metric), metric)
    assert ("".join(found.index), found["rank"].tolist()) == (order, [1, 2, 3])


@pytest.mark.parametrize(("top", "ranks"), [(1.0, [1, 1, 3]), (0.7, [1, 2, 2])])
def test_an_erratic_method_joins_no_others_and_gains_no_rank(top, ranks):
    erratic = [{"method": "erratic", "seed": seed, "skill": top * (seed % 2)} for seed in range(10)]
    found = table(noisy({"a": 0.6, "b": 0.4}) + erratic)
    assert (found["rank"].tolist(), found["beats"].tolist()) == (ranks, [1, 0, 0])


def test_a_failure_counts_as_guessing_and_is_shown():
    rows = noisy({"steady": 0.6, "brittle": 0.9}, spread=0)
    for row, status in zip(rows[10:], ["failed", "timeout", "crashed", "failed", "failed"], strict=False):
        row["status"] = status
    assert table(rows).loc["brittle", ["skill", "failures", "coverage"]].tolist() == pytest.approx(
        [0.45, 5, 0.5]
    )
    assert "counts as guessing" in str(rank(results_of(rows)))


def test_a_method_that_was_not_run_on_a_scenario_has_no_rank():
    rows = noisy({"all": 0.6, "picky": 0.9}, scenario="easy") + noisy({"all": 0.2}, scenario="hard")
    found = table(rows)
    assert found.index.tolist() == ["all", "picky"]
    assert (found["rank"].isna().tolist(), found["coverage"].tolist()) == ([False, True], [1, 0.5])
    assert table(rows, "skill", "easy")["rank"].to_dict() == {"picky": 1, "all": 2}


def test_what_all_skip_lowers_their_coverage():
    rows = noisy({"a": 0.6}, scenario="easy") + noisy({"a": 0}, scenario="hard", status="not_applicable")
    assert table(rows).loc["a", ["rank", "coverage"]].tolist() == [1, 0.5]


def test_levels_of_a_replicate_are_one_unit():
    swept = [row | {"level": level, "parameter": "p"} for row in noisy({"a": 0.5}) for level in (1, 2, 3)]
    columns = ["skill", "low", "high"]
    np.testing.assert_allclose(table(swept)[columns], table(noisy({"a": 0.5}))[columns])


def test_an_outside_file_is_one_unit_however_many_seeds_run():
    one = table(noisy({"a": 0.9, "b": 0.1}, data="file"))
    assert one["low"].isna().all()
    assert "1 data set\n" in str(rank(results_of(noisy({"a": 0.9}, data="file"))))
    assert one["rank"].tolist() == [1, 1]
    files = [
        row
        for name, mean in zip("xyz", (0.4, 0.5, 0.6), strict=True)
        for row in noisy({"a": mean}, spread=0, data=name)
    ]
    found = table(files).loc["a"]
    assert found["high"] - found["low"] == pytest.approx(2 * 4.3027 * 0.1 / np.sqrt(3), rel=1e-3)


def test_only_the_selected_arm_is_scored_and_the_controls_give_the_cost():
    arms = {"selected": 0.0, "control": 0.3, "corrected": 0.1, "corrected_control": 0.15}
    base = noisy({"a": 0.5}, spread=0.1)
    board = rank(
        results_of(
            [row | {"arm": arm, "skill": row["skill"] + gain} for row in base for arm, gain in arms.items()]
        )
    )
    assert board.to_frame()["skill"][0] == pytest.approx(table(base)["skill"]["a"])
    np.testing.assert_allclose(board.selection_cost()["cost"], [0.3, 0.3, 0.05])


def test_a_correction_is_set_against_the_cost_in_its_own_scenarios():
    skills = {
        "mild": {"selected": 0.8, "control": 0.9, "corrected": 0.7, "corrected_control": 0.9},
        "harsh": {"selected": 0.2, "control": 0.9},
    }
    rows = [
        row
        for name, arms in skills.items()
        for arm in arms
        for row in noisy({"a": arms[arm]}, spread=0, scenario=name, arm=arm)
    ]
    board = rank(results_of(rows))
    costs = board.selection_cost().set_index("arm")["cost"].to_dict()
    assert costs == pytest.approx({"selected": 0.4, "before correction": 0.1, "corrected": 0.2})
    assert re.search(r"\| a \| 0.10 \[.*\] \| 0.20 \[", board.to_markdown())


@pytest.mark.parametrize(
    ("metric", "part"), [("skill", "selection_cost"), ("false_positive_rate", "false_positives")]
)
def test_every_mean_over_fewer_data_sets_is_marked(metric, part):
    rows = [
        row
        for name, labels in {"easy": ["all", "picky"], "hard": ["all"]}.items()
        for arm in ("selected", "control")
        for row in noisy(dict.fromkeys(labels, 0.5), metric=metric, scenario=name, arm=arm)
    ]
    board = rank(results_of(rows))
    assert getattr(board, part)()["coverage"].tolist()[:2] == [1, 0.5]
    lines = board.to_markdown().partition("## Selection cost")[2].splitlines()
    assert {"*" in line for line in lines if line.startswith("| picky")} == {True}
    assert not any("*" in line for line in lines if line.startswith("| all"))
    drawn = specs_of(results_of(rows))["selection"]["datasets"]["rows"]
    assert [row["method"] for row in drawn] == ["all", "picky *"]


def test_incomplete_results_say_so_in_every_format():
    board = rank(replace(results_of(noisy({"a": 0.5})), problems=["no data for /home/me/x.csv", "other"]))
    for text in (str(board), board.to_markdown(), board.to_latex(), board.to_json(), board._repr_html_()):
        assert "no data for x.csv" in text


def test_scenarios_without_edges_count_through_false_positives():
    null = noisy({"a": 0.3}, spread=0, metric="false_positive_rate", scenario="null")
    board = rank(results_of(noisy({"a": 0.5, "b": 0.2}, spread=0, scenario="net") + null))
    assert board.to_frame()[["skill", "coverage"]].to_numpy().tolist() == [[0.5, 1], [pytest.approx(0.2), 1]]
    assert board.false_positives().iloc[0, :3].tolist() == ["without edges", "a", pytest.approx(0.3)]
    assert "Left out: 1 scenario without edges" in str(board)
    assert rank(results_of(null)).metric == "false_positive_rate"
    assert rank(results_of(noisy({"a": 0.5}) + null), scenarios="null").metric == "false_positive_rate"


def test_false_positives_under_selection_are_counted_apart():
    rates = {"control": 0.05, "selected": 0.9}
    rows = [
        row
        for arm in rates
        for row in noisy({"a": rates[arm]}, spread=0, metric="false_positive_rate", arm=arm)
    ]
    board = rank(results_of(rows))
    assert board.false_positives()["false_positive_rate"].tolist() == pytest.approx([0.05, 0.9])
    assert board.selection_cost()["cost"].tolist() == pytest.approx([0.85])


def test_selected_data_meet_their_matched_controls_and_no_other_scenario():
    rows = noisy({"a": 0.3}, spread=0, metric="false_positive_rate", scenario="trend")
    for arm, rate in {"control": 0.06, "selected": 0.12}.items():
        rows += noisy({"a": rate}, spread=0, metric="false_positive_rate", scenario="walks", arm=arm)
        with_edges = noisy({"a": 0.5, "no_test": 0.4}, scenario="net", arm=arm)
        rows += [row | {"selected_false_positive_rate": 5 * rate} for row in with_edges[:10]] + with_edges[
            10:
        ]
    board = rank(results_of(rows))
    found = board.selection_false_positives()
    assert found[["metric", "method"]].to_numpy().tolist() == [
        ["selected_false_positive_rate", "a"],
        ["false_positive_rate", "a"],
    ]
    np.testing.assert_allclose(found[["control", "selected", "rise"]], [[0.3, 0.6, 0.3], [0.06, 0.12, 0.06]])
    lines = [
        re.sub(r" \[.*?\]", "", line) for line in board.to_markdown().splitlines() if line.startswith("| a ")
    ]
    assert lines[-3:] == ["| a | 0.30 | 0.60 | 0.30 |", "| a | 0.06 | 0.12 | 0.06 |", "| a | 0.18 |"]


def test_the_chance_of_winning_counts_a_tie_half():
    scores = {"a": [1, 1, 0.5, 0], "b": [0, 0, 0.5, 0.5]}
    rows = [
        {"method": label, "seed": seed, "skill": scores[label][seed]} for label in scores for seed in range(4)
    ]
    assert rank(results_of(rows)).pairwise()["p_better"].tolist() == [0.625]


def test_a_tuned_row_stands_beside_its_default_with_the_settings_tried():
    results = results_of(noisy({"a": 0.5, "tuned": 0.7}), tuned={"tuned_from": "a", "n_settings": 6})
    assert "tuned (best of 6)" in str(rank(results))
    assert rank(results).to_frame()["settings_tried"].tolist() == [6, 1]


def test_a_method_that_knows_the_simulator_is_marked():
    rows = noisy({"a": 0.5}, spread=0, scenario="one") + noisy({"a": 0.5}, scenario="two")
    assert "0.50†" in str(rank(results_of(rows, a={"simulator": "var"})))
    assert "model fitted by a." in str(rank(results_of(rows[:10], a={"simulator": "var"})))
    assert "†" not in str(rank(results_of(rows, a={"simulator": "logistic"})))


@pytest.mark.parametrize("scenarios", [1, 6, 30])
def test_the_terminal_tables_fit_80_columns_and_cut_nothing(scenarios):
    board = rank(
        full_suite(["granger[lags=2]", "b", "a_long_name" * 9, "c\x1b[2J\nd", "random"], scenarios, 3)
    )
    text = str(board)
    assert max(map(len, text.splitlines())) <= 80
    assert not {"…", "\x1b"} & set(text)
    assert "granger[lags=2]" in text
    assert all(f"{row.low:.3f}, {row.high:.3f}]" in text for row in board.to_frame().itertuples())


def test_unknown_names_get_the_nearest():
    results = results_of(noisy({"a": 0.5}, scenario="linear"))
    with pytest.raises(lb.InputError, match="did you mean 'auroc'"):
        rank(results, "aurok")
    with pytest.raises(lb.InputError, match="did you mean 'linear'"):
        rank(results, scenarios="linar")


def test_random_has_no_skill_and_two_copies_of_it_share_a_rank(tmp_path):
    scenarios = [
        {"name": f"var{size}", "generator": f"var[n_nodes={size}]", "n_steps": 60} for size in (5, 8)
    ]
    methods = ["granger", "random", {"use": "random", "label": "copy"}]
    lb.run({"seeds": 20, "methods": methods, "scenario": scenarios}, out=tmp_path, jobs=1)
    found = lb.rank(tmp_path).to_frame().set_index("method")
    assert found.loc["random", "low"] < 0 < found.loc["random", "high"]
    assert found["rank"].to_dict() == {"granger": 1, "random": 2, "copy": 2}
    assert lb.compare(tmp_path, "granger", "random").overall.verdict == "better"
