"""Answers that are a set of edges."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from graphllm.tasks.answer import Answer, Grade
from graphllm.tasks.kinds.base import Words
from graphllm.tasks.kinds.collection import Collection, Namer
from graphllm.tasks.kinds.naming import NODE, Naming
from graphllm.tasks.kinds.outline import ARROW, outline

# Square brackets and braces are stripped as decoration, so those of a pair become round first.
_BRACKETED_PAIR = re.compile(r"(?<![a-z])[\[{]([^\[\]{}(),\n]++,[^\[\]{}()\n]++)[\]}]")
_WEIGHT = re.compile(r"(\([^(),]++,[^(),]++), ?(?:w(?:eight)? ?[=:]? ?)?[\d.]++ ?\)")
_EDGES = r"(?:(?:\(N[,>]?N\)|N>N),*+)++(?<!,)"
_PATTERN = re.compile(rf"{_EDGES}|\({_EDGES}\)|N,N")
# The most edges at each node that an answer is given room for.
_DEGREE = 20


@dataclass(frozen=True)
class EdgeSet(Collection):
    """Edges in any order, as a sorted list of `[u, v]`. Its value is the F1.

    Attributes:
        directed: whether (u, v) differs from (v, u). If not, the lower index comes first.
        weighted: whether a reply may write an edge as (u, v, weight). The weight is ignored.
    """

    directed: bool = False
    weighted: bool = False

    name = "edge_set"
    form = "(node, node), (node, node), ... or none"
    partial_credit = True
    entry = re.compile(rf"\([^()]++\)|{NODE} ?(?:{ARROW}) ?{NODE}")

    def tidy(self, text: str) -> str:
        return _BRACKETED_PAIR.sub(r"(\1)", super().tidy(text))

    def reach(self, words: Words) -> int:
        return _DEGREE * super().reach(words)

    def read_entries(self, text: str, names: Naming, count: int) -> list[Any] | None:
        pattern, tokens = outline(_WEIGHT.sub(r"\1)", text) if self.weighted else text, names)
        ends = names.indices(tokens, punctuated=True) if _PATTERN.fullmatch(pattern) else None
        return list(zip(ends[::2], ends[1::2], strict=True)) if ends else None

    def write_entries(self, answer: list[Any], name: Namer) -> Iterator[str]:
        return (f"({name(u)}, {name(v)})" for u, v in answer)

    def nodes_in(self, answer: list[Any]) -> Sequence[Any]:
        return [node for edge in answer for node in edge]

    def with_names(self, answer: list[Any], names: Words) -> list[Any]:
        return [[names[u], names[v]] for u, v in answer]

    def to_json(self, answer: Any) -> Answer:
        if isinstance(answer, str) or not isinstance(answer, Iterable):
            return answer
        edges = {(int(u), int(v)) for u, v in answer}
        if not self.directed:
            edges = {(min(edge), max(edge)) for edge in edges}
        return [list(edge) for edge in sorted(edges)]

    def renumber(self, answer: Any, new_index: Sequence[int]) -> Answer:
        if not isinstance(answer, list):
            return answer
        return self.to_json([(new_index[u], new_index[v]) for u, v in answer])

    def compare(self, answer: Any, gold: Any, names: Words) -> Grade:
        return self.compare_sets(answer, gold, names)
