"""Random graphs of several families, with direction and weights on request."""

from collections.abc import Iterator, Sequence
from itertools import product

import networkx as nx

from graphllm.core.errors import UserError
from graphllm.data.families import GENERATORS
from graphllm.data.graphs import make_graph
from graphllm.data.settings import Split
from graphllm.data.source import Sample, Skip, Source
from graphllm.data.synthetic_settings import Family, SyntheticSettings
from graphllm.hashing import seeded


class SyntheticGraphs(SyntheticSettings, Source):
    """`per_size` graphs of each family and size.

    Nodes are numbered at random and edges are sorted by those numbers, so that neither tells how
    a graph was grown. Direction and weights are drawn last, and so leave the edges as they are.
    """

    def draw(self, split: Split, sizes: Sequence[int], per_size: int) -> Iterator[Sample | Skip]:
        self._check_smallest(min(sizes))
        for family, size, index in product(self.families, sizes, range(per_size)):
            yield self._draw_one(split, family, size, index)

    def check_weights(self) -> None:
        if self.weights is None:
            raise UserError(
                "A task needs weights, and the graphs have none; add data.weights=[1,10]."
            )

    def _draw_one(self, split: Split, family: Family, size: int, index: int) -> Sample | Skip:
        stream = (self.seed, split, family, size, index)
        rng = seeded("synthetic", *stream)
        grown = GENERATORS[family](size, self, rng)
        if self.min_diameter is not None and not _spans(grown, self.min_diameter):
            return Skip(f"diameter under data.min_diameter={self.min_diameter}")

        number = rng.sample(range(size), size) if self.shuffle else range(size)
        edges = [(number[u], number[v]) for u, v in grown.edges]
        if not grown.is_directed():
            edges = [(u, v) if u < v else (v, u) for u, v in edges]
            if self.directed:
                edges = [(u, v) if rng.random() < 0.5 else (v, u) for u, v in edges]
        edges.sort()

        weights = None
        if self.weights is not None:
            lowest, highest = self.weights
            weights = seeded("weights", *stream).choices(range(lowest, highest + 1), k=len(edges))
        names = [str(node) for node in range(size)]
        graph = make_graph(edges, names, self.directed or grown.is_directed(), weights)
        root = number[0] if family == "tree" and self.directed else None
        return Sample(graph=graph, split=split, size=size, index=index, family=family, root=root)

    def _check_smallest(self, size: int) -> None:
        for family, setting, smallest in [
            ("ba", "min_attachment", self.min_attachment + 1),
            ("ws", "ring_neighbors", self.ring_neighbors + 1),
            ("sbm", "blocks", self.blocks),
        ]:
            if family in self.families and size < smallest:
                raise UserError(
                    f"A {family.upper()} graph needs {smallest} nodes or more, not {size}; "
                    f"raise data.sizes or lower data.{setting}."
                )


def _spans(graph: nx.Graph, distance: int) -> bool:
    """Whether some shortest path has `distance` edges, whatever their direction."""
    graph = graph.to_undirected() if graph.is_directed() else graph
    for component in nx.connected_components(graph):
        for node in component:
            reach = max(nx.single_source_shortest_path_length(graph, node, distance).values())
            if reach == distance:
                return True
            if 2 * reach < distance:  # any two nodes of the component meet through this one
                break
    return False
