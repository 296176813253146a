"""A tree drawn as the `tree` command draws folders."""

import re

from graphllm.core.errors import UserError
from graphllm.encoders.formats.base import (
    NAME,
    NamedEdge,
    NamedGraph,
    graph_of,
    in_quotes,
    quote,
    unquote,
)

_SHAFT = "─━\u2014\u2013-_>╼*•"
_CORNERS = tuple("├└╰┣┗╟╙+`'\\")
_BARS = ("|", "│", "┃")
_DRAWING = re.escape("".join([_SHAFT, *_CORNERS, *_BARS]))
# An apostrophe is a corner before a dash, and otherwise opens a name.
_LINE = re.compile(rf"((?:(?!'[^-])[ \t{_DRAWING}])*+)({NAME})?[ \t]*+")


def write(graph: NamedGraph) -> str:
    """Several trees follow one another. An undirected one hangs from its first node."""
    # A word alone would be read as prose.
    name = quote if graph.edges else lambda node: node if node.isdecimal() else in_quotes(node)
    below, notes = graph.neighbors(), graph.notes()
    targets = {v for _, v in graph.edges} if graph.directed else set()
    lines: list[str] = []
    drawn: set[str] = set()
    for root in (node for node in graph.nodes if node not in targets and node not in drawn):
        stack: list[tuple[str, str | None, str, str]] = [(root, None, "", "")]
        while stack:
            node, parent, branch, indent = stack.pop()
            if node in drawn:
                raise _not_a_tree(node)
            drawn.add(node)
            note = "" if parent is None else notes.get((parent, node), "")
            lines.append(branch + name(node) + note)
            children = [child for child in below[node] if graph.directed or child != parent]
            stack += [(child, node, f"{indent}└── ", f"{indent}    ") for child in children[-1:]]
            stack += [(child, node, f"{indent}├── ", f"{indent}│   ") for child in children[-2::-1]]
    if len(drawn) < len(graph.nodes):
        raise _not_a_tree(next(node for node in graph.nodes if node not in drawn))
    return "\n".join(lines)


def _not_a_tree(node: str) -> UserError:
    return UserError(
        f"ascii_tree cannot hold this graph, which has a cycle or a second parent at or above node "
        f"{quote(node)}; use edge_list, adjacency_list or graphml."
    )


def read(text: str) -> NamedGraph | None:
    """Also reads `|--`, `+--`, nested bullets and bare indentation, of any width."""
    tokens: list[str] = []
    edges: list[NamedEdge] = []
    path: list[tuple[int, str]] = []
    for line in text.split("\n"):
        match = _LINE.fullmatch(line)
        if match is None:
            return None
        if match[2]:
            depth, node = _depth(match[1]), unquote(match[2])
            while path and path[-1][0] >= depth:
                path.pop()
            if path:
                edges.append((path[-1][1], node))
            path.append((depth, node))
            tokens.append(match[2])
    is_prose = not edges and not all(token.isdecimal() or token[0] == '"' for token in tokens)
    return None if is_prose or not tokens else graph_of(edges, map(unquote, tokens))


def _depth(drawing: str) -> int:
    """Twice the column of the line's corner or last dash, plus one; or twice that of its name."""
    stem = drawing.rstrip(" \t")
    stub = stem.rstrip(_SHAFT)
    has_shaft = stub != stem
    if stub.endswith(_CORNERS) or (has_shaft and stub.endswith(_BARS)):
        return 2 * len(stub) - 1
    return 2 * len(stem) - 1 if has_shaft else 2 * len(drawing)
