"""What a baseline sees of the graph under `context=sample` and `context=graph`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import torch
from scipy.sparse import csr_array
from torch import Tensor
from torch.nn.functional import one_hot

from graphllm.data.graphs import batch_of
from graphllm.data.sampling import NO_CLASS, SampledSource, adjacency_of
from graphllm.data.source import Sample
from graphllm.tasks.instance import Instance

Context = Literal["sample", "graph"]


@dataclass(frozen=True)
class View:
    """An undirected graph of n nodes, K of which are to be classified.

    Attributes:
        edge_index: [2, E] each edge both ways.
        nodes: [n] each node's id in the source graph.
        labels: [n] the visible classes, and `NO_CLASS` elsewhere.
        targets: [K] positions among the n nodes.
    """

    edge_index: Tensor
    nodes: Tensor
    labels: Tensor
    targets: Tensor

    @cached_property
    def adjacency(self) -> csr_array:
        return adjacency_of(self.edge_index, len(self.nodes))

    def rows(self, matrix: Tensor) -> Tensor:
        """Its nodes' rows of a matrix that has one for each node of the source graph."""
        return matrix[self.nodes]

    def one_hot_labels(self, num_classes: int) -> Tensor:
        """[n, C] with a row of zeros where the class is hidden."""
        return one_hot(self.labels - NO_CLASS, num_classes + 1)[:, 1:].float()


def views_of(
    source: SampledSource, instances: Sequence[Instance], context: Context
) -> Iterator[View]:
    """Views whose targets, one after another, are those of `instances`."""
    if context == "graph":
        yield whole_graph(source, torch.tensor([instance.source_root for instance in instances]))
    else:
        yield from (sample_view(source, instance) for instance in instances)


def whole_graph(source: SampledSource, targets: Tensor) -> View:
    """The source graph, with the classes of the training split alone."""
    graph = source.graph
    labels = graph.y.masked_fill(~source.mask("train"), NO_CLASS)
    return View(graph.edge_index, torch.arange(graph.num_nodes), labels, targets)


def sample_view(source: SampledSource, sample: Instance | Sample) -> View:
    """What a prompt shows of a sample."""
    code = {name: index for index, name in enumerate(source.class_names)}
    labels = [NO_CLASS if name is None else code[name] for name in sample.visible_classes or ()]
    nodes, root = torch.tensor(sample.source_nodes), torch.tensor([sample.root])
    return View(batch_of([sample.graph])[0], nodes, torch.tensor(labels), root)


def training_nodes(source: SampledSource) -> Tensor:
    return source.mask("train").nonzero().view(-1)
