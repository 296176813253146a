"""The four tools that every episode has. None takes longer on a larger graph."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any, Literal

import numpy as np
from pydantic import PositiveInt
from torch_geometric.data import Data

from graphllm.data.edge_table import EdgeTable, edge_table
from graphllm.data.graphs import per_graph, shown_index, shown_names
from graphllm.data.type_names import NODE_TYPES
from graphllm.methods.tools.calling import BadCall
from graphllm.tasks.given.names import spelling_in

_WORD = re.compile(r"[^\W_]+")
_MOST_COMPLETIONS = 50
_MOST_TRIED = 2_000


@dataclass(frozen=True)
class View:
    """All that the tools can see. `facts` gives what else is known of a node."""

    graph: Data
    classes: list[str | None] | None
    facts: Callable[[int], dict[str, Any]]
    page_size: int

    @property
    def edges(self) -> EdgeTable:
        return edge_table(self.graph)

    def index(self, name: str) -> int:
        nodes = shown_index(self.graph)
        if (found := spelling_in(nodes, name)) is None:
            raise BadCall(f"There is no node {name[:100]!r}. find looks for a name.")
        return nodes[found]

    def attributes(self, row: int) -> dict[str, Any]:
        own: dict[str, Any] = {}
        if (relation := self.edges.relation_of(row)) is not None:
            own["relation"] = relation
        if self.edges.weight is not None:
            weight = float(self.edges.weight[row])
            own["weight"] = int(weight) if weight.is_integer() else weight
        return own


def idle_arguments(graph: Data) -> list[str]:
    """Those that mean nothing on this graph. A model that is offered one will fill it in."""
    edges = edge_table(graph)
    return ["direction"] * (not edges.directed) + ["relation"] * (not edges.relation_names)


@per_graph
def is_numbered(graph: Data) -> bool:
    """Then there are no words to find, and a model that is offered `find` wastes its turns."""
    return all(map(str.isdecimal, shown_names(graph)))


def neighbors(
    view: View,
    node: str,
    direction: Literal["out", "in", "both"] = "out",
    relation: str | None = None,
    page: PositiveInt = 1,
) -> dict[str, Any]:
    edges, own, size = view.edges, view.index(node), view.page_size
    rows = np.sort(edges.at(own))
    if relation:
        code = bisect_left(edges.relation_names, relation)
        if edges.relation_names[code : code + 1] != [relation]:
            raise BadCall(f"No edge has the relation {relation[:100]!r}. Call without one.")
        rows = rows[edges.relation[rows] == code]
    if edges.directed and direction != "both":
        rows = rows[(edges.source if direction == "out" else edges.target)[rows] == own]
    pages = max(1, -(-len(rows) // size))
    if page > pages:
        raise BadCall(f"The last page is {pages}.")

    def entry(row: int) -> str | dict[str, Any]:
        name, more = (
            shown_names(view.graph)[edges.source[row] + edges.target[row] - own],
            view.attributes(row),
        )
        if edges.directed and direction == "both":
            more["direction"] = "out" if edges.source[row] == own else "in"
        return {"node": name, **more} if more else name

    found: dict[str, Any] = {
        "neighbors": list(map(entry, rows[(page - 1) * size :][:size].tolist()))
    }
    found["total"] = len(rows)
    if pages > 1:
        found |= {"page": page, "pages": pages}
    return found | ({"more": f"Call again with page {page + 1}."} if page < pages else {})


def node(view: View, node: str) -> dict[str, Any]:
    edges, own = view.edges, view.index(node)
    rows = edges.at(own)
    leaving, entering = (int((end[rows] == own).sum()) for end in (edges.source, edges.target))
    found: dict[str, Any] = {"node": node, "degree": leaving + entering}
    if edges.directed:
        found |= {"out_degree": leaving, "in_degree": entering}
    if NODE_TYPES in view.graph:
        found["type"] = view.graph[NODE_TYPES][own]
    if view.classes is not None:
        found["class"] = view.classes[own] or "unknown"
    return found | view.facts(own)


def edge(view: View, source: str, target: str) -> dict[str, Any]:
    edges, u, v = view.edges, view.index(source), view.index(target)
    rows = min(edges.at(u), edges.at(v), key=len)
    joins = (edges.source[rows] == u) & (edges.target[rows] == v)
    if not edges.directed:
        joins |= (edges.source[rows] == v) & (edges.target[rows] == u)
    found = [view.attributes(row) for row in np.sort(rows[joins]).tolist()]
    result: dict[str, Any] = {"exists": bool(found)}
    if relations := [one["relation"] for one in found if "relation" in one]:
        result["relations"] = relations
    return result | ({"weight": found[0]["weight"]} if found and "weight" in found[0] else {})


def find(view: View, text: str) -> dict[str, Any]:
    names, exact = shown_names(view.graph), spelling_in(shown_index(view.graph), text)
    matches = (names[one] for one in _name_search(view.graph).nodes_with(text))
    others = islice((name for name in matches if name != exact), view.page_size + 1)
    found = [*filter(None, [exact]), *others]
    more = {"more": "There are more; give further words."} if found[view.page_size :] else {}
    return {"nodes": found[: view.page_size], **more}


class _NameSearch:
    def __init__(self, graph: Data) -> None:
        self._names = shown_names(graph)
        nodes = defaultdict(list)
        for index, name in enumerate(self._names):
            for word in set(_WORD.findall(name.casefold())):
                nodes[word].append(index)
        self._nodes, self._words = dict(nodes), sorted(nodes)

    def nodes_with(self, text: str) -> Iterator[int]:
        """Those whose names have each word, or else a word that it begins."""
        if not (words := _WORD.findall(text.casefold())):
            return
        rarest = min(map(self._lists, words), key=lambda lists: sum(map(len, lists)))
        for index in dict.fromkeys(islice(chain(*rarest), _MOST_TRIED)):
            own = _WORD.findall(self._names[index].casefold())
            if all(any(one.startswith(word) for one in own) for word in words):
                yield index

    def _lists(self, word: str) -> list[list[int]]:
        if word in self._nodes:
            return [self._nodes[word]]
        start = bisect_left(self._words, word)
        longer = self._words[start : start + _MOST_COMPLETIONS]
        return [self._nodes[one] for one in longer if one.startswith(word)]


_name_search = per_graph(_NameSearch)
GRAPH_TOOLS = (neighbors, node, edge, find)
