"""Showing how far one call of a method has come."""

import sys
import threading
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from rich.progress import Progress

_PATIENCE_SECONDS = 2.0

_Item = TypeVar("_Item")
_listener: ContextVar[Callable[[int, int], None] | None] = ContextVar("listener", default=None)


def tracked(items: Collection[_Item]) -> Iterable[_Item]:
    """Go through a method's main loop, so that `discover` can show a progress bar.

    Parameters
    ----------
    items
        What the loop goes through, such as the targets. A loop inside a tracked one does not count.
    """
    return counted(items, len(items))


def counted(items: Iterable[_Item], total: int) -> Iterable[_Item]:
    tell = _listener.get()
    return items if tell is None or total < 2 else _telling(items, total, tell)


def _telling(items: Iterable[_Item], total: int, tell: Callable[[int, int], None]) -> Iterator[_Item]:
    _listener.set(None)
    tell(0, total)
    for done, item in enumerate(items, 1):
        yield item
        tell(done, total)
    _listener.set(tell)


@contextmanager
def showing_progress(title: str) -> Iterator[None]:
    """On a terminal, show a bar once the work has gone on for a while. It leaves nothing behind."""
    if not (sys.stderr and sys.stderr.isatty()):
        yield
        return
    latest: list[int | None] = [0, None]
    ended = threading.Event()

    def show() -> None:
        if not ended.wait(_PATIENCE_SECONDS):
            with new_bar(title, transient=True) as bar:
                task = bar.add_task("", total=None)
                while not ended.wait(0.1):
                    bar.update(task, completed=latest[0], total=latest[1])

    def hear(done: int, total: int) -> None:
        latest[:] = done, total

    token, thread = _listener.set(hear), threading.Thread(target=show, daemon=True)
    thread.start()
    try:
        yield
    finally:
        _listener.reset(token)
        ended.set()
        thread.join()


def new_bar(title: str, transient: bool = False) -> "Progress":
    """A bar on standard error. A task's description stands at its end, in red."""
    from rich import progress
    from rich.console import Console
    from rich.text import Text

    return progress.Progress(
        progress.RenderableColumn(Text(title)),
        progress.BarColumn(bar_width=30),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
        progress.TimeRemainingColumn(),
        progress.TextColumn("{task.description}", style="red"),
        console=Console(stderr=True),
        refresh_per_second=4,
        transient=transient,
        redirect_stdout=not transient,
    )
