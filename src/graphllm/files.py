"""Writing files so that a reader, or a rerun after a crash, never sees half of one."""

import logging
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

log = logging.getLogger(__name__)

_unwritable_caches: set[Path] = set()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A path to write to, which becomes `path` if all goes well."""
    # A random name, since process ids repeat across the hosts of a network file system.
    partial = path.with_name(f".{path.name}.{uuid.uuid4().hex}")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_atomically(path: Path, chunks: Iterable[str]) -> None:
    # A reply can hold half of a surrogate pair, which UTF-8 cannot.
    with (
        replacing(path) as partial,
        partial.open("w", encoding="utf-8", errors="backslashreplace", newline="\n") as file,
    ):
        file.writelines(chunks)


def warn_of_unwritable_cache(folder: Path, error: Exception) -> None:
    """Warn once for each folder. A cache only saves work, so its failure must not stop a run."""
    if folder.absolute() not in _unwritable_caches:
        _unwritable_caches.add(folder.absolute())
        log.warning(
            f"The cache {folder} cannot be written ({getattr(error, 'strerror', None) or error}). "
            "The run goes on, but others cannot reuse its work; point cache_dir elsewhere."
        )
