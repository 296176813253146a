"""A graph's node and edge attributes, and how they follow its nodes and edges into another graph.

PyG tells the two kinds apart by their length, and takes any list for a node attribute when there
are as many nodes as edges. Here `graph.edge_keys`, or else the prefix "edge_", settles that case.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch_geometric.data import Data

STRUCTURE_KEYS = frozenset({"edge_index", "num_nodes", "node_names", "directed", "edge_keys"})


def attribute_keys(graph: Data) -> tuple[list[str], list[str]]:
    """The keys that have a value for each node, and those with one for each edge."""
    node_keys, edge_keys = [], []
    for key, value in graph:
        if key in STRUCTURE_KEYS or (length := _length(value)) is None:
            continue
        named_as_edge = key.startswith("edge_") or key in graph.get("edge_keys", ())
        if length == graph.edge_index.size(1) and (named_as_edge or length != graph.num_nodes):
            edge_keys.append(key)
        elif length == graph.num_nodes:
            node_keys.append(key)
    return node_keys, edge_keys


def has_attributes(graph: Data) -> bool:
    return not STRUCTURE_KEYS.issuperset(graph.keys())


def copy_attributes(
    source: Data, target: Data, nodes: Sequence[int], columns: Sequence[int]
) -> Data:
    """Give `target` the attributes of `source`, and return it.

    Node i of `target` is node `nodes[i]` of `source`, and column j of its `edge_index` is column
    `columns[j]`. Attributes of the whole graph are copied as they are.
    """
    node_keys, edge_keys = attribute_keys(source)
    for key, _ in source:
        if key in node_keys:
            target[key] = _take(source[key], nodes)
        elif key in edge_keys:
            target[key] = _take(source[key], columns)
            if not key.startswith("edge_"):
                target.edge_keys = target.get("edge_keys", frozenset()) | {key}
        elif key not in STRUCTURE_KEYS and not key.endswith("_index"):  # it holds old node ids
            target[key] = source[key]
    return target


def as_list(values: Any) -> list[Any]:
    """An attribute's values as plain Python objects."""
    if isinstance(values, Tensor):
        values = values.to_dense()
    return values.tolist() if isinstance(values, Tensor | np.ndarray) else list(values)


def _length(value: Any) -> int | None:
    if isinstance(value, Tensor | np.ndarray):
        return value.shape[0] if value.ndim else None
    return len(value) if isinstance(value, list | tuple) else None


def _take(values: Any, places: Sequence[int]) -> Any:
    if isinstance(values, list | tuple):
        return [values[place] for place in places]
    index = np.asarray(places, dtype=np.int64)
    if isinstance(values, Tensor):
        values = values if values.layout == torch.strided else values.to_sparse_coo()
        return values.index_select(0, torch.from_numpy(index).to(values.device))
    return values[index]
