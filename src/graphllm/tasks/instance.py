"""A graph, a question about it and the right answer."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from torch_geometric.data import Data

from graphllm.data.graphs import written_edges
from graphllm.tasks.base import Answer


@dataclass(frozen=True, kw_only=True, slots=True)
class Instance:
    """One row of instances.jsonl; docs/runs.md describes the fields."""

    id: str
    task: str
    dataset: str
    graph_id: str
    graph: Data
    size: int
    split: str
    query: list[int]
    gold: Answer | None
    family: str | None = None
    distance: int | str | None = None
    root: int | None = None
    source_nodes: list[int] | None = None
    visible_classes: list[str | None] | None = None
    options: Sequence[str] | None = None
    target: str | None = None

    @property
    def source_root(self) -> int | None:
        """For a sample, its root's id in the graph that it was drawn from."""
        if self.source_nodes is None or self.root is None:
            return None
        return self.source_nodes[self.root]

    @property
    def cluster(self) -> str | int:
        """Instances that share this are not independent."""
        return self.graph_id if self.source_root is None else self.source_root

    def to_row(self) -> dict[str, Any]:
        fields = {name: getattr(self, name) for name in self.__slots__ if name != "graph"}
        return {
            **{name: value for name, value in fields.items() if value is not None},
            "gold": self.gold,
            "num_nodes": self.graph.num_nodes,
            "directed": self.graph.directed,
            "node_names": self.graph.node_names,
            "edges": written_edges(self.graph),
        }
