import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from lagbench.methods._shared.regression.f_test import f_test

STATISTICS = np.append(np.logspace(-12, 7, 200), [0, np.inf, np.nan])


@given(st.integers(1, 40), st.sampled_from([3, 99, 100, 101, 994, 20_000, 1_000_000]), st.booleans())
def test_p_values_equal_those_of_scipy_far_into_the_tail(width, freedom, varies):
    freedoms = freedom + np.arange(len(STATISTICS)) * varies
    expected = stats.f.sf(STATISTICS, width, freedoms)
    # scipy rounds freedom / (freedom + F), and so loses digits where there are many samples.
    tolerance = 1e-11 + 2e-16 * freedom
    np.testing.assert_allclose(f_test(STATISTICS, width, freedoms), expected, rtol=tolerance, atol=1e-250)
