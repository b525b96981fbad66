"""A clock that pauses while modules are imported or numba compiles."""

import importlib
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from time import perf_counter
from typing import Any

_installed: list["Timer"] = []


@dataclass(frozen=True)
class Loading:
    """A process begins or ends importing or compiling, which does not count towards a timeout."""

    busy: bool


class Timer:
    """`announce` is told whenever loading begins or ends."""

    def __init__(self, announce: Callable[[bool], None]) -> None:
        self._announce = announce
        self.lock = threading.RLock()
        self._depth = 0
        self._since = 0.0
        self._lost = 0.0
        self.after_import: dict[str, Callable[[], None]] = {"numba": self._hear_numba}

    def now(self) -> float:
        with self.lock:
            return (self._since if self._depth else perf_counter()) - self._lost

    @contextmanager
    def paused(self) -> Iterator[None]:
        self._pause()
        try:
            yield
        finally:
            self._resume()

    def install(self) -> None:
        # Every import statement and `import_module` call that finds no loaded module comes through here.
        machinery: Any = importlib._bootstrap
        find_and_load = machinery._find_and_load

        def untimed_import(name: str, *rest: Any) -> Any:
            if name in sys.modules:
                return find_and_load(name, *rest)
            with self.paused():
                module = find_and_load(name, *rest)
                if action := self.after_import.pop(name, None):
                    action()
                return module

        machinery._find_and_load = untimed_import
        _installed.append(self)

    def _hear_numba(self) -> None:
        if events := sys.modules.get("numba.core.event"):
            hooks = {"on_start": lambda *_: self._pause(), "on_end": lambda *_: self._resume()}
            # numba holds this lock both to compile and to load from its cache.
            events.register("numba:compiler_lock", type("Pause", (events.Listener,), hooks)())

    def _pause(self) -> None:
        with self.lock:
            self._depth += 1
            if self._depth == 1:
                self._since = perf_counter()
                self._announce(True)

    def _resume(self) -> None:
        with self.lock:
            self._depth -= 1
            if self._depth == 0:
                self._announce(False)
                self._lost += perf_counter() - self._since


def untimed() -> AbstractContextManager[None]:
    """Pause this process's timer, if it has one."""
    return _installed[0].paused() if _installed else nullcontext()
