"""Ordered WL labels as a PyG transform."""

import torch
from torch_geometric.data import Batch, Data
from torch_geometric.transforms import BaseTransform
from torch_geometric.utils import remove_self_loops, to_undirected

from graphllm.wl.edges import check_node_count, edges_of
from graphllm.wl.labels import ordered_wl


class OrderedWL(BaseTransform):
    """Store `ordered_wl` labels, shape [N], on a `Data` or a `Batch`.

    The labels are those of the simple undirected graph. The edges are read from `edge_index`, or
    else from `adj_t` or `adj`, and stay as they are.

    Args:
        num_rounds: stop after this many rounds. Default: when nothing changes.
        attr_name: the attribute that receives the labels.
    """

    def __init__(self, num_rounds: int | None = None, attr_name: str = "wl_label") -> None:
        self.num_rounds = num_rounds
        self.attr_name = attr_name

    def forward(self, data: Data) -> Data:
        edge_index, _, num_nodes = edges_of(data)
        check_node_count(num_nodes)
        edge_index = to_undirected(remove_self_loops(edge_index)[0], num_nodes=num_nodes)
        data[self.attr_name] = ordered_wl(
            edge_index, data.batch, num_nodes=num_nodes, num_rounds=self.num_rounds
        )
        if isinstance(data, Batch) and hasattr(data, "_slice_dict") and "ptr" in data:
            # `to_data_list` returns only the attributes that these two tables list.
            no_offsets = torch.zeros(data.num_graphs, dtype=torch.long)
            data._slice_dict = {**data._slice_dict, self.attr_name: data.ptr.cpu()}
            data._inc_dict = {**data._inc_dict, self.attr_name: no_offsets}
        return data

    def __repr__(self) -> str:
        return f"OrderedWL(num_rounds={self.num_rounds})"
