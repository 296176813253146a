"""`data=nlgraph`: seven of NLGraph's eight tasks, read from the user's copy of its files."""

import hashlib
import json
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any, ClassVar, Literal

from pydantic import model_validator

from graphllm.core.errors import UserError
from graphllm.core.limits import MAX_DRAWN_NODES, check_limit
from graphllm.data.settings import Split
from graphllm.tasks.answer import NO_SOLUTION
from graphllm.tasks.given.json_values import json_values
from graphllm.tasks.given.lines import errors_at, read_line
from graphllm.tasks.given.source import Questions
from graphllm.tasks.line import Line

Row = dict[str, Any]

_SIDES = ("applicant", "job")


class NLGraph(Questions):
    """`path` has a folder for each task, with the split's file in it: cycle/test.json."""

    more_examples: ClassVar[str] = "add the benchmark's train.json files, with other graphs"
    how_to_split: ClassVar[str] = "add the benchmark's {split}.json files"

    name: str = "nlgraph"
    # The file that holds the evaluated split, where that is not the split's own.
    file: Literal["main"] | None = None

    @model_validator(mode="before")
    @classmethod
    def _take_main_as_test(cls, settings: dict[str, Any]) -> dict[str, Any]:
        is_main = settings.get("split") == "main"
        return settings | {"split": "test", "file": "main"} if is_main else settings

    def lines(self, split: Split) -> Sequence[Line]:
        return self._all_lines if split == self.split else self._other_lines(split)

    def fingerprint(self) -> str:
        """The other split counts by its bytes, since it is parsed only where it is needed."""
        content = hashlib.sha256(super().fingerprint().encode())
        for _, file in self._files("val" if self.split == "train" else "train"):
            content.update(file.read_bytes())
        return content.hexdigest()[:16]

    @cached_property
    def _other_lines(self) -> Callable[[Split], list[Line]]:
        return cache(lambda split: list(self._read_split(split)))

    def _read(self) -> Iterator[Line]:
        if not self._files(self.split):
            raise UserError(
                f"{self.path} has no file such as cycle/{self.file or self.split}.json; give the "
                "folder that holds NLGraph's task folders."
            )
        return self._read_split(self.split)

    def _files(self, split: Split) -> list[tuple[str, Path]]:
        folder = self._given_path("FOLDER")
        if (folder / "NLGraph").is_dir():  # a clone of the whole repository
            folder /= "NLGraph"
        if self.file and split != self.split:
            return []  # main.json holds the questions of the other files too
        files = ((task, folder / task / f"{self.file or split}.json") for task in _PARSERS)
        return [(task, file) for task, file in files if file.is_file()]

    def _read_split(self, split: Split) -> Iterator[Line]:
        for task, file in self._files(split):
            values = [records for _, records in json_values(file)]
            if len(values) != 1 or not isinstance(values[0], dict):
                raise UserError(f"{file} does not map keys to questions; restore NLGraph's file.")
            for key, record in values[0].items():
                yield _read_record(task, record, split, f"{file}, question {json.dumps(key)}")


def _read_record(task: str, record: Any, split: Split, place: str) -> Line:
    with errors_at(place):
        texts = [
            record.get(k) if isinstance(record, dict) else None for k in ("question", "answer")
        ]
        question, answer = (text if isinstance(text, str) else "" for text in texts)
        graph, mark, query = question.rpartition("Q:")
        if not (mark and answer):
            raise UserError("It lacks its question or its answer; restore NLGraph's file.")
        row = _PARSERS[task](graph, query, answer)
    row |= {"original": question, "family": record.get("difficulty"), "split": split}
    line = read_line(row, place)
    return replace(line, sides=_SIDES) if task == "matching" else line


