"""A table that may hold a graph, opened so that its first rows can be looked at."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from graphllm.data.files.cells import is_number
from graphllm.data.files.content import fault
from graphllm.data.files.table import MARKED_NAME, Row, find_separator, rows, starts_like_a_comment

_SAMPLED_ROWS = 500


@dataclass
class GraphTable:
    """`top` holds the first rows: all of them, if the table may be a matrix or adjacency list."""

    text: str
    path: Path
    separator: str | None
    is_comment: Callable[[str], bool]
    top: list[Row]
    rest: Iterator[Row]

    def rows_from(self, start: int) -> Iterator[Row]:
        """The rows from `top[start]` to the end of the file. They can be walked once."""
        return chain(self.top[start:], self.rest)

    def line_with(self, cell: str) -> int | None:
        every = rows(self.text, self.separator, self.path, self.is_comment)
        return next((line for line, cells in every if cell in cells), None)


def open_table(text: str, path: Path, is_declared: bool) -> GraphTable:
    """`is_declared` says that the user has named the format or the columns."""
    separator = find_separator(text)
    is_comment = _comment_rule(text, separator, path, is_declared)
    every = rows(text, separator, path, is_comment)
    top = list(islice(every, _SAMPLED_ROWS))
    if len(top) == _SAMPLED_ROWS:
        top += islice(every, len(top[-1][1]))
    # In an adjacency list, no two rows start with the same node.
    firsts = {cells[0] for _, cells in top}
    while len(firsts) == len(top) and (row := next(every, None)):
        top.append(row)
        firsts.add(row[1][0])
    return GraphTable(text, path, separator, is_comment, top, every)


def _comment_rule(
    text: str, separator: str | None, path: Path, is_declared: bool
) -> Callable[[str], bool]:
    """Which lines are comments, given that a row may start with a name such as #python."""

    def cells_of(line: str) -> list[str]:
        return [cell.strip() for cell in line.split(separator)]

    marked = _marked_lines(text)
    if not marked:
        return starts_like_a_comment
    unmarked = rows(re.sub(r"(?m)^#", "# ", text), separator, path)
    top = [cells for _, cells in islice(unmarked, _SAMPLED_ROWS)]
    widths = {len(cells) for cells in top} or {len(cells_of(marked[-1]))}
    # One marked word may be a node of an adjacency list, and so may any number of cells.
    like_rows = [line for line in marked if len(cells_of(line)) in widths or len(widths) > 2]
    if not like_rows:
        return starts_like_a_comment

    names = {cell for cells in chain(top, (cells for _, cells in unmarked)) for cell in cells}
    has_words = not all(is_number(cell) for cells in top[1:] or top for cell in cells[:2])

    def is_a_sign_of_names(cells: list[str]) -> bool:
        if cells[0].lstrip("#%/") in names and cells[0] not in names:  # a row commented out
            return False
        is_known = not names or (has_words and not names.isdisjoint(cells[:2]))
        return len(cells) > 1 and (is_known or MARKED_NAME.match(cells[1]) is not None)

    signs = [line for line in like_rows if is_a_sign_of_names(cells_of(line))]
    named_second = {cell for line in signs for cell in cells_of(line)[1:2]}
    is_sure = not names.union(named_second).isdisjoint(
        cells_of(line)[0] for line in like_rows
    ) or any(cell in names and MARKED_NAME.match(cell) for line in signs for cell in cells_of(line))
    if not (signs or is_sure):
        return starts_like_a_comment
    if not (is_sure or is_declared):
        raise fault(
            path,
            text.split("\n").index(signs[0]) + 1,
            f"this is a comment or a name; give data.format=edges if {cells_of(signs[0])[0]} is a "
            "node, or put a space after the comment mark.",
        )
    data = set(like_rows)
    return lambda line: starts_like_a_comment(line) and line not in data


def _marked_lines(text: str) -> list[str]:
    if not any(mark in text for mark in ("#", "%", "//")):
        return []
    return re.findall(rf"\n( *{MARKED_NAME.pattern}.*)", "\n" + text)
