"""A table that may hold a graph, opened so that its first rows can be looked at."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import chain, islice
from pathlib import Path

from graphllm.data.files.cells import is_number
from graphllm.data.tables import Row, Table, open_table, starts_like_a_comment
from graphllm.data.text_files import file_error

_SAMPLED_ROWS = 500
# The start of a hashtag or the like, which may be a name or a comment.
_MARKED_NAME = re.compile(r"(?:#|%|//)\w")


class GraphTable(Table):
    @cached_property
    def top(self) -> list[Row]:
        """The first rows: all of them, if the table may be a matrix or an adjacency list."""
        every = self.rows()
        top = list(islice(every, _SAMPLED_ROWS))
        if len(top) == _SAMPLED_ROWS:
            top += islice(every, len(top[-1][1]))
        # In an adjacency list, no two rows start with the same node.
        firsts = {cells[0] for _, cells in top}
        while len(firsts) == len(top) and (row := next(every, None)):
            top.append(row)
            firsts.add(row[1][0])
        return top

    def sample(self, start: int = 0) -> list[list[str]]:
        """The cells of `top[start:]`."""
        return [cells for _, cells in self.top[start:]]

    def rows_from(self, start: int) -> Iterator[Row]:
        """The rows from `top[start]` to the end of the file."""
        if start >= len(self.top):
            return iter(())
        return chain(self.top[start:-1], self.rows(after_line=self.top[-1][0] - 1))

    def line_with(self, cell: str) -> int | None:
        return next((line for line, cells in self.rows() if cell in cells), None)


def open_graph_table(text: str, path: Path, is_declared: bool) -> GraphTable:
    """`is_declared` says that the user has named the format or the columns."""
    table = open_table(text, path)
    data = _rows_that_look_like_comments(table, is_declared)
    if not data:
        return GraphTable(text, path, table.separator)
    return GraphTable(
        text, path, table.separator, lambda line: starts_like_a_comment(line) and line not in data
    )


def _rows_that_look_like_comments(table: Table, is_declared: bool) -> set[str]:
    """The lines that start with a node such as #python, as the other rows show."""
    if not any(mark in table.text for mark in ("#", "%", "//")):
        return set()
    marked = {
        line: [cell.strip() for cell in line.split(table.separator)]
        for line in re.findall(rf"\n( *{_MARKED_NAME.pattern}.*)", "\n" + table.text)
    }
    if not marked:
        return set()
    unmarked = replace(table, text=re.sub(r"(?m)^#", "# ", table.text)).rows()
    top = [cells for _, cells in islice(unmarked, _SAMPLED_ROWS)]
    widths = {len(cells) for cells in top or list(marked.values())[-1:]}
    # A row of an adjacency list may have any number of cells.
    marked = {line: row for line, row in marked.items() if len(row) in widths or len(widths) > 2}
    if not marked:
        return set()

    names = {cell for cells in chain(top, (cells for _, cells in unmarked)) for cell in cells}
    has_words = not all(is_number(cell) for cells in top[1:] or top for cell in cells[:2])

    def may_be_an_edge(cells: list[str]) -> bool:
        if cells[0].lstrip("#%/") in names and cells[0] not in names:  # a row commented out
            return False
        is_known = not names or (has_words and not names.isdisjoint(cells[:2]))
        return len(cells) > 1 and (is_known or _MARKED_NAME.match(cells[1]) is not None)

    edges = {line: cells for line, cells in marked.items() if may_be_an_edge(cells)}
    nodes = names.union(cells[1] for cells in edges.values())
    is_sure = any(cells[0] in nodes for cells in marked.values()) or any(
        cell in names and _MARKED_NAME.match(cell) for cells in edges.values() for cell in cells
    )
    if edges and not (is_sure or is_declared):
        line, cells = next(iter(edges.items()))
        fix = f"give data.format=edges if {cells[0]} is a node, or put a space after the comment"
        number = table.text.split("\n").index(line) + 1
        raise file_error(table.path, number, f"this is a comment or a name; {fix} mark.")
    return set(marked) if edges or is_sure else set()
