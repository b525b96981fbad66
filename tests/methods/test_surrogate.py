import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import lagbench as lb
from lagbench.methods._shared.levels import at_common_level
from tests.methods.known import ar1, assert_pairs_close, linear_chain

KINDS = ["permutation", "shift", "phase"]


def seen_by_the_method(data, **options):
    seen = []

    def spy(series):
        seen.append(series)
        return np.zeros((series.n_variables,) * 2)

    edges = lb.discover("surrogate", data, method=spy, **options)
    assert np.nanmin(edges.p_values) == 1
    return seen


@pytest.mark.parametrize("kind", KINDS)
def test_keeps_the_scores_and_finds_a_true_edge(kind):
    paths = linear_chain(800).reshape(8, 100, 3)
    edges = lb.discover(f"surrogate[method=transfer_entropy[k=8],kind={kind},n=19]", paths)
    assert_pairs_close(edges.scores, lb.discover("transfer_entropy[k=8]", paths).scores)
    assert edges.p_values[0, 1] == edges.p_values[1, 2] == 0.05


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("separately", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_holds_its_level_on_autocorrelated_variables(kind, separately):
    rng = np.random.default_rng(0)
    options = {"method": "correlation[lags=0]", "kind": kind, "n": 19, "separately": separately}
    answers = [lb.discover("surrogate", ar1(rng, 0.8, 6, 60, 8), seed=seed, **options) for seed in range(20)]
    assert 0.025 < np.mean([(edges.p_values <= 0.05).sum() / 56 for edges in answers]) < 0.08


def test_permutation_is_not_fooled_by_a_shared_time_course():
    paths = np.random.default_rng(0).normal(size=(10, 40, 12)) + np.arange(40)[:, None]
    p_values = lb.discover("surrogate", paths, method="correlation").p_values
    assert (p_values <= 0.05).mean() < 0.12


@pytest.mark.parametrize("kind", KINDS)
def test_surrogates_keep_each_variables_values_and_memory(kind):
    paths = np.exp(ar1(np.random.default_rng(0), 0.8, 6, 301, 2) / 4)
    original, changed = (series.values for series in seen_by_the_method(paths, kind=kind, n=1))
    assert (original != changed).mean() > 0.3
    np.testing.assert_array_equal(np.sort(original, axis=0), np.sort(changed, axis=0))
    assert np.corrcoef(changed[1:, 0], changed[:-1, 0])[0, 1] > 0.7


def test_separately_changes_one_source_at_a_time():
    original, *changed = seen_by_the_method(linear_chain(500), n=1, separately=True)
    np.testing.assert_array_equal(
        [(each.values != original.values).any(axis=0) for each in changed], np.eye(3)
    )


@given(st.lists(st.integers(2, 9), min_size=4, max_size=20))
def test_unequal_realizations_are_cut_until_each_has_three_partners(lengths):
    rng = np.random.default_rng(0)
    paths = [rng.normal(size=(length, 2)) for length in lengths]
    series = lb.Series(paths, times=[np.arange(length) for length in lengths])
    original, _ = seen_by_the_method(series, kind="permutation", n=1)
    assert np.unique(original.lengths, return_counts=True)[1].min() >= 4
    for cut, path in zip(original.realizations, at_common_level(series).realizations, strict=True):
        np.testing.assert_array_equal(cut, path[: len(cut)])


def test_the_automatic_kind_does_not_cut_away_most_of_the_data():
    paths = np.split(linear_chain(302), [2, 102, 202])
    assert seen_by_the_method(paths, n=1)[0].lengths.tolist() == [2, 100, 100, 100]


def test_permutation_needs_four_realizations():
    with pytest.raises(lb.NotApplicable, match="needs at least 4; got 1"):
        lb.discover("surrogate[kind=permutation]", linear_chain(50))
