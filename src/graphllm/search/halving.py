"""Successive halving, ranked by the factor model. It knows nothing of graphs or prompts."""

from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice

import numpy as np

from graphllm.hashing import seeded
from graphllm.search.model import FactorModel, Scores

# Candidates are compared on shared instances. Many are split into groups of at least this size,
# each with instances of its own, or the first rounds would hang on one or two instances.
_GROUP_SIZE = 32
# Estimates this close to each other count as equal.
_TIE = 0.002
_SMALLEST_BUDGET = 20

# From the instances to put to each candidate, to whether each (candidate, instance) was answered
# rightly. One that is left out counts for no candidate.
Ask = Callable[[Mapping[int, Sequence[int]]], Mapping[tuple[int, int], bool]]


@dataclass(frozen=True)
class Round:
    """So many candidates get so many new instances each."""

    candidates: int
    instances: int

    @property
    def requests(self) -> int:
        return self.candidates * self.instances


@dataclass(frozen=True)
class Outcome:
    """`ranking` has the last round's candidates first, and among those the winner."""

    ranking: list[int]
    scores: Scores
    model: FactorModel


def smallest_budget(candidates: int) -> int:
    """One request for each candidate in each round that it reaches."""
    return max(sum(_survivors(candidates)), _SMALLEST_BUDGET)


def plan_rounds(candidates: int, instances: int, budget: int) -> list[Round]:
    """Rounds of about equal cost. No reply changes them, so their cost is known beforehand."""

    def rounds(allowance: int) -> list[Round]:
        planned, left = [], instances
        for count in _survivors(candidates):
            if each := min(left, max(1, allowance // count)):
                planned.append(Round(count, each))
                left -= each
        return planned

    def cost(allowance: int) -> int:
        return sum(one.requests for one in rounds(allowance))

    return rounds(bisect_right(range(budget + 1), budget, key=cost) - 1)


def halve(
    levels: np.ndarray,
    tokens: np.ndarray,
    instances: int,
    rounds: Sequence[Round],
    ask: Ask,
    seed: int,
) -> Outcome:
    """Find the best of the candidates. The same replies always lead to the same choices.

    Args:
        levels: [candidates, factors] the index of each candidate's level of each factor.
        tokens: [candidates] the length of its prompts. Of two equal candidates the shorter wins.
        instances: how many there are. They are used in order, so shuffle them.
    """
    right: dict[tuple[int, int], bool] = {}
    seen: list[set[int]] = [set() for _ in levels]
    ranking, start = list(range(len(levels))), 0
    for number, one in enumerate(rounds):
        # From all candidates, so that one which was dropped after an unlucky reply can return.
        chosen = sorted(ranking[: one.candidates])
        seeded("groups", seed, number).shuffle(chosen)
        groups = max(1, len(chosen) // _GROUP_SIZE)
        wanted = {}
        for place, candidate in enumerate(chosen):
            first = (start + place % groups * one.instances) % instances
            in_turn = chain(range(first, instances), range(first))
            unseen = (index for index in in_turn if index not in seen[candidate])
            wanted[candidate] = list(islice(unseen, one.instances))
            seen[candidate].update(wanted[candidate])
        start += groups * one.instances

        right |= ask(wanted)
        # Sorted, so that the sums do not depend on the order in which the replies came.
        table = np.array([(*cell, right[cell]) for cell in sorted(right)])
        scores = Scores(table[:, 0], table[:, 1], table[:, 2].astype(float))
        model = FactorModel(levels, scores)
        ranking = np.lexsort((tokens, (model.accuracy.max() - model.accuracy) // _TIE)).tolist()
    return Outcome(sorted(ranking, key=lambda one: one not in wanted), scores, model)


def _survivors(candidates: int) -> list[int]:
    counts = [candidates]
    while counts[-1] > 2:
        counts.append((counts[-1] + 1) // 2)
    return counts
