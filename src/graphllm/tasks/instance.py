"""A graph, a question about it and the right answer."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, ClassVar, Protocol, Self

import networkx as nx
from torch_geometric.data import Data

from graphllm.core.errors import UserError
from graphllm.core.plug_ins import is_shipped
from graphllm.data.graphs import (
    frozen_networkx,
    hides_names,
    is_multigraph,
    keeps_names,
    make_graph,
    written_edges,
    written_weights,
)
from graphllm.data.type_names import set_types_from_row, types_as_row
from graphllm.tasks.answer import Answer
from graphllm.tasks.kinds import KINDS, AnswerKind, as_kind
from graphllm.tasks.line import Line

# A `graph_id` up to this mark names a cluster. A variant's is its original's, this and a number.
VARIANT_MARK = "~"


class PosingTask(Protocol):
    """What an instance knows of the `Task` that posed it."""

    answer_type: ClassVar[str | AnswerKind]
    names_no_nodes: ClassVar[bool]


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
    params: Mapping[str, Any] | None = None
    # Other answers that are as right as the gold.
    also_right: list[Answer] | None = None
    # What the user's own question came with.
    own_id: str | int | None = None
    metadata: Mapping[str, Any] | None = None
    # True where many instances have this very graph, which is then stored once.
    shares_graph: bool | None = None
    # What a prompt of `make_dataset` calls each node, if not by the graph's own names.
    shown_names: list[str] | None = None
    # The kind's name, where the other fields do not tell it.
    answer_type: str | None = None
    # In a stored row, the class of a task from outside the package.
    task_class: str | None = None
    posed_by: PosingTask | None = field(default=None, repr=False, compare=False)
    # For a given question, the line that it was made from.
    line: Line | None = field(default=None, repr=False, compare=False)

    @property
    def golds(self) -> list[Any]:
        return [self.gold, *(self.also_right or ())]

    @property
    def kind(self) -> AnswerKind:
        """Its kind of answer. Without its task, a kind from outside the package counts as text."""
        if self.posed_by is not None:
            return as_kind(self.posed_by.answer_type)
        return KINDS.get(self.answer_type or self._implied_kind(), KINDS["text"])

    def _implied_kind(self) -> str:
        if self.options is not None:
            return "option"
        if self.gold is None or self.target is not None:
            return "graph"
        if isinstance(self.gold, list):
            return "nodes"
        return "boolean" if isinstance(self.gold, bool) else "number"

    def as_networkx(self) -> nx.Graph:
        """The graph on the nodes 0..N-1. It is made once, and frozen: copy it to change it."""
        return frozen_networkx(self.graph)

    def name(self, *nodes: int) -> str:
        """A node's name, or an edge's as "3-7", for the reason of a grade."""
        return "-".join(self.graph.node_names[node] for node in nodes)

    @property
    def source_root(self) -> int | None:
        """For a sample, its root's id in the graph that it was drawn from."""
        if self.source_nodes is None or self.root is None:
            return None
        return self.source_nodes[self.root]

    @property
    def cluster(self) -> str | int:
        """Instances that share this are not independent. On one graph, it is their first node."""
        if self.shares_graph:
            return f"{self.graph_id}/{self.query[0]}" if self.query else self.id
        if self.source_root is not None:
            return self.source_root
        return self.graph_id.partition(VARIANT_MARK)[0]

    def describe(self, answer: Answer | None) -> str:
        """An answer as a reader would want it, with nodes under their names."""
        return "no answer" if answer is None else self.kind.describe(answer, self.graph.node_names)

    def describe_gold(self) -> str:
        return "any format" if self.gold is None else " or ".join(map(self.describe, self.golds))

    @classmethod
    def from_row(cls, row: Mapping[str, Any], graph: Data | None = None) -> Self:
        """`graph` is that of a row which holds none."""
        graph = graph_of_row(row) if graph is None else graph
        fields: dict[str, Any] = {"size": graph.num_nodes, "split": "test", "query": []}
        fields |= {name: row[name] for name in _ROW_FIELDS if name in row}
        return cls(**fields, graph=graph)

    def to_row(self, with_graph: bool = True) -> dict[str, Any]:
        fields = {name: getattr(self, name) for name in _ROW_FIELDS}
        if self.posed_by is not None and self.kind.name != self._implied_kind():
            fields["answer_type"] = self.kind.name
        if self.posed_by is not None and not is_shipped(type(self.posed_by)):
            fields["task_class"] = type(self.posed_by).__name__
        return {
            **{name: value for name, value in fields.items() if value is not None},
            "gold": self.gold,
            "num_nodes": self.graph.num_nodes,
            **(row_of_graph(self.graph) if with_graph else {}),
        }


def row_of_graph(graph: Data) -> dict[str, Any]:
    edges, weights = written_edges(graph), written_weights(graph)
    return {
        "directed": graph.directed,
        "node_names": graph.node_names,
        "edges": edges,
        **({} if weights is None else {"weights": weights}),
        **types_as_row(graph, edges),
        **flags_of(graph),
    }


def flags_of(graph: Data) -> dict[str, bool]:
    return {flag: True for flag, is_set in _FLAGS.items() if is_set(graph)}


def graph_of_row(row: Mapping[str, Any]) -> Data:
    names = list(map(str, row.get("node_names") or range(row["num_nodes"])))
    graph = make_graph(row["edges"], names, row.get("directed", False), row.get("weights"))
    set_types_from_row(graph, row)
    return graph.update({flag: True for flag in _FLAGS if row.get(flag)})


_FLAGS = {"keeps_names": keeps_names, "hides_names": hides_names, "multigraph": is_multigraph}
_ROW_FIELDS = [n for n in Instance.__slots__ if n not in ("graph", "posed_by", "line")]


def as_instance(instance: Any) -> Instance:
    """An instance, from itself, its row of instances.jsonl, or that row's JSON text."""
    if isinstance(instance, Instance):
        return instance
    if isinstance(instance, Mapping) and "graph_file" in instance:
        raise UserError(
            "This row's graph is in a file of its own; take the instance from "
            "load_results(folder).runs[0].instances."
        )
    try:
        return _from_json(instance) if isinstance(instance, str) else Instance.from_row(instance)
    except (ValueError, TypeError, KeyError, AttributeError):
        raise UserError(
            f"This {type(instance).__name__} is not an instance; give an Instance, or a whole row "
            "of instances.jsonl."
        ) from None


@lru_cache(maxsize=1024)  # the completions of a group share their instance, and so its networkx
def _from_json(row: str) -> Instance:
    return Instance.from_row(json.loads(row))
