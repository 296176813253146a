"""Opening a text file as people save one: gzipped or not, in any usual encoding."""

import codecs
import gzip
import zlib
from pathlib import Path

from graphllm.errors import UserError, first_line

MAX_BYTES = 2**30


def read_text(path: Path, limit: int | None = None) -> str:
    """The content, with every line ending in "\\n". `limit` is in bytes, after decompression."""
    raw = _read_bytes(path, limit or MAX_BYTES)
    text = _decode(raw)
    if text is None or "\0" in text:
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


def _decode(raw: bytes) -> str | None:
    encodings = ["utf-8-sig", "cp1252"]
    if raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encodings = ["utf-16"]
    elif b"\0" in raw[:2]:
        encodings = ["utf-16-be" if raw[0] == 0 else "utf-16-le"]
    for encoding in encodings:
        try:
            return raw.decode(encoding)
        except UnicodeDecodeError:
            continue
    return None
