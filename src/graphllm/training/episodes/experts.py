"""Scripted models for the warm-up to learn from. The real tools and the sandbox answer them."""

import pkgutil
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

from graphllm.core.errors import UserError, first_line
from graphllm.data.graphs import shown_names
from graphllm.llm.base import Message
from graphllm.llm.tool_calls import tool_call, written_calls
from graphllm.methods.code import Code
from graphllm.methods.solver import Solver
from graphllm.methods.tools.solver import Tools
from graphllm.run.players import SolverPlayer
from graphllm.tasks.instance import Instance
from graphllm.tasks.relations import follow
from graphllm.training.episodes.playing import Play

# From a chat and its instance, with the gold, to the next reply.
Expert = Callable[[list[Message], Instance], str]
Calls = Iterator[tuple[str, dict[str, Any]]]

_FOLLOW = """def follow(node, relations):
    nodes = {node}
    for wanted in relations:
        nodes = {v for _, v, r in G.edges(nodes, data="relation") if r == wanted}
    return nodes
"""
_PROGRAMS = {
    "node_count": "answer = len(G)",
    "edge_count": "answer = G.number_of_edges()",
    "node_degree": "answer = G.degree(query[0])",
    "edge_exists": "answer = G.has_edge(*query)",
    "neighbors": "answer = list(G.neighbors(query[0]))",
    "common_neighbors": "answer = list(nx.common_neighbors(G.to_undirected(), *query))",
    "reachability": "answer = nx.has_path(G, *query)",
    "shortest_path": 'answer = nx.shortest_path_length(G, query[0]).get(query[1], "inf")',
    "route": 'answer = nx.single_source_dijkstra_path(G, query[0]).get(query[1], "impossible")',
    "components": "answer = nx.number_connected_components(G.to_undirected())",
    "triangle_count": "answer = sum(nx.triangles(G).values()) // 3",
    "nodes_at_depth": 'answer = nx.descendants_at_distance(G, query[0], params["depth"])',
    "relation_chain": _FOLLOW + 'answer = follow(query[0], params["relations"])',
}


def _around_query(instance: Instance, tool: str) -> Calls:
    names = shown_names(instance.graph)
    return ((tool, {"node": names[node]}) for node in instance.query)


def _edge(instance: Instance) -> Calls:
    source, target = (shown_names(instance.graph)[node] for node in instance.query)
    yield "edge", {"source": source, "target": target}


def _search(instance: Instance) -> Calls:
    """Breadth first, until it meets the second target."""
    graph, (start, goal) = instance.as_networkx(), instance.query
    queue = [start]
    for node in queue:
        yield "neighbors", {"node": shown_names(instance.graph)[node]}
        if goal in graph[node]:
            return
        queue += [other for other in graph[node] if other not in queue]


def _chain(instance: Instance) -> Calls:
    names, relations = shown_names(instance.graph), (instance.params or {})["relations"]
    for step, relation in enumerate(relations):
        for node in sorted(follow(instance.as_networkx(), instance.query[0], relations[:step])):
            yield "neighbors", {"node": names[node], "relation": relation}


_CALLS: dict[str, Callable[[Instance], Calls]] = {
    "node_degree": lambda instance: _around_query(instance, "node"),
    **dict.fromkeys(["neighbors", "common_neighbors"], lambda one: _around_query(one, "neighbors")),
    "edge_exists": _edge,
    **dict.fromkeys(["reachability", "shortest_path", "route"], _search),
    "relation_chain": _chain,
}


def check_expert(solver: Solver, arm: str, task: str) -> None:
    has_program = isinstance(solver, Code) and solver.networkx and task in _PROGRAMS
    if not (has_program or (isinstance(solver, Tools) and task in _CALLS)):
        raise UserError(
            f"There is no scripted expert for {arm} on {task}; set train.warmup.expert to own or "
            "to the dotted path of a function (chat, instance), or set train.warmup.steps=0."
        )


def scripted_reply(play: Play) -> str:
    instance, player = play.episode.instance, play.episode.player
    assert isinstance(player, SolverPlayer)
    if isinstance(play.solver, Code):
        return f"```python\n{_PROGRAMS[instance.task]}\n```"
    made = len(play.episode.calls) - 1
    calls = islice(_CALLS[instance.task](instance), made, made + 1)
    return written_calls(tool_call(*call, 0) for call in calls) or player.right_reply(instance)


def own_expert(path: str) -> Expert:
    try:
        return pkgutil.resolve_name(path)
    except (ImportError, AttributeError, ValueError) as error:
        raise UserError(
            f"Cannot import train.warmup.expert={path} ({first_line(error)}); give own, or a "
            "function whose module is on PYTHONPATH."
        ) from None
