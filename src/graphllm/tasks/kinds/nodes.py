"""Answers that are nodes: in an order, or as a set."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from graphllm.encoders.wording import Wording
from graphllm.tasks.answer import NO_SOLUTION, Answer, Grade
from graphllm.tasks.kinds.base import Words
from graphllm.tasks.kinds.collection import Collection, Namer
from graphllm.tasks.kinds.naming import NODE, Naming, naming
from graphllm.tasks.kinds.outline import ARROW, outline
from graphllm.tasks.replies.node_lists import read_exact_nodes
from graphllm.tasks.replies.verbatim import verbatim_nodes

# A note on one node, as in "4 (root), 2 (left child)".
_NOTE = re.compile(r"\([a-z]+ [a-z ]+\)|\(root\)")
# Square brackets and braces are stripped as decoration, but they show where a list ends.
_BRACKETED_LIST = re.compile(r"(?<![a-z])[\[{](?=[^\[\]{}]*[,>→])([^\[\]{}]++)[\]}]")
# A dash with room around it is another separator than one without, as in "0-3-5 - 7".
_ARROW = re.compile(rf" [-\u2013] |{ARROW}")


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

    def read(self, line: str, marked: bool, words: Words) -> Answer | None:
        return super().read(_BRACKETED_LIST.sub(r"(\1)", line), marked, words)

    def read_entries(self, text: str, names: Naming, count: int) -> list[Any] | None:
        pattern, tokens = outline(_NOTE.sub("", text), names)
        if "N" not in pattern.replace("(N)", ""):
            pattern = pattern.replace("(N)", "N")
        while pattern.startswith("(") and pattern.endswith(")"):
            pattern = pattern[1:-1]
        if len(tokens) == count:  # a list of all nodes cannot have broken off
            pattern = pattern.removesuffix(",")
        if not self.pattern.fullmatch(pattern) or not _is_one_list(pattern, text):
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


def _is_one_list(pattern: str, text: str) -> bool:
    """Whether the same separator stands throughout. The 7 of "0 → 3 → 5, 7" may be a weight."""
    separators = {between[:1] for between in pattern.split("N")[1:-1]}
    arrows = {"→" if arrow.startswith("\\") else arrow for arrow in _ARROW.findall(text)}
    points_back = any(arrow.startswith("<") and arrow.endswith("-") for arrow in arrows)
    has_groups = ";" in text and "," in text
    return len(separators) <= 1 and len(arrows) <= 1 and not points_back and not has_groups


@dataclass(frozen=True)
class NodeList(Nodes):
    """Nodes in an order, such as a path, as a list of their indices."""

    name = "nodes"
    form = "node, node, ..."
    pattern = re.compile(r"N(?:[,>]*+N)*+")
    later_list = re.compile(
        rf"(?i:path|route|tour|order)(?: is\b| ?:)[ :(]*+{NODE} ?(?:[^\w\s.]|then\b|and\b|\w ?\b)"
        rf"|(?i:path|route|tour|order|via)\b[^.]{{0,40}}?\d ?(?:,|{ARROW}) ?\d"
        rf"|\d ?(?:{ARROW}) ?\d++ ?(?:{ARROW}) ?\d"
    )
    none = NO_SOLUTION
    empty_word = "empty"

    def screen(self, answer: Any, gold: Any, names: Words) -> Grade | None:
        # An empty path says that there is none, and would trip a verifier that looks at its ends.
        return super().screen(NO_SOLUTION if answer == [] else answer, gold, names)


@dataclass(frozen=True)
class Node(NodeList):
    """A single node, as a list of its index."""

    name = "node"
    form = "node"


@dataclass(frozen=True)
class NodeSet(Nodes):
    """Nodes in any order, as a sorted list of their indices. Its value is the F1."""

    name = "node_set"
    form = "node, node, ... or none"
    partial_credit = True
    # No dashes, since "1-5" may be a range.
    pattern = re.compile(r"N(?:,*+N)*+")
    later_list = re.compile(
        rf"(?i:\(nodes|\(\w+:|namely|the(?:y|se) are)[ :,(]++(?:nodes )?{NODE} ?(?:[,;]|and\b)"
    )

    def compare(self, answer: Any, gold: Any, names: Words) -> Grade:
        return self.compare_sets(answer, gold, names)

    def _ordered(self, nodes: list[int]) -> list[int]:
        return sorted(set(nodes))
