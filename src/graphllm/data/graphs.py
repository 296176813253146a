"""Small graphs as PyG `Data` with `node_names` and `directed`, and views of them."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from copy import copy
from functools import wraps
from typing import Any, TypeVar
from weakref import finalize

import networkx as nx
import numpy as np
import torch
from torch import Tensor
from torch_geometric.data import Data
from torch_geometric.utils import subgraph as induced_subgraph
from torch_geometric.utils import to_undirected

from graphllm.core.errors import UserError
from graphllm.data.attributes import (
    STRUCTURE_KEYS,
    as_list,
    attribute_keys,
    copy_attributes,
    has_attributes,
)
from graphllm.data.conversion import parts_of
from graphllm.data.type_names import edge_types, set_edge_types
from graphllm.data.weights import as_weights

Edge = tuple[int, int]
Value = TypeVar("Value")


def per_graph(function: Callable[[Data], Value]) -> Callable[[Data], Value]:
    """Keep the result for as long as the graph lives. The result must not refer to the graph."""
    results: dict[int, Value] = {}  # by id, since `Data` has no hash

    @wraps(function)
    def cached(graph: Data) -> Value:
        if id(graph) not in results:
            results[id(graph)] = function(graph)
            finalize(graph, results.pop, id(graph)).atexit = False
        return results[id(graph)]

    return cached


def make_graph(
    edges: Iterable[Edge] | np.ndarray,
    node_names: Sequence[str],
    directed: bool = False,
    weights: Sequence[float] | np.ndarray | None = None,
) -> Data:
    """A graph from edges given once each. Their order is kept, and reversed copies follow them.

    `weights`, one for each edge, become the float64 `edge_weight`, parallel to `edge_index`.
    """
    listed = edges if isinstance(edges, np.ndarray) else list(edges)
    pairs = np.array(listed, dtype=np.int64).reshape(-1, 2).T
    edge_index = pairs.copy() if directed else np.concatenate([pairs, pairs[::-1]], axis=1)
    graph = Data(
        edge_index=torch.from_numpy(edge_index),
        num_nodes=len(node_names),
        node_names=node_names,
        directed=directed,
    )
    if weights is not None:
        values = as_weights(weights, pairs.shape[1])
        graph.edge_weight = torch.from_numpy(np.tile(values, 1 if directed else 2))
    return graph


def subgraph(graph: Data, nodes: Sequence[int]) -> Data:
    """The graph that `nodes` induce, with all attributes. Its node i is `nodes[i]`.

    The edges keep their written order and direction.
    """
    edge_index, _, is_kept = induced_subgraph(
        torch.as_tensor(nodes, dtype=torch.long),
        graph.edge_index,
        relabel_nodes=True,
        num_nodes=graph.num_nodes,
        return_edge_mask=True,
    )
    names = [graph.node_names[node] for node in nodes]
    part = Data(edge_index=edge_index, num_nodes=len(names), node_names=names)
    part.directed = graph.directed
    return copy_attributes(graph, part, nodes, is_kept.nonzero().view(-1).tolist())


def inherit_attributes(graph: Data, original: Data, nodes: Sequence[int]) -> Data:
    """Give `graph`, whose node i is node `nodes[i]` of `original`, the attributes of `original`."""
    if not has_attributes(original):
        return graph
    column = _first_columns(original)
    arcs = ((nodes[u], nodes[v]) for u, v in arcs_of(graph))
    columns = [column[u, v] if (u, v) in column else column[v, u] for u, v in arcs]
    return copy_attributes(original, graph, nodes, columns)


def as_graph(graph: Any) -> Data:
    """Whatever a user passes as a graph, as one of ours: no self-loop, and each edge once.

    A multigraph of ours stays as it is.
    It keeps node and edge attributes, and `weight` or `edge_weight` becomes `edge_weight`.
    docs/data.md lists what is taken. Anything else, or with two readings, is a `UserError`.
    """
    if isinstance(graph, Data) and is_multigraph(graph):
        return copy(graph)
    parts = parts_of(graph)
    names = [str(node) for node in parts.nodes]
    if len(set(names)) < len(names):
        [(name, _)] = Counter(names).most_common(1)
        raise UserError(f"Two nodes are both written {name!r}; give each a name of its own.")
    given = Data(edge_index=parts.edge_index, num_nodes=len(names), directed=parts.directed)
    given.update(parts.graph_attributes | parts.node_attributes | parts.edge_attributes)
    given.edge_keys = frozenset(parts.edge_attributes)
    if parts.weights is not None:
        given.edge_weight = agreed_weights(given, parts.weights)
    if (types := edge_types(given)) is not None:  # the copies of an edge may differ in type
        set_edge_types(given, types)
    simple = simple_graph(arcs_of(given), names, parts.directed)
    return inherit_attributes(simple, given, range(len(names)))


def simple_graph(pairs: list[Edge], node_names: Sequence[str], directed: bool) -> Data:
    """As `make_graph`, less self-loops and repeated edges."""
    return make_graph(distinct_edges(pairs, directed), node_names, directed)


def indices_of(graph: Data, names: Sequence[str]) -> list[int]:
    index = {name: node for node, name in enumerate(graph.node_names)}
    if unknown := [name for name in names if name not in index]:
        some = ", ".join(graph.node_names[:5])
        raise UserError(f"The graph has no node {unknown[0]!r}; name one of its own, as {some}.")
    return [index[name] for name in names]


def keeps_names(graph: Data) -> bool:
    """Whether a question about it names nodes, so that no encoder or variant may rename them."""
    return graph.get("keeps_names", False) is True


def is_multigraph(graph: Data) -> bool:
    """Whether it keeps its self-loops, and each relation of an arc is an edge of its own."""
    return graph.get("multigraph", False) is True


def hides_names(graph: Data) -> bool:
    """Whether its names could give an answer away, so that prompts number its nodes."""
    return graph.get("hides_names", False) is True


def shown_names(graph: Data) -> list[str]:
    """The names that an encoder may see."""
    return _numbers(graph) if hides_names(graph) else graph.node_names


@per_graph
def _numbers(graph: Data) -> list[str]:
    return [str(node) for node in range(graph.num_nodes)]


@per_graph
def shown_index(graph: Data) -> dict[str, int]:
    """Each node by its name in `shown_names`."""
    return {name: node for node, name in enumerate(shown_names(graph))}


def as_shown(graph: Data) -> Data:
    """The graph under `shown_names`."""
    if not hides_names(graph):
        return graph
    numbered = copy(graph)
    numbered.node_names = shown_names(graph)
    del numbered.hides_names
    return numbered


def written_edges(graph: Data) -> list[Edge]:
    """Each edge once, in the order in which it first appears."""
    return distinct_edges(arcs_of(graph), graph.directed, keep_loops=is_multigraph(graph))


def written_weights(graph: Data) -> list[int | float] | None:
    """The weight of each of `written_edges`, whole numbers as int; None without weights."""
    if graph.edge_weight is None:
        return None
    weights = as_weights(graph.edge_weight, graph.edge_index.size(1)).tolist()
    column = _first_columns(graph)
    written = (weights[column[edge]] for edge in written_edges(graph))
    return [int(weight) if weight.is_integer() else weight for weight in written]


def without_weights(graph: Data) -> Data:
    if graph.edge_weight is None:
        return graph
    unweighted = copy(graph)
    del unweighted.edge_weight
    return unweighted


def check_weights(graph: Data) -> None:
    """Refuse a graph unless each of its edges has a finite weight of 0 or more."""
    count = graph.edge_index.size(1)
    if graph.edge_weight is None:
        if count:
            raise UserError(
                "Weights are needed, and the graph has none; give each edge a `weight`, or use "
                "data=synthetic data.weights=[1,10]."
            )
        return
    weights = as_weights(graph.edge_weight, count)
    if len(bad := np.flatnonzero(~np.isfinite(weights) | (weights < 0))):
        u, v = (graph.node_names[node] for node in graph.edge_index[:, bad[0]].tolist())
        cause = f"the weight {weights[bad[0]]:g}"
        if np.isnan(weights[bad[0]]):
            cause = "a weight that is missing, is no number, or differs between its copies"
        raise UserError(f"The edge from {u!r} to {v!r} has {cause}; give one number of 0 or more.")


def undirected_edges(graph: Data) -> list[Edge]:
    """As `written_edges`, but two opposite arcs count as one edge."""
    return distinct_edges(arcs_of(graph), directed=False)


def neighbor_lists(graph: Data) -> list[list[int]]:
    """Each node's neighbours in ascending order, whatever the direction of the edges."""
    around: list[set[int]] = [set() for _ in range(graph.num_nodes)]
    for u, v in arcs_of(graph):
        around[u].add(v)
        around[v].add(u)
    return [sorted(nodes) for nodes in around]


