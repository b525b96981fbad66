"""A function that stands in for a method in another environment, and the warm processes behind it."""

import atexit
import builtins
import inspect
import io
import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from lagbench.core import errors
from lagbench.core.codec import decode_edges, encode_series
from lagbench.core.edge_scores import EdgeScores
from lagbench.core.environments import messages
from lagbench.core.environments.header import Header
from lagbench.core.environments.interpreters import Environment, find_interpreter, variables_for_method
from lagbench.core.errors import InputError, ProcessEnded
from lagbench.core.names import Positions
from lagbench.core.plugin import Plugin
from lagbench.core.seeding import GlobalSeed, latest_global_seed
from lagbench.core.sent_modules import received_sources
from lagbench.core.series import Series
from lagbench.core.timer import Loading, untimed

START = (
    "import sys; sys.path[0] = sys.argv.pop(1); from lagbench.core.environments.serve import serve; "
    "serve(int(sys.argv.pop()) if sys.argv[1:] else None)"
)

# Unpickling imports what it names, and nothing of the method's may be imported here.
_KNOWN_MODULES = frozenset(
    {"builtins", "typing", "types", "collections", "_operator", "functools", "inspect", "pathlib", "lagbench"}
    | {"pydantic", "annotated_types"}
)

_idle: list["_Process"] = []


@dataclass(frozen=True)
class RemoteFunction:
    """Calls `target` in `environment`. For a file, `source` is its text when it was named."""

    environment: Environment
    target: str
    source: bytes | None
    base: Path = field(compare=False)
    summary: str = field(default="", compare=False)
    signature: inspect.Signature = field(default=inspect.Signature(), compare=False)

    def __post_init__(self) -> None:
        vars(self).update(__doc__=self.summary, __signature__=self.signature)

    def __call__(self, series: Series, /, **parameters: Any) -> EdgeScores:
        rng = parameters.pop("rng", None)
        try:
            settings = messages.packed(parameters)
        except Exception as error:
            raise InputError(f"a parameter cannot be sent to the method's environment: {error}") from None
        encoded = encode_series(series, named=not isinstance(series.names, Positions))
        process = _take(self)
        try:
            call = messages.Call(encoded, settings, rng and messages.state_of(rng), process.seed_if_due())
            answer: messages.Answer = process.ask(call)
        finally:
            _idle.append(process)
        if answer.rng:
            rng.bit_generator.state = answer.rng["bits"]
        return decode_edges(answer.edges, series)

    def as_planned(self) -> "RemoteFunction":
        return replace(self, environment=self.environment.as_planned())


def remote_built_in(plugin: Plugin, base: Path, python: Path | None, header: Header) -> Plugin:
    """It imports nothing of its dependencies at its top, so nothing is built before it runs."""
    function, environment = plugin.function, _environment(base, python, header)
    target = f"{function.__module__}:{function.__name__}"
    remote = RemoteFunction(environment, target, None, Path(), plugin.summary, inspect.signature(function))
    return replace(plugin, function=remote)


def remote_plugin(
    target: str, source: bytes | None, base: Path, python: Path | None, header: Header | None
) -> Plugin:
    """A user's function, as its own environment describes it."""
    environment, base = _environment(base, python, header), base.resolve()
    found = _description(environment.python(), target, source, base)
    parameters = [
        inspect.Parameter(
            name, inspect._ParameterKind(kind), default=_either(default), annotation=_either(hint)
        )
        for name, kind, default, hint in found.parameters
    ]
    try:
        traits = _unpacked(found.traits)
    except pickle.UnpicklingError as error:
        raise InputError(f"the traits of {found.name} must be plain values: {error}") from None
    function = RemoteFunction(
        environment, target, source, base, found.docstring, inspect.Signature(parameters)
    )
    return Plugin("method", found.name, function, traits, target)


def was_raised_elsewhere(error: BaseException) -> bool:
    """Then its traceback is in a note."""
    return "_process" in vars(error)


def post_mortem(error: BaseException) -> None:
    """Open the debugger where an error was raised, in whichever process that was."""
    import pdb

    if was_raised_elsewhere(error):
        vars(error)["_process"].ask(messages.Debug())
    else:
        pdb.post_mortem(error.__traceback__)


def _environment(base: Path, python: Path | None, header: Header | None) -> Environment:
    return Environment(find_interpreter(python, base)) if python else Environment(header=header)


