import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import stats

from lagbench.leaderboard.statistics import (
    Design,
    holm,
    mean_interval,
    paired_test,
    pairwise_p_values,
    shared_ranks,
    units_to_settle,
    weighted_mean,
)

TRIALS = 4000
SHAPES = {"normal": stats.norm(0.5, 0.2), "skewed": stats.beta(5, 2), "flat": stats.uniform()}
DESIGNS = [Design([5], [0]), Design([10], [0]), Design([5] * 6, [0, 0, 0, 1, 1, 2]), Design([3, 20], [0, 1])]


def draw(shape, design, seed):
    return SHAPES[shape].rvs((sum(design.sizes), TRIALS), random_state=seed)


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize("shape", SHAPES)
def test_intervals_cover_the_true_mean(shape, design):
    found, mean = mean_interval(draw(shape, design, 0), design), SHAPES[shape].mean()
    assert np.mean((found.low <= mean) & (mean <= found.high)) == pytest.approx(0.95, abs=0.03)


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize("shape", SHAPES)
def test_two_copies_differ_at_most_one_time_in_twenty(shape, design):
    p_values = paired_test(draw(shape, design, 0) - draw(shape, design, 1), design).p_value
    assert stats.binomtest(int((p_values < 0.05).sum()), TRIALS, 0.05, "greater").pvalue > 0.001


@pytest.mark.parametrize("units", [2, 3, 5, 10])
def test_copies_that_are_only_right_or_wrong_keep_the_level(units):
    first, second = np.random.default_rng(0).integers(2, size=(2, units, TRIALS)).astype(float)
    assert np.mean(paired_test(first - second, Design([units], [0])).p_value < 0.05) <= 0.06


def one_or_else(chance, other=0):
    return lambda rng, size: np.where(rng.random(size) < chance, 1.0, other)


