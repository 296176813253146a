"""A graph's edges as arrays, for looking around a node at a cost that its size does not raise."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from torch_geometric.data import Data

from graphllm.data.attributes import copy_attributes
from graphllm.data.graphs import distinct_edges, is_multigraph, make_graph, per_graph
from graphllm.data.type_names import (
    EDGE_TYPES,
    NODE_TYPES,
    edge_types,
    set_edge_types,
    types_by_arc,
)

NO_RELATION = -1


class EdgeTable:
    """One row for each edge, in written order. An edge with several relations has a row for each.

    Attributes:
        source, target: [R] the ends. A relation reads from the first to the second.
        relation: [R] an index into `relation_names`, or `NO_RELATION`.
        weight: [R], or None.
    """

    def __init__(self, graph: Data) -> None:
        self.num_nodes: int = graph.num_nodes
        self.directed: bool = graph.directed
        self._arcs = u, v = graph.edge_index.long().numpy()
        low, high = (u, v) if graph.directed else (np.minimum(u, v), np.maximum(u, v))
        columns = np.sort(np.unique(low * self.num_nodes + high, return_index=True)[1])
        if not is_multigraph(graph):
            columns = columns[u[columns] != v[columns]]
        self.source, self.target = u[columns], v[columns]
        self.relation = np.full(len(columns), NO_RELATION)
        self.relation_names: list[str] = []
        if EDGE_TYPES in graph:
            columns = columns[self._split_by_relation(graph)]
        self.weight = None if graph.edge_weight is None else graph.edge_weight.numpy()[columns]

    def __len__(self) -> int:
        return len(self.source)

    def at(self, node: int) -> np.ndarray:
        """The rows with an end at the node. Its relations and directions take turns."""
        starts, rows = self._incidence
        return rows[starts[node] : starts[node + 1]]

    def other_end(self, rows: np.ndarray, node: int) -> np.ndarray:
        return self.source[rows] + self.target[rows] - node

    @cached_property
    def degree(self) -> np.ndarray:
        """[N] the number of rows at each node."""
        return np.diff(self._incidence[0])

    def relation_of(self, row: int) -> str | None:
        code = self.relation[row]
        return None if code == NO_RELATION else self.relation_names[code]

    def columns_of(self, arcs: np.ndarray) -> np.ndarray:
        """The column of the graph's `edge_index` that holds each of the [2, K] arcs."""
        keys, columns = self._sorted_arcs
        return columns[keys.searchsorted(arcs[0] * self.num_nodes + arcs[1])]

    def _split_by_relation(self, graph: Data) -> np.ndarray:
        """Returns for each new row the old one that it comes from."""
        types = edge_types(graph) or {}
        self.relation_names = sorted({name for names in types.values() for name in names})
        code = {name: place for place, name in enumerate(self.relation_names)}

        def rows() -> Iterator[tuple[int, int, int, int]]:
            ends = zip(self.source.tolist(), self.target.tolist(), strict=True)
            for old, (u, v) in enumerate(ends):
                forward, backward = types[u, v], () if self.directed else types[v, u]
                yield from ((old, u, v, code[name]) for name in forward)
                yield from ((old, v, u, code[name]) for name in backward if name not in forward)
                if not (forward or backward):
                    yield old, u, v, NO_RELATION

        table = np.fromiter(rows(), dtype=(np.int64, 4)).T.copy()
        old, self.source, self.target, self.relation = table
        return old

    @cached_property
    def _incidence(self) -> tuple[np.ndarray, np.ndarray]:
        incoming = np.flatnonzero(self.source != self.target)
        rows = np.concatenate([np.arange(len(self)), incoming])
        nodes = np.concatenate([self.source, self.target[incoming]])
        kinds = 2 * self.relation[rows] + (np.arange(len(rows)) >= len(self)) * self.directed
        grouped = np.lexsort((rows, kinds, nodes))
        rows, nodes, kinds = rows[grouped], nodes[grouped], kinds[grouped]
        opens_group = (np.diff(nodes, prepend=-1) != 0) | (np.diff(kinds, prepend=-3) != 0)
        places = np.arange(len(rows))
        turn = places - np.maximum.accumulate(places * opens_group)
        starts = nodes.searchsorted(np.arange(self.num_nodes + 1))
        return starts, rows[np.lexsort((turn, nodes))]

    @cached_property
    def _sorted_arcs(self) -> tuple[np.ndarray, np.ndarray]:
        return np.unique(self._arcs[0] * self.num_nodes + self._arcs[1], return_index=True)


edge_table = per_graph(EdgeTable)


@per_graph
def node_index(graph: Data) -> dict[str, int]:
    """Each node by its own name."""
    return {name: node for node, name in enumerate(graph.node_names)}


@per_graph
def graph_digest(graph: Data) -> str:
    """A hash of its nodes, edges, weights and types."""
    content = hashlib.sha256(graph.edge_index.long().numpy().tobytes())
    if graph.edge_weight is not None:
        content.update(graph.edge_weight.numpy().tobytes())
    texts = [graph.get(key) for key in ("node_names", "directed", NODE_TYPES, EDGE_TYPES)]
    content.update(json.dumps(texts, default=list).encode())
    return content.hexdigest()[:16]


class Part(NamedTuple):
    """Some `rows` of an `EdgeTable` as a `graph`, whose node i is the whole's `nodes[i]`."""

    graph: Data
    nodes: list[int]
    rows: list[int]

    def places_of(self, nodes: Sequence[int]) -> list[int]:
        return np.searchsorted(self.nodes, nodes).tolist()


def cut_part(graph: Data, rows: Sequence[int] | np.ndarray, nodes: Sequence[int] = ()) -> Part:
    """These rows, their ends and `nodes`, all in the whole graph's order."""
    table, rows = edge_table(graph), np.sort(np.asarray(rows, dtype=np.int64))
    ends = np.stack([table.source[rows], table.target[rows]])
    kept = np.union1d(ends, np.asarray(nodes, dtype=np.int64))
    arcs = list(zip(*kept.searchsorted(ends).tolist(), strict=True))
    names = [graph.node_names[node] for node in kept.tolist()]
    part = make_graph(distinct_edges(arcs, graph.directed, keep_loops=True), names, graph.directed)
    columns = table.columns_of(kept[part.edge_index.numpy()])
    copy_attributes(graph, part, kept.tolist(), columns.tolist())
    if is_multigraph(graph) and EDGE_TYPES in graph:
        set_edge_types(part, types_by_arc(arcs, map(table.relation_of, rows.tolist())))
    return Part(part, kept.tolist(), rows.tolist())
