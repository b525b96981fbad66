"""A plug-in, and a plug-in together with its parameters."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

# A method's own environment imports this module, and may lack what `parameters` and `spec` need.
if TYPE_CHECKING:
    from lagbench.core.parameters import Signature

Accepted = Literal["holes", "snapshots"]
Bounds = tuple[float | None, float | None]
Guess = float | Literal["density"] | None


@dataclass(frozen=True)
class Kind:
    """Where the built-in plug-ins of a kind live, and what the pipeline passes to them."""

    package: str
    n_inputs: int


KINDS = {
    "method": Kind("lagbench.methods", 1),
    "generator": Kind("lagbench.generators", 0),
    "graph": Kind("lagbench.generators.graphs", 1),
    "selection": Kind("lagbench.selection", 1),
    "observation": Kind("lagbench.observation", 1),
    "metric": Kind("lagbench.metrics", 2),
}


@dataclass(frozen=True)
class Traits:
    """What a plug-in declares about itself, as keywords of `lb.register`.

    Parameters
    ----------
    assumes, paper
        What a method takes for granted, and where it was published. The report shows both.
    accepts
        Whether a method takes "holes" (NaN) and "snapshots" (samples in no order) as they are.
    directed
        False if a method's scores are symmetric.
    control
        The method is a baseline that real methods must beat.
    ours
        The method is by those who made the benchmark. The report says so beside its name.
    developed_on
        The data on which a method's form or defaults were chosen. The report shows it.
    departs
        How a method differs from its paper. The report shows it.
    tune
        The grid that a method offers for tuning, as in `{"lags": [1, 2, 3]}`.
    best
        Which value of a metric is best: "high", "low" or a target value.
    bounds
        A metric's lowest and highest value, with None for an open end. Intervals use them.
    guess
        What a missing answer scores if tied scores alone have no value in a metric: a number, or "density"
        for the share of edges.
    arms
        The arms that a selection offers.
    """

    assumes: Sequence[str] = ()
    accepts: Sequence[Accepted] = ()
    directed: bool = True
    paper: str = ""
    control: bool = False
    ours: bool = False
    developed_on: str = ""
    departs: str = ""
    tune: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    best: Literal["high", "low"] | float = "high"
    bounds: Bounds = (None, None)
    guess: Guess = None
    arms: Sequence[str] = ("selected", "control")


@dataclass(frozen=True, eq=False)
class Plugin:
    """A function of one kind. `origin` is the target that loads it in another process, if one does."""

    kind: str
    name: str
    function: Callable[..., Any]
    traits: Traits = Traits()
    origin: str | None = None

    @property
    def summary(self) -> str:
        """The first paragraph of the docstring."""
        described = getattr(self.function, "func", self.function)
        return " ".join((inspect.getdoc(described) or "").split("\n\n")[0].split())

    @cached_property
    def signature(self) -> "Signature":
        from lagbench.core.parameters import read_signature

        return read_signature(self.function, KINDS[self.kind].n_inputs, f"{self.kind} {self.name}")

    def __reduce__(self) -> tuple[Any, ...]:
        return Plugin, (self.kind, self.name, self.function, self.traits, self.origin)


@dataclass(frozen=True, eq=False)
class Configured:
    """A plug-in with checked parameters, ready to call. As text it is a label in spec syntax."""

    plugin: Plugin
    parameters: Mapping[str, Any] = field(default_factory=dict)

    def __call__(self, *inputs: Any, rng: np.random.Generator | None = None) -> Any:
        seeded = {"rng": rng} if self.plugin.signature.takes_rng else {}
        return self.plugin.function(*inputs, **self.parameters, **seeded)

    def __str__(self) -> str:
        from lagbench.core.spec import Spec

        # This text is published as a label, so it does not show where a file lies.
        shown = {
            key: value.name if isinstance(value, Path) else value for key, value in self.parameters.items()
        }
        return str(Spec(self.plugin.name, shown))

    @property
    def settings(self) -> dict[str, Any]:
        """Every parameter, the defaults included."""
        declared = self.plugin.signature.parameters.values()
        return {
            item.name: item.default for item in declared if item.default is not inspect.Parameter.empty
        } | {**self.parameters}


def is_built_in(plugin: Configured) -> bool:
    """Whether it, and every plug-in among its parameters, is lagbench's own."""
    nested = (value for value in plugin.parameters.values() if isinstance(value, Configured))
    # What runs in another environment is other authors' code, and an object stands in for it.
    own = plugin.plugin.origin == plugin.plugin.name and inspect.isfunction(plugin.plugin.function)
    return own and plugin.plugin.function.__module__.startswith("lagbench.") and all(map(is_built_in, nested))
