"""What the page's script needs to draw an instance, and to put a prompt's words on the drawing."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

from graphllm.core.errors import UserError
from graphllm.data.edge_table import Part, cut_part, edge_table
from graphllm.data.graphs import written_edges, written_weights
from graphllm.data.type_names import types_as_row
from graphllm.encoders.formats.base import in_quotes, quote
from graphllm.encoders.wording import Wording
from graphllm.methods.retrieval.selectors import BreadthFirst, Query
from graphllm.store.records import Record
from graphllm.store.stored import StoredRun
from graphllm.store.stored_arms import StoredArm
from graphllm.tasks.instance import Instance
from graphllm.tasks.kinds import Assignment

MOST_NODES = 300
MOST_EDGES = 5000
_EDGES_OF_A_PART = 60
_SHAPE_OF_KIND = {"nodes": "order", "node_set": "set", "edge_set": "edges"}
_SHAPE_OF_KIND |= {"assignment": "assignment", "node": "set"}
# In these tasks' lists, an edge must join each node to the next.
_WALKS = {"route": "path", "hamilton_path": "path", "tsp": "tour"}


def graph_of(instance: Instance, rows: Sequence[int] | None = None) -> dict[str, Any]:
    """`shape` says how to mark an answer on it.

    It is the part with these `rows` of the graph's edges, or the query's surroundings in a graph
    that is too large. A part has the whole graph's index of each of its `nodes`.
    """
    whole, table = instance.graph, edge_table(instance.graph)
    most_edges = _EDGES_OF_A_PART if instance.shares_graph else MOST_EDGES
    is_large = whole.num_nodes > MOST_NODES or len(table) > most_edges
    if rows is None and is_large:
        [ranking] = BreadthFirst(whole, whole.edge_index.device).rank([Query(instance.query, "")])
        part = cut_part(whole, ranking(_EDGES_OF_A_PART, {}), instance.query)
        caption = "The graph is too large to draw. These are the nearest"
    elif rows is not None and len(rows) < len(table):
        part = cut_part(whole, rows[:MOST_EDGES], instance.query)
        caption = "This arm retrieved"
    else:
        return _drawing(instance)
    drawn = _drawing(_within(instance, part))
    sizes = f"{len(part.rows):,} of {len(table):,} edges, with {len(part.nodes):,} of"
    note = f"{caption} {sizes} {whole.num_nodes:,} nodes. {drawn['note']}".strip()
    return drawn | {"root": None, "nodes": part.nodes, "note": note}


def answer_on(drawn: Mapping[str, Any], instance: Instance, answer: Any) -> Any:
    """The answer under the drawing's numbers, with -1 for a node that it lacks."""
    return _renumbered(answer, instance, drawn["nodes"]) if "nodes" in drawn else answer


def _renumbered(answer: Any, instance: Instance, nodes: Sequence[int]) -> Any:
    if not (isinstance(answer, list) and instance.kind.names_nodes):
        return answer
    if isinstance(instance.kind, Assignment):
        return [answer[node] if node < len(answer) else None for node in nodes]
    place = {node: index for index, node in enumerate(nodes)}
    return [
        [place.get(node, -1) for node in entry] if isinstance(entry, list) else place.get(entry, -1)
        for entry in answer[: 2 * MOST_EDGES]
    ]


def _within(instance: Instance, part: Part) -> Instance:
    classes = instance.visible_classes
    return replace(
        instance,
        graph=part.graph,
        query=part.places_of(instance.query),
        gold=_renumbered(instance.gold, instance, part.nodes),
        root=None,
        visible_classes=classes and [classes[node] for node in part.nodes],
    )


def _drawing(instance: Instance) -> dict[str, Any]:
    graph = instance.graph
    every, weights = written_edges(graph), written_weights(graph)
    kept = [place for place, (u, v) in enumerate(every) if u != v]
    edges = [every[place] for place in kept]
    looped = ", ".join(graph.node_names[u] for u, v in every if u == v)
    shape = _SHAPE_OF_KIND.get(instance.kind.name)
    if shape == "order":
        shape = _WALKS.get(instance.task, shape)
    return {
        "names": graph.node_names,
        "edges": edges,
        "directed": graph.directed,
        "weights": weights and [weights[place] for place in kept],
        **types_as_row(graph, edges),
        "root": _root(instance, edges),
        "classes": instance.visible_classes,
        "query": instance.query,
        "shape": shape,
        "gold": instance.gold if shape else None,
        "note": looped and f"Not drawn: the self-loops of {looped}.",
    }


