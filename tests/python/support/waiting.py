"""Runs asynchronous calls by callback, and the main loop until they complete."""

import threading
import time
from pathlib import Path

import gi
import pytest

from support import GLib

needs_await = pytest.mark.skipif(gi.version_info < (3, 50), reason="await came with PyGObject 3.50")


def spin(until, context=None):
    deadline, context = time.monotonic() + 10, context or GLib.MainContext.default()
    while not until():
        assert time.monotonic() < deadline, "it never completed"
        if not context.iteration(False):
            time.sleep(0.0005)


def spin_for(seconds):
    end = time.monotonic() + seconds
    spin(lambda: time.monotonic() > end)


class Call:
    def __init__(self, owner, name, *arguments, cancellable=None):
        self.finish, self.results = getattr(owner, f"{name}_finish"), []
        getattr(owner, f"{name}_async")(*arguments, cancellable, self.completed)
        assert not self.results, "the callback ran within the call"

    def completed(self, source, result):
        self.source, self.thread = source, threading.current_thread()
        self.results.append(result)

    def is_pending(self):
        spin_for(0.05)
        return not self.results

    def wait(self, context=None):
        spin(lambda: self.results, context)
        [result] = self.results
        return self.finish(result)


def our_threads():
    """Those that serve asynchronous calls."""
    names = []
    for task in Path("/proc/self/task").iterdir():
        try:
            names.append((task / "comm").read_text().strip())
        except OSError:
            continue
    return [name for name in names if name.startswith("cudagst-") and name != "cudagst-copy"]
