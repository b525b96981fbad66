"""A method's process in its own environment: load the function once, and call it for each request."""

import faulthandler
import inspect
import os
import pickle
import signal
import sys
import traceback
from contextlib import suppress
from itertools import dropwhile
from pathlib import Path
from types import TracebackType
from typing import IO, Any

from lagbench.core.apply_method import as_edge_scores
from lagbench.core.codec import decode_dataset, encode_edges
from lagbench.core.environments import messages
from lagbench.core.environments.messages import packed
from lagbench.core.loading import load_function
from lagbench.core.registry import plugin_from
from lagbench.core.seeding import seed_torch, set_global_seed
from lagbench.core.sent_modules import receive_sources, was_sent
from lagbench.core.timer import Loading, Timer
from lagbench.core.type_hints import hint_of

_PACKAGE = f"{Path(__file__).parents[2]}{os.sep}"
# The files of the environment count by its versions.
_NO_INPUTS = (
    _PACKAGE,
    *(f"{prefix}{os.sep}" for prefix in (sys.prefix, sys.base_prefix) if prefix != "/usr"),
)
# The events that say what a method reads, with the number of their arguments that matter.
_AUDITED = {
    "open": 3,
    "os.rename": 2,
    "subprocess.Popen": 3,
    "os.system": 1,
    "ctypes.dlopen": 1,
    "sqlite3.connect": 1,
}


def serve(terminal: int | None) -> None:
    """`terminal` is the caller's standard input, for a debugger."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY) if terminal is None else terminal, 0)
    os.dup2(2, 1)
    sys.stdout.reconfigure(line_buffering=True, errors="backslashreplace")  # type: ignore[union-attr]
    # Ctrl-C is for the caller, which ends this process if it is busy.
    signal.signal(signal.SIGINT, lambda *_: None)
    faulthandler.enable()
    if sys.platform != "win32":
        faulthandler.register(signal.SIGUSR1)
    replies.write(messages.READY)
    server, folder = _Server(replies), Path.cwd()
    while requests.peek(1):
        try:
            reply = server.reply_to(pickle.load(requests))
        except BaseException as error:
            reply = server.report(error)
        if os.getpid() != server.pid:
            # The method forked, and its child came back here.
            os._exit(0)
        with suppress(OSError, ValueError):
            sys.stdout.flush()
        server.tell_of_modules()
        server.tell(reply)
        with suppress(OSError):
            os.chdir(folder)


class _Server:
    def __init__(self, replies: IO[bytes]) -> None:
        self.pid = os.getpid()
        self._replies = replies
        self._function: Any = None
        self._failed_at: TracebackType | None = None
        self._modules = set(sys.modules)
        self._timer = Timer(lambda busy: self.tell(Loading(busy)))
        self._timer.after_import["torch"] = seed_torch
        self._timer.install()
        sys.addaudithook(self._hear)

    def tell(self, message: object) -> None:
        if os.getpid() == self.pid:
            with self._timer.lock, suppress(BrokenPipeError):
                messages.send(self._replies, message)

    def tell_of_modules(self) -> None:
        """One that is installed for editing, or found by a computed name, counts as a file that was read."""
        if len(sys.modules) != len(self._modules):
            known, self._modules = self._modules, set(sys.modules)
            for name in self._modules - known:
                file = getattr(sys.modules.get(name), "__dict__", {}).get("__file__")
                if isinstance(file, str) and not was_sent(name) and not file.startswith(_NO_INPUTS):
                    self.tell(messages.Audited("open", (file, "r", os.O_RDONLY)))

    def reply_to(self, request: object) -> object:
        match request:
            case messages.Load(target, base, source, modules):
                receive_sources(modules)
                self._function = load_function(target, base, source, alone=True)
            case messages.Describe():
                return _description(self._function)
            case messages.Call():
                return self._answer(request)
            case messages.Debug():
                import pdb

                pdb.post_mortem(self._failed_at)
        return None

    def report(self, error: BaseException) -> messages.Raised:
        self._failed_at = error.__traceback__
        described = traceback.TracebackException.from_exception(error)
        described.stack[:] = dropwhile(lambda frame: frame.filename == __file__, described.stack)
        code = error.code if isinstance(error, SystemExit) else str(described)
        return messages.Raised(
            [kind.__name__ for kind in type(error).__mro__],
            code if isinstance(code, int | None) else str(code),
            "".join(described.format()),
        )

    def _answer(self, call: messages.Call) -> messages.Answer:
        series, parameters = decode_dataset(call.series).series, pickle.loads(call.parameters)
        if call.rng:
            parameters["rng"] = messages.generator_from(call.rng)
        if call.seed is not None:
            set_global_seed(call.seed)
        edges = as_edge_scores(self._function(series, **parameters)).reindexed(series.names)
        return messages.Answer(encode_edges(edges), call.rng and messages.state_of(parameters["rng"]))

    def _hear(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event not in _AUDITED or isinstance(arguments[0], int):
            return
        arguments = arguments[: _AUDITED[event]]
        if event == "open":
            path = str(Path(os.fsdecode(arguments[0])).absolute())
            # Modules are told of once they are loaded, since their compiled form may be read instead.
            if path.startswith(_NO_INPUTS) or "importlib._bootstrap" in sys._getframe(1).f_globals.get(
                "__name__", ""
            ):
                return
            arguments = (path, *arguments[1:])
        with suppress(pickle.PicklingError, AttributeError, TypeError):
            self.tell(messages.Audited(event, arguments))


def _description(function: Any) -> messages.Description:
    plugin = plugin_from("method", function)
    parameters = [
        (
            name,
            int(item.kind),
            _packed_or(item.default, repr(item.default)),
            _packed_or(hint_of(function, item), Any),
        )
        for name, item in inspect.signature(function).parameters.items()
    ]
    return messages.Description(plugin.name, plugin.summary, packed(plugin.traits), parameters)


def _packed_or(value: object, otherwise: object) -> bytes:
    """The other side may not know a value's class either, so it always gets both."""
    try:
        return packed((packed(value), packed(otherwise)))
    except Exception:
        return packed((packed(otherwise),) * 2)
