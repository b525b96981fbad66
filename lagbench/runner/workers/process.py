"""One worker process, seen from the runner: whatever it does, a call returns a value or a `Failure`."""

import json
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import psutil

from lagbench.core.environments import remote
from lagbench.core.threads import THREADS_VARIABLE
from lagbench.core.timer import Loading
from lagbench.results.types import timeout_reason
from lagbench.runner.workers import supervisor
from lagbench.runner.workers.messages import END_OF_OUTPUT, READY, Failure, receive, send
from lagbench.runner.workers.pickling import PickledPlugin
from lagbench.runner.workers.tasks import Reply_co, Task

# Importing and compiling may take this long, or as long as the timeout, before they count as a hang.
LOADING_SECONDS = 300.0

_TICK_SECONDS = 0.05
_OUTPUT_BYTES = 8000
_START = (
    "import json, sys; sys.path[:] = json.loads(sys.argv.pop()); "
    "from lagbench.runner.workers.main import serve; serve(sys.argv.pop() == 'True')"
)
_WINDOWS_CRASHES = {
    0xC0000005: "an access violation",
    0xC0000017: "a lack of memory",
    0xC000001D: "an illegal instruction",
    0xC0000094: "an integer division by zero",
    0xC00000FD: "a stack overflow",
    0xC0000135: "a missing DLL",
    0xC0000374: "a corrupted heap",
    0xC0000409: "an abort or a buffer overrun",
}
_THREAD_VARIABLES = (
    THREADS_VARIABLE,
    *(
        f"{library}_NUM_THREADS"
        for library in ("OMP", "OPENBLAS", "MKL", "BLIS", "NUMBA", "NUMEXPR", "JULIA")
    ),
    "VECLIB_MAXIMUM_THREADS",
    "LOKY_MAX_CPU_COUNT",
)


@dataclass(frozen=True)
class Limits:
    """Seconds, and GB held by the worker and its children together."""

    timeout: float | None = None
    memory: float | None = None


@dataclass
class _Call:
    limits: Limits
    loading: bool = False
    seconds_working: float = 0.0
    seconds_loading: float = 0.0
    verdict: Failure | None = None


