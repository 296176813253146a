"""The ReGraph paper's data: rooted trees with shuffled labels."""

from collections.abc import Iterator, Sequence
from random import Random

import networkx as nx
from pydantic import Field

from graphllm.data.graphs import Edge, make_graph
from graphllm.data.settings import Split
from graphllm.data.source import Sample, Skip, Source
from graphllm.hashing import digest, seeded

_ATTEMPTS = 2000


class Trees(Source):
    """Uniform random trees, with edges from parent to child and children in random order.

    A hash of a labelled tree puts it on the training or the test side for good, whatever the seed
    and the count. The "val" split draws further trees of the training side.

    Attributes:
        per_size: the trees of each size, on both sides together.
        train_share: the part of them that is for training; at least one tree.
        vary_size: give a tree any number of nodes above half its size, so that 8 means 5 to 8.
    """

    train_share: float = Field(0.1, gt=0, lt=1)
    vary_size: bool = True

    def draw(self, split: Split, sizes: Sequence[int], per_size: int) -> Iterator[Sample | Skip]:
        for_training = int(round(per_size * self.train_share, 6))
        count = per_size - for_training if split == "test" else max(1, for_training)
        for size in sizes:
            for index in range(count):
                yield self._draw_one(split, size, index)

    def _draw_one(self, split: Split, size: int, index: int) -> Sample | Skip:
        rng = seeded("trees", self.seed, split, size, index)
        num_nodes = rng.randint(size // 2 + 1, size) if self.vary_size else size
        for _ in range(_ATTEMPTS):
            root, edges = _random_tree(num_nodes, rng)
            if self._is_for_testing(edges) == (split == "test"):
                graph = make_graph(edges, [str(node) for node in range(num_nodes)], directed=True)
                return Sample(graph=graph, split=split, size=size, index=index, root=root)
        return Skip(f"no tree of {num_nodes} nodes on the {split} side")

    def _is_for_testing(self, edges: list[Edge]) -> bool:
        # Sorted, so that a tree stays on its side when its children change places.
        return int(digest("side", sorted(edges))[:8], 16) >= self.train_share * 16**8


def _random_tree(num_nodes: int, rng: Random) -> tuple[int, list[Edge]]:
    """The root, and the edges by their parent's number, as the paper's Figure 1 lists them."""
    root = rng.randrange(num_nodes)
    code = [rng.randrange(num_nodes) for _ in range(num_nodes - 2)]
    edges = sorted(nx.bfs_edges(nx.from_prufer_sequence(code), root)) if num_nodes > 1 else []
    rng.shuffle(edges)
    return root, sorted(edges, key=lambda edge: edge[0])
