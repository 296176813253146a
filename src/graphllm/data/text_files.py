"""Opening a text file as people save one: gzipped or not, in any usual encoding."""

import gzip
import zlib
from pathlib import Path

import chardet

from graphllm.core.errors import UserError, first_line

MAX_BYTES = 2**30
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")


def read_text(path: Path, limit: int | None = None) -> str:
    """The content, with every line ending in "\\n". `limit` is in bytes, after decompression."""
    raw = _read_bytes(path, limit or MAX_BYTES)
    encoding = chardet.detect(raw, include_encodings=_ENCODINGS, max_bytes=len(raw) + 1)["encoding"]
    if encoding is None or "\0" in (text := raw.decode(encoding)):
        raise UserError(f"{path} is not a text file; save it as UTF-8 text.")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _read_bytes(path: Path, limit: int) -> bytes:
    try:
        with path.open("rb") as file:
            is_gzip = file.peek(2)[:2] == b"\x1f\x8b"
            stream = gzip.GzipFile(fileobj=file) if is_gzip else file
            pieces, size = [], path.stat().st_size * (not is_gzip)
            while size <= limit and (piece := stream.read(2**24)):
                pieces.append(piece)
                size += len(piece) * is_gzip
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or first_line(error)
        raise UserError(f"Cannot read {path} ({cause}); check the path and the file.") from None
    if size > limit:
        raise UserError(f"{path} holds more than {limit // 2**20:,} MiB; give a smaller file.")
    return b"".join(pieces)


def file_error(path: Path, line: int | None, cause: str) -> UserError:
    return UserError(f"{path}{f', line {line}' if line else ''}: {cause}")
