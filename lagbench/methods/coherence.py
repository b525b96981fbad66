"""Spectral coherence."""

from typing import Annotated

import numpy as np
from pydantic import Field

from lagbench.core.edge_scores import EdgeScores
from lagbench.core.errors import TooShort
from lagbench.core.registry import register
from lagbench.core.series import Series
from lagbench.methods._shared.levels import at_common_level
from lagbench.methods._shared.size_limits import require_room
from lagbench.methods._shared.sources import from_sources

_SHORTEST = 4
_FEWEST_SEGMENTS = 4


@register.method(
    assumes=["linear", "pairwise", "stationary"],
    directed=False,
    paper="Welch (1967), IEEE Transactions on Audio and Electroacoustics 15:70",
    tune={"segment": [8, 16, 32, 64]},
)
def coherence(series: Series, *, segment: Annotated[int, Field(ge=_SHORTEST)] = 16) -> EdgeScores:
    """Average the squared coherence of two variables over all frequencies.

    Spectra are means over Hann windows that overlap by half and stay within one realization. It needs four
    windows of four samples.

    Parameters
    ----------
    segment
        The samples in a window. Windows shrink to fit short realizations.
    """
    series = at_common_level(series)
    require_room(series.n_variables)
    typical = int(np.median(np.repeat(series.lengths, series.lengths)))
    length = max(_SHORTEST, min(segment, typical, series.n_samples // _FEWEST_SEGMENTS))
    starts = np.concatenate(
        [
            np.arange(start, stop - length + 1, length - length // 2)
            for start, stop in zip(series.bounds[:-1], series.bounds[1:], strict=True)
        ]
    )
    if len(starts) < _FEWEST_SEGMENTS:
        raise TooShort(
            f"the series is too short: coherence needs {_FEWEST_SEGMENTS} segments of {length} samples; "
            f"got {len(starts)}"
        )
    segments = series.standardized().values[np.arange(length)[:, None] + starts]
    window = np.hanning(length + 1)[:-1, None, None]
    spectra = np.fft.rfft(window * segments, axis=0)
    power = np.linalg.norm(spectra, axis=1, keepdims=True)
    # A frequency that holds only rounding error is coherent with nothing.
    spectra /= np.where(power > 1e-9, power, np.inf)
    total = np.zeros((series.source_mask.sum(), series.n_variables))
    for band in spectra:
        total += np.abs(band[:, series.source_mask].conj().T @ band) ** 2
    among = total[:, series.source_mask]
    total[:, series.source_mask] = (among + among.T) / 2
    return EdgeScores(from_sources(series.source_mask, total / len(spectra))).without_self_edges()
