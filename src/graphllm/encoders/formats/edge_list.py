"""One edge to a line: `(1,7)`."""

import re

from graphllm.core.errors import UserError
from graphllm.encoders.formats.base import (
    ARROW,
    BLANKS,
    BULLET,
    NAME,
    NamedGraph,
    graph_of,
    quote,
    scan,
    unquote,
)

_LINK = rf"{BLANKS}(?:{ARROW}|-{{1,2}}|\u2013|,){BLANKS}"
# Without brackets an edge must end its line or precede another, or `1 -> 2, 3` would read as one.
_EDGE = re.compile(
    rf"[\s,;]*+{BULLET}(?:"
    rf"[\[{{(][\s\[{{(]*+({NAME})(?:{_LINK}| ++)({NAME}){BLANKS}[)\]}}]"
    rf"|\[?({NAME}){_LINK}({NAME})(?={BLANKS}(?:[\n;.\]]|\Z|,\s*+(?:\Z|{NAME}{BLANKS}[-=→⟶])))"
    rf"|(\d++)[ \t]++(\d++)(?={BLANKS}(?:\n|\Z)))"
)
_NODE_WORD = re.compile(r"(?:^|(?<=[>→] ))Node (?=\d)", re.MULTILINE)


def write(graph: NamedGraph) -> str:
    linked = {node for edge in graph.edges for node in edge}
    if isolated := [node for node in graph.nodes if node not in linked]:
        raise UserError(
            f"edge_list cannot hold node {quote(isolated[0])}, which has no edge; use "
            "adjacency_list or graphml."
        )
    notes = graph.notes(", weight {}")
    return "\n".join(f"({quote(u)},{quote(v)}{notes.get((u, v), '')})" for u, v in graph.edges)


def read(text: str) -> NamedGraph | None:
    """Also reads `(1→7)`, `1 -> 7`, `1 7`, bullets, and Python or JSON lists of pairs."""
    matches = scan(_EDGE, _NODE_WORD.sub("", text))
    if matches is None:
        return None
    pairs = (filter(None, match.groups()) for match in matches)
    return graph_of((unquote(u), unquote(v)) for u, v in pairs)
