"""A graph convolutional network (Kipf and Welling, 2017), from PyG."""

from collections.abc import Iterator
from typing import ClassVar

import torch
from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt
from torch import Tensor
from torch.nn.functional import cross_entropy, dropout, normalize
from torch_geometric.nn.models import GCN as Network

from graphllm.data.sampling import SampledSource
from graphllm.methods.baselines.base import TrainedBaseline, Weights, top_class
from graphllm.methods.baselines.resources import Origin
from graphllm.methods.baselines.views import View, training_nodes


class GCN(TrainedBaseline):
    """The defaults are the paper's."""

    origins: ClassVar[tuple[Origin, ...]] = ("file", "own", "text")

    layers: PositiveInt = 2
    width: PositiveInt = 16
    dropout: float = Field(0.5, ge=0, lt=1)
    learning_rate: PositiveFloat = 0.01
    weight_decay: NonNegativeFloat = 5e-4
    epochs: PositiveInt = 200

    def fit(self, source: SampledSource) -> Weights:
        device, nodes = self._resources.device, training_nodes(source)
        x, edge_index = self._inputs(source).to(device), source.graph.edge_index.to(device)
        classes = source.graph.y[nodes].to(device)
        network = self._network(x, source).train()
        optimizer = torch.optim.Adam(
            network.parameters(), self.learning_rate, weight_decay=self.weight_decay
        )
        # Bags of words are nearly all zeros, which dropout need not draw for.
        used = x.nonzero(as_tuple=True)
        values = x[used]
        for _ in range(self.epochs):
            optimizer.zero_grad()
            dropped = torch.zeros_like(x).index_put_(used, dropout(values, self.dropout))
            cross_entropy(network(dropped, edge_index)[nodes], classes).backward()
            optimizer.step()
        return network.state_dict()

    def classify(self, weights: Weights, source: SampledSource, views: Iterator[View]) -> Tensor:
        device, x = self._resources.device, self._inputs(source)
        network = self._network(x, source).eval()
        network.load_state_dict(weights)
        logits = [
            network(view.rows(x).to(device), view.edge_index.to(device))[view.targets]
            for view in views
        ]
        return top_class("gcn", torch.cat(logits))

    def _inputs(self, source: SampledSource) -> Tensor:
        values, kind = self._vectors(source)
        return normalize(values, p=1) if kind == "bow" else values

    def _network(self, x: Tensor, source: SampledSource) -> Network:
        shape = (x.size(1), self.width, self.layers, len(source.class_names))
        return Network(*shape, dropout=self.dropout).to(self._resources.device)