# How to draw them, their mean and their bounds.
SCORES = {
    "Normal": (lambda rng, size: rng.normal(0.5, 0.1, size), 0.5, (0, 1)),
    "Beta(5, 2)": (lambda rng, size: rng.beta(5, 2, size), 5 / 7, (0, 1)),
    "Exponential": (lambda rng, size: rng.exponential(size=size), 1, (0, np.inf)),
    "1 with chance 0.8, else 0": (one_or_else(0.8), 0.8, (0, 1)),
    "1 with chance 0.95, else 0": (one_or_else(0.95), 0.95, (0, 1)),
    "1 with chance 0.05, else 0": (one_or_else(0.05), 0.05, (0, 1)),
    "The same, with bounds −0.4 and 1": (one_or_else(0.05), 0.05, (-0.4, 1)),
    "1 with chance 0.8, else −1": (one_or_else(0.8, -1), 0.6, (-1, 1)),
    "1 with chance 0.8, else uniform": (lambda rng, size: np.minimum(5 * rng.random(size), 1), 0.9, (0, 1)),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", SCORES)
def test_the_table_of_coverage(name):
    """With -s it prints the rows of the table in the manual."""
    scores, mean, bounds = SCORES[name]
    shares = []
    for scenarios, units in [(1, 5), (1, 10), (1, 30), (6, 5), (30, 10)]:
        values = scores(np.random.default_rng(0), (scenarios * units, TRIALS))
        found = mean_interval(values, Design([units] * scenarios, [0] * scenarios), bounds)
        assert (found.low < found.high).all()
        shares.append(np.mean((found.low <= mean) & (mean <= found.high)))
    print(f"\n| {name} |", *(f"{share:.2f} |" for share in shares))
    assert min(shares[1:]) >= 0.9


@given(arrays(float, (6, 2), elements=st.sampled_from([0, 0.3, 0.9, 1])))
def test_an_interval_holds_its_mean_has_a_length_and_keeps_to_the_bounds(values):
    mean, low, high = mean_interval(values, Design([4, 2], [0, 1]), (0, 1))
    assert ((low >= 0) & (low <= mean) & (mean <= high) & (high <= 1) & (low < high)).all()


def test_only_ties_extend_an_interval_and_without_bounds_they_give_none():
    values, design = np.random.default_rng(0).normal(0.5, 0.1, (10, 5)), Design([10], [0])
    np.testing.assert_array_equal(mean_interval(values, design, (0, 1)), mean_interval(values, design))
    assert np.isnan(mean_interval(np.ones((10, 1)), design).low).all()


def test_one_scenario_gives_students_test_and_length():
    values, design = np.random.default_rng(0).exponential(size=(12, 5)) - 0.7, Design([12], [0])
    reference, found = stats.ttest_1samp(values, 0), mean_interval(values, design)
    np.testing.assert_allclose(paired_test(values, design).p_value, reference.pvalue)
    np.testing.assert_allclose(found.high - found.low, np.ptp(reference.confidence_interval(), axis=0))


def test_two_scenarios_give_welchs_test():
    first, second = np.random.default_rng(0).normal(size=15), np.random.default_rng(1).normal(1, 3, 15)
    found = paired_test(np.append(first, -second)[:, None], Design([15, 15], [0, 1]))
    assert found.p_value[0] == pytest.approx(stats.ttest_ind(first, second, equal_var=False).pvalue)


@pytest.mark.parametrize("units", [60, 1000])
def test_many_units_give_the_percentile_bootstrap(units):
    values = np.random.default_rng(0).exponential(size=units)
    reference = stats.bootstrap([values], np.mean, method="percentile", random_state=0).confidence_interval
    found = mean_interval(values[:, None], Design([units], [0]))
    np.testing.assert_allclose([found.low[0], found.high[0]], reference, atol=0.05 * np.ptp(reference))


def test_families_weigh_the_same_among_those_with_values():
    values = np.array([[0, 0], [0, 0], [0, np.nan], [1, 1], [4, np.nan]])
    assert weighted_mean(values, Design([3, 1, 1], [0, 0, 1])).tolist() == [2.25, 0.5]


def test_a_lone_unit_has_no_interval_and_is_never_taken_as_certain():
    assert np.isnan(mean_interval(np.ones((2, 1)), Design([1, 1], [0, 1])).low).all()
    values = np.random.default_rng(0).normal(size=(11, 1))
    error = paired_test(values, Design([10, 1], [0, 1])).error[0]
    assert error == pytest.approx(values[:10].std(ddof=1) * np.sqrt(1 / 10 + 1) / 2)


@given(st.lists(st.floats(0, 1), min_size=1, max_size=12))
def test_holm_follows_its_definition(p_values):
    ordered = sorted(p_values)
    naive = [min(1, max((len(ordered) - i) * q for i, q in enumerate(ordered) if q <= p)) for p in p_values]
    np.testing.assert_allclose(holm(np.array([*p_values, np.nan])), [*naive, np.nan])
    rows = np.array([[*p_values, np.nan], [np.nan, *p_values]])
    np.testing.assert_allclose(holm(rows), [[*naive, np.nan], [np.nan, *naive]])


@given(arrays(bool, (6, 6)))
def test_a_rank_holds_no_two_that_differ_and_ends_only_where_it_must(upper):
    differ = np.triu(upper, 1) | np.triu(upper, 1).T
    ranks = shared_ranks(differ)
    assert not (differ & (ranks[:, None] == ranks)).any()
    assert ranks.tolist() == [np.count_nonzero(ranks < rank) + 1 for rank in ranks] == sorted(ranks)
    assert all(differ[ranks == ranks[at - 1], at].any() for at in np.flatnonzero(np.diff(ranks)) + 1)


def test_identical_columns_do_not_differ_and_a_steady_lead_does():
    column = np.random.default_rng(0).random(8)
    p_values = pairwise_p_values(np.column_stack([column, column, column - 0.3]), Design([8], [0]))
    assert p_values[0, 1] == 1
    assert p_values[0, 2] < 0.001


def test_the_advised_number_of_units_has_the_stated_power():
    units = units_to_settle(0.4, 1 / np.sqrt(10), 10)
    values = np.random.default_rng(0).normal(0.4, 1, (units, TRIALS))
    assert np.mean(paired_test(values, Design([units], [0])).p_value < 0.05) == pytest.approx(0.8, abs=0.03)
