"""F tests whose residuals are correlated in time because their horizons overlap."""

from math import gamma

import numpy as np
from scipy import special

from lagbench.core.arrays import Floats, Ints

# Within these, Hill's approximation is exact but for rounding.
_LARGE_FREEDOM, _SMALL_EFFECT = 100, 0.1


def overlap(sources: Floats, residuals: Floats, rows: Ints, horizon: int) -> tuple[Floats, Floats]:
    """`[source, target]`: the mean and the effective degrees of freedom of F where there is no edge.

    `sources[variable, k, row]` are the tested columns, and `residuals[variable, row]` the targets' errors,
    correlated over fewer than `horizon` steps. F is then a weighted sum of squares, whose first two moments
    are matched (Bartlett's formula for the weights, Satterthwaite's for the sum).
    """
    from scipy import fft

    size, width, _ = sources.shape
    length = fft.next_fast_len(int(rows[-1]) + horizon, real=True)

    def spectrum(samples: Floats) -> np.ndarray:
        # The rows that realizations lose to the lags stay 0, and keep the realizations apart.
        spaced = np.zeros((*samples.shape[:-1], length))
        spaced[..., rows] = samples
        return np.asarray(fft.rfft(spaced))

    echo = fft.irfft(np.abs(spectrum(residuals)) ** 2, length)[:, :horizon]
    echo = echo[:, 1:] / np.maximum(echo[:, :1], np.finfo(float).tiny)
    mean, square = np.empty((2, size, size))
    for source, block in enumerate(sources):
        waves = spectrum(np.linalg.qr(block.T).Q.T)
        memory = fft.irfft((waves[:, None] * waves.conj()).real, length)[..., 1:horizon]
        weights = np.eye(width)[..., None] + 2 * memory @ echo.T
        mean[source], square[source] = np.trace(weights) / width, np.square(weights).sum(axis=(0, 1))
    # An estimate below 1 would make overlap a gain in evidence, and can even be negative.
    return np.maximum(mean, 1.0), np.clip((mean * width) ** 2 / square, 1, width)


def f_test(statistic: Floats, width: Floats | int, freedom: Ints, inflation: Floats | float = 1.0) -> Floats:
    statistic, spare = statistic / inflation, freedom / inflation
    if not isinstance(width, int) or (least := spare.min()) < _LARGE_FREEDOM:
        return np.asarray(special.fdtrc(width, spare, statistic))
    spare = least if least == spare.max() else spare
    ratio = statistic * (width / spare)
    p_values = _tail_of_small_effects(np.minimum(np.abs(ratio), _SMALL_EFFECT), width, spare / 2)
    rest = ~((ratio >= 0) & (ratio < _SMALL_EFFECT))
    spare = np.broadcast_to(spare, rest.shape)[rest] if spare.ndim else spare
    p_values[rest] = special.fdtrc(width, spare, statistic[rest])
    return p_values


def _tail_of_small_effects(ratio: Floats, width: int, half: Floats) -> Floats:
    """Several times as fast as scipy. `half` is half of the degrees of freedom.

    `ratio` is the explained variance over the residual one. A width of 1 is Student's t, which Hill (1970,
    CACM 13:617) turns into a normal variate. Each two further columns add a term of a series.
    """
    gain = np.log1p(ratio)
    p_values = np.zeros(ratio.shape)
    if width % 2:
        a = 2 * half - 0.5
        b, y = 48 * a * a, a * gain
        stretch = (y + 3 - (((0.4 * y + 3.3) * y + 24) * y + 85.5) / (0.8 * y * y + (100 + b))) / b + 1
        p_values = special.erfc(stretch * np.sqrt(y / 2))
    if width > 1:
        explained, term = ratio / (1 + ratio), np.exp(-half * gain)
        if width % 2:
            term *= np.sqrt(explained) * (special.poch(half, 0.5) / gamma(1.5))
        for step in range(width % 2, width, 2):
            p_values += term
            term *= explained * ((2 * half + step) / (step + 2))
    return np.minimum(p_values, 1)
