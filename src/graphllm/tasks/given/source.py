"""`data=questions`: a source whose lines bring the graphs, the tasks and the queries."""

from __future__ import annotations

import hashlib
import json
import logging
from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Self

from pydantic import Field, model_validator

from graphllm.core.affects import Affects
from graphllm.core.errors import MissingSplitError, UserError
from graphllm.core.limits import MAX_GRAPHS, check_limit
from graphllm.data.one_graph import SourceWithGraph
from graphllm.data.settings import Split
from graphllm.data.source import Sample
from graphllm.tasks.given.decimals import with_whole_golds_as_decimals
from graphllm.tasks.given.lines import read_line, refuse_misspelt_node
from graphllm.tasks.given.rows import rows_of_file, rows_of_python
from graphllm.tasks.line import Line

if TYPE_CHECKING:
    from torch_geometric.data import Data

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class LineSample(Sample):
    """A graph, and the line that asks about it."""

    line: Line


class Questions(SourceWithGraph):
    """The questions of a file at `path`, or of `rows` from Python."""

    more_examples: ClassVar[str] = 'add lines with "split": "train" on graphs that are not asked'
    how_to_split: ClassVar[str] = 'add lines on other graphs, with "split": "{split}"'

    name: str = "questions"
    path: Annotated[str | None, Affects.FILE_CONTENT] = None
    rows: Any = Field(None, exclude=True, repr=False)
    answer_type: str | None = None
    # Nothing is drawn, but an experiment may set this and `sizes`.
    per_size: int = 1

    @model_validator(mode="after")
    def _warn_of_sizes(self) -> Self:
        if self.sizes or self.per_size != 1:
            log.warning(f"data.sizes and data.per_size do not apply to data={self.name}.")
        return self

    def lines(self, split: Split) -> Sequence[Line]:
        return [line for line in self._all_lines if line.split == split]

    @cached_property
    def evaluated(self) -> Sequence[Line]:
        if not (lines := self.lines(self.split)):
            others = " or ".join(sorted({line.split for line in self._all_lines}))
            raise MissingSplitError(
                f"No question is in the {self.split} split; set data.split={others}."
            )
        return lines

    def fingerprint(self) -> str:
        """A hash of what the lines say, so that the way they were saved does not change a run."""
        content = hashlib.sha256()
        if self.graph is not None:
            from graphllm.data.edge_table import graph_digest

            content.update(graph_digest(self.shared_graph).encode())
        for line in self._all_lines:
            content.update(json.dumps(line.content()).encode())
        return content.hexdigest()[:16]

    def draw(self, split: Split, sizes: Sequence[int], per_size: int) -> Iterator[LineSample]:
        return self.samples(self.lines(split), split)

    def samples(self, lines: Sequence[Line], split: Split) -> Iterator[LineSample]:
        """Lines that write a graph alike share it."""
        # Imported here so that a mistake in the lines is found before torch loads.
        from graphllm.data.multigraphs import make_multigraph

        graphs: dict[tuple[Any, ...], Data] = {}
        for index, line in enumerate(lines):
            written = (line.edges, line.nodes, line.directed, line.weights, line.relations)
            if line.is_shared:
                graph = self._graph_of_all
            elif (graph := graphs.get(key := (*written, line.keep_names))) is None:
                graph = graphs[key] = make_multigraph(line.edges, list(line.nodes), *written[2:])
                if line.keep_names:
                    graph.keeps_names = True
            fields: dict[str, Any] = {"size": graph.num_nodes, "family": line.family}
            fields["is_shared"] = bool(line.is_shared)
            yield LineSample(graph=graph, split=split, index=index, line=line, **fields)

    @cached_property
    def _graph_of_all(self) -> Data:
        graph = copy(self.shared_graph)
        if any(line.keep_names for line in self._all_lines):
            graph.keeps_names = True
        return graph

    @cached_property
    def _all_lines(self) -> list[Line]:
        lines = []
        for line in self._read():
            lines.append(line)
            check_limit(len(lines), MAX_GRAPHS, "The data has {} questions or more", "split it")
        if not lines:
            raise UserError(f"{self.path or 'The data'} has no question; give at least one.")
        return with_whole_golds_as_decimals(lines)

    def _read(self) -> Iterator[Line]:
        if self.rows is not None and self.path is not None:
            raise UserError("The questions are given as data; leave data.path out.")
        path, names = self._given_path("FILE") if self.rows is None else None, None
        if self.graph is not None:
            from graphllm.data.edge_table import node_index

            names = node_index(self.shared_graph)
        guessed_text, has_node_answers = [], False
        for place, row in rows_of_file(path, names) if path else rows_of_python(self.rows, names):
            yield (line := read_line(row, place, names, self.answer_type))
            has_node_answers |= line.task.startswith("free_node")
            if line.task == "free_text" and not (row.get("answer_type") or self.answer_type):
                guessed_text.append(line)
        for line in guessed_text if names else ():
            refuse_misspelt_node(line, names or {}, has_node_answers)

    def _given_path(self, placeholder: str) -> Path:
        if self.path is None and self.graph is not None:
            raise UserError(
                "There are no questions; add data.path=FILE, or draw some with data=graph."
            )
        if self.path is None:
            raise UserError(f"data={self.name} has nothing to read; add data.path={placeholder}.")
        return Path(self.path).expanduser()


def holds_questions(data: Any) -> bool:
    """Whether `evaluate`'s data is questions, and not a graph or a table of edges."""
    if hasattr(data, "columns"):
        return not {"edges", "task", "question"}.isdisjoint(str(t).lower() for t in data.columns)
    return isinstance(data, list | tuple) and bool(data) and isinstance(data[0], Mapping)
