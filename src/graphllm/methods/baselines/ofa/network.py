"""OFA's graph network."""

from math import sqrt
from typing import Literal

import torch
from torch import Tensor, nn
from torch_geometric.data import Batch
from torch_geometric.nn import MLP, MessagePassing

from graphllm.methods.baselines.ofa.prompted_graph import EdgeType

Readout = Literal["last", "attention"]


class TypedEdgeConv(MessagePassing):
    r"""A relational convolution whose edges carry a vector for their type.

    .. math::
        h_i' = h_i W + b + \sum_r \mathrm{mean}_{j \in \mathcal{N}_r(i)}
        \mathrm{ReLU}(h_j + e_r) \, W_r
    """

    def __init__(self, width: int) -> None:
        super().__init__(aggr="mean")
        self.root = nn.Linear(width, width)
        self.relations = nn.Parameter(torch.empty(len(EdgeType), width, width))
        for weight in (self.root.weight, *self.relations.data):
            nn.init.xavier_uniform_(weight)
        nn.init.zeros_(self.root.bias)

    def forward(self, h: Tensor, edge_index: Tensor, edge_type: Tensor, e: Tensor) -> Tensor:
        """`h` is [N, width], and `e` is [types, width]."""
        out = self.root(h)
        for relation, weight in enumerate(self.relations):
            # Most types reach only a node or two in each graph, so only those rows are multiplied.
            source, target = edge_index[:, edge_type == relation]
            receivers, row = target.unique(return_inverse=True)
            size = (len(h), len(receivers))
            heard = self.propagate(
                torch.stack([source, row]), x=(h, None), e=e[relation], size=size
            )
            out = out.index_add(0, receivers, heard @ weight)
        return out

    def message(self, x_j: Tensor, e: Tensor) -> Tensor:
        return (x_j + e).relu()


class OFANetwork(nn.Module):
    """Gives a logit for each class node.

    Args:
        prompts: [3 + C, D] the embedded texts of a link, a prompt edge, the task and each class.
        num_features: the width of node vectors that are no text embeddings, and so get a
            projection of their own. None where they are.
    """

    prompts: Tensor

    def __init__(
        self,
        prompts: Tensor,
        num_features: int | None,
        width: int,
        layers: int,
        readout: Readout,
        dropout: float,
    ) -> None:
        super().__init__()
        self.register_buffer("prompts", prompts)
        self.text = nn.Linear(prompts.size(1), width)
        self.features = self.text if num_features is None else nn.Linear(num_features, width)
        self.convs = nn.ModuleList(TypedEdgeConv(width) for _ in range(layers))
        self.norms = nn.ModuleList(nn.BatchNorm1d(width) for _ in range(layers))
        self.head = MLP([width, 2 * width, width, 1], dropout=dropout)
        self.readout = readout

    def forward(self, x: Tensor, graphs: Batch) -> Tensor:
        """[graphs, C] from the vectors of `graphs.source_node`."""
        texts = self.text(self.prompts)
        e = texts[[int(relation != EdgeType.LINK) for relation in EdgeType]]
        first = texts[2:][graphs.prompt].index_put((graphs.prompt < 0,), self.features(x))

        is_class, h, outputs = graphs.prompt > 0, first, []
        for conv, norm in zip(self.convs, self.norms, strict=True):
            h = norm(conv(h, graphs.edge_index, graphs.edge_type, e))
            h = h if conv is self.convs[-1] else h.relu()
            outputs.append(h[is_class])
        classes = outputs[-1]
        if self.readout == "attention":
            layers = torch.stack(outputs, dim=1)
            match = torch.einsum("nld,nd->nl", layers, first[is_class]) / sqrt(h.size(1))
            classes = torch.einsum("nl,nld->nd", match.softmax(1), layers)
        return self.head(classes).view(graphs.num_graphs, -1)
