"""The local model that stays loaded between calls from Python."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

_keeping = ContextVar("keeping", default=False)
_kept: dict[str, Any] = {}


@contextmanager
def keeping_model() -> Iterator[None]:
    """A model that loads in this block is kept for the next such block."""
    token = _keeping.set(True)
    try:
        yield
    finally:
        _keeping.reset(token)


def kept_or_loaded(identify: Callable[[], str], load: Callable[[], Any]) -> Any:
    """The kept model if it is the one wanted. Otherwise it makes room for that."""
    if not _keeping.get():
        return load()
    if (wanted := identify()) not in _kept:
        unload_model()
        _kept[wanted] = load()
    return _kept[wanted]


def unload_model() -> None:
    """Free the memory of the local model that `evaluate` keeps loaded."""
    if _kept:
        from graphllm.core.devices import free_memory

        _kept.clear()
        free_memory()