def _connectivity(graph: str, query: str, answer: str) -> Row:
    # The text gives no count of nodes, and a queried node may have no edge.
    edges, ends = _pairs(graph), _numbers(query)
    nodes = sorted({*ends, *(node for edge in edges for node in edge)})
    row = {"nodes": nodes, "edges": edges, "query": ends, "answer": _yes_or_no(answer)}
    return row | {"task": "reachability"}


def _cycle(graph: str, query: str, answer: str) -> Row:
    return _numbered(graph, _pairs(graph)) | {"task": "has_cycle", "answer": _yes_or_no(answer)}


def _flow(graph: str, query: str, answer: str) -> Row:
    row = {"directed": True, "query": _numbers(query), "answer": _numbers(answer, least=1)[-1]}
    return _numbered(graph, _listed_edges(graph)) | row | {"task": "flow"}


def _shortest_path(graph: str, query: str, answer: str) -> Row:
    # The answer states the two ends, then the path, then its weight.
    row = {"query": _numbers(query), "answer": _numbers(answer, least=5)[2:-1]}
    return _numbered(graph, _listed_edges(graph)) | row | {"task": "route"}


def _topology(graph: str, query: str, answer: str) -> Row:
    row = {"directed": True, "answer": _numbers(answer, least=1)}
    return _numbered(graph, _listed_edges(graph)) | row | {"task": "topological_order"}


def _hamilton(graph: str, query: str, answer: str) -> Row:
    path = _numbers(answer, least=1) if _yes_or_no(answer) else NO_SOLUTION
    return _numbered(graph, _pairs(graph)) | {"task": "hamilton_path", "answer": path}


def _matching(graph: str, query: str, answer: str) -> Row:
    # Both sides count from 0, so their initials keep them apart.
    applicants, jobs = _node_counts(graph, 2)
    nodes = [*(f"A{n}" for n in range(applicants)), *(f"J{n}" for n in range(jobs))]
    edges = [[f"A{edge[0]}", f"J{edge[-1]}"] for edge in _listed_edges(graph)]
    pairs = [[f"A{a}", f"J{j}"] for a, j in re.findall(r"applicant (\d+): job (\d+)", answer)]
    return {"task": "matching", "nodes": nodes, "edges": edges, "answer": pairs}


def _numbered(graph: str, edges: list[list[int]]) -> Row:
    [count] = _node_counts(graph, 1)
    return {"nodes": list(range(count)), "edges": edges}


def _node_counts(graph: str, sides: int) -> list[int]:
    counts = [int(last) + 1 for last in re.findall(r"from 0 to (\d{1,18})", graph)]
    if len(counts) != sides:
        raise UserError("It does not say how its nodes are numbered; restore NLGraph's file.")
    check_limit(sum(counts), MAX_DRAWN_NODES, "It has {} nodes", "restore NLGraph's file")
    return counts


def _pairs(graph: str) -> list[list[int]]:
    return [_numbers(pair) for pair in re.findall(r"\(\d[^()]*\)", graph)]


def _listed_edges(graph: str) -> list[list[int]]:
    """The numbers of each line after the first."""
    return [_numbers(line, least=2) for line in graph.splitlines()[1:] if line.strip()]


def _numbers(text: str, least: int = 0) -> list[int]:
    numbers = [int(digits) for digits in re.findall(r"\d{1,18}", text)]
    if len(numbers) < least:
        raise UserError(f"{text[:60]!r} has too few numbers; restore NLGraph's file.")
    return numbers


def _yes_or_no(answer: str) -> bool:
    if not (word := re.search(r"\b(yes|no)\b", answer.lower())):
        raise UserError("Its answer says neither yes nor no; restore NLGraph's file.")
    return word[1] == "yes"


# By the name of the task's folder. GNN, the eighth, asks for vectors and has no task here.
_PARSERS: dict[str, Callable[[str, str, str], Row]] = {
    "connectivity": _connectivity,
    "cycle": _cycle,
    "flow": _flow,
    "shortest_path": _shortest_path,
    "topology": _topology,
    "hamilton": _hamilton,
    "matching": _matching,
}
