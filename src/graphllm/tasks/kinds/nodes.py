"""Answers that are nodes: in an order, or as a set."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from graphllm.encoders.wording import Wording
from graphllm.tasks.answer import NO_SOLUTION, Answer, Grade
from graphllm.tasks.kinds.base import Words
from graphllm.tasks.kinds.collection import Collection, Namer, outline
from graphllm.tasks.kinds.naming import NODE, Naming, naming
from graphllm.tasks.replies.node_lists import read_exact_nodes
from graphllm.tasks.replies.verbatim import verbatim_nodes

# A note on one node, as in "4 (root), 2 (left child)".
_NOTE = re.compile(r"\([a-z]+ [a-z ]+\)|\(root\)")


class Nodes(Collection):
    entry = re.compile(rf"(?:[Nn]ode )?\"?{NODE}\"?")
    # The patterns of `outline` that are such an answer, without their brackets.
    pattern: ClassVar[re.Pattern[str]]

    def read_verbatim(self, reply: str, words: Words) -> Answer | None:
        nodes = verbatim_nodes(reply, words)
        return self._ordered(nodes) if nodes else None

    def prepare(self, text: str, words: Words) -> str:
        """Without quotes, a name that also spells a list of other names cannot be read."""
        for name in [name for name in words if ", " in name and name in text]:
            if read_exact_nodes(name, [other for other in words if other != name]):
                text = re.sub(rf'(?<![\w"]){re.escape(name)}(?!\w)', "?", text)
        return super().prepare(text, words)

    def write(self, answer: Any, words: Words, wording: Wording) -> str:
        """Quotes and semicolons come in only where names such as "Paris, TX" need them."""
        if words and answer and isinstance(answer, list):
            names = [words[node] for node in answer]
            if read_exact_nodes(", ".join(names), words) == answer:
                return wording("between_nodes").join(names)
            return "; ".join(map(naming(words).write, answer))
        return super().write(answer, words, wording)

    def read_entries(self, text: str, names: Naming, count: int) -> list[Any] | None:
        pattern, tokens = outline(_NOTE.sub("", text), names)
        pattern = pattern.replace("(", "").replace(")", "")
        if len(tokens) == count:  # a list of all nodes cannot have broken off
            pattern = pattern.removesuffix(",")
        if not self.pattern.fullmatch(pattern):
            return None
        return names.indices(tokens, punctuated="NN" not in pattern)

    def write_entries(self, answer: list[Any], name: Namer) -> Iterator[str]:
        return map(name, answer)

    def nodes_in(self, answer: list[Any]) -> Sequence[Any]:
        return answer

    def to_json(self, answer: Any) -> Answer:
        if isinstance(answer, str) or not isinstance(answer, Iterable):
            return answer
        return self._ordered(list(map(int, answer)))

    def renumber(self, answer: Any, new_index: Sequence[int]) -> Answer:
        if not isinstance(answer, list):
            return answer
        return self._ordered([new_index[node] for node in answer])

    def _ordered(self, nodes: list[int]) -> list[int]:
        return nodes


@dataclass(frozen=True)
class NodeList(Nodes):
    """Nodes in an order, such as a path, as a list of their indices."""

    name = "nodes"
    form = "node, node, ..."
    pattern = re.compile(r"N(?:[,>]*+N)*+")
    none = NO_SOLUTION
    empty_word = "empty"

    def screen(self, answer: Any, gold: Any, names: Words) -> Grade | None:
        # An empty path says that there is none, and would trip a verifier that looks at its ends.
        return super().screen(NO_SOLUTION if answer == [] else answer, gold, names)


@dataclass(frozen=True)
class NodeSet(Nodes):
    """Nodes in any order, as a sorted list of their indices. Its value is the F1."""

    name = "node_set"
    form = "node, node, ... or none"
    partial_credit = True
    # No dashes, since "1-5" may be a range.
    pattern = re.compile(r"N(?:,*+N)*+")

    def compare(self, answer: Any, gold: Any, names: Words) -> Grade:
        return self.compare_sets(answer, gold, names)

    def _ordered(self, nodes: list[int]) -> list[int]:
        return sorted(set(nodes))
