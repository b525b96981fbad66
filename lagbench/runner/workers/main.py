"""A worker's life: take a task from the runner, do it, and send back plain data."""

import faulthandler
import gc
import os
import signal
import sys
import traceback
from contextlib import suppress
from itertools import dropwhile
from pathlib import Path
from typing import IO

from lagbench.core.environments.remote import was_raised_elsewhere
from lagbench.core.errors import LagbenchError, NotApplicable, ProcessEnded
from lagbench.core.timer import Loading, Timer
from lagbench.runner.workers.messages import END_OF_OUTPUT, READY, Failure, receive, send
from lagbench.runner.workers.supervisor import exit_code

_PACKAGE = f"{Path(__file__).parents[2]}{os.sep}"
_REASON_CHARACTERS = 500
_TRACEBACK_CHARACTERS = 20_000


def serve(watch_inputs: bool) -> None:
    requests, replies = _take_over_pipes()
    _prepare_to_fail()
    pid, folder = os.getpid(), Path.cwd()

    def announce(busy: bool) -> None:
        # Importing makes many objects and little garbage.
        (gc.disable if busy else gc.enable)()
        if os.getpid() == pid:
            send(replies, Loading(busy))

    replies.write(READY)
    timer = Timer(announce)
    timer.install()
    # Only now, so that the timer hears of numba.
    from lagbench.runner.workers.tasks import Worker

    worker = Worker(timer, watch_inputs)
    while requests.peek(1):  # type: ignore[attr-defined]
        task, plugins = receive(requests)
        try:
            worker.plugins.update(plugins)
            reply = task.run(worker)
        except ProcessEnded as ended:
            # To the runner, this worker and the process in its method's own environment are one.
            os._exit(exit_code(ended.status))
        except BaseException as error:
            reply = failure_from(error)
        if os.getpid() != pid:
            # A method forked, and its child came back here.
            os._exit(0)
        if isinstance(reply, Failure):
            _end_output()
        with timer.lock:
            send(replies, reply)
        with suppress(OSError):
            os.chdir(folder)
    if not watch_inputs:
        # No user's method ran here. Python would search numba's objects for garbage several times as it ends.
        del worker
        gc.collect()
        gc.freeze()


def failure_from(error: BaseException) -> Failure:
    described = traceback.TracebackException.from_exception(error)
    # The frames of lagbench that lead up to the user's code say nothing.
    theirs = list(dropwhile(lambda frame: frame.filename.startswith(_PACKAGE), described.stack))
    described.stack[:] = theirs or ([] if was_raised_elsewhere(error) else described.stack)
    reason = f"{type(error).__name__}: {described}".removesuffix(": ")
    if isinstance(error, LagbenchError):
        reason = str(error)
    elif isinstance(error, SystemExit):
        reason = f"called sys.exit({error.code!r})"
    reason = _printable(" ".join(reason[: 2 * _REASON_CHARACTERS].split())[:_REASON_CHARACTERS])
    if isinstance(error, NotApplicable):
        return Failure("not_applicable", reason)
    return Failure("failed", reason, _printable("".join(described.format()))[-_TRACEBACK_CHARACTERS:])


def _printable(text: str) -> str:
    return text.encode(errors="backslashreplace").decode()


def _take_over_pipes() -> tuple[IO[bytes], IO[bytes]]:
    """Keep standard input and output for messages. A method reads nothing, and prints to standard error."""
    pipes = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout.reconfigure(line_buffering=True, errors="backslashreplace")  # type: ignore[union-attr]
    return pipes


def _prepare_to_fail() -> None:
    faulthandler.enable()
    if sys.platform != "win32":
        import resource

        faulthandler.register(signal.SIGUSR1)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(OSError):
        # When the machine runs out of memory, Linux then takes a worker and spares the runner.
        Path("/proc/self/oom_score_adj").write_text("1000")


def _end_output() -> None:
    for stream in (sys.stdout, sys.stderr):
        with suppress(Exception):
            stream.flush()
    with suppress(OSError):
        os.write(2, END_OF_OUTPUT)