def to_networkx(graph: Data) -> nx.Graph:
    """The same graph on the nodes 0..N-1, with its attributes. Weights are called `weight`."""
    result = nx.empty_graph(graph.num_nodes, nx.DiGraph if graph.directed else nx.Graph)
    edges = written_edges(graph)
    result.add_edges_from(edges)
    if not has_attributes(graph):
        return result
    node_keys, edge_keys = attribute_keys(graph)
    for key in node_keys:
        nx.set_node_attributes(result, _known(enumerate(as_list(graph[key]))), key)
    for key in edge_keys:
        if key == "edge_weight":
            name, values = "weight", written_weights(graph) or []
        else:
            # The prefix only keeps it apart from a node attribute of the same name.
            name = key.removeprefix("edge_") if key.removeprefix("edge_") in node_keys else key
            by_column, column = as_list(graph[key]), _first_columns(graph)
            values = [by_column[column[edge]] for edge in edges]
        nx.set_edge_attributes(result, _known(zip(edges, values, strict=True)), name)
    listed = STRUCTURE_KEYS.union(node_keys, edge_keys)
    result.graph.update((key, value) for key, value in graph if key not in listed)
    return result


@per_graph
def frozen_networkx(graph: Data) -> nx.Graph:
    """As `to_networkx`, made once."""
    return nx.freeze(to_networkx(graph))


