"""One node to a line, with the nodes that it points to: `1: [7,3]`."""

import re

from graphllm.encoders.formats.base import (
    ARROW,
    BLANKS,
    BULLET,
    NAME,
    NamedGraph,
    graph_of,
    names_in,
    quote,
    scan,
    unquote,
)

_POINTS_TO = rf"{BLANKS}(?:[:=](?!>)|{ARROW}|is linked to|has no links){BLANKS}"
_ROW = re.compile(
    rf"[\s,;.{{]*+{BULLET}(?:(?i:node) ++(?={NAME}))?({NAME}){_POINTS_TO}(?:"
    rf"[\[({{]((?:[\s,]*+{NAME})*+)[\s,]*+[\])}}]"
    rf"|((?:[ \t,]*+{NAME})*+)[ \t,.∅-]*+(?=[\n;}}]|\Z))"
)
_NODE_WORD = re.compile(r"(?<![^\s,])node +(?=\w)", re.IGNORECASE)


def write(graph: NamedGraph) -> str:
    notes = graph.notes()
    return "\n".join(
        f"{quote(u)}: [{','.join([quote(v) + notes.get((u, v), '') for v in others])}]"
        for u, others in graph.neighbors().items()
    )


def read(text: str) -> NamedGraph | None:
    """Also reads `1: 7, 3`, `1 -> [7, 3]` and dicts. Leaves need no line of their own."""
    matches = scan(_ROW, text)
    if matches is None:
        return None
    rows = [(unquote(match[1]), match[2] or match[3] or "") for match in matches]
    # "Note: see below" is prose, and "1: 7 3" is not.
    if any(match[3] and re.search(r"(?<!\S)[^\W\d]\w*+ ++\w", match[3]) for match in matches):
        return None
    edges = ((node, other) for node, others in rows for other in _listed(others))
    return graph_of(edges, (node for node, _ in rows))


def _listed(text: str) -> list[str]:
    """`Node 7, Node 3` names two nodes. Text in quotes is a name as it stands."""
    return names_in(text if '"' in text else _NODE_WORD.sub("", text))
