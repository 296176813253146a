"""Breadth-first samples of one large graph whose nodes have classes."""

import random
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import count, islice
from typing import Annotated, ClassVar

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components
from torch import Tensor
from torch_geometric.data import Data

from graphllm.core.errors import UserError
from graphllm.data.cutting import Cutter
from graphllm.data.graphs import Edge
from graphllm.data.settings import Split, Targets, VisibleLabels, distinct
from graphllm.data.source import Sample, Source
from graphllm.hashing import seeded

NO_CLASS = -1


class SampledSource(Source):
    """Draws subgraphs around the nodes of a split.

    Attributes:
        class_names: the name of each class index.
        visible_labels: whose classes a sample shows: "all" nodes but its root, or "train" nodes.
        targets: "sample" draws `per_size` roots for each size. "all" takes every node of the
            split, also in components smaller than the size.
        class_descriptions: a sentence on each class, for OFA.
    """

    # What to call the vectors in `graph.x`.
    feature_kind: ClassVar[str] = "features"

    class_names: Annotated[
        tuple[str, ...], distinct("data.class_names repeats a name; give each class its own.")
    ]
    visible_labels: VisibleLabels = "all"
    targets: Targets = "sample"
    class_descriptions: tuple[str, ...] | None = None

    @abstractmethod
    def load(self) -> Data:
        """The simple undirected graph, with `y` (`NO_CLASS` where unknown) and the split masks."""

    @cached_property
    def graph(self) -> Data:
        graph = self.load()
        classes = int(graph.y.max()) + 1
        if classes > len(self.class_names):
            raise UserError(f"{self.name} has {classes} classes; name each in data.class_names.")
        return graph

    @cached_property
    def sample_origin(self) -> Data:
        """The graph whose direction, names and attributes a sample keeps.

        It has the nodes and edges of `graph`, and nothing that gives a class away. By default
        samples are undirected and numbered, and keep only the weights.
        """
        graph = self.graph
        origin = Data(edge_index=graph.edge_index, num_nodes=graph.num_nodes, directed=False)
        origin.edge_weight = graph.edge_weight
        return origin

    @cached_property
    def node_texts(self) -> list[str | None] | None:
        """Each node's text, where the data set has any."""
        return None

    @cached_property
    def file_features(self) -> Tensor | None:
        """[N, F] vectors that the user gives, beside the data set's own."""
        return None

    def prepare(self) -> None:
        _ = self.graph

    def mask(self, split: Split) -> Tensor:
        """[N] the nodes of `split` that have a class."""
        return self.graph[f"{split}_mask"] & (self.graph.y != NO_CLASS)

    def visible_mask(self) -> Tensor:
        """[N] the nodes whose class a method may see, unless it is asked about that very node."""
        return self.mask("train") if self.visible_labels == "train" else self.graph.y != NO_CLASS

    def draw(self, split: Split, sizes: Sequence[int], per_size: int) -> Iterator[Sample]:
        shown, sizes = self._shown(split), self._sizes(sizes)
        roots = {size: self._roots(split, size, per_size) for size in sizes}
        for size in sizes:
            for index, root in enumerate(roots[size]):
                yield self._sample(split, size, index, root, shown)

    def example_around(self, root: int, size: int) -> Sample:
        """A sample of a training node, which shows no class of the evaluated split."""
        return self._sample("train", size, root, root, self._shown("train"))

    def _sizes(self, sizes: Sequence[int]) -> Sequence[int]:
        return sizes

    def _shown(self, split: Split) -> list[int]:
        visible = self.visible_mask()
        if split != self.split:
            visible = visible & ~self.mask(self.split)
        return self.graph.y.masked_fill(~visible, NO_CLASS).tolist()

    def _sample(self, split: Split, size: int, index: int, root: int, shown: list[int]) -> Sample:
        rng = seeded("sample", self.name, self.seed, split, size, index)
        nodes = breadth_first(self._adjacency, root, size, rng)
        rng.shuffle(nodes)
        graph = self._cutter.cut(nodes, induced_edges(self._adjacency, nodes))
        return self._sample_of(graph, nodes, split, size, index, root, shown)

    def _sample_of(
        self,
        graph: Data,
        nodes: list[int],
        split: Split,
        size: int,
        index: int,
        root: int,
        shown: list[int],
    ) -> Sample:
        return Sample(
            graph=graph,
            split=split,
            size=size,
            index=index,
            root=nodes.index(root),
            source_nodes=nodes,
            root_class=self.class_names[int(self.graph.y[root])],
            visible_classes=[
                None if node == root or shown[node] == NO_CLASS else self.class_names[shown[node]]
                for node in nodes
            ],
            class_names=self.class_names,
        )

    def _roots(self, split: Split, size: int, per_size: int) -> list[int]:
        candidates = self.mask(split).numpy().nonzero()[0]
        if self.targets == "all" and split == self.split:
            return candidates.tolist()
        reach = self._component_size[candidates]
        eligible = candidates[reach >= size].tolist()
        if not eligible:
            largest = reach.max(initial=0)
            raise UserError(
                f"No {split} node of {self.name} lies in a component of {size} nodes; "
                f"keep data.sizes at or below {largest}."
            )
        # No root comes twice until every root has come once.
        rounds = (
            seeded("roots", self.name, self.seed, split, size, turn).sample(eligible, len(eligible))
            for turn in count()
        )
        return list(islice((root for order in rounds for root in order), per_size))

    @cached_property
    def _cutter(self) -> Cutter:
        return Cutter(self.sample_origin)

    @cached_property
    def _adjacency(self) -> csr_array:
        return adjacency_of(self.graph.edge_index, self.graph.num_nodes)

    @cached_property
    def _component_size(self) -> np.ndarray:
        _, component = connected_components(self._adjacency, directed=False)
        return np.bincount(component)[component]


def adjacency_of(edge_index: Tensor, num_nodes: int) -> csr_array:
    row, column = edge_index.numpy()
    shape = (num_nodes, num_nodes)
    return csr_array((np.ones(len(row), dtype=bool), (row, column)), shape).sorted_indices()


def breadth_first(adjacency: csr_array, root: int, size: int, rng: random.Random) -> list[int]:
    """The first `size` nodes reached from `root`, taking each node's neighbours in random order."""
    nodes, seen = [root], {root}
    for node in nodes:
        if len(nodes) == size:
            break
        fresh = [other for other in neighbors_of(adjacency, node) if other not in seen]
        taken = rng.sample(fresh, min(len(fresh), size - len(nodes)))
        nodes += taken
        seen.update(taken)
    return nodes


def induced_edges(adjacency: csr_array, nodes: list[int]) -> list[Edge]:
    """The edges among `nodes`, each once, as positions in that list."""
    position = {node: i for i, node in enumerate(nodes)}
    return [
        (i, position[other])
        for i, node in enumerate(nodes)
        for other in neighbors_of(adjacency, node)
        if position.get(other, -1) > i
    ]


def neighbors_of(adjacency: csr_array, node: int) -> list[int]:
    return adjacency.indices[adjacency.indptr[node] : adjacency.indptr[node + 1]].tolist()
