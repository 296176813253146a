"""Stand-ins for the operating system, so that common calls repeat exactly or raise an exception.

They are no barrier. The build has no system calls at all, and one that is reached ends the program.
"""

import builtins
import io
import os
import random
import sys
import time
from collections.abc import Callable
from typing import Any

_FILE_CALLS = """
    access chdir getcwd listdir lstat mkdir open readlink remove rename replace rmdir scandir stat
    system unlink
"""
_CLOCKS = ("time", "monotonic", "perf_counter", "process_time")
_TICK_NS = 1_000_000

_now_ns = 0


class Output(io.TextIOBase):
    """Keeps the start of what is printed."""

    def __init__(self, limit: int) -> None:
        self.text, self._limit = "", limit

    def write(self, text: str) -> int:
        if len(self.text) < self._limit:
            self.text += text[: self._limit - len(self.text)]
        return len(text)


def replace_system_calls() -> None:
    sys.meta_path[:] = [sys.meta_path[0]]  # built-in modules need no file
    sys.path.clear()
    sys.stdin = io.StringIO()
    os.environ.clear()
    builtins.open = io.open = _refuse
    builtins.exit = builtins.quit = sys.exit
    for name in _FILE_CALLS.split():
        setattr(os, name, _refuse)
    for name in _CLOCKS:
        setattr(time, name, lambda: _read_clock() / 1e9)
        setattr(time, f"{name}_ns", _read_clock)
    time.sleep = _sleep
    sys.modules["queue"].time = sys.modules["threading"]._time = time.monotonic
    random.seed(0)
    entropy = random.Random(1)
    os.urandom = random._urandom = entropy.randbytes
    random.Random.seed = _seeded_from(entropy, random.Random.seed)
    random.seed = random._inst.seed


def _refuse(*args: Any, **kwargs: Any) -> None:
    raise PermissionError("there are no files and no processes here")


def _read_clock() -> int:
    """Each reading moves the clock on, so a loop that waits for it ends."""
    global _now_ns
    _now_ns += _TICK_NS
    return _now_ns


def _sleep(seconds: float) -> None:
    global _now_ns
    _now_ns += int(seconds * 1e9)


def _seeded_from(entropy: random.Random, seed: Callable[..., None]) -> Callable[..., None]:
    def seed_without_system(self: random.Random, a: Any = None, version: int = 2) -> None:
        seed(self, entropy.getrandbits(64) if a is None else a, version)

    return seed_without_system
