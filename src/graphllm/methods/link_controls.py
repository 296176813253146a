"""Link prediction from the neighbours that two nodes share."""

from abc import abstractmethod
from collections.abc import Sequence
from math import inf, log
from typing import Literal, cast

import numpy as np
from scipy.sparse import csr_array

from graphllm.core.errors import UserError
from graphllm.data.graphs import Edge
from graphllm.data.sampling import neighbors_of
from graphllm.methods.base import Baseline
from graphllm.tasks.base import Task
from graphllm.tasks.link import Link
from graphllm.tasks.workload import Workload

_TRAINING_PAIRS = 1_000


class SharedNeighbors(Baseline):
    """Compares a pair's score with a threshold, which is fitted on training pairs for each size.

    Attributes:
        context: score a pair in its "sample", as the prompts see it, or in the whole "graph".
    """

    context: Literal["sample", "graph"] = "sample"

    @abstractmethod
    def score(self, degrees: Sequence[int]) -> float:
        """A pair's score, from the degrees of its common neighbours."""

    def applies_to(self, task: Task) -> bool:
        return isinstance(task, Link)

    def predict(self, workload: Workload, task: str) -> list[bool]:
        pairs = cast(Link, workload.tasks[task]).pairs_of(workload.source)
        training = pairs.pairs("train", _TRAINING_PAIRS)
        if not training:
            raise UserError(
                "No training pair is there to fit a threshold on; give a larger graph, or use "
                "baseline=majority."
            )
        linked, instances = list(map(pairs.is_linked, training)), workload.instances[task]
        in_sample = self.context == "sample" and not getattr(workload.source, "whole", False)
        rules = {}
        for size in {instance.size for instance in instances}:
            around = (pairs.nodes_around("train", p, size) if in_sample else None for p in training)
            scores = [
                self._score_in(pairs.adjacency("train"), pair, nodes)
                for pair, nodes in zip(training, around, strict=True)
            ]
            rules[size] = best_threshold(scores, linked)
        answers, evaluated = [], pairs.adjacency(workload.source.split)
        for one in instances:
            nodes = one.source_nodes or []
            pair = nodes[one.query[0]], nodes[one.query[1]]
            score = self._score_in(evaluated, pair, nodes if in_sample else None)
            threshold, is_linked_above = rules[one.size]
            answers.append((score > threshold) == is_linked_above)
        return answers

    def _score_in(self, adjacency: csr_array, pair: Edge, nodes: Sequence[int] | None) -> float:
        """The score among `nodes`, or in the whole graph. The pair's own edge has no part in it."""

        def neighbors(node: int) -> set[int]:
            found = set(neighbors_of(adjacency, node))
            return found if nodes is None else found.intersection(nodes)

        common = neighbors(pair[0]) & neighbors(pair[1])
        return self.score(sorted(len(neighbors(node)) for node in common))


class CommonNeighbors(SharedNeighbors):
    """The number of common neighbours."""

    def score(self, degrees: Sequence[int]) -> float:
        return len(degrees)


class AdamicAdar(SharedNeighbors):
    """The sum of 1 / log(degree) over the common neighbours."""

    def score(self, degrees: Sequence[int]) -> float:
        return sum(1 / log(degree) for degree in degrees)


def best_threshold(scores: Sequence[float], linked: Sequence[bool]) -> tuple[float, bool]:
    """The most accurate threshold, and whether the pairs above it are the linked ones.

    They need not be: an unlinked pair two hops apart always has a common neighbour.
    """
    distinct = np.unique(scores)
    thresholds = np.append((distinct[:-1] + distinct[1:]) / 2, inf)
    right = ((np.array(scores) > thresholds[:, None]) == np.array(linked)).sum(axis=1)
    best = int(np.concatenate([right, len(scores) - right]).argmax())
    return float(thresholds[best % len(thresholds)]), best < len(thresholds)
