"""Ranking a graph's edges for a question. A selector never sees a gold."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property, partial
from itertools import combinations
from typing import Any, NamedTuple

import networkx as nx
import numpy as np
import pandas as pd
import torch
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra
from torch_geometric.data import Data

from graphllm.core.errors import UserError
from graphllm.data.edge_table import edge_table
from graphllm.data.graphs import shown_index, shown_names
from graphllm.methods.named_graph import named_networkx
from graphllm.methods.retrieval.pagerank import PageRank, as_sparse_tensor, undirected_adjacency

# From the graph, the query's names and the question to node names, the most important first.
SelectFunction = Callable[[nx.Graph, list[str], str], Iterable[Any]]
# From a count, and the most edges that each hub may have, to that many rows of the `EdgeTable`.
Ranking = Callable[[int, Mapping[int, int]], np.ndarray]

_WORD = re.compile(r"[^\W_]+")
_STEM_LENGTH = 5
# Small enough that nearness only breaks ties between edges with the same words.
_NEARNESS_WEIGHT = 1e-3


class Query(NamedTuple):
    nodes: Sequence[int]
    text: str


class Selector(ABC):
    """For the questions on one graph."""

    def __init__(self, graph: Data, device: torch.device) -> None:
        self._graph, self._device, self._edges = graph, device, edge_table(graph)

    @abstractmethod
    def rank(self, queries: Sequence[Query]) -> list[Ranking]: ...

    def _starts(self, query: Query) -> list[int]:
        """A question about no node starts from the one with the most edges."""
        return list(query.nodes) or [int(self._edges.degree.argmax())]

    def _best(
        self, score: Callable[[], np.ndarray], count: int, hubs: Mapping[int, int]
    ) -> np.ndarray:
        """The rows with the highest scores above 0."""
        scores = score().astype(np.float32)  # the last digits differ between devices
        for hub, most in hubs.items():
            rows = self._edges.at(hub)
            scores[rows[np.argsort(-scores[rows], kind="stable")[most:]]] = 0
        least = np.partition(scores, -count)[-count] if count < len(scores) else 0
        rows = np.flatnonzero((scores >= least) & (scores > 0))
        return rows[np.argsort(-scores[rows], kind="stable")[:count]]


class BreadthFirst(Selector):
    """The query's edges, then its neighbours', and so on. The nodes of one distance take turns."""

    def rank(self, queries: Sequence[Query]) -> list[Ranking]:
        return [partial(self._search, self._starts(query)) for query in queries]

    def _search(self, frontier: list[int], count: int, hubs: Mapping[int, int]) -> np.ndarray:
        edges, seen, found = self._edges, set(frontier), np.empty(0, dtype=np.int64)
        while frontier and len(found) < count:
            lists = [edges.at(node)[: hubs.get(node, count)] for node in frontier]
            turns = np.concatenate([np.arange(len(rows)) for rows in lists])
            rows = np.concatenate(lists)[turns.argsort(kind="stable")]
            before, found = len(found), pd.unique(np.concatenate([found, rows]))[:count]
            ends = np.stack([edges.source[found[before:]], edges.target[found[before:]]], axis=1)
            frontier = [node for node in pd.unique(ends.ravel()).tolist() if node not in seen]
            seen.update(frontier)
        return found


class ByPageRank(Selector):
    """The edges that a random walk from the query crosses most often."""

    def rank(self, queries: Sequence[Query]) -> list[Ranking]:
        return [partial(self._best, partial(self._crossings, one)) for one in self._walks(queries)]

    def _walks(self, queries: Sequence[Query]) -> np.ndarray:
        """[Q, N] the chance of leaving each node by a given edge."""
        return self._pagerank(list(map(self._starts, queries))) / self._pagerank.degree

    def _crossings(self, by_node: np.ndarray) -> np.ndarray:
        return by_node[self._edges.source] + by_node[self._edges.target]

    @cached_property
    def _pagerank(self) -> PageRank:
        return PageRank(self._edges, self._device)


class Paths(BreadthFirst):
    """A shortest path between each two query nodes, then the edges with the least detour.

    With fewer than two nodes that a path joins, these are the paths from the query, as in `bfs`.
    """

    def rank(self, queries: Sequence[Query]) -> list[Ranking]:
        return [partial(self._between, self._starts(query)) for query in queries]

    def _between(self, nodes: list[int], count: int, hubs: Mapping[int, int]) -> np.ndarray:
        found = [self._route(*pair) for pair in combinations(nodes, 2)]
        if len(nodes) > 1:
            found.append(self._best(partial(self._directness, nodes), count, hubs))
        return pd.unique(np.concatenate([*found, self._search(nodes, count, hubs)]))[:count]

    def _directness(self, nodes: list[int]) -> np.ndarray:
        """One over the length of the shortest walk between two of the nodes that takes the edge."""
        u, v = self._edges.source, self._edges.target
        hops = dijkstra(self._undirected, indices=nodes, unweighted=True)
        walks = (np.minimum(a[u] + b[v], a[v] + b[u]) for a, b in combinations(hops, 2))
        return 1 / (1 + np.minimum.reduce(list(walks)))

    def _route(self, start: int, end: int) -> np.ndarray:
        """Along the edges' direction if there is such a path, and else against it too."""
        rows: list[int] = []
        for matrix in (self._lengths, self._undirected):
            before, node = dijkstra(matrix, indices=start, return_predecessors=True)[1], end
            while before[node] >= 0:
                own = self._edges.at(node)
                joining = own[self._edges.other_end(own, node) == before[node]]
                rows.append(max(joining, key=lambda row: self._edges.target[row] == node))
                node = before[node]
            if rows:
                break
        return np.array(rows[::-1], dtype=np.int64)

    @cached_property
    def _undirected(self) -> csr_array:
        return undirected_adjacency(self._edges)

    @cached_property
    def _lengths(self) -> csr_array:
        arcs, weights = self._graph.edge_index.numpy(), self._graph.edge_weight
        lengths = np.ones(arcs.shape[1]) if weights is None else weights.numpy()
        return csr_array((lengths, tuple(arcs)), self._undirected.shape)


