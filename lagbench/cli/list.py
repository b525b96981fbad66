"""`lagbench list`."""

import shutil
import textwrap
import warnings
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING

from lagbench.core.errors import LagbenchError, LagbenchWarning, unknown_name

if TYPE_CHECKING:
    from lagbench.core.plugin import Plugin
    from lagbench.public import Source

_WIDEST = 110


def list_(what: str | None = None, /) -> None:
    """Show what is registered, with parameters and assumptions.

    Parameters
    ----------
    what
        methods, generators, graphs, selections, observations, metrics, suites or data; or a name,
        such as granger, which also explains each parameter. Without it, all names.
    """
    from lagbench import public
    from lagbench.core.plugin import KINDS
    from lagbench.core.registry import lookup, plugins
    from lagbench.suites.loading import suite_names

    others: dict[str, Callable[[], Iterable[str]]] = {"suites": suite_names, "data": public.catalogue}

    def names(group: str) -> list[str]:
        return list(others[group]() if group in others else plugins(group.removesuffix("s")))

    groups = [*(f"{kind}s" for kind in KINDS), *others]
    if what is None:
        for group in groups:
            _show(group, [", ".join(names(group))])
        print("For parameters and assumptions, give a kind or a name: lagbench list granger")
        return
    chosen = [(group, name) for group in groups if group in (what, f"{what}s") for name in names(group)]
    if not (chosen := chosen or [(group, what) for group in groups if what in names(group)]):
        raise unknown_name(
            "kind or name", what, [name for group in groups for name in (group, *names(group))]
        )
    for group, name in chosen:
        if group == "suites":
            _show_suite(name)
        elif group == "data":
            _show(public.PREFIX + name, _source_details(public.catalogue()[name]))
        else:
            _show(name, list(_details(lookup(group.removesuffix("s"), name), in_full=name == what)))


def _source_details(source: "Source") -> list[str]:
    return [
        f"{'Measured' if source.real else 'Simulated'}. {source.summary}",
        f"sets: {', '.join(source.sets)}",
        *(f"{name}: {getattr(source, name)}" for name in ("protocol", "trust", "licence", "citation")),
    ]


def _details(plugin: "Plugin", in_full: bool) -> Iterator[str]:
    from lagbench.core.docstrings import declared, plugin_docstring, written_defaults

    settings = {name: f"{name}={default}" for name, default in written_defaults(plugin).items()}
    if in_full:
        docstring = plugin_docstring(plugin)
        yield from docstring.paragraphs
        for names, text in docstring.entries_for(settings):
            yield ", ".join(settings[name] for name in names) + (text and f": {text}")
    else:
        yield plugin.summary
        if settings:
            yield f"parameters: {', '.join(settings.values())}"
    for trait, text in declared(plugin).items():
        yield f"{trait}: {text}"


def _show_suite(name: str) -> None:
    from lagbench.suites.loading import load_suite

    try:
        suite = load_suite(name)
    except LagbenchError as error:
        warnings.warn(str(error), LagbenchWarning, stacklevel=1)
        return
    size = f"version {suite.version or 'none'}, {len(suite.methods)} methods, {suite.seeds} seeds"
    _show(name, [suite.description, size, f"scenarios: {', '.join(each.name for each in suite.scenarios)}"])


def _show(heading: str, lines: list[str]) -> None:
    width = min(shutil.get_terminal_size().columns, _WIDEST)
    wrapped = (
        textwrap.fill(line, width, initial_indent="    ", subsequent_indent="      ")
        for line in lines
        if line
    )
    print(heading, *wrapped, "", sep="\n")
