"""`data.graph`: one graph that all the questions of a run are about."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import Field, field_serializer

from graphllm.core.errors import UserError
from graphllm.data.settings import Split
from graphllm.data.source import Sample, Source

if TYPE_CHECKING:
    from torch_geometric.data import Data


class SourceWithGraph(Source):
    """`graph` is a file, or a graph from Python. conf/data/graph.yaml explains the rest."""

    graph: Any = Field(None, repr=False)
    directed: bool | None = None
    format: str | None = None
    columns: tuple[int | str, ...] | None = None
    header: bool | None = None
    weight: int | str | None = None
    relation: bool | int | str | None = None
    sizes: tuple[int, ...] = Field((), exclude=True)

    @cached_property
    def shared_graph(self) -> Data:
        # Imported here so that questions with graphs of their own are checked before torch loads.
        from graphllm.data.files.raw_graph import ReadOptions
        from graphllm.data.files.reader import read_file
        from graphllm.data.multigraphs import as_multigraph

        if self.graph is None:
            raise UserError(f"data={self.name} needs a graph; give data.graph=FILE.")
        if not isinstance(self.graph, str | PathLike):
            if not (graph := as_multigraph(self.graph)).num_nodes:
                raise UserError("data.graph has no nodes; give a graph that has some.")
            return graph
        options = ReadOptions(
            self.format, self.columns, self.header, self.weight, self.relation, multigraph=True
        )
        return read_file(Path(self.graph).expanduser(), self.directed, options).graph

    @field_serializer("graph")
    def _name_of_graph(self, graph: Any) -> str | None:
        if graph is None or isinstance(graph, str | PathLike):
            return None if graph is None else fspath(graph)
        from graphllm.data.edge_table import graph_digest

        return f"from Python, {graph_digest(self.shared_graph)}"


class OneGraph(SourceWithGraph):
    """`data=graph`: each task draws `per_size` questions about the whole graph."""

    name: str = "graph"

    def requested_graph_count(self) -> int:
        return self.per_size

    def draw(self, split: Split, sizes: Sequence[int], per_size: int) -> Iterator[Sample]:
        graph = self.shared_graph
        for repeat in range(per_size):
            yield Sample(
                graph=graph,
                split=split,
                size=graph.num_nodes,
                index=0,
                repeat=repeat,
                is_shared=True,
            )
