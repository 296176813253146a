"""Dividing a task's instances by a feature of their graphs, or by a column of the user's own."""

from collections.abc import Callable, Sequence
from typing import Any

import networkx as nx
import numpy as np

from graphllm.core.errors import UserError, suggest
from graphllm.data.edge_table import edge_table
from graphllm.data.graphs import frozen_undirected, per_graph
from graphllm.tasks.instance import Instance

# metrics.json always has these.
OWN_DIMENSIONS = ("family", "size", "distance", "target")
_MOST_VALUES = 8


def _density(graph: Any) -> float:
    pairs = graph.num_nodes * (graph.num_nodes - 1) / (1 if graph.directed else 2)
    return len(edge_table(graph)) / max(1, pairs)


_FEATURES: dict[str, Callable[[Any], float]] = {
    "edges": lambda graph: len(edge_table(graph)),
    "density": _density,
    "mean_degree": lambda graph: 2 * len(edge_table(graph)) / graph.num_nodes,
    "components": per_graph(lambda graph: nx.number_connected_components(frozen_undirected(graph))),
}


def check_breakdown(names: Sequence[str], instances: Sequence[Instance]) -> None:
    columns = {key for one in instances for key in one.metadata or ()}
    known = [*OWN_DIMENSIONS, *_FEATURES, *sorted(columns)]
    for name in names:
        if name not in known:
            raise UserError(f"breakdown has {name}, which no instance has; {suggest(name, known)}")


def groups_of(name: str, instances: Sequence[Instance]) -> dict[str, str]:
    """The name of each instance's group, by its id. Many different numbers become quartiles."""
    values = {one.id: (one.metadata or {}).get(name) for one in instances}
    if name in _FEATURES and all(value is None for value in values.values()):
        values = {one.id: _FEATURES[name](one.graph) for one in instances}
    known = {key: value for key, value in values.items() if value not in (None, "")}
    try:
        numbers = np.array(list(known.values()), dtype=float)
    except (TypeError, ValueError):
        numbers = np.empty(0)
    if numbers.ndim != 1 or not np.isfinite(numbers).all() or len(set(numbers)) <= _MOST_VALUES:
        return {
            key: _text(one) if isinstance(one, float) else str(one) for key, one in known.items()
        }
    quartile = np.searchsorted(np.quantile(numbers, [0.25, 0.5, 0.75]), numbers)
    ends = {
        one: (numbers[quartile == one].min(), numbers[quartile == one].max())
        for one in set(quartile)
    }
    names = {one: "-".join(dict.fromkeys(map(_text, own))) for one, own in ends.items()}
    return {key: names[one] for key, one in zip(known, quartile, strict=True)}


def _text(number: float) -> str:
    return f"{number:.0f}" if abs(number) >= 100 else f"{number:.3g}"
