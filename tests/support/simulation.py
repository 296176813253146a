"""Two arms on graphs with related questions. benchmarks/verdicts.py runs this at length."""

import numpy as np
from scipy.stats import norm


def simulate(rng, graphs, per_graph, accuracies):
    """[2, graphs, per_graph] whether each arm is right.

    The arms share the difficulty of a graph and of a question. Each also has its own luck with a
    whole graph, which is what misleads a test that takes the questions as independent.
    """
    shared = rng.normal(size=(graphs, 1)) + rng.normal(size=(graphs, per_graph))
    own = 1.2 * rng.normal(size=(2, graphs, 1)) + rng.normal(size=(2, graphs, per_graph))
    spread = np.sqrt(3 + 1.2**2)
    return (shared + own) / spread < norm.ppf(accuracies)[:, None, None]


def cluster_counts(right):
    """The two arms' input to `paired_difference` for accuracy."""
    return np.stack([right.sum(2), np.full(right.shape[:2], right.shape[2])], axis=2).astype(float)
