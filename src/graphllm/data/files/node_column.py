"""A table that gives nodes a value, such as a class or a split."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

from graphllm.data.files.raw_graph import MAX_BYTES
from graphllm.data.tables import (
    ROWS_ABOVE_DATA,
    Row,
    column_named,
    open_table,
    starts_like_a_comment,
)
from graphllm.data.text_files import file_error, read_text

_NODE_TITLES = {"node", "nodeid", "id", "name"}


def read_node_column(
    path: Path, node_names: Sequence[str], titles: Sequence[str]
) -> dict[int, tuple[int, str]]:
    """Each node's line and value, where it has one. `titles` name the column, in order."""
    table = open_table(read_text(path, MAX_BYTES), path)
    index = {name: node for node, name in enumerate(node_names)}

    def is_comment(line: str) -> bool:
        return starts_like_a_comment(line) and line.split(table.separator)[0].strip() not in index

    every = replace(table, is_comment=is_comment).rows()
    top = list(islice(every, ROWS_ABOVE_DATA))
    start, columns = _find_header(top, titles, index)
    key, value = columns or (0, 1)
    found: dict[int, tuple[int, str]] = {}
    for line, cells in chain(top[start:], every):
        if columns is None and any(cells[2:]):
            raise file_error(
                path, line, f"it has over two cells; add a header with node and {titles[0]}."
            )
        cells += [""] * max(key, value)
        if cells[key] not in index:
            raise file_error(path, line, f"the graph has no node {cells[key]!r}; mend the row.")
        if found.setdefault(index[cells[key]], (line, cells[value]))[1] != cells[value]:
            raise file_error(path, line, f"node {cells[key]} has another value above; keep one.")
    return {node: entry for node, entry in found.items() if entry[1]}


def _find_header(
    top: list[Row], titles: Sequence[str], index: dict[str, int]
) -> tuple[int, tuple[int, int] | None]:
    """The first row of data, and the columns of node and value if a header names them."""
    for place, (_, cells) in enumerate(top):
        if cells[0] in index:
            break
        named = (column_named(cells, {title}) for title in titles)
        if (value := next((column for column in named if column is not None), None)) is not None:
            return place + 1, (column_named(cells, _NODE_TITLES) or int(value == 0), value)
    # A header of other words names no node, and its value never comes again.
    if top and top[0][1][0] not in index and not top[0][1][0].isdecimal():
        return int(all(cells[1:2] != top[0][1][1:2] for _, cells in top[1:])), None
    return 0, None
