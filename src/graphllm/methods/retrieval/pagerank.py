"""Personalised PageRank for many questions at once."""

import warnings
from collections.abc import Sequence

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor

from graphllm.data.edge_table import EdgeTable

DAMPING = 0.85
# Fixed, so that a question's ranks do not depend on its batch. The error is then about 1e-10.
_STEPS = 40


def as_sparse_tensor(matrix: csr_array, device: torch.device) -> Tensor:
    starts, columns, values = map(torch.from_numpy, (matrix.indptr, matrix.indices, matrix.data))
    with warnings.catch_warnings(action="ignore"):  # torch calls the layout a beta
        return torch.sparse_csr_tensor(starts, columns, values, size=matrix.shape).to(device)


def undirected_adjacency(edges: EdgeTable) -> csr_array:
    """[N, N] with a 1 for each pair of nodes that any edge joins."""
    ends = np.concatenate([[edges.source, edges.target], [edges.target, edges.source]], axis=1)
    shape = (edges.num_nodes, edges.num_nodes)
    return csr_array((np.ones(ends.shape[1], dtype=bool), tuple(ends)), shape).astype(np.float64)


class PageRank:
    """As `networkx.pagerank` on the simple undirected graph, restarting at a question's nodes.

    Attributes:
        degree: [N] each node's number of neighbours, and at least 1.
    """

    def __init__(self, edges: EdgeTable, device: torch.device) -> None:
        step = undirected_adjacency(edges)
        self.degree = np.diff(step.indptr).clip(min=1)
        step.data *= DAMPING / self.degree[step.indices]
        self._step = as_sparse_tensor(step, device)

    def __call__(self, queries: Sequence[Sequence[int]]) -> np.ndarray:
        """[Q, N]. The walk's eigenvalues are real, so Chebyshev's weights speed it up fourfold."""
        restart = torch.zeros(len(self.degree), len(queries), dtype=torch.float64)
        for column, nodes in enumerate(queries):
            restart[list(nodes), column] = 1
        restart = restart.to(self._step.device)
        before, ranks, weight = torch.zeros_like(restart), restart.clone(), 2.0
        for _ in range(_STEPS):
            weight = 1 / (1 - DAMPING**2 * weight / 4)
            before, ranks = ranks, before.lerp_(torch.addmm(restart, self._step, ranks), weight)
        ranks = ranks.clamp_(min=0).T.contiguous()
        return (ranks / ranks.sum(1, keepdim=True)).cpu().numpy()
