"""Made-up models whose accuracy under every encoding is known."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from graphllm.search.halving import halve, plan_rounds

LEVELS = np.array(list(product(range(7), range(5), range(3), range(4))))
INSTANCES = 200
BUDGET = len(LEVELS) * INSTANCES // 20


@dataclass
class World:
    """`right` is [candidates, instances]. `accuracy` is over all instances that could be drawn."""

    right: np.ndarray
    accuracy: np.ndarray

    def loss(self, winner):
        return self.accuracy.max() - self.accuracy[winner]

    def search(self, seed=0):
        def ask(wanted):
            return {(one, i): self.right[one, i] for one, own in wanted.items() for i in own}

        rounds = plan_rounds(len(LEVELS), INSTANCES, BUDGET)
        return halve(LEVELS, np.zeros(len(LEVELS)), INSTANCES, rounds, ask, seed)


def make_world(seed, level_spread=0.3, own_spread=0.15, standouts=0):
    """Effects are normal on the logit scale. A standout gains 1, and instances vary by 1."""
    rng = np.random.default_rng(seed)
    skill = rng.normal(0, own_spread, len(LEVELS))
    for column in LEVELS.T:
        skill += rng.normal(0, level_spread, column.max() + 1)[column]
    skill[rng.choice(len(LEVELS), standouts, replace=False)] += 1

    def chance(difficulty):
        return 1 / (1 + np.exp(difficulty - skill[:, None]))

    points, weights = np.polynomial.hermite_e.hermegauss(31)
    right = rng.random((len(LEVELS), INSTANCES)) < chance(rng.normal(size=INSTANCES))
    return World(right, chance(points) @ weights / weights.sum())
