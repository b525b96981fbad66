"""A test of edges that selection by outcome cannot fool."""

import numpy as np
from pydantic import PositiveInt
from scipy.special import expit, ndtr

from lagbench.core.arrays import Bools, Floats
from lagbench.core.edge_scores import EdgeScores
from lagbench.core.registry import register
from lagbench.core.series import Series
from lagbench.methods._shared.blas import serial_blas
from lagbench.methods._shared.calibration import gives_p_values
from lagbench.methods._shared.levels import at_common_level
from lagbench.methods.selection_robust.linear import LinearTest, linear_test
from lagbench.methods.selection_robust.suspects import causes_of, suspects_of
from lagbench.methods.selection_robust.swaps import swap_test
from lagbench.methods.selection_robust.transitions import FEWEST_AT_A_STEP, Transitions

# Selection moves the mean of a short realization as a baseline would.
_SHORTEST_WITH_BASELINE = 50
# The squared z of a same-step dependence that is as likely real as not.
_EVEN_ODDS = 4.0


@register.method(
    assumes=["linear", "one lag", "independent noise", "no hidden causes"],
    paper="after Doob's h-transform, and Liang and Qin (2000), JRSS B 62:773",
    ours=True,
    developed_on="Other seeds of the selection scenarios, and selected autoregressions.",
    tune={"horizon": [None, 1, 2]},
)
@serial_blas()
def selection_robust(
    series: Series, *, horizon: PositiveInt | None = None, nominal: bool = False, rng: np.random.Generator
) -> EdgeScores:
    """Test whether a source's past tells of a target, given the past and the present of all the others.

    Selection by end point, fate or survival leaves this independence as it is, whatever the rule.

    Parameters
    ----------
    horizon
        How many samples back the past lies. The default is the series' own. Beyond 1 there are no p-values.
    nominal
        Give p-values even where they do not keep their level.
    """
    if series.n_samples >= _SHORTEST_WITH_BASELINE * series.n_realizations:
        series = at_common_level(series)
    moves = Transitions.of(series, horizon, rng)
    test = linear_test(moves, series.source_mask)
    # Conditioning on the source's present costs power. That is won back where the two share nothing in it.
    spared = test.overlap * expit((_EVEN_ODDS - test.same_step**2) / 2)
    scores = (test.edge + spared * test.same_step) / np.sqrt(1 - spared * (2 * test.overlap - spared))
    pooled = series.n_realizations < FEWEST_AT_A_STEP
    tests = gives_p_values(series, nominal, needs_stationarity=pooled) and (moves.ahead == 1 or nominal)
    p_values = _p_values(moves, test, series.source_mask) if tests else None
    return EdgeScores(np.abs(scores), p_values=p_values, signs=scores).without_self_edges()


def _p_values(moves: Transitions, test: LinearTest, sources: Bools) -> Floats:
    """The linear test is biased by an h that is far from Gaussian, so the suspects get the exact one."""
    z, suspects = test.edge.copy(), suspects_of(moves, test, sources)
    if len(suspects) > 1:
        exact = swap_test(moves, causes_of(suspects, test, sources), suspects)
        if exact is not None:
            z[np.ix_(suspects, suspects)] = exact[: len(suspects)]
    return np.asarray(2 * ndtr(-np.abs(z)))
