"""Takes apart whatever a user passes as a graph, for `graphs.as_graph` to build ours from."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from numbers import Integral, Real
from typing import Any

import networkx as nx
import numpy as np
import torch
from torch import Tensor
from torch_geometric.data import Batch, Data

from graphllm.core.errors import UserError
from graphllm.core.limits import MAX_NODES
from graphllm.data.attributes import STRUCTURE_KEYS, attribute_keys
from graphllm.wl.edges import (
    ADJACENCY_KEYS,
    as_tensor,
    check_node_count,
    edges_of,
    is_sparse,
    matrix_entries,
)

_WEIGHT_KEYS = ("edge_weight", "weight")
# Keys that PyG or an encoder would read as something else than a user's attribute.
_RESERVED_KEYS = STRUCTURE_KEYS | {*ADJACENCY_KEYS, "batch", "ptr", "edge_weight"}
_SAY_WHICH = "give Data(edge_index=...), Data(adj=...) or a networkx graph"


@dataclass
class Parts:
    """A graph as it was given, which may have self-loops and repeated edges.

    Attributes:
        nodes: the user's own object for each node.
        edge_index: [2, E] positions in `nodes`.
        weights: one for each column of `edge_index`, as are the values of `edge_attributes`.
    """

    nodes: Sequence[Any]
    edge_index: Tensor
    directed: bool
    weights: Any = None
    node_attributes: dict[str, Any] = field(default_factory=dict)
    edge_attributes: dict[str, Any] = field(default_factory=dict)
    graph_attributes: dict[str, Any] = field(default_factory=dict)


def parts_of(graph: Any) -> Parts:
    if isinstance(graph, nx.Graph):
        return _from_networkx(graph)
    if isinstance(graph, Data) or hasattr(graph, "to_homogeneous"):
        return _from_pyg(graph)
    if is_sparse(graph):
        return _from_matrix(graph)
    if isinstance(graph, Tensor | np.ndarray):
        return _from_array(graph)
    if isinstance(graph, list | tuple | nx.reportviews.OutEdgeView):
        return _from_rows(list(graph))
    raise UserError(
        f"The graph is a {type(graph).__name__}; give a networkx or PyG graph, an adjacency "
        "matrix or a list of edges."
    )


def _from_networkx(graph: nx.Graph) -> Parts:
    index = {node: i for i, node in enumerate(graph)}
    edges = list(graph.edges(data=True))
    parts = Parts(list(graph), _edge_index(edges, index), graph.is_directed())

    on_edges = _by_key([values for *_, values in edges])
    parts.weights = next((on_edges.pop(key) for key in _WEIGHT_KEYS if key in on_edges), None)
    for key, values in _by_key(list(graph.nodes.values())).items():
        is_taken = key in _RESERVED_KEYS or key.startswith("edge_")
        parts.node_attributes[f"node_{key}" if is_taken else key] = values
    for key, values in on_edges.items():
        is_taken = key in _RESERVED_KEYS or key in parts.node_attributes
        parts.edge_attributes[f"edge_{key}" if is_taken else key] = values
    taken = {*_RESERVED_KEYS, *parts.node_attributes, *parts.edge_attributes}
    parts.graph_attributes = {
        str(key): value
        for key, value in graph.graph.items()
        if isinstance(value, str | Real) and str(key) not in taken
    }
    return parts


def _by_key(rows: list[dict[Any, Any]]) -> dict[str, list[Any]]:
    """Each attribute's values, with None where a node or an edge lacks it."""
    keys = dict.fromkeys(key for row in rows for key in row)
    return {str(key): [row.get(key) for row in rows] for key in keys}


def _edge_index(edges: Sequence[Sequence[Any]], index: dict[Any, int]) -> Tensor:
    ends = [[index[edge[end]] for edge in edges] for end in (0, 1)]
    return torch.from_numpy(np.array(ends, dtype=np.int64))


def _from_pyg(data: Any) -> Parts:
    if isinstance(data, Batch) and isinstance(data, Data):
        if data.num_graphs != 1:
            raise UserError(
                f"The graph is a Batch of {data.num_graphs} graphs; give one of its to_data_list()."
            )
        data = data.get_example(0)
    edge_index, entries, num_nodes = edges_of(data)
    check_node_count(num_nodes, MAX_NODES)
    nodes = data.node_names if "node_names" in data else range(num_nodes)
    if len(nodes) != num_nodes:
        raise UserError(f"The graph has {len(nodes)} node_names for {num_nodes} nodes; mend them.")
    nodes = nodes.tolist() if isinstance(nodes, Tensor | np.ndarray) else nodes

    own = {key: value for key, value in data if key not in _RESERVED_KEYS}
    shaped = Data(edge_index=edge_index, num_nodes=num_nodes)
    shaped.update(own | {"edge_keys": {"weight", *data.get("edge_keys", ())}})
    node_keys, edge_keys = attribute_keys(shaped)
    parts = Parts(nodes, edge_index.cpu(), bool(data.get("directed", False)), data.edge_weight)
    parts.node_attributes = {key: own.pop(key) for key in node_keys}
    parts.edge_attributes = {key: own.pop(key) for key in edge_keys}
    parts.graph_attributes = own
    if parts.weights is None:
        parts.weights = parts.edge_attributes.pop("weight", _unless_all_ones(entries))
    return parts


