"""Pairs of nodes of one large graph, half of them linked, and samples that hide whether they are.

A hash of a pair's names puts it in a split, whether or not an edge joins it. A sample is a function
of the two names and of the graph without that edge, so it cannot give the answer away.
"""

import logging
from collections import deque
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice
from random import Random
from typing import Literal

import numpy as np
import torch
from pydantic import Field
from scipy.sparse import csr_array
from torch_geometric.data import Data

from graphllm.core.errors import UserError
from graphllm.core.presets import Configured
from graphllm.data.cutting import Cutter
from graphllm.data.graphs import Edge, indices_of
from graphllm.data.sampling import SampledSource, adjacency_of, induced_edges, neighbors_of
from graphllm.data.settings import Split
from graphllm.data.source import Sample
from graphllm.hashing import digest, seeded

log = logging.getLogger(__name__)

_SPLITS: tuple[Split, ...] = ("test", "val", "train")
# So many draws in a row without a new unlinked pair show that the graph has run out of them.
_MOST_MISSES = 10_000


class PairSettings(Configured):
    """conf/task/link.yaml says what each setting does."""

    negatives: Literal["two_hop", "random"] = "two_hop"
    test_share: float = Field(0.2, gt=0, lt=1)
    val_share: float = Field(0.1, ge=0, lt=1)
    pair: tuple[str, str] | None = None


