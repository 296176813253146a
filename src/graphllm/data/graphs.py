"""Small graphs as PyG `Data` with `node_names` and `directed`, and views of them."""

from collections.abc import Iterable, Sequence
from typing import Any

import networkx as nx
import numpy as np
import torch
from torch import Tensor
from torch_geometric.data import Data
from torch_geometric.utils import subgraph as induced_subgraph
from torch_geometric.utils import to_undirected

from graphllm.data.attributes import copy_attributes, has_attributes
from graphllm.errors import UserError

Edge = tuple[int, int]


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
        values = np.asarray(weights, dtype=np.float64)
        if values.shape != (pairs.shape[1],):
            raise UserError(
                f"There are {pairs.shape[1]:,} edges and {values.size:,} weights; give one weight "
                "for each edge."
            )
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


def numbered_graph(edges: Iterable[Edge], number_of: Sequence[int]) -> Data:
    """An undirected graph with node v renamed `number_of[v]`.

    The edges are sorted, so that their order does not betray how the graph was grown.
    """
    renamed = ((number_of[u], number_of[v]) for u, v in edges)
    names = [str(node) for node in range(len(number_of))]
    return make_graph(sorted((u, v) if u < v else (v, u) for u, v in renamed), names)


def as_graph(graph: Any) -> Data:
    """Copy the structure of a user's networkx or PyG graph, less self-loops and repeated edges."""
    names: Sequence[object]
    if isinstance(graph, nx.Graph):
        index = {node: i for i, node in enumerate(graph)}
        pairs = [(index[u], index[v]) for u, v in graph.edges()]
        names, directed = list(graph), graph.is_directed()
    elif isinstance(graph, Data):
        pairs = [] if graph.edge_index is None else arcs_of(graph)
        names = graph.node_names if "node_names" in graph else range(_count_nodes(graph, pairs))
        directed = "directed" in graph and graph.directed
        if any(not 0 <= node < len(names) for pair in pairs for node in pair):
            raise UserError(f"edge_index names a node outside 0 to {len(names) - 1}; renumber it.")
    else:
        raise UserError(f"The graph is a {type(graph).__name__}; give a networkx or PyG graph.")
    return simple_graph(pairs, [str(name) for name in names], directed)


def simple_graph(pairs: list[Edge], node_names: Sequence[str], directed: bool) -> Data:
    """As `make_graph`, less self-loops and repeated edges."""
    return make_graph(distinct_edges(pairs, directed), node_names, directed)


def indices_of(graph: Data, names: Sequence[str]) -> list[int]:
    index = {name: node for node, name in enumerate(graph.node_names)}
    if unknown := [name for name in names if name not in index]:
        some = ", ".join(graph.node_names[:5])
        raise UserError(f"The graph has no node {unknown[0]!r}; name one of its own, as {some}.")
    return [index[name] for name in names]


def written_edges(graph: Data) -> list[Edge]:
    """Each edge once, in the order in which it first appears."""
    return distinct_edges(arcs_of(graph), graph.directed)


def written_weights(graph: Data) -> list[int | float] | None:
    """The weight of each of `written_edges`, whole numbers as int; None without weights."""
    if graph.edge_weight is None:
        return None
    weights, column = exact_floats(graph.edge_weight).tolist(), _first_columns(graph)
    written = (weights[column[edge]] for edge in written_edges(graph))
    return [int(weight) if weight.is_integer() else weight for weight in written]


def exact_floats(values: Tensor) -> np.ndarray:
    """The values as float64. A float32 0.1 gives 0.1, and not 0.10000000149."""
    values = values.detach().cpu()
    if values.dtype in (torch.float16, torch.float32):
        return values.numpy().astype(str).astype(np.float64)
    return values.double().numpy()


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
    """The same graph on the nodes 0..N-1."""
    result = nx.empty_graph(graph.num_nodes, nx.DiGraph if graph.directed else nx.Graph)
    result.add_edges_from(written_edges(graph))
    return result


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


def distinct_edges(pairs: Iterable[Edge], directed: bool) -> list[Edge]:
    """The first of each edge's copies, and no self-loop."""
    kept: dict[Edge, None] = {}
    for u, v in pairs:
        if u != v and (directed or (v, u) not in kept):
            kept[u, v] = None
    return list(kept)


def _first_columns(graph: Data) -> dict[Edge, int]:
    """The first column of `edge_index` that holds each arc."""
    arcs = arcs_of(graph)
    return dict(zip(reversed(arcs), reversed(range(len(arcs))), strict=True))


def _count_nodes(graph: Data, pairs: list[Edge]) -> int:
    # PyG warns when it has to take the count from the edges.
    if set(graph.keys()) <= {"edge_index"}:
        return max((max(pair) + 1 for pair in pairs), default=0)
    return graph.num_nodes or 0
