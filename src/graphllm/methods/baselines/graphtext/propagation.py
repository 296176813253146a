"""Labels and features spread over a graph by sparse products."""

from functools import cached_property

import numpy as np
import torch
from scipy.sparse import csr_array, eye_array
from torch import Tensor

from graphllm.methods.baselines.base import best_class
from graphllm.methods.baselines.views import View


class Propagation:
    """B^k Y and B^k X, where B is the adjacency matrix with self-loops, not normalised."""

    def __init__(self, view: View, num_classes: int, features: Tensor | None = None) -> None:
        self.view = view
        self._num_classes = num_classes
        self._source_features = features
        self._pseudo_labels: dict[int, Tensor] = {}
        self._features: dict[int, np.ndarray] = {}
        self._norms: dict[int, np.ndarray] = {}

    def pseudo_labels(self, steps: int) -> Tensor:
        """[n] the class that most walks bring to each node, or `NO_CLASS` if none does."""
        if steps not in self._pseudo_labels:
            # In float64, so that counts of walks stay exact and ties stay ties.
            labels = self.view.one_hot_labels(self._num_classes).double().numpy()
            self._pseudo_labels[steps] = best_class(torch.from_numpy(self._spread(labels, steps)))
        return self._pseudo_labels[steps]

    def features(self, steps: int) -> np.ndarray:
        """[n, F]"""
        if steps not in self._features:
            assert self._source_features is not None
            own = self.view.rows(self._source_features).numpy()
            self._features[steps] = self._spread(own, steps)
        return self._features[steps]

    def similarity(self, node: int, steps: int) -> np.ndarray:
        """[n] the cosine between each row of B^k X and that of `node`; 0 for a row of zeros."""
        rows = self.features(steps)
        if steps not in self._norms:
            self._norms[steps] = np.linalg.norm(rows, axis=1).clip(min=1e-12)
        norms = self._norms[steps]
        return rows @ (rows[node] / norms[node]) / norms

    def _spread(self, matrix: np.ndarray, steps: int) -> np.ndarray:
        for _ in range(steps):
            matrix = self._with_loops @ matrix
        return matrix

    @cached_property
    def _with_loops(self) -> csr_array:
        loops = eye_array(len(self.view.nodes), dtype=np.float32, format="csr")
        return self.view.adjacency.astype(np.float32) + loops