@lru_cache(maxsize=64)
def _description(python: Path, target: str, source: bytes | None, base: Path) -> messages.Description:
    # Not kept warm: a runner would never call it again, and its imports may hold a GPU.
    process = _Process(RemoteFunction(Environment(python), target, source, base))
    try:
        found: messages.Description = process.ask(messages.Describe())
        return found
    finally:
        process.close()


def _take(function: RemoteFunction) -> "_Process":
    for process in _idle[::-1]:
        is_related = (process.function.environment, process.function.target) == (
            function.environment,
            function.target,
        )
        # A forked child must not use its parent's, and another thread may be quicker.
        if is_related and process.owner == os.getpid():
            with suppress(ValueError):
                _idle.remove(process)
                if process.function == function and process.is_alive():
                    return process
                process.close()
    with untimed():
        return _Process(function)


@atexit.register
def end_processes() -> None:
    while _idle:
        if (process := _idle.pop()).owner == os.getpid():
            process.close()


class _Process:
    def __init__(self, function: RemoteFunction) -> None:
        self.function = function
        self.owner = os.getpid()
        self._seeded: GlobalSeed | None = None
        python = function.environment.python()
        with ExitStack() as stack:
            terminal = []
            with suppress(OSError):
                if sys.platform != "win32":
                    terminal.append(os.dup(0))
                    stack.callback(os.close, terminal[0])
            self._popen = subprocess.Popen(
                [python, "-c", START, Path(__file__).with_name("path"), *map(str, terminal)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=variables_for_method(),
                pass_fds=terminal,
            )
        self._started = False
        try:
            self.ask(messages.Load(function.target, function.base, function.source, received_sources()))
        except BaseException:
            self.close()
            raise

    def is_alive(self) -> bool:
        return self._popen.poll() is None

    def seed_if_due(self) -> int | None:
        """Its global generators are seeded whenever those of this process have been."""
        latest, before = latest_global_seed(), self._seeded
        self._seeded = latest
        return latest.value if latest and latest is not before else None

    def ask(self, request: object) -> Any:
        try:
            reply = self._exchange(request)
        except (EOFError, OSError, pickle.UnpicklingError):
            raise ProcessEnded(self.close()) from None
        except BaseException:
            self._popen.kill()
            self.close()
            raise
        if isinstance(reply, messages.Raised):
            error = _error_like(reply)
            vars(error)["_process"] = self
            raise error
        return reply

    def close(self) -> int:
        """Let it finish by itself, which flushes its files."""
        for pipe in (self._popen.stdin, self._popen.stdout):
            with suppress(OSError):
                assert pipe
                pipe.close()
        try:
            return self._popen.wait(5)
        except subprocess.TimeoutExpired:
            self._popen.kill()
            return self._popen.wait()

    def _exchange(self, request: object) -> Any:
        requests, replies = self._popen.stdin, self._popen.stdout
        assert requests
        assert replies
        messages.send(requests, request)
        self._started = self._started or any(line.endswith(messages.READY) for line in replies)
        with ExitStack() as loading:
            while True:
                match reply := _Unpickler(replies).load():
                    case Loading(busy):
                        loading.enter_context(untimed()) if busy else loading.close()
                    case messages.Audited(event, arguments):
                        # Whoever watches what this process reads now hears what the method read.
                        sys.audit(event, *arguments)
                    case _:
                        return reply


def _error_like(raised: messages.Raised) -> BaseException:
    """An error of the same name, which the same `except` clauses of Python and lagbench catch."""
    known = vars(builtins) | vars(errors)
    name = raised.classes[0]
    for base in (known[each] for each in raised.classes if each in known):
        # KeyError would quote its message again, and a few classes need more arguments.
        with suppress(TypeError):
            own: dict[str, Any] = {"__str__": BaseException.__str__, "__module__": "builtins"}
            kind: Callable[..., BaseException] = (
                base if base.__module__ == errors.__name__ else type(name, (base,), own)
            )
            error = kind(raised.message)
            break
    error.add_note(f"\nIn the method's own environment:\n{raised.traceback.rstrip()}")
    return error


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if module.partition(".")[0] not in _KNOWN_MODULES:
            raise pickle.UnpicklingError(f"{module}.{name} exists only in the method's environment")
        return super().find_class(module, name)


def _unpacked(data: bytes) -> Any:
    return _Unpickler(io.BytesIO(data)).load()


def _either(data: bytes) -> Any:
    value, otherwise = _unpacked(data)
    try:
        return _unpacked(value)
    except Exception:
        return _unpacked(otherwise)
