"""Embeddings, trained weights and predictions, computed once and kept on disk."""

import hashlib
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, TypeVar

import torch
from filelock import FileLock
from torch import Tensor

from graphllm.core.files import replacing, warn_of_unwritable_cache

FORMAT = 1

Value = TypeVar("Value")


class Store:
    """One file for each value, put in place by a rename, so that jobs can share the folder.

    With no folder, or one that cannot be written, values last as long as the store.
    """

    def __init__(self, folder: Path | None = None) -> None:
        self._folder = folder
        self._loaded: dict[tuple[str, str], Any] = {}

    def path(self, kind: str, key: str) -> Path | None:
        return self._folder and self._folder / f"v{FORMAT}" / f"{kind}-{key[:32]}.pt"

    def get_or_make(self, kind: str, key: str, make: Callable[[], Value]) -> Value:
        """`key` must hash all that `make` depends on. The value is tensors and plain containers."""
        if (kind, key) not in self._loaded:
            self._loaded[kind, key] = self._read_or_make(self.path(kind, key), make)
        return self._loaded[kind, key]

    def _read_or_make(self, path: Path | None, make: Callable[[], Value]) -> Value:
        if path is None:
            return make()
        cache = path.parents[2]  # the store is a folder in it, with a folder for each format
        with ExitStack() as locks:
            # Of several jobs one trains, and all use its weights: a GPU may not repeat itself.
            with suppress(OSError):  # a read-only store has no lock, but may have the value
                path.parent.mkdir(parents=True, exist_ok=True)
                locks.enter_context(FileLock(path.with_suffix(".lock")))
            with suppress(Exception):  # a missing or damaged file is a miss
                return torch.load(path, map_location="cpu", weights_only=True)["value"]
            value = make()
            try:
                with replacing(path) as partial, partial.open("wb") as file:
                    torch.save({"format": FORMAT, "value": value}, file)
            except (OSError, RuntimeError) as error:  # torch's word for a full disk
                warn_of_unwritable_cache(cache, error)
        return value


def tensor_digest(tensor: Tensor) -> str:
    array = tensor.detach().cpu().contiguous().numpy()
    return f"{array.dtype}{array.shape}{hashlib.sha256(array.tobytes()).hexdigest()}"
