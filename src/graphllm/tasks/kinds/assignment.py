"""Answers that give each node an integer, such as a colouring."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from graphllm.tasks.answer import NO_SOLUTION, UNKNOWN_NODE, Answer, Grade
from graphllm.tasks.kinds.base import Words
from graphllm.tasks.kinds.collection import Collection, Namer
from graphllm.tasks.kinds.naming import NODE, Naming

_PAIR = (
    rf"\(?(?:[Nn]ode )?['\"]? ?({NODE}) ?['\"]? ?(?:[:=→]|->|- )"
    r" ?(?:[Cc]olou?r )?(-?\d{1,9})(?![\w.])\)?"
)
_PAIRS = re.compile(rf"(?:{_PAIR}(?:[,; ]++(?:and )?(?!$)|$))++")
# Without names, a wild index would ask for a list of that length.
_MOST_UNNAMED_NODES = 100_000


@dataclass(frozen=True)
class Assignment(Collection):
    """One integer for each node, as a list in the order of the indices.

    In a prediction, a node that was left out has None, and an unknown node adds an entry.
    """

    name = "assignment"
    form = "node: number, node: number, ..."
    entry = re.compile(_PAIR)
    none = NO_SOLUTION
    empty_word = "empty"

    def read_entries(self, text: str, names: Naming, count: int) -> list[Any] | None:
        if not _PAIRS.fullmatch(text):
            return None
        tokens, numbers = zip(*self.entry.findall(text), strict=True)
        nodes = names.indices(tokens, punctuated=True)
        if nodes is None or (not count and max(nodes) > _MOST_UNNAMED_NODES):
            return None
        given: dict[int, int] = {}
        for node, number in zip(nodes, map(int, numbers), strict=True):
            if given.setdefault(node, number) != number and node != UNKNOWN_NODE:
                return None
        values = [given.get(node) for node in range(count or max(nodes) + 1)]
        return [*values, given[UNKNOWN_NODE]] if UNKNOWN_NODE in given else values

    def write_entries(self, answer: list[Any], name: Namer) -> Iterator[str]:
        return (f"{name(node)}: {value}" for node, value in enumerate(answer) if value is not None)

    def nodes_in(self, answer: list[Any]) -> Sequence[Any]:
        return range(len(answer))

    def with_names(self, answer: list[Any], names: Words) -> list[Any]:
        return [[names[node], value] for node, value in enumerate(answer) if value is not None]

    def to_json(self, answer: Any) -> Answer:
        if isinstance(answer, Mapping):
            answer = [answer.get(node) for node in range(max(answer, default=-1) + 1)]
        if isinstance(answer, str) or not isinstance(answer, Iterable):
            return answer
        return [None if value is None else int(value) for value in answer]

    def renumber(self, answer: Any, new_index: Sequence[int]) -> Answer:
        if not isinstance(answer, list):
            return answer
        return self.to_json(dict(zip(new_index, answer, strict=True)))

    def screen(self, answer: Any, gold: Any, names: Words) -> Grade | None:
        if (grade := super().screen(answer, gold, names)) or answer == NO_SOLUTION:
            return grade
        missing = [*answer, None].index(None)
        if missing == len(names):
            return None
        reason = f"it leaves out {names[missing]}"
        return Grade(answer, False, reason=reason, category="broken_rule")
