import io
import threading

import numpy as np
import pytest

import lagbench as lb
from lagbench.core import progress


class Terminal(io.StringIO):
    def __init__(self):
        super().__init__()
        self.shows_a_count = threading.Event()

    def isatty(self):
        return True

    def write(self, text):
        if "2/3" in text:
            self.shows_a_count.set()
        return super().write(text)


def test_long_work_shows_its_outermost_loop_on_a_terminal(monkeypatch):
    monkeypatch.setattr(progress, "_PATIENCE_SECONDS", 0)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr("sys.stderr", terminal := Terminal())

    def slow(series):
        for target in lb.tracked(range(3)):
            assert list(lb.tracked(range(5))) == [0, 1, 2, 3, 4]
            assert target < 2 or terminal.shows_a_count.wait(30)
        return np.ones((3, 3))

    lb.discover(slow, np.random.default_rng(0).normal(size=(20, 3)))
    assert "slow" in terminal.getvalue()
    assert "/5" not in terminal.getvalue()


@pytest.mark.parametrize(("stream", "patience"), [(io.StringIO, 0), (Terminal, 600)])
def test_a_log_and_quick_work_show_nothing(monkeypatch, stream, patience):
    monkeypatch.setattr(progress, "_PATIENCE_SECONDS", patience)
    monkeypatch.setattr("sys.stderr", errors := stream())
    lb.discover("coupling", lb.generate("var"))
    assert errors.getvalue() == ""
