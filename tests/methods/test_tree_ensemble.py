import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.ensemble import ExtraTreesRegressor

import lagbench as lb
from lagbench.methods._shared.extra_trees import importances


def test_importances_equal_those_of_scikit_learn_in_the_mean():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(400, 5))
    y = x[:, 0] * x[:, 1] + np.sin(2 * x[:, 2]) + 0.3 * rng.normal(size=400)
    ours = importances(x.T.copy(), np.arange(5), y, 1000, 2, 10, rng) / len(y)
    forest = ExtraTreesRegressor(300, max_features=2, min_samples_split=10, random_state=0).fit(x, y)
    theirs = np.mean([tree.tree_.compute_feature_importances(normalize=False) for tree in forest], axis=0)
    np.testing.assert_allclose(ours, theirs, atol=0.015)


@given(seed=st.integers(0, 99), n_rows=st.integers(2, 60), n_tried=st.integers(1, 3))
def test_full_trees_explain_all_variance_with_usable_features_alone(seed, n_rows, n_tried):
    rng = np.random.default_rng(seed)
    features, y = rng.normal(size=(4, n_rows)), rng.normal(size=n_rows)
    features[1] = 7.0
    removed = importances(features, np.array([0, 1, 3]), y, 3, n_tried, 2, rng)
    assert removed.sum() == pytest.approx(n_rows * y.var())
    assert removed[1] == removed[2] == 0


@pytest.mark.parametrize(("form", "lag"), [("dynamic", 1), ("lagged", 1), ("static", 0)])
def test_finds_an_edge_that_has_no_correlation(form, lag):
    x = np.random.default_rng(0).normal(size=(500, 4))
    x[:, 2] += np.roll(x[:, 1], lag) ** 2
    assert tuple(lb.discover("tree_ensemble", x, form=form).to_frame().iloc[0, :2]) == ("x1", "x2")


def test_the_answer_does_not_depend_on_the_threads(monkeypatch):
    x, answers = np.random.default_rng(0).normal(size=(500, 4)), []
    for threads in "13":
        monkeypatch.setenv("LAGBENCH_THREADS", threads)
        answers.append(lb.discover("tree_ensemble", x).scores)
    np.testing.assert_array_equal(*answers)


@pytest.mark.parametrize("observe", [None, "discretize"])
def test_rounding_does_not_choose_between_equal_cuts(observe):
    series = lb.generate("var", n_nodes=8, n_steps=100, observe=observe).series
    rounded = series.with_values(series.values * (1 + 1e-14 * np.sin(1000 * series.values)))
    first, second = (lb.discover("tree_ensemble", each).scores for each in (series, rounded))
    np.testing.assert_allclose(first, second, rtol=1e-9)
