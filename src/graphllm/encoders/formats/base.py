"""A graph as a text states it, and the pieces of syntax that the formats share."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from graphllm.core.errors import UserError

Format = Literal["edge_list", "adjacency_list", "ascii_tree", "graphml"]
NamedEdge = tuple[str, str]
Weight = int | float

# Every quantifier in these formats' patterns is possessive or bounded, so reading is linear in
# the length of the text, whatever a model wrote.
_BARE_NAME = r"[^\W_]\w*+(?:\.\w++)*+"
QUOTED = r'"(?:[^"\\\n]|\\.)*+"'
NUMBER = r"-?[0-9]++(?:\.[0-9]++)?(?:[eE][-+]?[0-9]++)?"
NAME = rf"""(?:{_BARE_NAME}|{QUOTED}|'[^'\n]*+')"""
ARROW = r"(?:-{1,2}>|=>|[→⟶])"
BLANKS = r"[ \t]*+"
BULLET = r"(?:(?:[-*•]|\d++[.)]) ++)?"
NO_NODES = ("none", "null", "nil", "leaf", "empty")

_NAME = re.compile(NAME)
# Words that readers take for syntax. A node of such a name is written in quotes.
_KEYWORD = re.compile(
    rf"{'|'.join(NO_NODES)}|nodes?|edges?|root|from|graph|tree|ascii|(?:un)?directed|\w+list",
    re.IGNORECASE,
)
_IS_BARE = re.compile(_BARE_NAME).fullmatch
# The tags of a reply, fences, markers and hard spaces are dealt with before names are read.
_READ_BEFORE_NAMES = re.compile(
    r"<(?=\||/?(?i:graph|answer|(?:seed:)?think|thinking|reasoning|thought|scratchpad)>|channel\|)"
    r"|`(?=``)|«(?=[A-Z_]+»)|\xa0"
)
_CLOSING = re.compile(r"[\s,;.\]})]*+")


@dataclass(frozen=True, slots=True)
class NamedGraph:
    """Nodes by name, and edges in written order. An undirected edge may be there once or twice."""

    nodes: tuple[str, ...]
    edges: tuple[NamedEdge, ...]
    directed: bool = True
    weights: tuple[Weight, ...] | None = None
    relations: tuple[tuple[str, ...], ...] | None = None

    def weight_notes(self, template: str = " (weight {})") -> dict[NamedEdge, str]:
        """The text of each edge's weight, both ways round if undirected. Empty without weights."""
        if self.weights is None:
            return {}
        notes = dict(zip(self.edges, map(template.format, self.weights), strict=True))
        return notes if self.directed else notes | {(v, u): note for (u, v), note in notes.items()}

    def notes(self, weight_template: str = " (weight {})") -> dict[NamedEdge, str]:
        """What follows each edge's target: its relations, and then its weight."""
        weights = self.weight_notes(weight_template)
        if self.relations is None:
            return weights
        pairs = zip(self.edges, self.relations, strict=True)
        return {edge: relation_note(names) + weights.get(edge, "") for edge, names in pairs}

    def rows(self) -> Iterator[tuple[str, str, str | None, Weight | None]]:
        """The ends, relation and weight of each edge, which stands once for each relation."""
        for place, (u, v) in enumerate(self.edges):
            weight = None if self.weights is None else self.weights[place]
            for relation in (self.relations and self.relations[place]) or [None]:
                yield u, v, relation, weight

    def children(self) -> dict[str, list[str]]:
        """The targets of each node's edges, in written order."""
        children: dict[str, list[str]] = {node: [] for node in self.nodes}
        for u, v in self.edges:
            children[u].append(v)
        return children

    def neighbors(self) -> dict[str, list[str]]:
        """As `children`, but an undirected edge counts at both its ends."""
        if self.directed:
            return self.children()
        around: dict[str, dict[str, None]] = defaultdict(dict)
        for u, v in self.edges:
            around[u][v] = around[v][u] = None
        return {node: list(around[node]) for node in self.nodes}


def graph_of(edges: Iterable[NamedEdge], listed: Iterable[str] = ()) -> NamedGraph:
    """The `listed` nodes come first, then the others as the edges mention them."""
    edges = tuple(edges)
    nodes = dict.fromkeys(listed) | {node: None for edge in edges for node in edge}
    return NamedGraph(tuple(nodes), edges)


def one_weight_each(
    edges: Sequence[tuple[int, int]],
    weights: Sequence[Weight] | None,
    names: Sequence[str],
    directed: bool,
    keep_loops: bool = False,
) -> tuple[list[tuple[int, int]], list[Weight] | None]:
    """The first of each edge's copies with its weight. Copies must agree."""
    kept: dict[tuple[int, int], Weight] = {}
    for (u, v), weight in zip(edges, weights or [1] * len(edges), strict=True):
        first = (v, u) if not directed and (v, u) in kept else (u, v)
        if (u != v or keep_loops) and kept.setdefault(first, weight) != weight:
            raise UserError(
                f"The edge between {names[u]} and {names[v]} has the weights {kept[first]} and "
                f"{weight}; give it one, or keep the graph's direction, as encoder=composed does."
            )
    return list(kept), None if weights is None else list(kept.values())


def quote(name: str) -> str:
    """The name itself, or a JSON string where a reader could take it for syntax."""
    return name if _IS_BARE(name) and not _KEYWORD.fullmatch(name) else in_quotes(name)


def relation_note(relations: Sequence[str]) -> str:
    return f" [{', '.join(map(quote, relations))}]" if relations else ""


def in_quotes(name: str) -> str:
    text = json.dumps(name, ensure_ascii=False)
    return _READ_BEFORE_NAMES.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def unquote(token: str) -> str:
    if token[0] == '"':
        with suppress(ValueError):
            return json.loads(token)
    return token[1:-1] if token[0] in "\"'" else token


def names_in(text: str) -> list[str]:
    return [unquote(token) for token in _NAME.findall(text) if token.lower() not in NO_NODES]


def scan(item: re.Pattern[str], text: str) -> list[re.Match[str]] | None:
    """The matches of `item`, if one after another they make up the whole text."""
    matches, position = [], 0
    while match := item.match(text, position):
        matches.append(match)
        position = match.end()
    return matches if matches and _CLOSING.fullmatch(text, position) else None
