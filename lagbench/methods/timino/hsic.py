"""A test of independence that is linear in the samples: HSIC on polynomials of the ranks."""

import numpy as np

from lagbench.core.arrays import Floats

_DEGREE = 4
FREEDOM = _DEGREE**2


def rank_polynomials(values: Floats) -> Floats:
    """`[variable, degree, row]`: Legendre polynomials of the ranks in each row, centred, of length 1."""
    from scipy.stats import rankdata

    ranks = (2 * rankdata(values, axis=1) - 1) / values.shape[1] - 1
    features = np.polynomial.legendre.legvander(ranks, _DEGREE)[:, :, 1:].transpose(0, 2, 1).copy()
    features -= features.mean(axis=2, keepdims=True)
    return np.asarray(features / (np.linalg.norm(features, axis=2, keepdims=True) + 1e-9))


def dependence(first: Floats, second: Floats) -> Floats:
    """The statistic of each pair. Under independence it is χ² with `FREEDOM` degrees."""
    n_rows = first.shape[2]
    products = first.reshape(-1, n_rows) @ second.reshape(-1, n_rows).T
    return np.asarray(n_rows * np.sum(products.reshape(len(first), _DEGREE, -1, _DEGREE) ** 2, axis=(1, 3)))