class Similar(ByPageRank):
    """The edges whose ends and relation share the most, and the rarest, words with the question."""

    def rank(self, queries: Sequence[Query]) -> list[Ranking]:
        vocabulary, matrix = self._words
        asked = torch.zeros(len(vocabulary), len(queries), dtype=torch.float64)
        for column, query in enumerate(queries):
            asked[[vocabulary[one] for one in _stems(query.text) if one in vocabulary], column] = 1
        matches = (matrix @ asked.to(self._device)).T.cpu().numpy()
        pairs = zip(matches, self._walks(queries), strict=True)
        return [partial(self._best, partial(self._similarity, *pair)) for pair in pairs]

    def _similarity(self, matches: np.ndarray, walks: np.ndarray) -> np.ndarray:
        of_relations = matches[self._edges.num_nodes :][self._edges.relation]
        return self._crossings(matches) + of_relations + _NEARNESS_WEIGHT * self._crossings(walks)

    @cached_property
    def _words(self) -> tuple[dict[str, int], torch.Tensor]:
        """The vocabulary, and TF-IDF rows for the nodes, the relations and then no relation."""
        texts = [*shown_names(self._graph), *self._edges.relation_names, ""]
        vocabulary: dict[str, int] = {}
        stems = [[vocabulary.setdefault(s, len(vocabulary)) for s in _stems(t)] for t in texts]
        starts = np.cumsum([0, *map(len, stems)])
        columns = np.fromiter((column for own in stems for column in own), np.int64)
        rarity = np.log1p(len(texts) / np.bincount(columns)[columns])
        weights = rarity / np.repeat(np.diff(starts), np.diff(starts)) ** 0.5
        matrix = csr_array((weights, columns, starts), (len(texts), len(vocabulary)))
        return vocabulary, as_sparse_tensor(matrix.sorted_indices(), self._device)


def _stems(text: str) -> list[str]:
    """So that "directed" finds "director", and "eats" finds "eat"."""
    words = _WORD.findall(text.casefold())
    stems = (w if w.isdecimal() else (w.removesuffix("s") or w)[:_STEM_LENGTH] for w in words)
    return list(dict.fromkeys(stems))


class ByFunction(Selector):
    """The edges among the first nodes that the user's function names."""

    def __init__(self, function: SelectFunction, graph: Data, device: torch.device) -> None:
        super().__init__(graph, device)
        self._function, self._names = function, shown_names(graph)
        self._networkx = nx.freeze(named_networkx(graph))

    def rank(self, queries: Sequence[Query]) -> list[Ranking]:
        return [partial(self._best, partial(self._scores, self._chosen(one))) for one in queries]

    def _chosen(self, query: Query) -> np.ndarray:
        names = self._function(self._networkx, [self._names[v] for v in query.nodes], query.text)
        try:
            nodes = [*query.nodes, *(shown_index(self._graph)[str(name)] for name in names)]
        except KeyError as error:
            raise UserError(f"select gave {error}, which is no node; return node names.") from None
        return pd.unique(np.array(nodes, dtype=np.int64))

    def _scores(self, nodes: np.ndarray) -> np.ndarray:
        by_node = np.zeros(self._edges.num_nodes)
        by_node[nodes] = np.arange(len(nodes), 0, -1)
        return np.minimum(by_node[self._edges.source], by_node[self._edges.target])


SELECTORS: dict[str, Callable[[Data, torch.device], Selector]] = {
    "bfs": BreadthFirst,
    "pagerank": ByPageRank,
    "paths": Paths,
    "similar": Similar,
}
