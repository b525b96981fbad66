import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import lagbench as lb
from lagbench.suites.loading import load_suite
from lagbench.suites.simulation import _drawn_for


def walks(select, arm=None, seed=0, alpha=1.0, n_realizations=500, n_steps=20):
    sizes = {"n_realizations": n_realizations, "n_steps": n_steps}
    return lb.generate("ar1", seed=seed, n_nodes=6, alpha=alpha, select=select, arm=arm, **sizes)


def final_sums(data):
    return np.array([path[-1, :3].sum() for path in data.series.realizations])


def invented(select, arm, seeds, **settings):
    """The share of pairs among the three selected variables that test positive."""
    answers = (
        lb.discover("granger", walks(select, arm, seed, **settings), lags=1, nominal=True)
        for seed in range(seeds)
    )
    return np.mean([edges.p_values[:3, :3][~np.eye(3, dtype=bool)] <= 0.05 for edges in answers])


def test_endpoint_keeps_the_top_and_its_control_is_as_large():
    selected, control = walks("endpoint"), walks("endpoint", "control")
    assert selected.series.values.shape == control.series.values.shape
    assert selected.acceptance_rate == pytest.approx(0.05, abs=0.01)
    assert final_sums(selected).min() == pytest.approx(1.645 * np.sqrt(60), rel=0.06)
    assert abs(final_sums(control).mean()) < 1
    assert final_sums(walks("endpoint[side=low]")).max() < -11


def test_arms_and_strengths_draw_on_the_same_trajectories():
    control = walks("endpoint", "control")
    assert_array_equal(walks("endpoint[fraction=1]").series.values, control.series.values)
    selected = final_sums(walks("endpoint"))
    winners = final_sums(control)[final_sums(control) >= selected.min()]
    assert_array_equal(selected[: len(winners)], winners)


def test_selection_on_a_shared_outcome_creates_edges():
    assert invented("endpoint", "selected", 3) == invented("survival", "selected", 3) == 1
    assert invented("endpoint", "control", 5) < 0.2


@pytest.mark.slow
@pytest.mark.parametrize(
    ("alpha", "n_realizations", "n_steps", "expected"),
    [
        # 0.985 ± 0.003 is from 400 seeds of plain numpy random walks; 40 seeds can give 1.
        (1.0, 500, 20, (0.03, 0.985, 1.0)),
        (0.95, 500, 20, (0.02, 0.18, 1.0)),
        (0.5, 500, 20, (0.04, 0.72, 1.0)),
        (0.5, 10, 1000, (0.05, 0.05, 0.08)),
    ],
)
def test_the_table_of_invented_edges(alpha, n_realizations, n_steps, expected):
    arms = [("endpoint", "control"), ("endpoint", "selected"), ("survival", "selected")]
    for (select, arm), share in zip(arms, expected, strict=True):
        measured = invented(select, arm, 40, alpha=alpha, n_realizations=n_realizations, n_steps=n_steps)
        # Three standard errors of the difference of two shares of 240 tests.
        assert measured == pytest.approx(share, abs=max(0.01, 3 * np.sqrt(2 * share * (1 - share) / 240)))


def test_thinning_undoes_soft_selection_without_copies():
    arms = {
        arm: walks("soft", arm, n_realizations=3000) for arm in ("selected", "corrected", "corrected_control")
    }
    corrected = final_sums(arms["corrected"])
    assert final_sums(arms["selected"]).mean() > 5
    assert abs(corrected.mean()) < 3 * np.sqrt(60 / len(corrected))
    assert len(set(corrected)) == len(corrected) == arms["corrected_control"].series.n_realizations
    assert arms["corrected"].acceptance_rate == pytest.approx(0.05, rel=0.1)


def test_where_walks_end_early_the_control_has_as_many_transitions_in_whole_walks():
    selected, control = (
        lb.generate("drunkard", select="fate[outcome=1]", arm=arm, n_realizations=200)
        for arm in (None, "control")
    )
    assert set(selected.outcomes) == {1}
    assert {0, 1} <= set(control.outcomes)
    wanted, steps = (selected.series.lengths - 1).sum(), control.series.lengths - 1
    assert steps[:-1].sum() < wanted <= steps.sum()


def test_survivors_were_never_absorbed():
    data = lb.generate("drunkard", select="survival", n_steps=30, n_realizations=100)
    assert set(data.series.lengths) == {30}
    assert set(data.outcomes) == {-1}


def test_the_strength_of_fate_selection_sets_the_mix():
    data = lb.generate("switch_tree", depth=1, select="fate[strength=0.5]", n_realizations=600, n_steps=5)
    assert np.mean(data.outcomes == 0) == pytest.approx(2 / 3, abs=0.07)


def test_tied_outcomes_draw_lots_to_meet_the_fraction():
    data = lb.generate("drunkard", select="endpoint[fraction=0.1]", n_realizations=400)
    assert data.acceptance_rate == pytest.approx(0.1, abs=0.02)


def test_a_user_judges_one_trajectory_or_builds_a_rule_from_the_pilot():
    def above_median(pilot):
        median = np.median(pilot.values[:, -1, 0])
        return lambda batch: batch.values[:, -1, 0] > median

    assert final_sums(walks(lambda path: path[-1, :3].sum() > 3)).min() > 3
    assert walks(above_median).acceptance_rate == pytest.approx(0.5, abs=0.06)


def test_memory_follows_what_is_kept():
    walks("endpoint", n_realizations=1)
    tracemalloc.start()
    data = walks("endpoint[fraction=0.002]", n_realizations=500)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < data.series.values.nbytes / data.acceptance_rate / 3


@pytest.mark.parametrize(
    ("select", "arm", "message"),
    [
        (lambda pilot: lambda batch: np.zeros(len(batch)), None, "too rare: 0 of .* acceptance rate of 0"),
        (lambda path: 2.0, None, "probability from 0 to 1"),
        ("fate", None, "needs a system with outcomes"),
        ("endpoint[variables=[9]]", None, "no variable 9"),
        ("endpoint", "corrected", "unknown arm"),
        (None, "control", "needs a selection"),
    ],
)
def test_a_selection_that_cannot_work_says_why(select, arm, message):
    with pytest.raises(lb.InputError, match=message):
        walks(select, arm)


def test_an_outcome_that_never_occurs_is_shown_the_others():
    with pytest.raises(lb.InputError, match=r"outcomes include \[-1, 0, 1\]"):
        lb.generate("drunkard", n_steps=20, select="fate[outcome=bar]", observe=None)


def test_levels_and_arms_that_share_their_trajectories_get_the_data_that_they_would_alone():
    scenario = {"name": "s", "generator": "var", "n_steps": 5, "n_realizations": 30, "select": "endpoint"}
    scenario["vary"] = {"generator.n_nodes": [4, 5], "select.fraction": [0.5, 0.02]}
    cases = load_suite({"scenario": [scenario]}).scenarios[0].cases
    _drawn_for.cache_clear()
    for case in [*cases, *cases[::-1]]:
        alone = case.recipe.dataset(case.data_seed(0)).series.values
        np.testing.assert_array_equal(case.trial(0).dataset.series.values, alone)
    assert _drawn_for.cache_info().misses == 3
