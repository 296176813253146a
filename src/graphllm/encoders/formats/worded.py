"""Reading the layouts that follow «GRAPH», exactly as the shipped wording writes them."""

import re
from collections.abc import Iterable

from graphllm.encoders.formats.base import NUMBER, QUOTED, NamedEdge, NamedGraph, scan, unquote

_NONE = "(none)"
_NODES, _EDGES, _COLUMNS = "Nodes: ", "Edges: ", "Rows and columns: "
# The released encoders leave a tuple, as in a grid, and a name of several words without quotes.
_ENCLOSED = rf"{QUOTED}|\([^()]*+\)"
_ITEM = re.compile(rf"((?:{_ENCLOSED})(?=, |\Z)|[^,]*+)(?:, |\Z)")
_TUPLE = re.compile(rf"\(({_ENCLOSED}|[^,]*+), ({_ENCLOSED}|[^,]*?)\)(?: (?=\()|\Z)")
_TRIPLE = re.compile(rf"\(({_ENCLOSED}|[^,]*+), (?:{QUOTED}|[^,]*+), ({_ENCLOSED}|[^,]*)\)")
_ISOLATED = "Nodes with no edge: "
_ARROW = re.compile(rf"({QUOTED}|\S++) <?-> ({QUOTED}|\S++)")
_LIST = re.compile(rf"({QUOTED}|.*?): (.*+)")
_SENTENCE = re.compile(
    rf"Node ({QUOTED}|.*?) (?:has no links|points to no node|(?:is linked|points) to (.*))\."
)
_CELL = re.compile(rf"-|{NUMBER}")


def read(text: str) -> NamedGraph | None:
    """The graph, if `text` is such a layout and every edge joins two of the nodes that it lists."""
    _, found, body = f"\n{text}".rpartition("\n«GRAPH»\n")
    if not found:
        return None
    lines = [line for line in body.split("\n") if line]
    directed = lines[:1] == ["directed"]
    if directed:
        del lines[0]
    for reader in (_matrix, _listed_nodes, _triples, _adjacency):
        graph = reader(lines, directed)
        if graph and {node for edge in graph.edges for node in edge} <= set(graph.nodes):
            return graph
    return None


def _triples(lines: list[str], directed: bool) -> NamedGraph | None:
    """Without their relations."""
    has_isolated = bool(lines) and lines[-1].startswith(_ISOLATED)
    isolated = _items(lines[-1].removeprefix(_ISOLATED)) if has_isolated else []
    if not lines or (edges := _rows(_TRIPLE, lines[: len(lines) - has_isolated])) is None:
        return None
    return _graph([*(node for edge in edges for node in edge), *isolated], edges, directed)


def _adjacency(lines: list[str], directed: bool) -> NamedGraph | None:
    rows = _rows(_LIST, lines)
    if rows is None:
        return None
    edges = ((u, v) for u, around in rows if around != _NONE for v in _items(around))
    return _graph((node for node, _ in rows), edges, directed)


def _listed_nodes(lines: list[str], directed: bool) -> NamedGraph | None:
    """Tuples, arrows or sentences, after a line that lists the nodes."""
    if not lines or not lines[0].startswith(_NODES):
        return None
    nodes, rest = _items(lines[0].removeprefix(_NODES)), lines[1:]
    edges: Iterable[NamedEdge]
    if rest in ([_NONE], [_EDGES + _NONE]):
        edges = []
    elif len(rest) == 1 and rest[0].startswith(_EDGES):
        if (tuples := scan(_TUPLE, rest[0].removeprefix(_EDGES))) is None:
            return None
        edges = ((match[1], match[2]) for match in tuples)
    elif (sentences := _rows(_SENTENCE, rest)) is not None:
        edges = ((u, v) for u, around in sentences for v in _items(around))
    elif (arrows := _rows(_ARROW, rest)) is not None:
        edges = arrows
    else:
        return None
    return _graph(nodes, edges, directed)


def _matrix(lines: list[str], directed: bool) -> NamedGraph | None:
    if not lines or not lines[0].startswith(_COLUMNS):
        return None
    nodes, rows = _items(lines[0].removeprefix(_COLUMNS)), _rows(_LIST, lines[1:])
    if rows is None or [node for node, _ in rows] != nodes:
        return None
    cells = [row.split(" ") for _, row in rows]
    values = {cell for row in cells for cell in row}
    if any(len(row) != len(nodes) for row in cells) or not all(map(_CELL.fullmatch, values)):
        return None
    is_weighted = not values <= {"0", "1"}
    no_edge = "-" if "-" in values else "0"
    found = {
        (u, v): float(cell)
        for u, row in zip(nodes, cells, strict=True)
        for v, cell in zip(nodes, row, strict=True)
        if cell != no_edge
    }
    return _graph(nodes, found, directed, tuple(found.values()) if is_weighted else None)


def _rows(line: re.Pattern[str], lines: list[str]) -> list[tuple[str, str]] | None:
    """The two groups of each line, if every line matches."""
    rows = [(match[1], match[2] or "") for text in lines if (match := line.fullmatch(text))]
    return rows if len(rows) == len(lines) else None


def _items(text: str) -> list[str]:
    return [match[1] for match in _ITEM.finditer(text) if match[0]]


def _graph(
    nodes: Iterable[str],
    edges: Iterable[NamedEdge],
    directed: bool,
    weights: tuple[float, ...] | None = None,
) -> NamedGraph:
    pairs = tuple((_name(u), _name(v)) for u, v in edges)
    return NamedGraph(tuple(dict.fromkeys(map(_name, nodes))), pairs, directed, weights)


def _name(token: str) -> str:
    return unquote(token) if len(token) > 1 and token[0] == token[-1] == '"' else token
