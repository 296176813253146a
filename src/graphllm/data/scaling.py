"""`data=scaling`: sparse random graphs, from a few nodes to hundreds of thousands."""

from collections.abc import Iterator, Sequence

import numpy as np
from pydantic import Field
from torch_geometric.data import Data

from graphllm.core.limits import MAX_DRAWN_EDGES, check_limit
from graphllm.data.graphs import make_graph
from graphllm.data.settings import Split
from graphllm.data.source import Sample, Source
from graphllm.hashing import seeded

_LARGEST_IN_A_ROW = 1_000


class ScalingGraphs(Source):
    """Each graph is a random tree with random further edges, so it is connected.

    Attributes:
        nodes_per_size: each question has a graph of its own, until those of its size have this
            many nodes in all. Further questions take turns on these.
    """

    mean_degree: float = Field(4, ge=2, le=50)
    nodes_per_size: int = Field(200_000, gt=0)

    def nodes_and_edges(self) -> float:
        own = (size * min(self.per_size, self._num_graphs(size)) for size in self.sizes)
        return sum(own) * (1 + self.mean_degree / 2)

    def draw(self, split: Split, sizes: Sequence[int], per_size: int) -> Iterator[Sample]:
        for size in sizes:
            count = self._num_graphs(size)
            graphs = [self._graph(split, size, index) for index in range(min(per_size, count))]
            for repeat, index in (divmod(number, count) for number in range(per_size)):
                is_shared = size > _LARGEST_IN_A_ROW
                yield Sample(
                    graph=graphs[index],
                    split=split,
                    size=size,
                    index=index,
                    repeat=repeat,
                    is_shared=is_shared,
                )

    def _num_graphs(self, size: int) -> int:
        return max(1, self.nodes_per_size // size)

    def _graph(self, split: Split, size: int, index: int) -> Data:
        count = round(size * self.mean_degree / 2)
        check_limit(count, MAX_DRAWN_EDGES, "A graph would have {} edges", "lower data.sizes")
        # This generator's stream is the one that NumPy keeps the same in every release.
        rng = np.random.RandomState(
            seeded("scaling", self.seed, split, size, index).getrandbits(32)
        )
        later = np.arange(1, size)
        tree = np.stack([later, (rng.random_sample(size - 1) * later).astype(np.int64)], axis=1)
        pairs = np.concatenate([tree, rng.randint(size, size=(count - len(tree), 2))])
        pairs = np.sort(rng.permutation(size)[pairs], axis=1)
        edges = np.unique(pairs[pairs[:, 0] != pairs[:, 1]], axis=0)
        return make_graph(edges, list(map(str, range(size))))