class NodePairs:
    """Draws pairs and their samples. Nodes are indices in the source's graph."""

    def __init__(self, source: SampledSource, settings: PairSettings) -> None:
        if settings.test_share + settings.val_share >= 1:
            raise UserError(
                "The task's test_share and val_share leave no training pairs; lower them."
            )
        self._source, self._settings = source, settings
        self._count = source.graph.num_nodes
        self._names = source.graph.get("node_names") or list(map(str, range(self._count)))
        keys = (int(digest("pair", source.seed, name)[:16], 16) | 1 for name in self._names)
        self._keys = np.fromiter(keys, np.uint64, self._count)
        self._is_whole = getattr(source, "whole", False)
        self._adjacencies: dict[Split, csr_array] = {}
        self._named: Edge | None = None
        if settings.pair is not None:
            u, v = indices_of(Data(node_names=self._names), settings.pair)
            self._named = u, v

    def draw(self, split: Split, sizes: Sequence[int], per_size: int) -> Iterator[Sample]:
        """Samples of the same pairs at each size."""
        if min(sizes) < 2:
            raise UserError("A sample holds both nodes of its pair; keep data.sizes at 2 or more.")
        pairs = self.pairs(split, per_size)
        if split == self._source.split and self._named:
            pairs = [self._named]
        elif split == self._source.split and len(pairs) < per_size:
            shortage = f"The {split} split of {self._source.name} gives {len(pairs)} pairs"
            if not pairs:
                raise UserError(
                    f"{shortage}, as it needs both linked and unlinked ones; give a larger graph, "
                    "or set task.link.test_share=0.5 or task.link.negatives=random."
                )
            log.warning(f"{shortage}, not {per_size}; task.link.test_share=0.5 gives more.")
        for size in [self._count] if self._is_whole else sizes:
            yield from (self._sample(split, pair, size) for pair in pairs)

    def pairs(self, split: Split, count: int) -> list[Edge]:
        """Up to `count` pairs. Of each two, one is linked and the other is not."""
        rng = seeded("turns", self._source.seed, split)
        couples = zip(self._linked(split), self._unlinked(split), strict=False)
        return list(islice((pair for two in couples for pair in rng.sample(two, 2)), count))

    def is_linked(self, pair: Edge) -> bool:
        return pair[1] in neighbors_of(self._whole, pair[0])

    def adjacency(self, split: Split) -> csr_array:
        """The graph that a split's samples grow in. The test split's is the whole one.

        Any other lacks the test edges and, if it is not itself evaluated, the evaluated edges.
        Examples and trained models therefore never see an edge that is asked about.
        """
        if split == self._source.split == "test":
            return self._whole
        if split not in self._adjacencies:
            edge_index = self._source.graph.edge_index
            hidden = [_SPLITS.index(other) for other in {"test", self._source.split} - {split}]
            is_kept = ~np.isin(self._split_codes(*edge_index.numpy()), hidden)
            self._adjacencies[split] = adjacency_of(edge_index[:, is_kept], self._count)
        return self._adjacencies[split]

    def graph_without(self, split: Split, pair: Edge | None) -> Data:
        """The graph that a split's samples grow in, less any edge between `pair`."""
        arcs = np.stack(self.adjacency(split).nonzero()).astype(np.int64)
        is_asked = np.isin(arcs, pair or ()).all(axis=0)
        edge_index = torch.from_numpy(arcs[:, ~is_asked])
        return Data(edge_index=edge_index, num_nodes=self._count, directed=False)

    def nodes_around(self, split: Split, pair: Edge, size: int) -> list[int]:
        """The pair, its common neighbours, then a breadth-first search from each end in turn."""
        rng = seeded("around", self._source.seed, [self._names[node] for node in pair], size)
        if self._is_whole:
            return self._shuffled(range(self._count), rng)
        adjacency = self.adjacency(split)
        first, second = (set(neighbors_of(adjacency, node)) for node in pair)
        common = self._shuffled(list(first & second), rng)
        found = dict.fromkeys([*pair, *common][:size])

        def search(start: int) -> Iterator[int]:
            queue = deque([start, *common])
            while queue:
                # The other end is found already, so the asked edge does not even move the draw.
                fresh = [v for v in neighbors_of(adjacency, queue.popleft()) if v not in found]
                for node in self._shuffled(fresh, rng):
                    if node not in found:
                        queue.append(node)
                        yield node

        searches = deque(map(search, pair))
        while searches and len(found) < size:
            if (node := next(turn := searches.popleft(), None)) is not None:
                found[node] = None
                searches.append(turn)
        return self._shuffled(list(found), rng)

    def _sample(self, split: Split, pair: Edge, size: int) -> Sample:
        nodes = self.nodes_around(split, pair, size)
        u, v = map(nodes.index, pair)
        edges = [edge for edge in induced_edges(self.adjacency(split), nodes) if {*edge} != {u, v}]
        return Sample(
            graph=self._cutter.cut(nodes, edges),
            split=split,
            size=size,
            # Not its place among the draws, which would change with the edge and seeds variants.
            index=int(self._keys[pair[0]] ^ self._keys[pair[1]]),
            root=u,
            source_nodes=nodes,
            pair=(u, v),
            is_linked=self.is_linked(pair),
        )

    def _linked(self, split: Split) -> Iterator[Edge]:
        u, v = self._source.graph.edge_index.numpy()
        is_own = (self._keys[u] < self._keys[v]) & (self._split_codes(u, v) == _SPLITS.index(split))
        u, v = u[is_own], v[is_own]
        order = np.argsort(self._keys[u] * self._keys[v])
        return zip(u[order].tolist(), v[order].tolist(), strict=True)

    def _unlinked(self, split: Split) -> Iterator[Edge]:
        """Pairs at random, or the ends of two-step walks, whose degrees match those of edges."""
        adjacency, rng = self.adjacency(split), seeded("unlinked", self._source.seed, split)
        nodes = np.argsort(self._keys)
        edge_ends = np.repeat(nodes, np.diff(adjacency.indptr)[nodes])
        seen: set[Edge] = set()
        misses = 0
        while misses < _MOST_MISSES:
            if self._settings.negatives == "random":
                ends = [int(nodes[rng.randrange(len(nodes))]) for _ in range(2)]
            else:
                middle = edge_ends[rng.randrange(len(edge_ends))]
                around = self._by_key(neighbors_of(adjacency, middle))
                ends = [rng.choice(around), rng.choice(around)]
            u, v = self._by_key(ends)
            [code] = self._split_codes(np.array([u]), np.array([v]))
            misses += 1
            if u != v and _SPLITS[code] == split and (u, v) not in seen:
                seen.add((u, v))
                if not self.is_linked((u, v)):
                    misses = 0
                    yield u, v

    def _split_codes(self, u: np.ndarray, v: np.ndarray) -> np.ndarray:
        """Each pair's split, as a place in `_SPLITS`. The product of two keys wraps around."""
        test, val = self._settings.test_share, self._settings.val_share
        codes = np.searchsorted([test, test + val], self._keys[u] * self._keys[v] / 2.0**64)
        if self._named:
            is_named = np.isin(u, self._named) & np.isin(v, self._named)
            codes[is_named] = _SPLITS.index(self._source.split)
        return codes

    def _by_key(self, nodes: Sequence[int]) -> list[int]:
        """An order that depends on the names alone, as a file's order changes with its edges."""
        return np.take(nodes, np.argsort(self._keys[list(nodes)])).tolist() if nodes else []

    def _shuffled(self, nodes: Sequence[int], rng: Random) -> list[int]:
        return rng.sample(self._by_key(nodes), len(nodes))

    @cached_property
    def _whole(self) -> csr_array:
        return adjacency_of(self._source.graph.edge_index, self._count)

    @cached_property
    def _cutter(self) -> Cutter:
        return Cutter(self._source.sample_origin)
