"""The values of a file of JSON lines or of a JSON array, each with the number of its line."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from graphllm.core.errors import UserError
from graphllm.data.text_files import read_text

_DECODER = json.JSONDecoder()
_ARRAY_START = re.compile(r"\s*\[")
_ARRAY_END = re.compile(r"\]\s*\Z")
# Files that were joined repeat their byte order mark.
_GAP = re.compile(r"[\s,\ufeff]*")


def json_values(path: Path) -> Iterator[tuple[int, Any]]:
    return json_values_in(read_text(path), path)


def json_values_in(text: str, path: Path) -> Iterator[tuple[int, Any]]:
    """A value may span several lines, and then has the number of its first."""
    array = _ARRAY_START.match(text)
    start = _after_gap(text, array.end() if array else 0)
    line = 1 + text.count("\n", 0, start)
    while start < len(text) and not (array and _ARRAY_END.match(text, start)):
        try:
            value, end = _DECODER.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            raise UserError(f"{path}, line {line}: {_describe(error, text, line)}") from None
        yield line, value
        end = _after_gap(text, end)
        line, start = line + text.count("\n", start, end), end
    if array and start == len(text):
        raise UserError(
            f"{path}, line {line}: The file ends before its array does; restore the rest of it."
        )


def _after_gap(text: str, position: int) -> int:
    gap = _GAP.match(text, position)
    return gap.end() if gap else position


def _describe(error: Exception, text: str, line: int) -> str:
    if not isinstance(error, json.JSONDecodeError):
        return "It has a number too long, or lists too deep, to read; mend or remove the line."
    if not text[error.pos :].strip() or error.msg.startswith("Unterminated"):
        return "The file breaks off within this question; restore its end, or remove the line."
    where = f"column {error.colno}" + ("" if error.lineno == line else f" of line {error.lineno}")
    cause = error.msg.removesuffix(" at")
    return f"It is not valid JSON ({cause} at {where}); mend or remove the line."
