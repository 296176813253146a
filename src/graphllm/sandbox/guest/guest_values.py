"""From JSON to the variables that a program finds, and from its answer to JSON."""

import gc
import json
from collections.abc import Iterable
from decimal import Decimal
from numbers import Real
from typing import Any

_DEPTH_LIMIT = 3


class NotData(Exception):
    pass


def graph_variables(packed: str, networkx: bool) -> dict[str, Any]:
    """`packed` is what `packed_graph` in methods/named_graph.py writes."""
    gc.disable()  # a large graph would be searched for cycles again and again
    graph = json.loads(packed)
    nodes, attributes = graph["nodes"], graph["edge_attributes"]
    ends = [map(nodes.__getitem__, graph[end]) for end in ("sources", "targets")]
    if networkx:
        variables = {"G": _as_networkx(graph, ends), "nx": __import__("networkx")}
    else:
        variables = {"nodes": nodes, "edges": list(zip(*ends, *attributes.values(), strict=True))}
    if "node_types" in graph:
        variables["node_types"] = dict(zip(nodes, graph["node_types"], strict=True))
    gc.freeze()
    gc.enable()
    return variables


def _as_networkx(graph: dict[str, Any], ends: list[Iterable[str]]) -> Any:
    result = getattr(__import__("networkx"), graph["class"])()
    result.add_nodes_from(graph["nodes"])
    if attributes := graph["edge_attributes"]:
        rows = zip(*attributes.values(), strict=True)
        ends = [*ends, (dict(zip(attributes, row, strict=True)) for row in rows)]
    result.add_edges_from(zip(*ends, strict=True))
    return result


def as_data(answer: Any, limit: int) -> Any:
    """Numbers, strings, lists and dicts. It gives up after about `limit` characters."""
    left = limit

    def convert(value: Any, depth: int) -> Any:
        nonlocal left
        left -= 1 + (len(value) if isinstance(value, str) else 0)
        if left < 0 or (isinstance(value, int) and value.bit_length() > 1000):
            raise NotData("it is too large")
        if depth > _DEPTH_LIMIT:
            raise NotData("it is nested too deeply")
        if value is None or isinstance(value, str | int | float):
            return value
        if isinstance(value, Real | Decimal):
            return float(value)
        if isinstance(value, dict):
            return {str(convert(k, depth + 1)): convert(v, depth + 1) for k, v in value.items()}
        if not isinstance(value, Iterable):
            raise NotData(f"it holds a {type(value).__name__[:50]}")
        entries = [convert(entry, depth + 1) for entry in value]
        return sorted(entries, key=str) if isinstance(value, set | frozenset) else entries

    return convert(answer, 0)
