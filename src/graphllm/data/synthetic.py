"""Erdős-Rényi, Barabási-Albert and path graphs."""

from collections.abc import Iterator, Sequence
from itertools import product
from random import Random
from typing import Annotated, Literal

import networkx as nx
from pydantic import Field, PositiveInt

from graphllm.data.graphs import diameter, numbered_graph
from graphllm.data.settings import Split, distinct
from graphllm.data.source import Sample, Skip, Source
from graphllm.errors import UserError
from graphllm.hashing import seeded

Family = Literal["er", "ba", "path"]


class SyntheticGraphs(Source):
    """`per_size` graphs of each family and size.

    Attributes:
        edge_probability: p of the ER graphs.
        min_attachment: a BA graph of n nodes draws its m uniformly from this to n - 1.
        min_diameter: skip graphs whose longest shortest path is shorter.
        shuffle: number the nodes at random. Otherwise a path's numbers give its distances away.
    """

    families: Annotated[
        tuple[Family, ...],
        Field(min_length=1),
        distinct("data.families={} repeats a family; name each once."),
    ]
    edge_probability: float = Field(ge=0, le=1)
    min_attachment: PositiveInt
    min_diameter: PositiveInt | None = None
    shuffle: bool = True

    def draw(self, split: Split, sizes: Sequence[int], per_size: int) -> Iterator[Sample | Skip]:
        if "ba" in self.families and min(sizes) <= self.min_attachment:
            raise UserError(
                f"A BA graph with m >= {self.min_attachment} needs more than {min(sizes)} nodes; "
                "raise data.sizes or lower data.min_attachment."
            )
        for family, size, index in product(self.families, sizes, range(per_size)):
            rng = seeded("synthetic", self.seed, split, family, size, index)
            graph = self._generate(family, size, rng)
            if self.min_diameter is not None and diameter(graph) < self.min_diameter:
                yield Skip(f"diameter under data.min_diameter={self.min_diameter}")
                continue
            numbers = rng.sample(range(size), size) if self.shuffle else range(size)
            data = numbered_graph(graph.edges, numbers)
            yield Sample(graph=data, split=split, size=size, index=index, family=family)

    def _generate(self, family: Family, size: int, rng: Random) -> nx.Graph:
        if family == "er":
            return nx.fast_gnp_random_graph(size, self.edge_probability, seed=rng)
        if family == "ba":
            attachment = rng.randint(self.min_attachment, size - 1)
            return nx.barabasi_albert_graph(size, attachment, seed=rng)
        return nx.path_graph(size)
