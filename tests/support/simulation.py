"""Two arms on graphs with related questions. benchmarks/verdicts.py runs this at length."""

import numpy as np
from scipy.stats import norm

from graphllm.analysis import paired
from graphllm.analysis.looks import BLOCKS, Look, equivalence_level, safe_interval


def simulate(rng, graphs, per_graph, accuracies):
    """[arms, graphs, per_graph] whether each arm is right.

    The arms share the difficulty of a graph and of a question. Each also has its own luck with a
    whole graph, which is what misleads a test that takes the questions as independent.
    """
    arms = len(accuracies)
    shared = rng.normal(size=(graphs, 1)) + rng.normal(size=(graphs, per_graph))
    own = 1.2 * rng.normal(size=(arms, graphs, 1)) + rng.normal(size=(arms, graphs, per_graph))
    spread = np.sqrt(3 + 1.2**2)
    return (shared + own) / spread < norm.ppf(accuracies)[:, None, None]


def cluster_counts(right):
    """The two arms' input to `paired_difference` for accuracy."""
    return np.stack([right.sum(2), np.full(right.shape[:2], right.shape[2])], axis=2).astype(float)


def difference_in(right):
    return paired.paired_difference(*cluster_counts(right), paired.accuracy)


def arms_and_reference(rng, graphs, per_graph, gains, reference=0.6):
    """For each of `gains`, [2, graphs, per_graph] whether that arm and the reference are right."""
    right = simulate(rng, graphs, per_graph, [reference, *(reference + gain for gain in gains)])
    return [right[[arm, 0]] for arm in range(1, len(right))]


def disagreeing(rng, pairs, gain, rate):
    """[2, pairs, 1] for arms that disagree at this rate."""
    draws = rng.random((pairs, 1))
    return np.stack([draws < (rate + gain) / 2, (draws >= (rate + gain) / 2) & (draws < rate)])


def verdicts_at(arms, graphs, looks, margin=0.03):
    """For each arm, on its first so many graphs: "differs", "equivalent" or None."""
    found = [difference_in(right[:, :count]) for right, count in zip(arms, graphs, strict=True)]
    adjusted = paired.holm([look.p_value(one) for look, one in zip(looks, found, strict=True)])
    level = equivalence_level(len(arms))
    return [
        "equivalent"
        if max(map(abs, safe_interval(one, look, level, count))) < margin
        else "differs"
        if p < paired.ALPHA
        else None
        for one, look, count, p in zip(found, looks, graphs, adjusted, strict=True)
    ]


def stopping_early(arms):
    """The verdicts, and the share of its instances that each arm was asked."""
    blocks, planned = np.ones(len(arms), int), arms[0].shape[1]
    while True:
        looks = [Look(fraction=count / BLOCKS) for count in blocks.tolist()]
        verdicts = verdicts_at(arms, blocks * planned // BLOCKS, looks)
        going = np.array([verdict is None for verdict in verdicts]) & (blocks < BLOCKS)
        if not going.any():
            return verdicts, blocks / BLOCKS
        blocks += going


def looking_again(arms, count):
    """Every verdict that a user meets who looks so many times."""
    met = set()
    for number in range(1, count + 1):
        graphs = [number * arms[0].shape[1] // count] * len(arms)
        met.update(verdicts_at(arms, graphs, [Look(number)] * len(arms)))
    return met
