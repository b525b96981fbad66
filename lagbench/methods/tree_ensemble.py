"""GENIE3, and its dynamic form."""

from itertools import product
from math import isqrt
from typing import Annotated, Literal

import numpy as np
from pydantic import Field, PositiveInt

from lagbench.core.arrays import Floats
from lagbench.core.edge_scores import EdgeScores
from lagbench.core.registry import register
from lagbench.core.series import Series
from lagbench.core.threads import map_costly
from lagbench.methods._shared.extra_trees import importances
from lagbench.methods._shared.lag_order import Lags, chosen_lags
from lagbench.methods._shared.lags import past_lags, require_rows, rows_with_context
from lagbench.methods._shared.levels import at_common_level
from lagbench.methods._shared.size_limits import require_room
from lagbench.methods._shared.sources import n_inputs

_Form = Literal["dynamic", "lagged", "static"]

_AUTOMATIC_FORMS: dict[str, _Form] = {"time": "dynamic", "pseudotime": "lagged", "snapshots": "static"}
_AFFORDABLE_COLUMNS = 1000
_FEWEST_TRIED = 12
_SECONDS_PER_CUT_AND_ROW = 2e-8


@register.method(
    assumes=["no hidden causes"],
    accepts=["snapshots"],
    paper="Huynh-Thu and Geurts (2018), Scientific Reports 8:3384",
    departs="Scores are shares of a target's variance. dynGENIE3 scales each target's importances to "
    "sum to 1, and takes the decay from the data's range.",
    tune={"form": ["dynamic", "lagged", "static"], "lags": ["auto", 1]},
)
def tree_ensemble(
    series: Series,
    *,
    form: Literal["auto", _Form] = "auto",
    lags: Lags = "auto",
    horizon: PositiveInt | None = None,
    n_trees: PositiveInt = 50,
    n_tried: PositiveInt | None = None,
    min_split: Annotated[int, Field(ge=2)] = 20,
    rng: np.random.Generator,
) -> EdgeScores:
    """Rank each source by the share of a target's variance that randomised trees explain with it.

    Parameters
    ----------
    form
        "lagged" predicts a target from its own past and that of all sources. "dynamic" first takes out its
        linear decay, which leaves its production. "static" predicts it from the sources' present. "auto" is
        dynamic in true time, lagged in pseudotime, where a decay is ill defined, and else static.
    lags
        Past samples of each variable. "auto" picks 1 to 5 by AICc, and fewer where sources × lags would pass
        1,000.
    n_trees
        The trees for each target.
    n_tried
        The inputs that a node tries. The default is 12, or the root of their number if that is more.
    min_split
        Nodes with fewer samples are not split, since splits on noise blur the ranking. On short series the
        limit is lower: an eighth of the samples.
    """
    series = at_common_level(series).standardized()
    if form == "auto":
        form = _AUTOMATIC_FORMS[series.clock]
    static = form == "static"
    lags = 1 if static else chosen_lags(series, lags, horizon, _AFFORDABLE_COLUMNS // n_inputs(series))
    back = np.zeros(1, np.int64) if static else past_lags(series, lags, horizon)
    rows, size, depth = rows_with_context(series, back[-1]), series.n_variables, len(back)
    n_rows = len(rows)
    require_rows(n_rows, 2 * depth + 4, "growing trees")
    require_room(size)
    features = np.empty((size * depth, n_rows))
    for feature, (column, lag) in zip(features, product(series.values.T, back), strict=True):
        feature[:] = column[rows - lag]
    widest = (int(series.source_mask.sum()) + 1) * depth
    n_tried = min(widest, n_tried or max(_FEWEST_TRIED, isqrt(widest)))
    streams = rng.spawn(size)

    def explained(target: int) -> Floats:
        usable = series.source_mask.copy()
        usable[target] = not static
        response = series.values[rows, target]
        response -= response.mean()
        if form == "dynamic":
            own = features[target * depth : (target + 1) * depth].T.copy()
            own -= own.mean(axis=0)
            response -= own @ np.linalg.lstsq(own, response)[0]
            del own
        columns = np.flatnonzero(np.repeat(usable, depth))
        smallest = min(min_split, max(2, n_rows // 8))
        removed = importances(features, columns, response, n_trees, n_tried, smallest, streams[target])
        # The floor keeps rounding error from counting as signal where the decay explains everything.
        shares: Floats = removed.reshape(size, depth).sum(axis=1) / (response @ response + 1e-20 * n_rows)
        return shares

    seconds = _SECONDS_PER_CUT_AND_ROW * size * n_trees * n_tried * n_rows
    return EdgeScores(np.column_stack(map_costly(explained, range(size), seconds))).without_self_edges()
