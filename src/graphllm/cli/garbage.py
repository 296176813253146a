"""Keeping Python's garbage collector from walking the million objects of torch and PyG."""

import atexit
import gc
import sys
from importlib import import_module
from types import ModuleType

_RARELY = 1000


def collect_old_garbage_rarely() -> None:
    # Young garbage, which may hold a batch's tensors, is collected as often as before.
    gc.set_threshold(*gc.get_threshold()[:2], _RARELY)
    # Python would make several full collections as it exits.
    atexit.register(gc.freeze)


def import_and_freeze(name: str) -> ModuleType:
    """Import a module, and exempt all that then exists from being collected."""
    if name not in sys.modules:
        gc.disable()
        try:
            import_module(name)
            gc.freeze()
        finally:
            gc.enable()
    return sys.modules[name]
