"""A reply cache of format 1, which has one file for each reply.

It is read where it lies, since jobs of an earlier release may still share it.
"""

from pathlib import Path


def format_1_reply(cache: Path, name: str) -> bytes | None:
    try:
        return _file(cache, name).read_bytes()
    except OSError:
        return None


def remove_format_1_reply(cache: Path, name: str) -> None:
    if (file := _file(cache, name)).exists():
        file.unlink(missing_ok=True)


def _file(cache: Path, name: str) -> Path:
    return cache / f"v1/{name[:2]}/{name[2:32]}.json"
