"""Graph classification by a linear model on counts of WL labels."""

from collections import Counter
from collections.abc import Sequence

import networkx as nx
import numpy as np
from pydantic import PositiveFloat, PositiveInt
from scipy.optimize import minimize
from scipy.sparse import csr_array, dok_array
from scipy.special import log_softmax
from torch_geometric.data import Data

from graphllm.core.errors import UserError
from graphllm.data.graphs import undirected_edges
from graphllm.data.source import Sample
from graphllm.data.type_names import edge_types, node_types
from graphllm.hashing import digest
from graphllm.methods.base import Baseline
from graphllm.tasks.base import Task
from graphllm.tasks.graph_class import GraphClass
from graphllm.tasks.workload import Workload


class WLLinear(Baseline):
    """Logistic regression on the features of the WL subtree kernel, fitted on the training split.

    Attributes:
        rounds: of refinement, which starts from the node types and sees the edge types.
        penalty: the weight of half the squared norm of the coefficients, beside the summed loss.
    """

    rounds: PositiveInt = 3
    penalty: PositiveFloat = 1.0

    def applies_to(self, task: Task) -> bool:
        return isinstance(task, GraphClass)

    def predict(self, workload: Workload, task: str) -> list[str]:
        source = workload.source
        drawn = source.draw("train", source.sizes, source.per_size)
        training = [sample for sample in drawn if isinstance(sample, Sample)]
        if not training:
            raise UserError("wl_linear has no graph to train on; raise data.train_share.")
        golds = [str(sample.graph_class) for sample in training]
        classes, targets = np.unique(golds, return_inverse=True)
        counts = [label_counts(sample.graph, self.rounds) for sample in training]
        columns = {label: i for i, label in enumerate(sorted(set().union(*counts)))}
        weights = _fit(_matrix(counts, columns), targets, self.penalty)
        asked = [label_counts(one.graph, self.rounds) for one in workload.instances[task]]
        return classes[(_matrix(asked, columns) @ weights).argmax(axis=1)].tolist()


def label_counts(graph: Data, rounds: int) -> Counter[str]:
    """How often each label occurs, over all rounds. Unlike ranks, hashes agree between graphs."""
    of_nodes, of_arcs = node_types(graph) or [None] * graph.num_nodes, edge_types(graph) or {}
    typed = nx.Graph()
    typed.add_nodes_from((node, {"type": digest(name)}) for node, name in enumerate(of_nodes))
    for u, v in undirected_edges(graph):
        typed.add_edge(
            u, v, type=digest(sorted({*of_arcs.get((u, v), ()), *of_arcs.get((v, u), ())}))
        )
    hashes = nx.weisfeiler_lehman_subgraph_hashes(
        typed, "type", "type", iterations=rounds, include_initial_labels=True
    )
    return Counter(label for labels in hashes.values() for label in labels)


def _matrix(counts: Sequence[Counter[str]], columns: dict[str, int]) -> csr_array:
    """A row for each graph, with a last column of ones. Labels unseen in training count nothing."""
    matrix = dok_array((len(counts), len(columns) + 1))
    for row, own in enumerate(counts):
        matrix[row, len(columns)] = 1
        for label in own.keys() & columns.keys():
            matrix[row, columns[label]] = own[label]
    return matrix.tocsr().sorted_indices()


def _fit(features: csr_array, targets: np.ndarray, penalty: float) -> np.ndarray:
    """The [features, classes] coefficients. The last row, the intercept, is not penalised."""
    truth = np.eye(targets.max() + 1)[targets]
    shape = features.shape[1], truth.shape[1]

    def loss_and_gradient(flat: np.ndarray) -> tuple[float, np.ndarray]:
        weights = flat.reshape(shape)
        shrunk = np.vstack([weights[:-1], np.zeros(shape[1])])
        log_p = log_softmax(features @ weights, axis=1)
        loss = penalty / 2 * (shrunk**2).sum() - (truth * log_p).sum()
        return loss, (features.T @ (np.exp(log_p) - truth) + penalty * shrunk).ravel()

    start = np.zeros(shape).ravel()
    return minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B").x.reshape(shape)
