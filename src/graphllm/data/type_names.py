"""The types of a graph's nodes and edges, such as atoms, bonds or relations.

`node_type_name` has a name, or None, for each node. `edge_type_name` has a name, or several, for
each column of `edge_index`, and they read from its source to its target. So in an undirected graph
a bond stands in both of its edge's columns, and a relation in one of them.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from torch_geometric.data import Data

from graphllm.core.errors import UserError
from graphllm.data.attributes import as_list

NODE_TYPES = "node_type_name"
EDGE_TYPES = "edge_type_name"

Arc = tuple[int, int]
ArcTypes = dict[Arc, tuple[str, ...]]


def node_types(graph: Data) -> list[str | None] | None:
    """Each node's type; None if the graph has none."""
    if NODE_TYPES not in graph:
        return None
    values = _one_each(graph, NODE_TYPES, graph.num_nodes, "node")
    return [None if value is None else str(value) for value in values]


def edge_types(graph: Data) -> ArcTypes | None:
    """The types that read along each arc; None if the graph has none."""
    if EDGE_TYPES not in graph:
        return None
    values = _one_each(graph, EDGE_TYPES, graph.edge_index.size(1), "column of edge_index")
    return types_by_arc(_arcs(graph), values)


def types_by_arc(arcs: Iterable[Arc], values: Iterable[Any]) -> ArcTypes:
    """The distinct names of all copies of each arc, sorted. A value is a name, several or None."""
    found: dict[Arc, set[str]] = defaultdict(set)
    for arc, value in zip(arcs, values, strict=True):
        names = value if isinstance(value, list | tuple | set) else [value]
        found[arc].update(str(name) for name in names if name not in (None, ""))
    return {arc: tuple(sorted(names)) for arc, names in found.items()}


def set_edge_types(graph: Data, types: ArcTypes) -> None:
    graph[EDGE_TYPES] = [types.get(arc, ()) for arc in _arcs(graph)]


def types_as_row(graph: Data, edges: Sequence[Arc]) -> dict[str, Any]:
    """The fields of instances.jsonl that hold the types, parallel to the nodes and to `edges`."""
    row: dict[str, Any] = {}
    if (of_nodes := node_types(graph)) is not None:
        row["node_types"] = of_nodes
    if (of_arcs := edge_types(graph)) is not None:
        row["edge_types"] = [list(of_arcs[edge]) for edge in edges]
        if not graph.directed and any(of_arcs[u, v] != of_arcs[v, u] for u, v in edges):
            row["reverse_edge_types"] = [list(of_arcs[v, u]) for u, v in edges]
    return row


def set_types_from_row(graph: Data, row: Mapping[str, Any]) -> None:
    """Undo `types_as_row` on the graph of the row's `edges`."""
    if row.get("node_types") is not None:
        graph[NODE_TYPES] = list(row["node_types"])
    if (forward := row.get("edge_types")) is not None:
        backward = [] if graph.directed else row.get("reverse_edge_types") or forward
        set_edge_types(graph, types_by_arc(_arcs(graph), [*forward, *backward]))


def _arcs(graph: Data) -> list[Arc]:
    return list(zip(*graph.edge_index.tolist(), strict=True))


def _one_each(graph: Data, key: str, count: int, unit: str) -> list[Any]:
    values = graph[key]
    if isinstance(values, str) or not hasattr(values, "__len__") or len(values) != count:
        raise UserError(f"The graph's {key} is no list of {count} names; give one for each {unit}.")
    return as_list(values)
