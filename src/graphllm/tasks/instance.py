"""A graph, a question about it and the right answer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

from torch_geometric.data import Data

from graphllm.data.graphs import make_graph, written_edges, written_weights
from graphllm.tasks.base import Answer

# A variant's `graph_id` is its original's, then this and a number.
VARIANT_MARK = "~"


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
    variant_of: str | None = None
    original_nodes: list[int] | None = None

    @property
    def source_root(self) -> int | None:
        """For a sample, its root's id in the graph that it was drawn from."""
        if self.source_nodes is None or self.root is None:
            return None
        return self.source_nodes[self.root]

    @property
    def cluster(self) -> str | int:
        """Instances that share this are not independent."""
        if self.source_root is not None:
            return self.source_root
        return self.graph_id.partition(VARIANT_MARK)[0]

    def describe(self, answer: Answer | None) -> str:
        """An answer as a reader would want it, with nodes under their names."""
        if isinstance(answer, list):
            names = self.graph.node_names
            return ", ".join(names[v] if 0 <= v < len(names) else "?" for v in answer)
        if isinstance(answer, bool):
            return "Yes" if answer else "No"
        return "no answer" if answer is None else str(answer)

    def describe_gold(self) -> str:
        return "any format" if self.gold is None else self.describe(self.gold)

    @classmethod
    def from_row(cls, row: Mapping[str, Any]) -> Self:
        names = row.get("node_names") or [str(node) for node in range(row["num_nodes"])]
        graph = make_graph(row["edges"], names, row.get("directed", False), row.get("weights"))
        fields: dict[str, Any] = {"size": len(names), "split": "test"}
        fields |= {name: row[name] for name in cls.__slots__ if name in row}
        return cls(**fields, graph=graph)

    def to_row(self) -> dict[str, Any]:
        fields = {name: getattr(self, name) for name in self.__slots__ if name != "graph"}
        weights = written_weights(self.graph)
        return {
            **{name: value for name, value in fields.items() if value is not None},
            "gold": self.gold,
            "num_nodes": self.graph.num_nodes,
            "directed": self.graph.directed,
            "node_names": self.graph.node_names,
            "edges": written_edges(self.graph),
            **({} if weights is None else {"weights": weights}),
        }
