"""Rows of cells, from text with any usual separator, comments and empty rows."""

import csv
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from graphllm.data.files.content import fault
from graphllm.errors import first_line

_COMMENTS = ("#", "%", "//")
_SAMPLED_LINES = 200
_BLOCK = 2**16
_WORD = re.compile(r'"([^"]*)"|(\S+)')
# Two numbers or a dict after blanks: any comma on such a line is within a weight.
_BLANKS_COME_FIRST = re.compile(r"\s*(?:\d+\s+\d+\s|[^\s,]+\s+[^\s,]+\s+\{)")

# A line's number and its cells.
Row = tuple[int, list[str]]


def find_separator(text: str) -> str | None:
    """The one that most of the first lines have, or None for blanks."""
    lines = (line for line in _lines(text) if line.strip() and not _is_comment(line))
    sample = [re.sub(r'"[^"]*"', "x", line).strip() for line in islice(lines, _SAMPLED_LINES)]
    counts = {mark: sum(mark in line for line in sample) for mark in "\t;|"}
    counts[","] = sum("," in line and not _BLANKS_COME_FIRST.match(line) for line in sample)
    best = max(counts, key=counts.__getitem__)
    return best if 2 * counts[best] >= len(sample) > 0 else None


def rows(text: str, separator: str | None, path: Path) -> Iterator[Row]:
    """Every row that is no comment and has a cell that is not empty."""
    width = 0
    for number, line in enumerate(_lines(text), start=1):
        if _is_comment(line):
            like_a_row = separator and width > 1 and line.count(separator) + 1 == width
            if like_a_row and re.match(r"#\w", line):
                raise fault(
                    path, number, "this is a comment or a name; quote it, or put a space after #."
                )
            continue
        if '"' in line:
            cells = _quoted_cells(line.strip(" "), separator, path, number)
        else:
            cells = [cell.strip() for cell in line.split(separator)]
        if any(cells):
            width = len(cells)
            yield number, cells


def column_named(cells: list[str], names: set[str]) -> int | None:
    """The first cell that is one of `names`, whatever its case, blanks and underscores."""
    plain = (re.sub(r"[\W_]", "", cell).lower() for cell in cells)
    return next((index for index, cell in enumerate(plain) if cell in names), None)


def _lines(text: str) -> Iterator[str]:
    """A block at a time, so that the text is never copied whole."""
    start = 0
    while start < len(text):
        end = text.find("\n", start + _BLOCK) + 1 or len(text)
        yield from text[start:end].removesuffix("\n").split("\n")
        start = end


def _is_comment(line: str) -> bool:
    return line.lstrip().startswith(_COMMENTS)


def _quoted_cells(line: str, separator: str | None, path: Path, number: int) -> list[str]:
    if separator is None:
        return [quoted or bare for quoted, bare in _WORD.findall(line)]
    tight = re.sub(rf'" +(?={re.escape(separator)})', '"', line)
    try:
        [cells] = csv.reader([tight], delimiter=separator, skipinitialspace=True, strict=True)
    except csv.Error as error:
        cause = f"a quote is out of place ({first_line(error)}); keep each row on one line."
        raise fault(path, number, cause) from None
    return [cell.strip() for cell in cells]
