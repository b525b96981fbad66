"""The plug-ins known by name: built in, installed by entry point, or registered in this process."""

from __future__ import annotations

import pkgutil
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from importlib import import_module
from importlib.metadata import EntryPoint, entry_points
from importlib.util import find_spec
from math import inf
from typing import TYPE_CHECKING, Any, Literal, TypedDict, TypeVar, get_args, overload

from lagbench.core.arguments import several
from lagbench.core.errors import InputError, LagbenchWarning, unknown_name
from lagbench.core.plugin import KINDS, Accepted, Bounds, Guess, Plugin, Traits

if TYPE_CHECKING:
    from typing import Unpack

_Function = TypeVar("_Function", bound=Callable[..., Any])

_MARK = "__lagbench_plugin__"
_registered: dict[str, dict[str, Plugin]] = {kind: {} for kind in KINDS}
_built_in: dict[str, dict[str, Plugin]] = {kind: {} for kind in KINDS}


class _Declared(TypedDict, total=False):
    assumes: Sequence[str]
    accepts: Sequence[Accepted]
    directed: bool
    paper: str
    control: bool
    ours: bool
    developed_on: str
    departs: str
    tune: Mapping[str, Sequence[Any]]
    best: Literal["high", "low"] | float
    bounds: Bounds
    guess: Guess
    arms: Sequence[str]


class _Registrar:
    """A decorator, with or without arguments, that registers a function and returns it unchanged."""

    def __init__(self, kind: str) -> None:
        self.kind = kind

    @overload
    def __call__(
        self, function: _Function, /, *, name: str = "", **traits: Unpack[_Declared]
    ) -> _Function: ...
    @overload
    def __call__(
        self, /, *, name: str = "", **traits: Unpack[_Declared]
    ) -> Callable[[_Function], _Function]: ...
    def __call__(self, function: Any = None, /, *, name: str = "", **traits: Unpack[_Declared]) -> Any:
        if function is None:
            return lambda function: self(function, name=name, **traits)
        for key in traits.keys() - _Declared.__annotations__.keys():
            raise unknown_name("trait", key, _Declared.__annotations__)
        for word in set(several(traits.get("accepts", ()))) - set(get_args(Accepted)):
            raise unknown_name("kind of data to accept:", word, get_args(Accepted))
        name = name or function.__name__
        plugin = Plugin(self.kind, name, function, _checked(Traits(**traits), name))
        if function.__module__.startswith("lagbench."):
            _built_in[self.kind][name] = plugin = replace(plugin, origin=name)
        else:
            _registered[self.kind][name] = plugin
        setattr(function, _MARK, (self.kind, name, plugin.traits, plugin.origin))
        return function


def _checked(traits: Traits, name: str) -> Traits:
    """An infinite bound becomes None, since results keep the bounds as JSON."""
    try:
        low, high = (None if end is None or abs(end) == inf else float(end) for end in traits.bounds)
        if not (-inf if low is None else low) < (inf if high is None else high):
            raise ValueError
    except (TypeError, ValueError):
        raise InputError(
            f"the bounds of {name} must be (lowest, highest), with None for an open end; "
            f"got {traits.bounds!r}"
        ) from None
    guess = traits.guess
    if guess not in (None, "density") and not (isinstance(guess, int | float) and abs(guess) < inf):
        raise InputError(f'the guess of {name} must be a number or "density"; got {guess!r}')
    return replace(traits, bounds=(low, high), guess=float(guess) if isinstance(guess, int) else guess)


class register:  # noqa: N801 - read as a namespace: @register.method
    """Decorators that make a function known by name, and declare its `Traits`.

    There is one for each kind of plug-in: `method`, `generator`, `graph`, `selection`, `observation` and
    `metric`. Write `@lb.register.method`, or give keywords, as in `@lb.register.method(directed=False)`. The
    keywords are the traits, and `name` for another name than the function's. The function stays as it is.
    """

    method = _Registrar("method")
    generator = _Registrar("generator")
    graph = _Registrar("graph")
    selection = _Registrar("selection")
    observation = _Registrar("observation")
    metric = _Registrar("metric")


def registered_here() -> list[Plugin]:
    """The user's plug-ins of this process, which another process does not know by name."""
    return [plugin for by_name in _registered.values() for plugin in by_name.values()]


def is_registered(function: Callable[..., Any]) -> bool:
    return hasattr(function, _MARK)


def plugin_from(kind: str, function: Callable[..., Any], origin: str | None = None) -> Plugin:
    """Wrap any function, keeping the name and traits that `register` gave it."""
    if not callable(function):
        raise InputError(f"a {kind} must be a function or the name of one; got {type(function).__name__}")
    marked_kind, name, traits, is_ours = getattr(function, _MARK, (kind, "", Traits(), None))
    if marked_kind != kind:
        raise InputError(f"{name} is a {marked_kind}, not a {kind}")
    if is_ours:
        plugin = _built_in[kind][name]
        if plugin.function is function:
            return plugin
        # functools.wraps copies the mark to a user's wrapper, which is a plug-in of its own.
        name = ""
    named = getattr(function, "func", function)
    return Plugin(kind, name or getattr(named, "__name__", type(named).__name__), function, traits, origin)


def built_in(kind: str, name: str) -> Plugin | None:
    """lagbench's own plug-in of this name, if there is one."""
    if name not in _built_in[kind]:
        _import_built_in(kind, name)
    return _built_in[kind].get(name)


def lookup(kind: str, name: str) -> Plugin:
    """Find a plug-in by name. A built-in name always means the built-in plug-in."""
    if plugin := built_in(kind, name) or _registered[kind].get(name):
        return plugin
    if name in installed(kind):
        return _load_entry_point(kind, installed(kind)[name])
    advice = f" (see `lagbench list {kind}s`), or name a file, as in mine.py:{name}"
    raise unknown_name(kind, name, [*_built_in[kind], *_registered[kind], *installed(kind)], advice)


def plugins(kind: str) -> dict[str, Plugin]:
    """Every plug-in of a kind, by name. An installed one that fails to load is left out with a warning."""
    if kind not in KINDS:
        raise unknown_name("kind", kind, KINDS)
    _import_package(KINDS[kind].package)
    found = {}
    for name in dict.fromkeys([*_built_in[kind], *_registered[kind], *installed(kind)]):
        try:
            found[name] = lookup(kind, name)
        except InputError as error:
            warnings.warn(str(error), LagbenchWarning, stacklevel=2)
    return dict(sorted(found.items()))


@cache
def installed(kind: str) -> dict[str, EntryPoint]:
    """The entry points of the group `lagbench.<kind>s`."""
    return {point.name: point for point in entry_points(group=f"lagbench.{kind}s")}


@cache
def _load_entry_point(kind: str, point: EntryPoint) -> Plugin:
    try:
        function = point.load()
    except (Exception, SystemExit) as error:
        raise InputError(
            f"the installed {kind} {point.name!r} ({point.value}) fails to load: {error!r}"
        ) from error
    return replace(plugin_from(kind, function, origin=point.name), name=point.name)


def _import_built_in(kind: str, name: str) -> None:
    """Import the module named after the plug-in, so that one method does not pay for all the others."""
    package = KINDS[kind].package
    if name.isidentifier() and hasattr(import_module(package), "__path__") and find_spec(f"{package}.{name}"):
        import_module(f"{package}.{name}")
    if name not in _built_in[kind]:
        _import_package(package)


@cache
def _import_package(name: str) -> None:
    for module in pkgutil.iter_modules(getattr(import_module(name), "__path__", [])):
        if not module.name.startswith("_"):
            _import_package(f"{name}.{module.name}")
