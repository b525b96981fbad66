"""Edges that a selection by outcome may have made."""

import numpy as np
from scipy.special import ndtri
from scipy.stats import false_discovery_control

from lagbench.core.apply_method import apply_method
from lagbench.core.arrays import Bools
from lagbench.core.errors import NotApplicable
from lagbench.core.resolve import resolve
from lagbench.core.series import Series
from lagbench.metrics.decisions import LEVEL

_SPECS = ("granger[lags=1,nominal=true]", "selection_robust[nominal=true]")


def contradicted(series: Series, pairs: Bools, rng: np.random.Generator) -> Bools | None:
    """Which `pairs` Granger finds, while the robust test sees nothing and has under half of its z.

    The second condition keeps a mere lack of power from counting. None if the data cannot tell.
    """
    if series.n_realizations == 1 or series.clock != "time":
        return None
    try:
        naive, robust = (apply_method(resolve("method", spec), series, rng) for spec in _SPECS)
    except NotApplicable:
        return None
    if naive.p_values is None or robust.p_values is None:
        return None
    found = false_discovery_control(naive.p_values[pairs]) <= LEVEL
    weaker = robust.scores[pairs] < -ndtri(naive.p_values[pairs] / 2) / 2
    return np.asarray(found & weaker & (robust.p_values[pairs] > LEVEL))
