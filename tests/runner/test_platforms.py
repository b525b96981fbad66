"""What differs on Windows and macOS, as far as any system can show it."""

import multiprocessing
import subprocess
import sys

import pytest

from lagbench.runner.workers.process import _cause_of_exit
from lagbench.runner.workers.supervisor import exit_code
from tests.runner.helpers import write

POOLED = """
import dataclasses, multiprocessing
import numpy as np

SCALE = 1

@dataclasses.dataclass
class Box:
    value: int

def helper(box):
    return Box(box.value * SCALE)

def method(series, *, start: str):
    with multiprocessing.get_context(start).Pool(1) as pool:
        return np.full((4, 4), pool.apply(helper, [Box(2)]).value)
"""
RUN = """
import functools, lagbench as lb
methods = [{"use": functools.partial(method, start=start), "label": start} for start in STARTS]
suite = {"seeds": 1, "scenario": {"name": "a", "generator": "var[n_nodes=4]"}}
results = lb.run(suite, methods, jobs=1, timeout=100)
print(*(next(results.answers(start))[0].scores[0, 1] for start in STARTS))
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    "script",
    [
        pytest.param(f"{POOLED}\nSCALE = 3", id="script"),
        pytest.param(
            "import pooled; from pooled import method; pooled.SCALE = 3", id="module", marks=pytest.mark.slow
        ),
    ],
)
def test_a_method_from_memory_can_use_a_pool_however_that_starts(tmp_path, script):
    starts = multiprocessing.get_all_start_methods()
    write(tmp_path / "pooled.py", POOLED)
    file = write(tmp_path / "script.py", f"STARTS = {starts}\n{script}\n{RUN}")
    done = subprocess.run([sys.executable, file], capture_output=True, text=True)
    assert done.stdout.split() == ["6.0"] * len(starts), done.stderr


def test_a_command_line_as_windows_gives_it_names_its_files(tmp_path):
    tool = write(tmp_path / "my tools" / "tool.R", "")
    script = f"""
import subprocess, sys
from lagbench.runner.fingerprint.files_read import InputWatcher
watcher = InputWatcher(lambda _: True)
sys.audit("subprocess.Popen", None, subprocess.list2cmdline([sys.executable, {str(tool)!r}]), None, None)
print(*watcher.inputs(), sep="\\n")
"""
    assert str(tool) in subprocess.check_output([sys.executable, "-c", script], text=True).splitlines()


def test_a_crash_on_windows_keeps_its_code_and_is_named():
    assert [exit_code(status) for status in (0, 5, -9, 0xC0000005)] == [0, 5, 137, 0xC0000005 - 2**32]
    assert _cause_of_exit(0xC0000005) == "its process was ended by an access violation (0xC0000005)"
