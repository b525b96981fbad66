"""The drunkard's walk: what selection by outcome does to the steps."""

from typing import TYPE_CHECKING

from lagbench.core.errors import InputError
from lagbench.core.resolve import resolve
from lagbench.core.seeding import stream
from lagbench.plot.style import BLUE, GREY, VERMILION, chart, keyed, layer, quantity, rows

if TYPE_CHECKING:
    import altair as alt

_ENDS = ("home", "bar")
_COLOURS = {"apparent": VERMILION, "predicted": BLUE, "true": GREY}


def drunkard(
    n: int = 9, *, p_right: float = 0.5, ends_at: str = "bar", n_walks: int = 1000, seed: int = 0
) -> "alt.TopLevelMixin":
    """Draw the chance of a step right in walks that are kept by their end: apparent, predicted and true.

    Parameters
    ----------
    n
        The number of positions between home and the bar.
    p_right
        The true chance of a step towards the bar.
    ends_at
        Keep the walks that end at "bar", or at "home".
    n_walks
        How many walks to keep.
    seed
        The seed of the walks.
    """
    from lagbench.generators.drunkard import drunkard_transitions
    from lagbench.selection import h_transform, transition_bias
    from lagbench.selection.sampler import sample

    if ends_at not in _ENDS or n_walks < 1:
        raise InputError(
            f"ends_at must be 'home' or 'bar', and n_walks 1 or more; got {ends_at!r}, {n_walks}"
        )
    outcome = _ENDS.index(ends_at)
    system = resolve("generator", "drunkard", {"n": n, "p_right": p_right})(rng=stream(seed, "system"))
    kept = sample(system, n_walks, system.n_steps, seed, resolve("selection", "fate", {"outcome": outcome}))
    true = drunkard_transitions(n, p_right)
    bias = transition_bias(kept, true, predicted=h_transform(true, [outcome * (n + 1)]))
    records = [
        {"position": position, "chance": float(matrix[position, position + 1]), "kind": kind}
        for kind, matrix in zip(_COLOURS, (bias.estimated, bias.predicted, bias.true), strict=True)
        for position in range(1, n + 1)
        if matrix is not None and bias.exposure[position]
    ]
    encoding = {
        "x": quantity("position", f"position (home is 0, the bar {n + 1})", axis={"tickMinStep": 1}),
        "y": quantity("chance", "chance of a step right", scale={"domain": [0, 1]}),
        **keyed("kind", color=_COLOURS),
    }
    layers = [
        layer("line", where="datum.kind == 'true'", strokeDash=[5, 4]),
        layer("line", where="datum.kind == 'predicted'"),
        layer("circle", where="datum.kind == 'apparent'", size=70, opacity=1),
    ]
    title = f"{n_walks:,} walks that ended at {'the bar' if outcome else 'home'}"
    return chart(
        rows(records) | {"title": title, "encoding": encoding, "layer": layers, "width": 400, "height": 260}
    )
