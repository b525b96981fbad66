"""`lb.generate`."""

from collections.abc import Sequence
from typing import Any

from lagbench.core.arguments import several
from lagbench.core.dataset import Dataset
from lagbench.core.resolve import PluginLike, resolve
from lagbench.suites.simulation import Simulation


def generate(
    generator: PluginLike,
    /,
    *,
    seed: int = 0,
    n_steps: int | None = None,
    n_realizations: int | None = None,
    select: PluginLike | None = None,
    arm: str | None = None,
    observe: PluginLike | Sequence[PluginLike] | None = None,
    **parameters: Any,
) -> Dataset:
    """Draw a system and simulate it.

    Parameters
    ----------
    generator
        A function, or a spec such as "var[n_nodes=20]".
    seed
        The same seed gives the same system and the same data.
    n_steps, n_realizations
        The length of each realization, and how many are kept. The defaults are the system's own.
    select
        A selection, which keeps realizations by their outcome.
    arm
        With `select`: "selected" (the default), "control", or for soft selection "corrected" and
        "corrected_control".
    observe
        An observation effect, or several to apply in order.
    **parameters
        The generator's parameters.
    """
    return Simulation(
        resolve("generator", generator, parameters),
        n_steps,
        n_realizations,
        None if select is None else resolve("selection", select),
        arm,
        tuple(resolve("observation", step) for step in several(observe or ())),
    ).dataset(seed)
