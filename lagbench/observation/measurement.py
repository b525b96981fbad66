"""Errors in the values: noise, a shared trend, counting and dropout."""

from dataclasses import replace
from typing import Annotated, Literal

import numpy as np
from pydantic import Field, NonNegativeFloat

from lagbench.core.arrays import Floats, over_observed
from lagbench.core.dataset import Dataset
from lagbench.core.parameters import Share
from lagbench.core.registry import register


@register.observation
def noise(
    data: Dataset,
    *,
    rng: np.random.Generator,
    ratio: NonNegativeFloat = 0.1,
    sd: NonNegativeFloat | None = None,
) -> Dataset:
    """Add white Gaussian noise of `ratio` times each variable's standard deviation, or of a fixed `sd`.

    Parameters
    ----------
    ratio
        The noise's standard deviation, as a share of each variable's own.
    sd
        One standard deviation for all variables, in place of `ratio`.
    """
    values = data.series.values
    scale = ratio * over_observed(np.std, values) if sd is None else sd
    return _with_values(data, values + scale * rng.standard_normal(values.shape))


@register.observation
def trend(
    data: Dataset,
    *,
    rng: np.random.Generator,
    strength: NonNegativeFloat = 1.0,
    shape: Literal["linear", "wave", "walk"] = "linear",
) -> Dataset:
    """Add one unseen driver to all variables, of about `strength` standard deviations. It is no edge.

    All realizations share the driver.

    Parameters
    ----------
    strength
        Each variable takes it with 0.5 to 1.5 times this many of its own standard deviations, and a random
        sign.
    shape
        A "linear" rise, a "wave" of two to five periods, or a random "walk".
    """
    series = data.series
    loadings = rng.choice([-1, 1], series.n_variables) * rng.uniform(0.5, 1.5, series.n_variables)
    moments, moment_of_sample = np.unique(series.sample_times(), return_inverse=True)
    progress = (moments - moments[0]) / (np.ptp(moments) or 1.0)
    match shape:
        case "linear":
            course = progress
        case "wave":
            from lagbench.core.portable import sin

            course = sin(2 * np.pi * (rng.uniform(2, 5) * progress + rng.random()))
        case "walk":
            course = np.cumsum(np.sqrt(np.diff(progress, prepend=0)) * rng.standard_normal(len(moments)))
    driver = course[moment_of_sample]
    driver = (driver - driver.mean()) / (driver.std() or 1.0)
    return _with_values(
        data, series.values + strength * np.outer(driver, loadings * over_observed(np.std, series.values))
    )


@register.observation
def counts(
    data: Dataset,
    *,
    rng: np.random.Generator,
    depth: Annotated[float, Field(gt=0, le=1e9)] = 10.0,
    dispersion: Annotated[float, Field(ge=0, le=100)] = 0.0,
) -> Dataset:
    """Count molecules: Poisson with overall mean `depth`, or negative binomial with `dispersion` above 0.

    A variable with negative values is first shifted up to start at 0.

    Parameters
    ----------
    depth
        The mean count over all variables and samples.
    dispersion
        A count with mean m has the variance m + `dispersion` · m².
    """
    values = data.series.values
    levels = np.nan_to_num(values - np.minimum(np.fmin.reduce(values), 0))
    means = depth * levels / (levels.mean() or 1.0) * data.series.observed.mean()
    if dispersion > np.finfo(float).eps:
        means *= rng.gamma(1 / dispersion, dispersion, means.shape)
    return _with_values(data, rng.poisson(means).astype(np.float64))


@register.observation
def dropout(data: Dataset, *, rng: np.random.Generator, rate: Share = 0.3, bias: Share = 1.0) -> Dataset:
    """Set a share `rate` of the values to 0. With `bias`, a variable's low values drop out more often.

    Parameters
    ----------
    rate
        The mean chance that a value drops out.
    bias
        From 0 to 1: how steeply that chance falls with the value's rank. With 0 it is the same for all.
    """
    values = data.series.values
    ordered = np.sort(values, axis=0)
    midranks = [
        np.searchsorted(column, sample) + np.searchsorted(column, sample, side="right")
        for column, sample in zip(ordered.T, values.T, strict=True)
    ]
    lowness = 1 - np.transpose(midranks) / np.maximum(data.series.observed.sum(axis=0), 1)
    chance = rate + bias * min(rate, 1 - rate) * lowness
    return _with_values(data, np.where(rng.random(values.shape) < chance, 0.0, values))


def _with_values(data: Dataset, values: Floats) -> Dataset:
    return replace(data, series=data.series.with_values(np.where(data.series.observed, values, np.nan)))
