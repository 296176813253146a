"""Writing files so that a reader, or a rerun after a crash, never sees half of one."""

import logging
import os
import stat
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

log = logging.getLogger(__name__)

_unwritable_caches: set[Path] = set()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A path to write to, which becomes `path` if all goes well, with its permissions."""
    # A random name, since process ids repeat across the hosts of a network file system.
    partial = path.with_name(f".{path.name}.{uuid.uuid4().hex}")
    before = _status(path) or _status(_placeholder(path))
    try:
        if before:
            partial.touch(0o600)
        yield partial
        if before:
            _copy_permissions(before, partial)
        partial.replace(path)
        if before:
            _placeholder(path).unlink(missing_ok=True)
    finally:
        partial.unlink(missing_ok=True)


def discard(path: Path) -> None:
    """Delete a file that will be written again. An empty, hidden one keeps its permissions."""
    if status := _status(path):
        placeholder = _placeholder(path)
        placeholder.unlink(missing_ok=True)
        placeholder.touch()
        _copy_permissions(status, placeholder)
        path.unlink()


def create_like(path: Path, original: Path) -> None:
    """Start `path`, unless it exists, with the permissions of the file whose content it gets."""
    if not path.exists():
        path.touch(0o600)
        _copy_permissions(original.stat(), path)


def _placeholder(path: Path) -> Path:
    return path.with_name(f".{path.name}.mode")


def _status(path: Path) -> os.stat_result | None:
    with suppress(FileNotFoundError):
        return path.stat()
    return None


def _copy_permissions(status: os.stat_result, path: Path) -> None:
    mode = stat.S_IMODE(status.st_mode)
    if path.stat().st_gid != status.st_gid:
        try:
            os.chown(path, -1, status.st_gid)
        except PermissionError:
            mode &= ~stat.S_IRWXG | (mode & stat.S_IRWXO) << 3  # the new group gets what others do
    with suppress(PermissionError):  # some file systems have no modes
        path.chmod(mode)


def write_atomically(path: Path, chunks: Iterable[str]) -> None:
    # A reply can hold half of a surrogate pair, which UTF-8 cannot.
    with (
        replacing(path) as partial,
        partial.open("w", encoding="utf-8", errors="backslashreplace", newline="\n") as file,
    ):
        file.writelines(chunks)


def drop_torn_line(path: Path) -> None:
    """Before appending to a file of lines, cut off one that a killed job left unfinished."""
    with path.open("a+b") as file:
        file.seek(0)
        file.truncate(sum(len(line) for line in file if line.endswith(b"\n")))


def warn_of_unwritable_cache(folder: Path, error: Exception) -> None:
    """Warn once for each folder. A cache only saves work, so its failure must not stop a run."""
    if folder.absolute() not in _unwritable_caches:
        _unwritable_caches.add(folder.absolute())
        log.warning(
            f"The cache {folder} cannot be written ({getattr(error, 'strerror', None) or error}). "
            "The run goes on, but others cannot reuse its work; point cache_dir elsewhere."
        )