class WorkerProcess:
    """Serves one call at a time. It is not `alive` after a crash or a limit."""

    def __init__(self, threads: int, watch_inputs: bool) -> None:
        worker = [sys.executable, "-P", "-c", _START, str(watch_inputs), json.dumps(list(map(str, sys.path)))]
        self._supervisor = subprocess.Popen(
            [sys.executable, "-P", supervisor.__file__, str(os.getpid()), *worker],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=os.environ | dict.fromkeys(_THREAD_VARIABLES, str(threads)) | {"PYTHONHASHSEED": "0"},
            # Ctrl-C then reaches only the runner, and is not mistaken for a method's failure.
            start_new_session=True,
        )
        self.alive = True
        self._started = False
        self._sent: set[str] = set()
        self._call: _Call | None = None
        self._lock = threading.Lock()
        self._output = b""
        self._output_ended = threading.Event()
        self._ended = threading.Event()
        for watch in (self._watch_exit, self._watch_limits, self._watch_output):
            threading.Thread(target=watch, daemon=True).start()

    def call(
        self, task: Task[Reply_co], plugins: Iterable[PickledPlugin], limits: Limits
    ) -> Reply_co | Failure:
        """`plugins` are those whose keys the task holds. Each is sent only once."""
        unsent = {each.key: each for each in plugins if each.key not in self._sent}
        self._sent.update(unsent)
        self._output = b""
        self._output_ended.clear()
        call = self._call = _Call(limits, loading=not self._started)
        try:
            reply: Reply_co | Failure | None = self._exchange(call, (task, unsent))
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            reply = None
        with self._lock:
            self._call = None
        if reply is None or call.verdict:
            self.stop()
            status = self.wait()
            reply = call.verdict or Failure("crashed", _cause_of_exit(status))
        if not isinstance(reply, Failure) or reply.status == "not_applicable":
            return reply
        self._output_ended.wait(1)
        output = self._output.replace(END_OF_OUTPUT, b"").decode(errors="replace").strip()
        return (
            replace(reply, traceback=f"{reply.traceback}\nLast output:\n{output}".lstrip())
            if output
            else reply
        )

    def stop(self) -> None:
        """Let an idle worker finish by itself, which flushes its files. Kill a busy one."""
        self.alive = False
        if self._call and not self._ended.is_set():
            supervisor.kill_descendants(self._supervisor.pid)
        assert self._supervisor.stdin
        with suppress(OSError, ValueError):
            self._supervisor.stdin.close()

    def wait(self) -> int:
        """After `stop`, return the exit status once no process is left."""
        while not self._ended.wait(1):
            supervisor.kill_descendants(self._supervisor.pid)
        assert self._supervisor.stdout
        self._supervisor.stdout.close()
        return self._supervisor.returncode

    def _exchange(self, call: _Call, request: Any) -> Any:
        assert self._supervisor.stdin
        assert self._supervisor.stdout
        if not self._started:
            self._started = any(line.endswith(READY) for line in self._supervisor.stdout)
        send(self._supervisor.stdin, request)
        while isinstance(reply := receive(self._supervisor.stdout), Loading):
            call.loading = reply.busy
        return reply

    def _watch_output(self) -> None:
        assert self._supervisor.stderr
        with self._supervisor.stderr as pipe:
            while chunk := os.read(pipe.fileno(), 1 << 16):
                self._output = (self._output + chunk)[-_OUTPUT_BYTES:]
                if END_OF_OUTPUT in self._output:
                    self._output_ended.set()
        self._output_ended.set()

    def _watch_exit(self) -> None:
        self._supervisor.wait()
        supervisor.kill_group(self._supervisor.pid)
        self.alive = False
        self._ended.set()

    def _watch_limits(self) -> None:
        last = time.monotonic()
        while self.alive:
            time.sleep(_TICK_SECONDS)
            # In a long gap the machine slept or the job was suspended, which is not the method's time.
            passed, last = min(time.monotonic() - last, 4 * _TICK_SECONDS), time.monotonic()
            call = self._call
            verdict = call and self._judge(call, passed)
            with self._lock:
                if call and verdict and self._call is call:
                    call.verdict = verdict
                    self._show_stack()
                    self.stop()

    def _judge(self, call: _Call, passed: float) -> Failure | None:
        timeout, memory = call.limits.timeout, call.limits.memory
        if call.loading:
            call.seconds_loading += passed
        else:
            call.seconds_working += passed
        # The call may have begun just before the first tick.
        if timeout and call.seconds_working > timeout + _TICK_SECONDS:
            return timed_out(timeout)
        if timeout and call.seconds_loading > (allowed := max(timeout, LOADING_SECONDS)):
            return Failure("timeout", f"still importing or compiling after {allowed:g} s")
        if memory and self._gigabytes() > memory:
            return Failure("crashed", f"used more than its memory limit of {memory:g} GB")
        return None

    def _gigabytes(self) -> float:
        total = 0
        with suppress(psutil.Error):
            for process in psutil.Process(self._supervisor.pid).children(recursive=True):
                with suppress(psutil.Error):
                    total += process.memory_info().rss
        return total / 1e9

    def _show_stack(self) -> None:
        if sys.platform != "win32":
            with suppress(psutil.Error, ValueError):
                worker = min(psutil.Process(self._supervisor.pid).children(), key=psutil.Process.create_time)
                elsewhere = [child for child in worker.children() if remote.START in child.cmdline()]
                (elsewhere or [worker])[-1].send_signal(signal.SIGUSR1)
                time.sleep(2 * _TICK_SECONDS)


def timed_out(timeout: float) -> Failure:
    return Failure("timeout", timeout_reason(timeout))


def _cause_of_exit(status: int) -> str:
    if status >= 2**31:
        return f"its process was ended by {_WINDOWS_CRASHES.get(status, 'an exception')} (0x{status:08X})"
    status = supervisor.exit_code(status)
    names: Mapping[int, str] = {128 + each: each.name for each in signal.Signals}
    if status not in names or sys.platform == "win32":
        return f"its process exited with status {status}"
    hint = ", as when the machine runs out of memory" if names[status] == "SIGKILL" else ""
    return f"its process was killed by {names[status]}{hint}"
