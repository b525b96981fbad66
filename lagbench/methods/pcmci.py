"""PCMCI with partial correlations."""

from dataclasses import dataclass, field
from typing import Annotated, Any

import numpy as np
from pydantic import Field, PositiveInt
from scipy.special import betaincinv

from lagbench.core.arrays import Bools, Floats, Ints
from lagbench.core.edge_scores import EdgeScores
from lagbench.core.fields import per_pair
from lagbench.core.registry import register
from lagbench.core.series import Series
from lagbench.core.threads import map_costly, shares
from lagbench.methods._shared.blas import serial_blas
from lagbench.methods._shared.calibration import gives_p_values
from lagbench.methods._shared.lags import by_lag, past_lags, require_rows, strongest
from lagbench.methods._shared.levels import at_common_level
from lagbench.methods._shared.regression.constants import ABSENT
from lagbench.methods._shared.regression.f_test import f_test, overlap
from lagbench.methods._shared.regression.lag_table import Gain, LagTable
from lagbench.methods._shared.sources import in_parts

_LINKS_AT_ONCE = 10_000
_FEWER_PARENTS = "lower pc_alpha or lags"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class LaggedLinks(EdgeScores):
    """Also `[source, target, k]` for lag `horizon + k`: each test, and whether the PC stage kept the link."""

    partial_correlations: Floats = field(metadata=per_pair(0.0))
    link_p_values: Floats | None = field(metadata=per_pair(1.0))
    parents: Bools = field(metadata=per_pair(False))


@register.method(
    assumes=["linear", "stationary", "no hidden causes"],
    paper="Runge et al. (2019), Science Advances 5:eaau4996",
    tune={"lags": [1, 2, 3], "pc_alpha": [0.05, 0.2]},
)
@serial_blas()
def pcmci(
    series: Series,
    *,
    lags: PositiveInt = 3,
    pc_alpha: Annotated[float, Field(gt=0, le=1)] = 0.05,
    horizon: PositiveInt | None = None,
    nominal: bool = False,
) -> LaggedLinks:
    """Select parents by the PC algorithm, then test each link given the parents of both its ends.

    The score is the largest absolute partial correlation over the lags. There are no links within one step.

    Parameters
    ----------
    lags
        Past samples of each variable.
    pc_alpha
        The level at which the first stage removes a candidate parent. Higher keeps more parents.
    """
    series = at_common_level(series)
    back, tests = past_lags(series, lags, horizon), gives_p_values(series, nominal)
    return in_parts(series, lambda part: _links(part, back, pc_alpha, tests))


def _links(series: Series, back: Ints, pc_alpha: float, tests: bool) -> LaggedLinks:
    table = LagTable(series, np.unique([0, *back, *(back[0] + back), *(back[-1] + back)]))
    size, lags, links = series.n_variables, len(back), table.columns(back).ravel()
    allowed = (series.source_mask | np.eye(size, dtype=np.bool_)).repeat(lags, axis=1)
    groups = [np.arange(size)[share] for share in shares(size, max(1, _LINKS_AT_ONCE // len(links)))]
    kept = 3 + pc_alpha * len(links) / 2
    seconds = size * len(links) * (3e-7 + kept**3 * 3e-10)
    chosen = map_costly(
        lambda targets: _select_parents(table, links, targets, allowed[targets], pc_alpha), groups, seconds
    )
    ranked, counts = (np.concatenate(part) for part in zip(*chosen, strict=True))
    ranked = ranked[:, : counts.max()]
    valid = np.arange(ranked.shape[1]) < counts[:, None]
    parents = np.where(valid, links[ranked], ABSENT)
    shifted = np.stack(
        [np.where(valid, table.columns(back + lag).ravel()[ranked], ABSENT) for lag in back], axis=1
    )
    shifted = shifted.reshape(len(links), parents.shape[1])

    def test_links(targets: Ints) -> Gain:
        place, link = np.nonzero(allowed[targets])
        conditions = np.hstack([parents[targets[place]], shifted[link]])
        return table.gain(conditions, links[link, None], targets[place])

    def by_link(parts: tuple[Any, ...], untested: float) -> Any:
        whole = np.full(allowed.shape, untested, parts[0].dtype)
        whole[allowed] = np.concatenate(parts).ravel()
        return whole.reshape(size, size, lags).swapaxes(0, 1)

    n_rows = len(table.rows)
    gain = Gain(*map(by_link, zip(*map_costly(test_links, groups, seconds), strict=True), (0, 1, 0, n_rows)))
    require_rows(n_rows, n_rows - int(gain.freedom.min()) + 1, "conditioning on the parents", _FEWER_PARENTS)
    inflation: Floats | float = 1.0
    if tests and back[0] > 1:
        errors = np.array([table.residuals(target, own[own != ABSENT]) for target, own in enumerate(parents)])
        inflation = overlap(errors[:, None], errors, table.rows, back[0])[0][..., None]
    values = gain.parts / np.sqrt(gain.explained + gain.residual)
    p_values = f_test(gain.explained / gain.residual * gain.freedom, 1, gain.freedom, inflation)
    is_parent = np.zeros((len(links), size), np.bool_)
    is_parent[ranked[valid], np.nonzero(valid)[0]] = True
    best = strongest(values)
    return LaggedLinks(
        np.abs(best),
        series.names,
        p_values=np.minimum(p_values.min(axis=2) * lags, 1) if tests else None,
        signs=best,
        lag_scores=by_lag(np.abs(values), back),
        lag_p_values=by_lag(p_values, back, np.nan) if tests else None,
        partial_correlations=values,
        link_p_values=p_values if tests else None,
        parents=is_parent.reshape(size, lags, size).swapaxes(1, 2),
    )


def _select_parents(
    table: LagTable, links: Ints, targets: Ints, allowed: Bools, alpha: float
) -> tuple[Ints, Ints]:
    """The PC stage. Per target: the places in `links`, strongest first, and how many of them are parents."""
    ranked, counts = np.argsort(~allowed, kind="stable"), allowed.sum(axis=1)
    weakest = np.where(np.arange(len(links)) < counts[:, None], np.inf, -1)
    level = 0
    while level < (width := counts.max()):
        require_rows(len(table.rows), level + 3, "conditioning on the parents", _FEWER_PARENTS)
        owner, place = np.nonzero((np.arange(width) < counts[:, None]) & (counts > level)[:, None])
        others = np.arange(level) + (np.arange(level) >= place[:, None])
        gain = table.gain(
            links[ranked[owner[:, None], others]], links[ranked[owner, place], None], targets[owner]
        )
        square = gain.explained / (gain.explained + gain.residual)
        critical = betaincinv(0.5, gain.freedom[0] / 2, 1 - alpha)
        weakest[owner, place] = np.where(square >= critical, np.minimum(weakest[owner, place], square), -1)
        order = np.arange(len(targets))[:, None], np.argsort(-weakest[:, :width], kind="stable")
        ranked[:, :width], weakest[:, :width] = ranked[order], weakest[order]
        counts, level = (weakest[:, :width] >= 0).sum(axis=1), level + 1
    return ranked, counts
