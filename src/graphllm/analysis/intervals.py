"""Confidence intervals."""

from collections.abc import Hashable, Sequence
from statistics import NormalDist

import numpy as np

CONFIDENCE = 0.95


def accuracy_interval(correct: Sequence[bool], clusters: Sequence[Hashable]) -> tuple[float, float]:
    """Wilson's interval, at the sample size that the clusters are worth.

    Repeats of a prompt, or samples around one target, are not independent. The effective size is
    p(1 - p) over the cluster-robust variance of p, and at most n. Where every cluster has one
    member that is n, and the interval is Wilson's own.
    """
    index = {cluster: i for i, cluster in enumerate(dict.fromkeys(clusters))}
    hits = np.asarray(correct, dtype=float)
    n, p = float(len(hits)), hits.mean()
    residuals = np.bincount([index[cluster] for cluster in clusters], weights=hits - p)
    variance = (residuals**2).sum() / n**2
    n = min(n, p * (1 - p) / variance) if variance > 1e-12 * p * (1 - p) / n else len(index)

    z = NormalDist().inv_cdf((1 + CONFIDENCE) / 2)
    centre = (p + z**2 / (2 * n)) / (1 + z**2 / n)
    margin = z * np.sqrt(p * (1 - p) / n + z**2 / (4 * n**2)) / (1 + z**2 / n)
    return float(np.clip(centre - margin, 0, p)), float(np.clip(centre + margin, p, 1))
