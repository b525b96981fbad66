"""What all lags of a source add to the fit of a target. Each table here starts with lag 0."""

from typing import Any

import numpy as np

from lagbench.core.arrays import Bools, Floats, Ints, off_diagonal
from lagbench.methods._shared.regression.lag_table import Gain, LagTable

# What is left of a covariance has half the digits.
_ROUNDING = 1e-12


def add_one_block(table: LagTable, sources: Bools) -> Gain:
    """`[source, target]`: add the source's past to the target's own."""
    past = table.columns(table.lags[1:])
    targets, causes = np.nonzero(off_diagonal(len(past)) & sources)
    gain = table.gain(past[targets], past[causes], targets)
    return _laid_out(len(past), ((causes, targets), gain))


def drop_one_block(table: LagTable, sources: Bools) -> Gain:
    """`[source, target]`: add the source's past to that of the other sources and of the target."""
    if sources.all():
        return _among_all(table, *table.whitener())
    inside, outside = np.flatnonzero(sources), np.flatnonzero(~sources)
    inner = table.of_variables(inside)
    fit = inner.whitener()
    return _laid_out(
        len(sources),
        (np.ix_(inside, inside), _among_all(inner, *fit)),
        (np.ix_(inside, outside), _into_others(table, fit[0], inside, outside)),
    )


def _among_all(table: LagTable, whitener: Floats, loadings: Floats, residual: Floats) -> Gain:
    size, width = table.n_variables, len(table.lags) - 1
    blocks = whitener.reshape(width, size, -1).transpose(1, 0, 2)
    coefficients = (whitener @ loadings).reshape(width, size, size).transpose(1, 0, 2)
    roots = np.asarray(np.linalg.qr(blocks.mT, mode="r")).mT
    explained = np.square(np.linalg.inv(roots) @ coefficients).sum(axis=1)
    parts = coefficients / np.sqrt(np.vecdot(roots, roots))[..., None]
    freedom = np.full((size, size), len(table.rows) - size * width - 1)
    return Gain(explained, np.broadcast_to(residual, (size, size)), parts.transpose(0, 2, 1), freedom)


def _into_others(table: LagTable, whitener: Floats, sources: Ints, targets: Ints) -> Gain:
    """Each target borders the one fit on the sources with its own past."""
    width, own = len(table.lags) - 1, table.columns(table.lags)[targets]
    loadings = (
        whitener.T @ table.covariance[table.columns(table.lags[1:])[sources].T.ravel()[:, None], own[:, None]]
    )
    left = table.covariance[own[:, :, None], own[:, None]] - loadings.mT @ loadings
    left += _ROUNDING * np.eye(width + 1)
    corner = np.linalg.inv(left[:, 1:, 1:])
    memory = corner @ left[:, 1:, :1]
    residual = np.maximum(left[:, 0, 0] - (left[:, :1, 1:] @ memory)[:, 0, 0], _ROUNDING)
    slopes = (whitener @ loadings).reshape(len(targets), width, len(sources), -1).transpose(2, 0, 1, 3)
    coefficients = slopes[..., :1] - slopes[..., 1:] @ memory
    blocks = whitener.reshape(width, len(sources), -1).transpose(1, 0, 2)
    spreads = (blocks @ blocks.mT)[:, None] + slopes[..., 1:] @ corner @ slopes[..., 1:].mT
    spreads *= 1 + _ROUNDING * np.eye(width)
    explained = (coefficients * np.linalg.solve(spreads, coefficients)).sum(axis=(2, 3))
    parts = coefficients[..., 0] / np.sqrt(spreads.diagonal(axis1=2, axis2=3))
    freedom = np.full(explained.shape, len(table.rows) - (len(sources) + 1) * width - 1)
    return Gain(explained, np.broadcast_to(residual, explained.shape), parts, freedom)


def _laid_out(size: int, *pieces: tuple[Any, Gain]) -> Gain:
    """Put each gain in its place. Pairs that none covers gain nothing."""
    shape = (size, size)
    whole = Gain(
        np.zeros(shape),
        np.ones(shape),
        np.zeros((*shape, pieces[0][1].parts.shape[-1])),
        np.full(shape, pieces[0][1].freedom.max()),
    )
    for place, gain in pieces:
        for array, part in zip(whole, gain, strict=True):
            array[place] = part
    return whole
