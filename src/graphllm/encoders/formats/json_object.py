"""A JSON object: `{"directed": false, "nodes": [0, 1], "edges": [[0, 1]]}`.

An edge's relation and weight follow its ends. No model is asked to rewrite a graph in this form.
"""

import json
import re

from graphllm.encoders.formats.base import NamedGraph, graph_of, in_quotes

_INTEGER = re.compile(r"0|[1-9][0-9]{0,14}")


def write(graph: NamedGraph) -> str:
    name = {node: node if _INTEGER.fullmatch(node) else in_quotes(node) for node in graph.nodes}
    rows = ((name[u], name[v], by and in_quotes(by), weight) for u, v, by, weight in graph.rows())
    edges = [", ".join(str(part) for part in row if part is not None) for row in rows]
    return (
        f'{{"directed": {json.dumps(graph.directed)}, "nodes": [{", ".join(name.values())}], '
        f'"edges": [{", ".join(f"[{edge}]" for edge in edges)}]}}'
    )


def read(text: str) -> NamedGraph | None:
    """`nodes` may be left out, and so may `directed`, which is then false."""
    try:
        found = json.loads(text)
    except (ValueError, RecursionError):
        return None
    if not isinstance(found, dict) or not found.keys() <= {"directed", "nodes", "edges"}:
        return None
    nodes, edges, directed = (
        found.get("nodes", []),
        found.get("edges"),
        found.get("directed", False),
    )
    if not (isinstance(nodes, list) and isinstance(edges, list) and isinstance(directed, bool)):
        return None
    if {len(edge) if isinstance(edge, list) else 0 for edge in edges} not in (set(), {2}, {3}):
        return None
    weights = tuple(weight for edge in edges for weight in edge[2:])
    names = [*nodes, *(node for edge in edges for node in edge[:2])]
    if not ({*map(type, names)} <= {int, str} and {*map(type, weights)} <= {int, float}):
        return None
    graph = graph_of(((str(u), str(v)) for u, v, *_ in edges), map(str, nodes))
    return NamedGraph(graph.nodes, graph.edges, directed, weights or None)
