"""Adjacency matrices as numpy, pandas, R and spreadsheets write them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np

from graphllm.data.files.cells import (
    TRUTH_VALUES,
    all_differ,
    counts_up,
    is_id,
    is_number,
    matrix_entry,
)
from graphllm.data.files.graph_table import GraphTable
from graphllm.data.files.raw_graph import RawGraph
from graphllm.data.tables import Row
from graphllm.data.text_files import file_error


@dataclass
class Matrix:
    """A table's square of numbers. Row i and column i both belong to the node `names[i]`."""

    names: list[str]
    entries: np.ndarray
    lines: list[int]
    has_header: bool
    has_row_names: bool

    def raw_graph(self) -> RawGraph:
        sources, targets = self.entries.nonzero()
        weights = self.entries[sources, targets]
        raw = RawGraph(self.names, np.stack([sources, targets], axis=1).ravel())
        if (weights != 1).any():
            raw.edge_attributes = {"weight": weights}
            raw.edge_lines = np.take(self.lines, sources).tolist()
        return raw


def read_matrix(table: GraphTable, header: bool | None) -> RawGraph:
    rows = list(table.rows_from(0))
    if (matrix := find_matrix(rows, header)) is None:
        cause = "it is no square of numbers, with or without the nodes' names around it"
        raise file_error(table.path, None, f"{cause}; give a row and a column for each node.")
    return matrix.raw_graph()


def find_matrix(rows: list[Row], header: bool | None) -> Matrix | None:
    """The square of numbers that the rows hold, if they hold one."""
    rows = _with_names_first(_without_margins(rows))
    return next(_squares(rows, header), None) if rows else None


def is_surely_a_matrix(matrix: Matrix) -> bool:
    """Whether nobody would have written these cells as an edge list."""
    entries, size = matrix.entries, len(matrix.names)
    is_binary = np.isin(entries, (0, 1)).all()
    has_no_loops = not entries.diagonal().any()
    is_symmetric = (entries == entries.T).all()
    if matrix.has_header and matrix.has_row_names:
        # pandas also numbers the rows and columns of two or three edges.
        is_small = size in (2, 3) and counts_up(matrix.names, 0)
        return not is_small or bool(has_no_loops and (is_symmetric or is_binary))
    if size < 3:
        return False
    if size == 3:
        return bool(is_binary or (has_no_loops and is_symmetric))
    return bool(is_binary or has_no_loops or (is_symmetric and size > 4))


def may_be_a_matrix(matrix: Matrix) -> bool:
    """Whether the square is at least as likely a matrix as an edge list."""
    entries, size = matrix.entries, len(matrix.names)
    has_no_loops = not entries.diagonal().any()
    if size == 1:
        return False
    if size == 2 and not matrix.has_row_names:
        has_fractions = (entries % 1).any()
        is_named = matrix.has_header and not any(map(is_number, matrix.names))
        is_one_weight = entries.max() > 1 and (entries == entries.T).all()
        return has_no_loops and bool(
            is_named or has_fractions or is_one_weight or not entries.any()
        )
    ends = entries[:, :2]
    has_clean_ends = (ends[:, 0] != ends[:, 1]).all() and not (ends % 1).any()
    has_zero_weights = not entries[:, 2:].all()
    if matrix.has_row_names:  # as an edge list, its first entries are the targets
        return size > 3 or has_no_loops or (size == 3 and has_zero_weights and not has_clean_ends)
    return size > 4 or has_no_loops or (has_zero_weights and not has_clean_ends)


def _squares(rows: list[Row], header: bool | None) -> Iterator[Matrix]:
    """Each way to take the rows as a matrix. Those with more names come first."""
    first, width = rows[0][1], len(rows[-1][1])
    for has_header in (True, False) if header is None else (header,):
        body = rows[has_header:]
        size = len(body)
        if width - size not in (0, 1) or any(len(cells) != width for _, cells in body) or not body:
            continue
        has_row_names = width > size
        row_names = [cells[0] for _, cells in body] if has_row_names else None
        titles = first[-size:] if has_header else None
        names = row_names or titles or [str(node) for node in range(size)]
        if not (all(names) and all_differ(names)):
            continue
        if titles is not None and (len(first) not in (size, width) or set(titles) != set(names)):
            continue
        # A matrix without names has a number at its corner, and a number as a name is an id.
        if header is None and has_header and len(first) > size and is_number(first[0]):
            continue
        if any(
            name.lower() in TRUTH_VALUES or (is_number(name) and not is_id(name)) for name in names
        ):
            continue
        entry = cache(matrix_entry)
        entries = np.array([list(map(entry, cells[has_row_names:])) for _, cells in body])
        if np.isnan(entries).any():
            continue
        if titles is not None:
            column = {title: place for place, title in enumerate(titles)}
            entries = entries[:, [column[name] for name in names]]
        yield Matrix(names, entries, [line for line, _ in body], has_header, has_row_names)


def _without_margins(rows: list[Row]) -> list[Row]:
    """The rows less a title or their count above them, and less empty columns at either side."""
    is_title = [sum(map(bool, cells)) == 1 and bool(cells[0]) for _, cells in rows[:-2]]
    while is_title and is_title.pop(0) and not is_number(rows[0][1][0]):
        rows = rows[1:]
    if rows and rows[0][1] == [str(len(rows) - 1)] and len(rows) > 3:
        rows = rows[1:]
    while rows and not any(cells[0] for _, cells in rows):
        rows = [(line, cells[1:]) for line, cells in rows]
    while rows and not any(cells[-1] for _, cells in rows):
        rows = [(line, cells[:-1]) for line, cells in rows]
    return rows


def _with_names_first(rows: list[Row]) -> list[Row]:
    """The rows with the column of the nodes' names at the front, wherever it stood."""
    titles = rows[0][1] if rows else []
    if len(rows) < 3 or any(len(cells) != len(rows) for _, cells in rows):
        return rows
    for place in range(len(titles)):
        others = set(titles[:place] + titles[place + 1 :])
        if not is_number(titles[place]) and {cells[place] for _, cells in rows[1:]} == others:
            return [(line, [c[place], *c[:place], *c[place + 1 :]]) for line, c in rows]
    return rows
