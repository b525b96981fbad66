"""Evidence of effects that settle within one sample: what the past leaves of two variables goes together."""

import numpy as np
from scipy.special import expit, ndtri

from lagbench.core.arrays import Floats
from lagbench.core.series import Series
from lagbench.methods._shared.lags import standardize_rows
from lagbench.methods._shared.partial_correlations import partial_correlations
from lagbench.methods._shared.sources import from_sources

# Evidence up to this many nats is what chance gives.
_CHANCE = 2.0
# With other targets. An estimate from the sources alone would silence these, if the sources are independent.
_SHRINKAGE = 0.1


def same_step_evidence(series: Series, innovations: Floats) -> tuple[Floats, Floats]:
    """`[source, target]`: log(1 + Bayes factor), shared out between the two directions, and the signs.

    `innovations[variable, row]` is overwritten.
    """
    sources, n_rows = series.source_mask, innovations.shape[1]
    # An edge into a variable that is no source has one possible direction.
    forward = np.ones((sources.sum(), len(sources)))
    forward[:, sources] = expit(_skew_z(innovations[sources]) / 2)
    for row in innovations:
        row[:] = _normal_scores(row)
    partial = partial_correlations(
        standardize_rows(innovations).T, sources, None if sources.all() else _SHRINKAGE
    )
    factors = -(n_rows * np.log1p(-np.minimum(partial**2, 1 - 1e-12)) + np.log(n_rows)) / 2
    evidence = from_sources(sources, 2 * forward * np.logaddexp(0, factors), 0)
    np.fill_diagonal(evidence, 0)
    return evidence, from_sources(sources, partial, 0)


def same_step_share(lagged: Floats, same_step: Floats) -> float:
    """The same step's part of all evidence beyond chance. It counts each pair there twice, hence the half."""
    within, across = (np.maximum(each - _CHANCE, 0).sum() for each in (same_step, lagged))
    return float((within / 2 + 1) / (within / 2 + across + 3))


def _normal_scores(values: Floats) -> Floats:
    """Ranks made Gaussian, so that one burst in all variables does not pass for many edges."""
    _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray(ndtri((counts.cumsum() - (counts - 1) / 2) / (len(values) + 1))[places])


def _skew_z(rows: Floats) -> Floats:
    """z for i → j against j → i (Hyvärinen and Smith 2013), in place.

    With both skewed to the right and correlated, a cause x and its effect y have E[x²y] > E[xy²].
    """
    n_rows, squares = rows.shape[1], standardize_rows(rows) ** 2
    rows *= np.sign(np.vecdot(squares, rows))[:, None]
    third = squares @ rows.T / n_rows
    powers = squares * squares
    sixth = powers @ squares.T / n_rows
    np.multiply(squares, rows, out=powers)
    variance = sixth + sixth.T - 2 * powers @ powers.T / n_rows - (third - third.T) ** 2
    return np.asarray(
        np.sign(rows @ rows.T) * (third - third.T) / np.sqrt(np.maximum(variance, 1e-9) / n_rows)
    )
