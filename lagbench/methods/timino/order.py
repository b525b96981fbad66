"""The order of the variables within one step."""

import numpy as np
from scipy.special import chdtrc

from lagbench.core.arrays import Bools
from lagbench.core.progress import tracked
from lagbench.methods.timino.equations import Design
from lagbench.methods.timino.hsic import FREEDOM, dependence, rank_polynomials

_ORIENTED = 0.01


def same_time_causes(design: Design) -> Bools:
    """`[source, target]`: the source is earlier in the causal order, and the reverse order does not fit.

    The order puts last, again and again, the variable whose noise depends least on the remaining ones.
    """
    columns, split = design.columns[0], design.columns[0].size
    slopes = np.linalg.solve(design.covariance[split:, split:], design.covariance[split:, :split])
    present = design.samples[:split] - slopes.T @ design.samples[split:]
    covariance = design.covariance[:split, :split] - design.covariance[:split, split:] @ slopes
    ranked = rank_polynomials(present[columns[:, 0]])
    remaining, causes = list(range(len(columns))), np.zeros((len(columns),) * 2, dtype=np.bool_)
    for _ in tracked(range(len(columns) - 1)):
        used, places = columns[remaining].ravel(), columns[: len(remaining)]
        inverse = np.linalg.inv(covariance[np.ix_(used, used)])
        # These take all other variables' terms off the first term of each.
        filters = np.linalg.solve(inverse[places[:, :, None], places[:, None]], inverse[places])[:, 0]
        links = dependence(rank_polynomials(filters @ present[used]), ranked[remaining])
        np.fill_diagonal(links, 0)
        last = links.sum(axis=1).argmin()
        causes[remaining, remaining[last]] = chdtrc(FREEDOM, links[:, last]) < _ORIENTED
        del remaining[last]
    return causes
