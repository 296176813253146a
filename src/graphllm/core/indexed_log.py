"""A key-value store in three files, for many processes on a network file system.

`log` has a line for each value: its name, a checksum and the value. `index` has an entry of fixed
size for each line: the first 64 bits of the name, and the line's offset. Both only grow, the line
before its entry, so a writer that dies spoils nothing but what it was writing.

Writers take `lock`, because NFS has no atomic append, and readers take none. No file stays open
between calls, because NFS shows a host's writes only to those who open the file after it is closed.
"""

import errno
import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from filelock import FileLock, Timeout

_ENTRY = struct.Struct("<Qq")
_ENTRY_DTYPE = np.dtype([("prefix", "<u8"), ("offset", "<i8")])
_SECONDS_OF_PATIENCE = 30.0
_SECONDS_BETWEEN_TRIES = 0.002


class IndexedLog:
    """A name is a hash in hex, and a value has no line break. The last value for a name holds."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._log = folder / "log"
        self._index = _Index(folder / "index")
        # Whoever may write the log must be able to take the lock, which has no content.
        self._lock = FileLock(folder / "lock", mode=0o666)
        self._patience = _SECONDS_OF_PATIENCE

    def get(self, name: str) -> bytes | None:
        """None if the value is absent, unreadable or damaged."""
        try:
            if (offset := self._index.find(name)) is None:
                return None
            with self._log.open("rb") as file:
                file.seek(offset)
                line = file.readline()
        except (OSError, ValueError):
            return None
        value = line.split(b" ", 2)[-1][:-1]
        return value if line == _line(name, value) else None

    def put(self, name: str, value: bytes) -> None:
        line = _line(name, value)
        self._folder.mkdir(parents=True, exist_ok=True)
        with self._locked():
            with self._log.open("ab") as file:
                file.write(line)
                file.flush()
                offset = file.tell() - len(line)
            self._index.append(name, offset)

    @contextmanager
    def _locked(self) -> Iterator[None]:
        try:
            held = self._lock.acquire(self._patience, _SECONDS_BETWEEN_TRIES)
        except Timeout:
            self._patience = 0  # a suspended job may hold it for hours
            raise OSError(errno.EBUSY, "another job does not release its lock") from None
        except NotImplementedError:
            raise OSError(errno.ENOLCK, "its file system has no locks") from None
        self._patience = _SECONDS_OF_PATIENCE
        with held:
            yield


class _Index:
    """What the file held at first is in sorted arrays, which are small; the rest is in a dict."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._size, self._last = 0, b""
        self._load(b"")

    def find(self, name: str) -> int | None:
        self._catch_up()
        prefix = _prefix(name)
        if prefix in self._recent:
            return self._recent[prefix]
        place = self._prefixes.searchsorted(np.uint64(prefix), "right") - 1
        is_found = place >= 0 and int(self._prefixes[place]) == prefix
        return int(self._offsets[place]) if is_found else None

    def append(self, name: str, offset: int) -> None:
        with self._path.open("ab") as file:
            rest_of_torn_entry = bytes(-file.tell() % _ENTRY.size)
            file.write(rest_of_torn_entry + _ENTRY.pack(_prefix(name), offset))

    def _catch_up(self) -> None:
        with self._path.open("rb", buffering=0) as file:
            file.seek(self._size - len(self._last))
            tail = _whole_entries(file.read())
            if self._last and tail.startswith(self._last):
                added = tail[_ENTRY.size :]
                self._recent.update(_ENTRY.iter_unpack(added))
                self._size, self._last = self._size + len(added), tail[-_ENTRY.size :]
            elif self._last:  # the folder was deleted, and has been begun again
                file.seek(0)
                self._load(_whole_entries(file.read()))
            else:
                self._load(tail)

    def _load(self, content: bytes) -> None:
        entries = np.frombuffer(content, _ENTRY_DTYPE)
        order = entries["prefix"].argsort(kind="stable")
        self._prefixes, self._offsets = entries["prefix"][order], entries["offset"][order]
        self._recent: dict[int, int] = {}
        self._size, self._last = len(content), content[-_ENTRY.size :]


def _line(name: str, value: bytes) -> bytes:
    return b"%s %08x %s\n" % (name.encode(), zlib.crc32(value), value)


def _prefix(name: str) -> int:
    return int(name[:16], 16)


def _whole_entries(content: bytes) -> bytes:
    return content[: len(content) - len(content) % _ENTRY.size]
