"""What docstrings and traits say, in parts that `lagbench list` and the manual lay out."""

import inspect
from collections.abc import Collection
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from docstring_parser import numpydoc

from lagbench.core.arguments import several
from lagbench.core.parameters import REQUIRED
from lagbench.core.plugin import KINDS, Plugin
from lagbench.core.spec import format_value

Entry = tuple[tuple[str, ...], str]


@dataclass(frozen=True)
class Docstring:
    """Its `own` entries, and those that it `shares` with others. One entry may describe several names."""

    paragraphs: list[str]
    own: list[Entry]
    shares: list[Entry]

    def entries_for(self, parameters: Collection[str]) -> list[Entry]:
        """The entries of these parameters, in their order. One that nothing describes has an empty text."""
        entry_of = {name: entry for entry in (*self.shares, *self.own) for name in entry[0]}
        grouped: dict[Entry, list[str]] = {}
        for name in parameters:
            grouped.setdefault(entry_of.get(name, ((name,), "")), []).append(name)
        return [(tuple(names), text) for (_, text), names in grouped.items()]


def docstring_of(item: Any, *shared_with: Any) -> Docstring:
    """Read a numpydoc docstring. Those of `shared_with` describe the parameters that it leaves out."""
    parsed = numpydoc.parse(inspect.getdoc(item))
    own = [
        (tuple(name.strip(" *") for name in entry.arg_name.split(",")), _one_line(entry.description or ""))
        for entry in parsed.params
    ]
    paragraphs = [_one_line(part) for part in (parsed.description or "").split("\n\n") if part.strip()]
    shares = [entry for other in reversed(shared_with) for entry in docstring_of(other).own]
    return Docstring(paragraphs, own, shares)


def plugin_docstring(plugin: Plugin) -> Docstring:
    """The parameters that built-in plug-ins share are described once, in the docstring of their package."""
    function, package = getattr(plugin.function, "func", plugin.function), KINDS[plugin.kind].package
    is_built_in = function.__module__.startswith(f"{package}.")
    return docstring_of(function, *([import_module(package)] if is_built_in else []))


def written_defaults(plugin: Plugin) -> dict[str, str]:
    """Each parameter's default as a spec holds it, and "…" for one that has none."""
    return {
        name: "…" if parameter.default is REQUIRED else format_value(parameter.default)
        for name, parameter in plugin.signature.parameters.items()
    }


def declared(plugin: Plugin) -> dict[str, str]:
    """The traits that apply to the plug-in's kind and say something, in words."""
    traits, said = plugin.traits, {}
    if plugin.kind == "method":
        marks = ["baseline"] * traits.control + ["ours: by the makers of lagbench"] * traits.ours
        said = {
            "role": "; ".join(["directed" if traits.directed else "undirected", *marks]),
            "assumes": ", ".join(several(traits.assumes)) or "nothing declared",
            "accepts": ", ".join(several(traits.accepts)),
            "tuning grid": ", ".join(f"{name}={format_value(grid)}" for name, grid in traits.tune.items()),
            "developed on": traits.developed_on,
            "departs from its paper": traits.departs,
        }
    if plugin.kind == "metric":
        said = {"best": str(traits.best)}
    if plugin.kind == "selection":
        said = {"arms": ", ".join(traits.arms)}
    return {trait: text for trait, text in (said | {"paper": traits.paper}).items() if text}


def _one_line(text: str) -> str:
    return " ".join(text.split())
