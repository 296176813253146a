"""Finding the most edges of a ranking that a prompt has room for."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import pandas as pd

from graphllm.data.edge_table import EdgeTable
from graphllm.methods.retrieval.selectors import Ranking

_FIRST_TRY = 32
_MOST_HUBS = 3

# The tokens of the prompt that shows these rows of the `EdgeTable`.
Length = Callable[[np.ndarray], int]


def rows_that_fit(
    edges: EdgeTable, query: Sequence[int], ranking: Ranking, length: Length, budget: int
) -> np.ndarray | None:
    """None if there is no room even for one edge at each node of the query.

    A hub is a node that would have over half of the edges, and has still more. It is held to half,
    for as long as the ranking has any other edge.
    """
    most = max(1, budget // 2)  # no edge takes less than two tokens
    unlimited = order = ranking(most, {})
    hubs: dict[int, int] = {}
    while True:
        firsts = _first_at_each(edges, order, query)
        order = pd.unique(np.concatenate([firsts, order]))
        if (count := _longest_prefix(order, len(firsts), length, budget)) is None:
            return None
        hub = _hub_among(edges, order[:count], hubs)
        if hub is None or len(hubs) == _MOST_HUBS or count == len(order):
            return order[:count]
        hubs[hub] = max(1, count // 2)
        order = np.concatenate([_within(edges, ranking(most, hubs), hubs), unlimited])


def _first_at_each(edges: EdgeTable, order: np.ndarray, nodes: Sequence[int]) -> np.ndarray:
    """The best edge at each node, so that none looks isolated which is not."""
    best = [np.concatenate([order[_touch(edges, order, v)], edges.at(v)[:1]])[:1] for v in nodes]
    return pd.unique(np.concatenate(best)) if best else order[:1]


def _touch(edges: EdgeTable, rows: np.ndarray, node: int) -> np.ndarray:
    return (edges.source[rows] == node) | (edges.target[rows] == node)


def _hub_among(edges: EdgeTable, rows: np.ndarray, known: Mapping[int, int]) -> int | None:
    ends = np.concatenate([edges.source[rows], edges.target[rows]])
    nodes, counts = np.unique(ends, return_counts=True)
    is_hub = (2 * counts > len(rows)) & (edges.degree[nodes] > len(rows))
    return next((node for node in nodes[is_hub].tolist() if node not in known), None)


def _within(edges: EdgeTable, rows: np.ndarray, hubs: Mapping[int, int]) -> np.ndarray:
    for hub, most in hubs.items():
        at_hub = _touch(edges, rows, hub)
        rows = rows[~at_hub | (at_hub.cumsum() <= most)]
    return rows


def _longest_prefix(order: np.ndarray, fewest: int, length: Length, budget: int) -> int | None:
    """Length grows almost in proportion, so interpolation needs few counts of tokens."""
    low, high = fewest, len(order) + 1
    first_tokens = low_tokens = length(order[:low])
    if first_tokens > budget:
        return None
    guess, high_tokens = low + _FIRST_TRY, None
    while high - low > 1:
        guess = min(max(guess, low + 1), high - 1)
        if (tokens := length(order[:guess])) <= budget:
            low, low_tokens = guess, tokens
        else:
            high, high_tokens = guess, tokens
        if high_tokens is None:
            per_edge = max(1.0, (low_tokens - first_tokens) / (low - fewest))
        else:
            per_edge = (high_tokens - low_tokens) / (high - low)
        guess = low + int((budget - low_tokens) / per_edge)
    return low
