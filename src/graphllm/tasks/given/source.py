"""`data=questions`: a source whose lines bring the graphs, the tasks and the queries."""

from __future__ import annotations

import hashlib
import json
import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self

from pydantic import Field, model_validator

from graphllm.core.affects import Affects
from graphllm.core.errors import MissingSplitError, UserError
from graphllm.core.limits import MAX_GRAPHS, check_limit
from graphllm.data.settings import Split
from graphllm.data.source import Sample, Source
from graphllm.tasks.given.decimals import with_whole_golds_as_decimals
from graphllm.tasks.given.fields import plain
from graphllm.tasks.given.json_values import json_values
from graphllm.tasks.given.lines import read_line
from graphllm.tasks.line import Line

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class LineSample(Sample):
    """A graph, and the line that asks about it."""

    line: Line


class Questions(Source):
    """The questions of a file at `path`, or of `rows` from Python."""

    more_examples: ClassVar[str] = 'add lines with "split": "train" on graphs that are not asked'
    how_to_split: ClassVar[str] = 'add lines on other graphs, with "split": "{split}"'

    name: str = "questions"
    path: Annotated[str | None, Affects.FILE_CONTENT] = None
    rows: Any = Field(None, exclude=True, repr=False)
    # Nothing is drawn, but an experiment may set these.
    sizes: tuple[int, ...] = Field((), exclude=True)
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
        for line in self._all_lines:
            content.update(json.dumps(line.content()).encode())
        return content.hexdigest()[:16]

    def draw(self, split: Split, sizes: Sequence[int], per_size: int) -> Iterator[LineSample]:
        return self.samples(self.lines(split), split)

    def samples(self, lines: Sequence[Line], split: Split) -> Iterator[LineSample]:
        """Lines that write a graph alike share it."""
        # Imported here so that a mistake in the lines is found before torch loads.
        from graphllm.data.graphs import make_graph

        graphs = {}
        for index, line in enumerate(lines):
            key = (line.nodes, line.edges, line.weights, line.directed, line.keep_names)
            if key not in graphs:
                graphs[key] = make_graph(line.edges, list(line.nodes), line.directed, line.weights)
                if line.keep_names:
                    graphs[key].keeps_names = True
            fields: dict[str, Any] = {"size": len(line.nodes), "family": line.family}
            yield LineSample(graph=graphs[key], split=split, index=index, line=line, **fields)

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
        if self.rows is not None:
            if self.path is not None:
                raise UserError("The questions are given as data; leave data.path out.")
            return (read_line(row, f"data[{n}]") for n, row in enumerate(_plain_rows(self.rows)))
        path = self._given_path("FILE")
        return (read_line(row, f"{path}, line {number}") for number, row in json_values(path))

    def _given_path(self, placeholder: str) -> Path:
        if self.path is None:
            raise UserError(f"data={self.name} has nothing to read; add data.path={placeholder}.")
        return Path(self.path).expanduser()


def holds_questions(data: Any) -> bool:
    """Whether `evaluate`'s data is questions, and not a graph or a table of edges."""
    if hasattr(data, "columns"):
        return not {"edges", "task", "question"}.isdisjoint(data.columns)
    return isinstance(data, list | tuple) and bool(data) and isinstance(data[0], Mapping)


def _plain_rows(rows: Any) -> Iterator[Any]:
    if hasattr(rows, "columns"):
        rows = rows.astype(object).where(rows.notna(), None).to_dict("records")
    for row in rows:
        yield {key: plain(one) for key, one in row.items()} if isinstance(row, Mapping) else row
