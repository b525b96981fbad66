"""The reference pages: each line `<!-- reference: WHAT -->` becomes what the docstrings of WHAT say.

WHAT is a kind of plug-in, `commands`, or a public module.
"""

import inspect
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from importlib import import_module
from typing import Any

from lagbench import EdgeScores, leaderboard
from lagbench.cli._app import _COMMANDS
from lagbench.cli._reading import Reading
from lagbench.core.docstrings import Docstring, declared, docstring_of, plugin_docstring, written_defaults
from lagbench.core.plugin import KINDS, Traits
from lagbench.core.registry import plugins
from lagbench.core.spec import format_value

MARKER = re.compile(r"^<!-- reference: (\S+) -->$", re.MULTILINE)

# Users meet these through `lb.`, which does not export them.
_ALSO_SHOWN = {
    "lagbench": {
        "Traits": Traits,
        "Leaderboard": leaderboard.Leaderboard,
        "Comparison": leaderboard.Comparison,
        "PaperTable": leaderboard.PaperTable,
    }
}
_NEVER_BUILT_BY_USERS = (leaderboard.Leaderboard, leaderboard.Comparison)
_EMPTY = inspect.Parameter.empty


@dataclass(frozen=True)
class Item:
    """One heading of the reference. `parameters` holds each one's name as it is typed, and its default."""

    title: str
    docstring: Docstring
    parameters: dict[str, tuple[str, str]]
    usage: str = ""
    facts: tuple[str, ...] = ()
    is_member: bool = False


def expanded(page: str) -> str:
    return MARKER.sub(lambda found: "\n\n".join(map(_markdown, items_of(found[1]))), page)


@cache
def items_of(what: str) -> list[Item]:
    if what in KINDS:
        return list(_plugins(what))
    return list(_commands() if what == "commands" else _module(what))


def _plugins(kind: str) -> Iterator[Item]:
    for name, plugin in plugins(kind).items():
        if plugin.function.__module__.startswith("lagbench."):
            facts = [f"**{trait.capitalize()}:** {text}" for trait, text in declared(plugin).items()]
            answer = inspect.signature(plugin.function).return_annotation
            if inspect.isclass(answer) and EdgeScores in answer.__mro__[1:]:
                facts.append(f"**Its answer:** {docstring_of(answer).paragraphs[0]}")
            parameters = {key: (key, default) for key, default in written_defaults(plugin).items()}
            yield Item(name, plugin_docstring(plugin), parameters, facts=tuple(facts))


def _commands() -> Iterator[Item]:
    for name in _COMMANDS:
        module = import_module(f"lagbench.cli.{name}")
        function = getattr(module, name, None) or getattr(module, f"{name}_")
        given, parameters, usage = {**inspect.signature(function).parameters}, {}, f"lagbench {name}"
        if given.pop("reading", None):
            given |= inspect.signature(Reading).parameters
        for key, parameter in given.items():
            is_option = parameter.kind is parameter.KEYWORD_ONLY
            typed = f"--{key.replace('_', '-')}" if is_option else key.upper()
            default = parameter.default
            is_shown = default is not _EMPTY and default is not None and default is not False
            parameters[key] = (typed, format_value(default) if is_shown else "")
            if parameter.kind is parameter.VAR_POSITIONAL:
                usage += f" {typed}..."
            elif default is _EMPTY:
                usage += f" {typed} {key.upper()}" if is_option else f" {typed}"
            elif not is_option:
                usage += f" [{typed}]"
        has_options = any(typed.startswith("--") and typed not in usage for typed, _ in parameters.values())
        usage += " [OPTIONS]" * has_options
        yield Item(f"lagbench {name}", docstring_of(function, Reading), parameters, usage)


def _module(path: str) -> Iterator[Item]:
    """Its functions, and then its classes. Constants, type aliases and submodules are left out."""
    module = import_module(path)
    named = {name: getattr(module, name) for name in module.__all__} | _ALSO_SHOWN.get(path, {})
    for name, item in named.items():
        if inspect.isfunction(item):
            yield _callable(name, item, docstring_of(item))
    for name, item in named.items():
        if inspect.isclass(item):
            yield from _class(name, item)


def _class(name: str, kind: type) -> Iterator[Item]:
    bases = [base for base in kind.__mro__[1:] if base.__module__.startswith("lagbench.")]
    docstring = docstring_of(kind, *bases)
    if issubclass(kind, BaseException) or kind in _NEVER_BUILT_BY_USERS or not _parameters(kind):
        yield Item(name, Docstring(docstring.paragraphs, [], []), {})
    else:
        yield _callable(name, kind, docstring)
    for key, member in vars(kind).items():
        if key.startswith("_"):
            continue
        if isinstance(member, property | cached_property):
            yield Item(f"{name}.{key}", docstring_of(member), {}, is_member=True)
        elif inspect.isfunction(member) or isinstance(member, classmethod):
            yield _callable(f"{name}.{key}", getattr(kind, key), docstring_of(getattr(kind, key)))


def _callable(name: str, item: Any, docstring: Docstring) -> Item:
    stars = {inspect.Parameter.VAR_POSITIONAL: "*", inspect.Parameter.VAR_KEYWORD: "**"}
    given = _parameters(item)
    parameters = {each.name: (stars.get(each.kind, "") + each.name, _written(each.default)) for each in given}
    bare = inspect.Signature(
        [each.replace(annotation=_EMPTY, default=_elided(each.default)) for each in given]
    )
    # Attributes describe an object that lagbench makes, so its constructor is of no use.
    usage = "" if "\nAttributes\n" in (inspect.getdoc(item) or "") else f"{name.rpartition('.')[2]}{bare}"
    usage = usage.replace("=Ellipsis", "=…")
    return Item(name, docstring, parameters, usage, is_member="." in name)


def _parameters(item: Any) -> list[inspect.Parameter]:
    if hasattr(item, "model_rebuild"):
        # A pydantic model that is built on first use has no signature until then.
        item.model_rebuild()
    return [each for name, each in inspect.signature(item).parameters.items() if name != "self"]


def _elided(default: Any) -> Any:
    """The entries below a signature give the defaults."""
    return _EMPTY if default is _EMPTY else ...


def _written(default: Any) -> str:
    is_plain = default is None or isinstance(default, str | float | int | tuple)
    return repr(default).replace("'", '"') if is_plain else ""


def _markdown(item: Item) -> str:
    parts = [f"{'###' if item.is_member else '##'} `{item.title}`"]
    if item.usage:
        parts.append(f"```none\n{item.usage}\n```")
    parts += item.docstring.paragraphs
    for names, text in item.docstring.entries_for(item.parameters):
        typed = (item.parameters[name] for name in names)
        term = ", ".join(f"**`{name}`**" + (default and f" = `{default}`") for name, default in typed)
        parts.append(f"{term}\n:   {text}")
    return "\n\n".join([*parts, "\n".join(f"- {fact}" for fact in item.facts)])
