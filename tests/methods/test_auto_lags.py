import numpy as np
import pytest

import lagbench as lb


@pytest.mark.parametrize("name", ["bayesian_var", "lasso_granger", "timino", "tree_ensemble"])
def test_an_edge_at_a_long_lag_is_found_by_default(name):
    x = np.random.default_rng(0).normal(size=(600, 5))
    x[4:, 3] += x[:-4, 1]
    assert tuple(lb.discover(name, x).to_frame().iloc[0, :2]) == ("x1", "x3")


def test_the_automatic_lags_stay_within_what_a_method_can_afford():
    x = np.random.default_rng(0).normal(size=(1500, 70))
    for t in range(5, len(x)):
        x[t] += 0.9 * np.roll(x[t - 5], 1)
    assert lb.discover("granger", x).lag_scores.shape[2] == 6
    assert lb.discover("timino", x, instantaneous=False).lag_scores.shape[2] <= 3
