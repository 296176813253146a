"""Pajek's .net and .paj files. networkx's reader would misread lists, and mixed arcs and edges."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from graphllm.data.files.cells import is_number, number
from graphllm.data.files.raw_graph import RawGraph, check_node_count
from graphllm.data.tables import Row, Table
from graphllm.data.text_files import file_error

_LINKS = ("*edges", "*arcs", "*edgeslist", "*arcslist")
# Sections that give each vertex a value, after a *Vertices line of their own.
_VALUES = ("*partition", "*vector", "*permutation", "*cluster")


class _Link(NamedTuple):
    source: int
    target: int
    weight: str | None
    line: int


def read_pajek(text: str, path: Path) -> RawGraph:
    raw = RawGraph([], [])
    arcs, edges, first_mode = list[_Link](), list[_Link](), 0
    for (line, heading), body in _sections(text, path):
        section, names = heading[0].lower(), raw.names
        if section == "*vertices" and heading[1:] and heading[1].isdecimal() and not names:
            check_node_count(path, int(heading[1][:12]))
            names += (str(vertex + 1) for vertex in range(int(heading[1])))
            first_mode = int(heading[2][:12]) if heading[2:] and heading[2].isdecimal() else 0
            for line, cells in body:
                names[_vertex(cells[0], len(names), path, line)] = cells[min(1, len(cells) - 1)]
        elif section in _LINKS:
            found = _links(body, section.endswith("list"), len(names), path)
            (arcs if "arcs" in section else edges).extend(found)
        elif section == "*matrix":
            found_arcs, found_edges = _matrix(body, len(names), first_mode, path, line)
            arcs += found_arcs
            edges += found_edges
        elif section in _VALUES:
            values = (cell for _, cells in body for cell in cells)
            raw.attributes[" ".join(heading[1:]) or section[1:]] = dict(enumerate(values))
        elif section != "*network":
            cause = f"cannot read {heading[0]}; give one *Vertices N, and *Edges, *Arcs or *Matrix."
            raise file_error(path, line, cause)

    links = arcs + edges
    if arcs:  # among arcs, an edge is an arc each way
        links += [_Link(v, u, weight, line) for u, v, weight, line in reversed(edges)]
    raw.ends, raw.directed = [end for link in links for end in link[:2]], bool(arcs)
    if any(link.weight is not None for link in links):
        raw.edge_attributes = {"weight": [link.weight or "1" for link in links]}
        raw.edge_lines = [link.line for link in links]
    return raw


def _sections(text: str, path: Path) -> list[tuple[Row, list[Row]]]:
    """Each line that starts with a star, and the rows under it."""
    sections: list[tuple[Row, list[Row]]] = []
    for line, cells in Table(text, path, None).rows():
        (_, heading), body = sections[-1] if sections else ((0, [""]), [])
        if not cells[0].startswith("*"):
            body.append((line, cells))
        elif body or cells[0].lower() != "*vertices" or heading[0].lower() not in _VALUES:
            sections.append(((line, cells), []))
    return sections


def _vertex(cell: str, count: int, path: Path, line: int) -> int:
    if not (cell.isdecimal() and len(cell) < 10 and 1 <= int(cell) <= count):
        raise file_error(path, line, f"{cell} is no vertex; number them 1 to {count}.")
    return int(cell) - 1


def _links(body: list[Row], is_list: bool, count: int, path: Path) -> Iterator[_Link]:
    for line, cells in body:
        if not (is_list or cells[1:]):
            raise file_error(path, line, "an edge needs two vertices; mend the row.")
        weight = cells[2] if cells[2:] and not is_list else None
        for other in cells[1:] if is_list else cells[1:2]:
            source, target = (_vertex(cell, count, path, line) for cell in (cells[0], other))
            yield _Link(source, target, weight, line)


def _matrix(
    body: list[Row], count: int, first_mode: int, path: Path, heading_line: int
) -> tuple[list[_Link], list[_Link]]:
    """Its arcs and its edges. A symmetric matrix holds edges, and so does one of two modes."""
    height, width = first_mode or count, count - first_mode
    entries = [(cell, line) for line, cells in body for cell in cells]
    if len(entries) != height * width or not all(is_number(cell) for cell, _ in entries):
        raise file_error(
            path, heading_line, f"the matrix needs {height} x {width} numbers; mend it."
        )
    links = [
        _Link(place // width, first_mode + place % width, None if cell == "1" else cell, line)
        for place, (cell, line) in enumerate(entries)
        if number(cell)
    ]
    if first_mode or {link[:3] for link in links} == {(v, u, w) for u, v, w, _ in links}:
        return [], [link for link in links if link.source <= link.target]
    return links, []
