"""`data=algorithms`: for each task, graphs that its own generator makes."""

from collections.abc import Callable, Iterator, Sequence
from itertools import product
from random import Random
from typing import Self

import networkx as nx
from torch_geometric.data import Data

from graphllm.core.errors import UserError
from graphllm.data.graphs import make_graph
from graphllm.data.multigraphs import make_multigraph
from graphllm.data.settings import Split
from graphllm.data.source import Sample, Source
from graphllm.hashing import seeded
from graphllm.tasks.base import Task
from graphllm.tasks.posing import first_turn


class SuitedGraphs(Source):
    """`per_size` graphs of each size for each task, from the task's `suited_graph`.

    Nodes are numbered at random and edges are sorted by those numbers, so that neither tells how
    a graph was made.
    """

    _task: str
    _generate: Callable[[int, Random, bool], nx.Graph]

    def for_task(self, name: str, task: Task) -> Self:
        """The source that draws this task's graphs."""
        if not hasattr(task, "suited_graph"):
            raise UserError(
                f"{name} has no graphs of its own, which data={self.name} asks for; use "
                "data=synthetic, or give the task a method suited_graph."
            )
        bound = self.model_copy()
        bound._task, bound._generate = name, task.suited_graph
        return bound

    def draw(self, split: Split, sizes: Sequence[int], per_size: int) -> Iterator[Sample]:
        for size, index in product(sizes, range(per_size)):
            rng = seeded("suited", self._task, self.seed, split, size, index)
            # In step with the answer that the task will be asked to prefer.
            turn = index + first_turn(self._task, self, split, None, size)
            graph = _renumbered(self._generate(size, rng, turn % 2 == 0), rng)
            yield Sample(graph=graph, split=split, size=size, index=index)


def _renumbered(graph: nx.Graph, rng: Random) -> Data:
    number = dict(zip(graph, rng.sample(range(len(graph)), len(graph)), strict=True))
    names = [str(node) for node in range(len(graph))]
    if graph.is_multigraph():
        triples = sorted(
            (number[u], number[v], name) for u, v, name in graph.edges(data="relation")
        )
        relations = [name for *_, name in triples]
        return make_multigraph([(u, v) for u, v, _ in triples], names, True, relations=relations)
    arcs = ((number[u], number[v], weight) for u, v, weight in graph.edges(data="weight"))
    directed = graph.is_directed()
    weights = {(u, v) if directed or u < v else (v, u): weight for u, v, weight in arcs}
    edges = sorted(weights)
    is_weighted = any(weight is not None for weight in weights.values())
    return make_graph(edges, names, directed, [weights[e] for e in edges] if is_weighted else None)
