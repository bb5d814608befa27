import io
import logging
from types import SimpleNamespace

import pytest
from rich.console import Console

from pricebench.cli import progress

compiler = logging.getLogger("pricebench.compiled")


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=0.0)
    monkeypatch.setattr(progress, "time", SimpleNamespace(monotonic=lambda: clock.now))
    return clock


@pytest.fixture
def screen(monkeypatch):
    def attach(is_terminal):
        monkeypatch.setenv("TERM", "xterm")
        console = Console(file=io.StringIO(), force_terminal=is_terminal, width=80)
        monkeypatch.setattr(progress, "messages", console)
        return console.file

    return attach


def test_time_left_leaves_out_compiling(clock, screen):
    shown = screen(is_terminal=False)
    with progress.progress_display(quiet=False) as show:
        show(10, 1000)
        compiler.info("Compiling.")
        clock.now = 10
        show(10, 1000)
        clock.now = 20
        show(10, 1000)
        compiler.debug("Compiled.")
        show(100, 1000)
        clock.now = 30
        show(400, 1000)
        clock.now = 31
        show(430, 1000)
        show(1000, 1000)
    assert shown.getvalue().splitlines() == [
        "1% of 1,000 customers; compiling.",
        "40% of 1,000 customers; about 20 s left.",
        "100% of 1,000 customers served.",
    ]


def test_a_terminal_gets_a_bar(clock, screen):
    shown = screen(is_terminal=True)
    with progress.progress_display(quiet=False) as show:
        show(100, 1000)
        clock.now = 100
        show(250, 1000)
    assert all(part in shown.getvalue() for part in ("━", "25%", "about 8 min left"))