@per_graph
def frozen_undirected(graph: Data) -> nx.Graph:
    return nx.freeze(nx.Graph(frozen_networkx(graph)))


def diameter(graph: nx.Graph) -> int:
    """The longest distance between two nodes that a path joins."""
    lengths = (to_others for _, to_others in nx.all_pairs_shortest_path_length(graph))
    return max((max(to_others.values()) for to_others in lengths), default=0)


def batch_of(graphs: Sequence[Data]) -> tuple[Tensor, Tensor]:
    """The `edge_index` and `batch` of the graphs side by side, all taken as undirected."""
    parts = [to_undirected(g.edge_index) if g.directed else g.edge_index for g in graphs]
    num_nodes = torch.tensor([graph.num_nodes for graph in graphs])
    num_edges = torch.tensor([part.size(1) for part in parts])
    offset = (num_nodes.cumsum(0) - num_nodes).repeat_interleave(num_edges)
    return torch.cat(parts, dim=1) + offset, torch.repeat_interleave(num_nodes)


def arcs_of(graph: Data) -> list[Edge]:
    """The columns of `edge_index`."""
    return list(zip(*graph.edge_index.tolist(), strict=True))


def distinct_edges(pairs: Iterable[Edge], directed: bool, keep_loops: bool = False) -> list[Edge]:
    """The first of each edge's copies."""
    kept: dict[Edge, None] = {}
    for u, v in pairs:
        if (u != v or keep_loops) and (directed or (v, u) not in kept):
            kept[u, v] = None
    return list(kept)


def _first_columns(graph: Data) -> dict[Edge, int]:
    """The first column of `edge_index` that holds each arc."""
    arcs = arcs_of(graph)
    return dict(zip(reversed(arcs), reversed(range(len(arcs))), strict=True))


def _known(values: Iterable[tuple[Any, Any]]) -> dict[Any, Any]:
    return {key: value for key, value in values if value is not None}


def agreed_weights(graph: Data, values: Any) -> Tensor:
    """The weights, with NaN for each that is bad or whose copies disagree.

    Nothing is refused here, since most uses of a graph need no weights.
    """
    try:
        weights = as_weights(values, graph.edge_index.size(1))
    except (UserError, OverflowError):
        weights = np.full(graph.edge_index.size(1), np.nan)
    ends = graph.edge_index.numpy()
    u, v = ends if graph.directed else np.sort(ends, axis=0)
    _, first, edge = np.unique(u * graph.num_nodes + v, return_index=True, return_inverse=True)
    is_disputed = np.isin(edge, edge[weights != weights[first][edge]])
    return torch.from_numpy(np.where(is_disputed, np.nan, weights))
