"""Ordered WL labels as a PyG transform."""

import torch
from torch_geometric.data import Data
from torch_geometric.transforms import BaseTransform
from torch_geometric.utils import remove_self_loops, to_undirected

from graphllm.wl.labels import ordered_wl


class OrderedWL(BaseTransform):
    """Store `ordered_wl` labels, shape [N], on a `Data` or a `Batch`.

    The labels are those of the simple undirected graph. The edges of the input stay as they are.

    Args:
        num_rounds: stop after this many rounds. Default: when nothing changes.
        attr_name: the attribute that receives the labels.
    """

    def __init__(self, num_rounds: int | None = None, attr_name: str = "wl_label") -> None:
        self.num_rounds = num_rounds
        self.attr_name = attr_name

    def forward(self, data: Data) -> Data:
        edge_index = data.edge_index
        if edge_index is None:
            edge_index = torch.empty(2, 0, dtype=torch.long)
        edge_index = to_undirected(remove_self_loops(edge_index)[0], num_nodes=data.num_nodes)
        data[self.attr_name] = ordered_wl(
            edge_index, data.batch, num_nodes=data.num_nodes, num_rounds=self.num_rounds
        )
        return data

    def __repr__(self) -> str:
        return f"OrderedWL(num_rounds={self.num_rounds})"
