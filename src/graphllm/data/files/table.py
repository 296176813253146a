"""The table reader: rows of cells, from text with any usual separator, comments and empty rows."""

import csv
import re
from collections.abc import Callable, Collection, Iterator
from itertools import islice
from pathlib import Path

from graphllm.core.errors import first_line
from graphllm.data.files.content import MAX_BYTES, fault

# How many rows a title and a header may take.
ROWS_ABOVE_DATA = 20
# The start of a hashtag or the like, which may also be a comment.
MARKED_NAME = re.compile(r"(?:#|%|//)\w")

_SAMPLED_LINES = 200
_BLOCK = 2**16
_WORD = re.compile(r'"([^"]*)"|(\S+)')
# networkx writes the nodes of a grid as (0, 1).
_TUPLE = r"\((?:[^()]|\([^()]*\))*\)(?=\s|$)"
_WORD_OR_TUPLE = re.compile(rf'"([^"]*)"|({_TUPLE}|\S+)')
# Two numbers or a dict after blanks: any comma on such a line is within a weight.
_BLANKS_COME_FIRST = re.compile(r"\s*(?:\d+\s+\d+\s|[^\s,]+\s+[^\s,]+\s+\{)")

# A line's number and its cells.
Row = tuple[int, list[str]]


def starts_like_a_comment(line: str) -> bool:
    return line.lstrip().startswith(("#", "%", "//", "```"))


def find_separator(text: str) -> str | None:
    """The one that most of the first lines have, or None for blanks."""
    filled = (line for line in lines(text) if line.strip() and not starts_like_a_comment(line))
    # A file may have no line but those that start with a name such as #python.
    top = list(islice(filled, _SAMPLED_LINES)) or list(islice(lines(text), _SAMPLED_LINES))
    masked = (re.sub(rf'"[^"]*"|(?<!\S){_TUPLE}', "x", line).strip() for line in top)
    sample = [line for line in masked if re.search(r"[\s,;|]", line)]
    counts = {mark: sum(mark in line for line in sample) for mark in "\t;|"}
    counts[","] = sum("," in line and not _BLANKS_COME_FIRST.match(line) for line in sample)
    best = max(counts, key=counts.__getitem__)
    return best if 2 * counts[best] >= len(sample) > 0 else None


def rows(
    text: str,
    separator: str | None,
    path: Path,
    is_comment: Callable[[str], bool] = starts_like_a_comment,
    after_line: int = 0,
) -> Iterator[Row]:
    """Every row that is no comment and has a cell that is not empty.

    With a separator, a cell in quotes may span lines. Its row has the number of the first.
    """
    width = 0
    numbered = islice(enumerate(lines(text), start=1), after_line, None)
    for number, line in numbered:
        if is_comment(line):
            like_a_row = separator and width > 1 and line.count(separator) + 1 == width
            if like_a_row and re.match(r"#\w", line):
                raise fault(
                    path, number, "this is a comment or a name; quote it, or put a space after #."
                )
            continue
        if separator is None:
            cells = _words(line) if '"' in line or "(" in line else line.split()
        elif '"' in line:
            try:
                cells = _quoted_cells(line, (later for _, later in numbered), separator)
            except csv.Error as error:
                cause = f"a quote is out of place, so line {number} is not CSV"
                fix = "close the quote, and double each quote within a cell."
                raise fault(path, number, f"{cause} ({first_line(error)}); {fix}") from None
        else:
            cells = list(map(str.strip, line.split(separator)))
        if any(cells):
            width = len(cells)
            yield number, cells


def lines(text: str) -> Iterator[str]:
    """The lines, split a block at a time so that the text is never copied whole."""
    start = 0
    while start < len(text):
        end = text.find("\n", start + _BLOCK) + 1 or len(text)
        yield from text[start:end].removesuffix("\n").split("\n")
        start = end


def plain_title(cell: str) -> str:
    """A column's title without its case, blanks and punctuation."""
    return re.sub(r"[\W_]", "", cell).lower()


def column_named(cells: list[str], titles: Collection[str]) -> int | None:
    """The first cell whose `plain_title` is one of `titles`."""
    return next((index for index, cell in enumerate(cells) if plain_title(cell) in titles), None)


def _words(line: str) -> list[str]:
    word = _WORD_OR_TUPLE if "," in line else _WORD
    return [quoted or bare for quoted, bare in word.findall(line)]


def _quoted_cells(line: str, later_lines: Iterator[str], separator: str) -> list[str]:
    """One CSV row. It takes as many of `later_lines` as an open quote needs."""
    taken = [line]

    def feed() -> Iterator[str]:
        yield line + "\n"
        for later in later_lines:
            taken.append(later)
            yield later + "\n"

    def parse(source: Iterator[str]) -> list[str]:
        reader = csv.reader(source, delimiter=separator, skipinitialspace=True, strict=True)
        return [cell.strip() for cell in next(reader)]

    csv.field_size_limit(MAX_BYTES)
    try:
        return parse(feed())
    except csv.Error:
        # People put blanks after a closing quote, which CSV forbids.
        return parse(iter([re.sub(rf'" +(?={re.escape(separator)}|$)', '"', "\n".join(taken))]))