def _root(instance: Instance, edges: list[tuple[int, int]]) -> int | None:
    """That of a rooted tree. A sample's centre is none, even if the sample has no cycle."""
    count = instance.graph.num_nodes
    if len(edges) != count - 1:
        return None
    neighbors: list[list[int]] = [[] for _ in range(count)]
    for u, v in edges:
        neighbors[u].append(v)
        if not instance.graph.directed:
            neighbors[v].append(u)
    root = instance.root if instance.source_nodes is None else None
    if instance.graph.directed:
        root = min(set(range(count)) - {v for _, v in edges})
    if root is None:
        return None
    reached = [root]
    seen = {root}
    for node in reached:
        reached += [other for other in neighbors[node] if other not in seen]
        seen.update(neighbors[node])
    return root if len(seen) == count else None


class PromptReader:
    """Reads the colours and WL labels out of one arm's prompts.

    They are not computed again, since a placebo, `hops` and `wl.scope` each change them.
    """

    def __init__(self, run: StoredRun, arm: str) -> None:
        spec = run.arms.get(arm)
        self._arm = StoredArm(spec, run.config) if spec and spec.has_prompts else None

    def marks(
        self, instance: Instance, record: Record, nodes: Sequence[int] | None
    ) -> dict[str, Any]:
        """The nodes' "names", "colors" and "labels", where the prompt has its own.

        `nodes` are those of a part that is drawn.
        """
        asked = [one["content"] for one in record.prompt if one["role"] == "user"]
        if not asked or self._arm is None:
            return {}
        own = instance.graph.node_names
        try:
            names = self._arm.names(instance, record) or own
        except UserError:
            names = own
        if nodes is not None:
            own, names = ([every[node] for node in nodes] for every in (own, names))
        wording = self._arm.wording
        found = {part: _values(part, wording, asked[-1], names) for part in ("colors", "labels")}
        found["names"] = None if names == own else names
        return {key: value for key, value in found.items() if value}


def _values(part: str, wording: Wording, prompt: str, names: list[str]) -> list[Any] | None:
    keys = [f"{part}.{key}" for key in ("block", "item", "between")]
    if not all(wording.has(key) for key in keys):
        return None
    block, item, between = (str(wording.entry(key) or "") for key in keys)
    opening, _, closing = block.partition("{items}")
    if not (pattern := _item_pattern(item, between, closing)):
        return None
    # The last block is the question's own, since worked examples come first.
    if opening.strip():
        before, heading, _ = prompt.rpartition(opening)
        start = len(before + heading) if heading else None
    else:
        start = _last_bare_block(prompt, pattern) if _has_words(item) else None
    if start is None:
        return None
    values = {}
    while found := pattern.match(prompt, start):
        values[found["node"]], start = found["value"], found.end()
    # The marks show only what the prompt has, so a node that `hops` cut off gets none.
    own = [
        values.get(name) or values.get(quote(name)) or values.get(in_quotes(name)) for name in names
    ]
    return own if any(own) else None


def _has_words(item: str) -> bool:
    """With no heading, only an item's own words tell it from the graph's lines."""
    return any(map(str.isalpha, re.sub(r"\{\w+\}", "", item)))


def _last_bare_block(prompt: str, item: re.Pattern[str]) -> int | None:
    """Where the last run of lines that begin with an item starts."""
    found = None
    for start in reversed([0, *(end.end() for end in re.finditer("\n", prompt))]):
        if item.match(prompt, start):
            found = start
        elif found is not None:
            break
    return found


@lru_cache(maxsize=64)
def _item_pattern(item: str, between: str, closing: str) -> re.Pattern[str] | None:
    if item.count("{node}") != 1 or item.count("{value}") != 1:
        return None
    pattern = re.escape(item).replace(r"\{node\}", r'(?P<node>"(?:[^"\\]|\\.)*"|.+?)')
    pattern = pattern.replace(r"\{value\}", "(?P<value>.+?)")
    ends = "|".join(re.escape(end) for end in (closing, "\n") if end)
    return re.compile(rf"{pattern}(?:{re.escape(between)}|(?={ends}|\Z))")
