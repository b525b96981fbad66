"""The progress bar, on standard error."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from lagbench.core.progress import new_bar
from lagbench.results.types import FAILURES

_LOG_SECONDS = 60


@contextmanager
def progress_bar(title: str, total: int, shown: bool) -> Iterator[Callable[[str | None], None]]:
    """Give a function that takes the status of each run as it ends."""
    if not shown or not total:
        yield lambda _: None
        return
    failed, logged_at = 0, time.monotonic()
    with new_bar(title) as bar:
        task = bar.add_task("", total=total)

        def advance(status: str | None) -> None:
            nonlocal failed, logged_at
            failed += status in FAILURES
            bar.update(task, advance=1, description=f"{failed:,} failed" if failed else "")
            # In a log file the bar appears only at the end.
            if not bar.console.is_interactive and time.monotonic() - logged_at > _LOG_SECONDS:
                logged_at = time.monotonic()
                bar.console.print(bar.get_renderable())

        yield advance
