"""Earlier and later states from cells that were each seen only once."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import uniform_filter1d

from lagbench.core.arrays import Bools, Floats
from lagbench.core.series import Series
from lagbench.core.threads import shares
from lagbench.methods._shared.lags import standard_columns, standardize_rows
from lagbench.methods.coupling.screening import ridge_inverse
from lagbench.methods.coupling.state_pairs import within_bulk

_SMOOTHED_HORIZONS = 1.5
# Each gene is moved by this many of its standard deviations, however fast it changes.
_MOVE, _LEAST_CHANGE = 0.42, 1e-6
_POINTS_PER_HORIZON = 8
_VALUES_AT_ONCE = 1_000_000


@dataclass(frozen=True)
class View:
    """`switches[source, row]` explain `later[variable, row]`, given its `own` earlier value if any."""

    switches: Floats
    later: Floats
    own: Floats | None = None

    def slopes(self, sources: Bools) -> Floats:
        """Of a ridge fit of each target on all switches but its own."""
        n_rows, places = self.later.shape[1], np.arange(len(self.switches))
        switches = standardize_rows(self.switches.copy())
        inverse = ridge_inverse(switches @ switches.T / n_rows, n_rows)
        slopes: Floats = inverse @ (switches @ self.later.T / n_rows)
        slopes[:, sources] -= inverse * (slopes[places, np.flatnonzero(sources)] / inverse.diagonal())
        return slopes


def cell_views(series: Series, ahead: int) -> tuple[View, View]:
    """Each cell moved along its lineage, and the lineage's mean course with its own future.

    The cell `ahead` places on is another cell, and knows nothing of this one's own deviation from the
    course. Moving the cell itself back and on by the course's change keeps that deviation on both sides.
    """
    steps, rows = series.sample_steps(), np.arange(series.n_samples)
    remaining = np.repeat(series.lengths, series.lengths) - 1 - steps
    on, back = rows + np.minimum(remaining, ahead), rows - np.minimum(steps, ahead)
    points = rows[steps % max(1, ahead // _POINTS_PER_HORIZON) == 0]
    moved, switches = standard_columns(series), []
    now, then = np.empty((2, series.n_variables, len(points)))
    for share in shares(series.n_variables, max(1, _VALUES_AT_ONCE // series.n_samples)):
        course = _smoothed(moved[share], series, ahead)
        now[share], then[share] = course[:, points], course[:, on[points]]
        change = course[:, on] - course[:, back]
        change *= _MOVE / np.maximum(change.std(axis=1, keepdims=True), _LEAST_CHANGE)
        switches.append(_switches((moved[share] - change / 2)[series.source_mask[share]]))
        moved[share] += change
    # A cell's two states share its deviation, so there a gene would explain itself away.
    return (
        View(np.concatenate(switches), standardize_rows(moved)),
        View(_switches(now[series.source_mask]), standardize_rows(then), standardize_rows(now)),
    )


def mean_course(series: Series, ahead: int) -> Series:
    return series.with_values(_smoothed(standard_columns(series), series, ahead).T)


def _smoothed(columns: Floats, series: Series, ahead: int) -> Floats:
    width, lineages = round(_SMOOTHED_HORIZONS * ahead), np.split(columns, series.bounds[1:-1], axis=1)
    return np.hstack([uniform_filter1d(cells, min(width, cells.shape[1])) for cells in lineages])


def _switches(levels: Floats) -> Floats:
    """From −½ for off to ½ for on, softly."""
    levels = within_bulk(levels)
    for _ in range(2):
        levels = levels * levels * (3 - 2 * levels)
    return levels - 0.5