def _unless_all_ones(entries: Tensor | None) -> Tensor | None:
    """A matrix of zeros and ones has no weights."""
    return None if entries is None or entries.dim() > 1 or entries.eq(1).all() else entries


def _from_matrix(matrix: Any) -> Parts:
    """The graph is directed unless the matrix is symmetric. A stored zero is no edge."""
    edge_index, entries, num_nodes = matrix_entries(matrix)
    check_node_count(num_nodes, MAX_NODES)
    if entries.dim() > 1 or not entries.isfinite().all():
        raise UserError("The matrix has entries that are no finite numbers; write 0 for no edge.")
    edge_index, entries = edge_index[:, entries != 0].cpu(), entries[entries != 0].cpu()
    mirrored = (edge_index[1] * num_nodes + edge_index[0]).argsort()
    is_symmetric = edge_index.flip(0)[:, mirrored].equal(edge_index)
    is_symmetric = is_symmetric and entries[mirrored].equal(entries)
    return Parts(range(num_nodes), edge_index, not is_symmetric, _unless_all_ones(entries))


def _from_array(array: Tensor | np.ndarray) -> Parts:
    shape = list(array.shape)
    if isinstance(array, np.ndarray) and array.dtype.kind in "UO" and shape[1:] == [2] != shape[:1]:
        return _from_edges(array.tolist())
    tensor = as_tensor(array, "The graph")
    is_square = len(shape) == 2 and shape[0] == shape[1]
    # Three rows of three could be weighted edges, unless they look like an adjacency matrix.
    could_be_edges = shape == [3, 3] and tensor.diagonal().ne(0).any() and tensor.long().max() > 1
    if (shape == [2, 2] and tensor.dtype != torch.bool) or could_be_edges:
        raise UserError(f"An array of shape {shape} could be edges or a matrix; {_SAY_WHICH}.")
    if is_square:
        return _from_matrix(tensor)
    if len(shape) != 2 or 2 not in shape:
        raise UserError(f"An array of shape {shape} is no graph; give [2, E], [E, 2] or [N, N].")
    if shape[0] == 2:
        return _from_pyg(Data(edge_index=tensor))
    if tensor.is_floating_point() or tensor.is_complex() or tensor.dtype == torch.bool:
        raise UserError(f"The edges have dtype {tensor.dtype}; give integers.")
    return _from_edges(tensor.tolist())


def _from_rows(rows: list[Any]) -> Parts:
    """Tuples are edges. Other rows are edges only where they cannot be an array of another kind."""
    are_tuples = all(isinstance(row, tuple) for row in rows)
    rows = [row.tolist() if isinstance(row, Tensor | np.ndarray) else row for row in rows]
    if not all(isinstance(row, list | tuple) for row in rows):
        raise UserError("The list holds something else than edges; give one graph, as pairs.")
    widths = {len(row) for row in rows}
    if len(widths) > 1:
        raise UserError(
            "The list's rows differ in length; give each edge as (u, v) or (u, v, weight)."
        )
    are_numbers = all(isinstance(value, Real) for row in rows for value in row)
    if widths <= {2, 3} and (are_tuples or not are_numbers or len(rows) not in (2, *widths)):
        return _from_edges(rows)
    if widths == {3} and len(rows) == 2:
        raise UserError(f"Two lists of three could be edge_index or weighted edges; {_SAY_WHICH}.")
    return _from_array(as_tensor(rows, "The graph"))


def _from_edges(edges: Sequence[Sequence[Any]]) -> Parts:
    """An undirected graph on the nodes that the edges name, which come in order if numbers."""
    try:
        nodes = list(dict.fromkeys(node for edge in edges for node in edge[:2]))
    except TypeError:
        raise UserError("An edge's ends are lists; give each edge as a pair of names.") from None
    if any(node is None or node != node for node in nodes):
        raise UserError("An edge has None or NaN for a node; name both its ends.")
    if all(isinstance(node, Integral) for node in nodes):
        nodes.sort()
    weights = [edge[2] for edge in edges if len(edge) == 3]
    if not all(isinstance(weight, Real) for weight in weights):
        raise UserError("An edge's third value is no number; give (u, v, weight), or use networkx.")
    index = {node: i for i, node in enumerate(nodes)}
    return Parts(nodes, _edge_index(edges, index), False, weights or None)
