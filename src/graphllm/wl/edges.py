"""A user's arrays and PyG graphs as a checked int64 `edge_index`, on the device they are on."""

import warnings
from copy import copy
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch_geometric.data import Data

from graphllm.core.errors import UserError
from graphllm.core.limits import MAX_GRAPHS, MAX_WL_NODES, check_limit

ADJACENCY_KEYS = ("adj_t", "adj")


def as_tensor(values: Any, name: str) -> Tensor:
    """A tensor of the numbers in a tensor, an array or nested lists."""
    if isinstance(values, Tensor):
        # The rows of PyG's EdgeIndex are not plain tensors.
        return values.as_tensor() if hasattr(values, "as_tensor") else values
    if isinstance(values, list | tuple) and values and isinstance(values[0], Tensor):
        values = [row.tolist() if isinstance(row, Tensor) else row for row in values]
    if isinstance(values, np.ndarray | list | tuple | range):
        try:
            return torch.from_numpy(np.array(values, order="C"))
        except (TypeError, ValueError):
            raise UserError(f"{name} is no table of numbers; give rows of equal length.") from None
    raise UserError(f"{name} is a {type(values).__name__}; give a tensor or an array.")


def as_integers(values: Any, name: str) -> Tensor:
    """`values` as int64, in which sums and products of node ids do not overflow."""
    tensor = as_tensor(values, name)
    if tensor.layout != torch.strided:
        raise UserError(f"{name} is a sparse tensor; give a dense one.")
    is_integer = not (tensor.is_floating_point() or tensor.is_complex())
    if tensor.numel() and (tensor.dtype == torch.bool or not is_integer):
        raise UserError(f"{name} has dtype {tensor.dtype}; give integers.")
    return tensor.long()


def as_edge_index(values: Any) -> Tensor:
    if isinstance(values, list) and values and isinstance(values[0], tuple):
        raise UserError("edge_index is a list of tuples; give a tensor of shape [2, E].")
    edge_index = as_integers(values, "edge_index")
    if edge_index.dim() != 2 or len(edge_index) != 2:
        hint = ", which is its transpose" if edge_index.shape[1:] == (2,) else ""
        raise UserError(f"edge_index has shape {list(edge_index.shape)}; give shape [2, E]{hint}.")
    return edge_index


def as_graph_ids(values: Any) -> Tensor:
    """A `batch` vector as int64."""
    batch = as_integers(values, "batch")
    if batch.dim() != 1:
        raise UserError(f"batch has shape {list(batch.shape)}; give one graph id for each node.")
    return batch


def check_graph_ids(lowest: int, highest: int, num_nodes: int) -> None:
    if lowest < 0 or highest >= max(num_nodes, MAX_GRAPHS):
        raise UserError(f"batch names graphs {lowest} to {highest}; number them from 0.")


def check_node_count(num_nodes: int, limit: int = MAX_WL_NODES) -> None:
    check_limit(num_nodes, limit, "The graph has {} nodes", "number them from 0 without gaps")


def id_range(ids: Tensor) -> list[Tensor]:
    """The lowest and the highest id, or 0 and -1 if there is none. They stay on the device."""
    return list(ids.aminmax() if ids.numel() else ids.new_tensor([0, -1]))


def check_node_ids(lowest: int, highest: int, num_nodes: int) -> None:
    if lowest < 0 or highest >= num_nodes:
        raise UserError(
            f"edge_index names nodes {lowest} to {highest}, but there are {num_nodes} nodes; "
            "number them from 0 to num_nodes - 1."
        )


def is_sparse(matrix: Any) -> bool:
    """Whether it is a sparse matrix of torch, SciPy or torch_sparse."""
    if isinstance(matrix, Tensor):
        return matrix.layout != torch.strided
    return hasattr(matrix, "tocoo") or hasattr(matrix, "to_torch_sparse_coo_tensor")


def matrix_entries(matrix: Any) -> tuple[Tensor, Tensor, int]:
    """An adjacency matrix's stored entries: their `edge_index` and values, and its node count."""
    if hasattr(matrix, "tocoo"):
        check_node_count(max(matrix.shape))
        coo = matrix.tocoo()
        places, values = torch.from_numpy(np.array(coo.coords)), as_tensor(coo.data, "The matrix")
        matrix = torch.sparse_coo_tensor(places, values, coo.shape, check_invariants=True)
    elif hasattr(matrix, "to_torch_sparse_coo_tensor"):
        matrix = matrix.to_torch_sparse_coo_tensor()
    matrix = as_tensor(matrix, "The adjacency matrix").detach()
    dimensions = matrix.sparse_dim() if is_sparse(matrix) else matrix.dim()
    if dimensions != 2 or matrix.size(0) != matrix.size(1) or matrix.is_complex():
        raise UserError(
            f"The adjacency matrix has shape {list(matrix.shape)} and dtype {matrix.dtype}; give "
            "a square one of real numbers."
        )
    if is_sparse(matrix):
        matrix = matrix.to_sparse_coo().coalesce()
        return matrix.indices(), matrix.values(), matrix.size(0)
    edge_index = matrix.ne(0).nonzero().T
    return edge_index, matrix[edge_index[0], edge_index[1]], matrix.size(0)


def edges_of(data: Any) -> tuple[Tensor, Tensor | None, int]:
    """A PyG graph's `edge_index`, the values of its adjacency matrix if any, and its node count."""
    if not isinstance(data, Data):
        fix = "call to_homogeneous()" if hasattr(data, "to_homogeneous") else "give a PyG Data"
        raise UserError(f"The graph is a {type(data).__name__}; {fix}.")
    key = next((key for key in ADJACENCY_KEYS if key in data), None)
    if data.edge_index is None and key is not None:
        edge_index, values, size = matrix_entries(data[key])
        if (stated := _count_nodes(data, size)) != size:
            raise UserError(f"{key} has {size} rows for {stated} nodes; give one for each node.")
        return edge_index.flip(0) if key == "adj_t" else edge_index, values, size

    no_edges = torch.empty(2, 0, device=None if data.batch is None else data.batch.device)
    edge_index = as_edge_index(no_edges if data.edge_index is None else data.edge_index)
    lowest, highest = torch.stack(id_range(edge_index)).tolist()
    num_nodes = _count_nodes(data, highest + 1)
    check_node_ids(lowest, highest, num_nodes)
    return edge_index, None, num_nodes


def _count_nodes(data: Data, from_edges: int) -> int:
    if "num_nodes" not in data and "node_names" in data and data.batch is None:
        return len(data.node_names)
    without_edges = copy(data)
    for key in ("edge_index", *ADJACENCY_KEYS):
        without_edges[key] = None
    with warnings.catch_warnings(action="ignore"):  # PyG warns when nothing states the count
        stated = without_edges.num_nodes
    return from_edges if stated is None or (not stated and "num_nodes" not in data) else int(stated)
