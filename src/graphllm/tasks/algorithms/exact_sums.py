"""Sums of weights, computed from the decimals that a prompt shows: 0.1 + 0.2 is 0.3."""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import networkx as nx

from graphllm.tasks.answer import Grade
from graphllm.tasks.kinds import Number
from graphllm.tasks.kinds.base import Words

Exact = int | Fraction

# The relative error that adding up a thousand binary floats can leave.
_FLOAT_ERROR = Fraction(1, 10**13)


@dataclass(frozen=True)
class ExactSum(Number):
    """A whole number or a decimal, with no tolerance beyond the rounding of binary floats.

    So 0.30000000000000004 counts as 0.3, while two whole numbers must be equal however large.
    """

    tolerance: float | None = 0

    def describe(self, answer: Any, names: Words) -> str:
        return str(answer)

    def compare(self, answer: Any, gold: Any, names: Words) -> Grade:
        if answer == gold or _differ_by_rounding(answer, gold):
            return Grade(answer, True)
        return Grade(answer, False, reason=f"the answer is {gold}")


def _differ_by_rounding(answer: Any, gold: Any) -> bool:
    if not all(isinstance(x, int | float) and abs(x) < math.inf for x in (answer, gold)):
        return False
    given, wanted = Fraction(answer), Fraction(gold)
    both_whole = given.denominator == wanted.denominator == 1
    return not both_whole and abs(given - wanted) <= wanted * _FLOAT_ERROR


def with_exact_weights(graph: nx.Graph) -> nx.Graph:
    """The graph itself if no weight is a float, and otherwise a copy that has fractions."""
    if not any(isinstance(weight, float) for _, _, weight in graph.edges(data="weight")):
        return graph
    exact = nx.empty_graph(graph, type(graph))
    edges = graph.edges(data="weight")
    exact.add_weighted_edges_from((u, v, Fraction(str(weight))) for u, v, weight in edges)
    return exact


def as_number(total: Exact) -> int | float:
    """The sum as JSON holds it: an int if it is whole, and otherwise the nearest float."""
    # From 2**53 on, no float has a fractional part, and the largest sums fit no float.
    return round(total) if total.denominator == 1 or total >= 2**53 else float(total)
