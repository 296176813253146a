"""Cuts many small graphs out of a large one, at a cost that depends only on their own size."""

from functools import cached_property

import numpy as np
from torch_geometric.data import Data

from graphllm.data.attributes import copy_attributes, has_attributes
from graphllm.data.graphs import Edge, make_graph


class Cutter:
    """Gives each small graph the direction, names and attributes that it has in `origin`."""

    def __init__(self, origin: Data) -> None:
        self._origin = origin

    def cut(self, nodes: list[int], edges: list[Edge]) -> Data:
        """The graph on `nodes`, with sorted edges.

        `edges` are the edges among them, each once and without direction, as positions in `nodes`.
        """
        origin = self._origin
        if origin.directed:
            arcs = np.array([*edges, *((v, u) for u, v in edges)], dtype=np.int64).reshape(-1, 2)
            edges = [(u, v) for u, v in arcs[self._columns(np.take(nodes, arcs.T)) >= 0].tolist()]
        if "node_names" in origin:
            names = [origin.node_names[node] for node in nodes]
        else:
            names = [str(node) for node in range(len(nodes))]
        graph = make_graph(sorted(edges), names, origin.directed)
        if not has_attributes(origin):
            return graph
        columns = self._columns(np.take(nodes, graph.edge_index.numpy()))
        return copy_attributes(origin, graph, nodes, columns.tolist())

    def _columns(self, arcs: np.ndarray) -> np.ndarray:
        """The column of each of the [2, K] arcs in the origin, or -1 where it has none."""
        keys, columns = self._sorted_arcs
        wanted = arcs[0] * self._origin.num_nodes + arcs[1]
        place = keys.searchsorted(wanted).clip(max=len(keys) - 1)
        return np.where(keys[place] == wanted, columns[place], -1)

    @cached_property
    def _sorted_arcs(self) -> tuple[np.ndarray, np.ndarray]:
        u, v = self._origin.edge_index.long().numpy()
        return np.unique(u * self._origin.num_nodes + v, return_index=True)
