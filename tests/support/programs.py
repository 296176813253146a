"""A right program for each exact task, and scripted models that write programs or call tools."""

import json
import re

from graphllm import preview

_PREAMBLE = """
from itertools import combinations, permutations
u, v = (query + [None, None])[:2]
S = (nx.DiGraph if G.is_directed() else nx.Graph)(G)
S.remove_edges_from(list(nx.selfloop_edges(S)))
U = nx.Graph()
U.add_nodes_from(S)
U.add_edges_from(sorted(S.edges(data=True), key=lambda edge: -edge[2].get("weight", 1)))
def follow(node, relations):
    nodes = {node}
    for wanted in relations:
        nodes = {b for a, b, relation in G.edges(nodes, data="relation") if relation == wanted}
    return nodes
def paths(path):
    if len(path) == len(S):
        yield path
    for node in S[path[-1]] if path else S:
        if node not in path:
            yield from paths([*path, node])
"""
_ROOT = "next(node for node in G if not G.in_degree(node))"
PROGRAMS = {
    "node_count": "answer = len(G)",
    "edge_count": "answer = S.number_of_edges()",
    "node_degree": "answer = S.degree(u)",
    "cycle": "answer = any(u in cycle for cycle in nx.cycle_basis(U))",
    "reachability": "answer = nx.has_path(U, u, v)",
    "shortest_path": "answer = nx.shortest_path_length(U, u).get(v, float('inf'))",
    "max_flow": "answer = nx.edge_connectivity(U, u, v)",
    "triangle_count": "answer = sum(nx.triangles(U).values()) // 3",
    "triangle_member": "answer = all(U.has_edge(*pair) for pair in combinations(query, 2))",
    "preorder": f"answer = nx.dfs_preorder_nodes(G, {_ROOT})",
    "postorder": f"answer = nx.dfs_postorder_nodes(G, {_ROOT})",
    "level_order": f"answer = nx.bfs_tree(G, {_ROOT})",
    "has_cycle": "answer = any(nx.simple_cycles(S))",
    "edge_exists": "answer = G.has_edge(u, v)",
    "bipartite": "answer = nx.is_bipartite(U)",
    "components": "answer = nx.number_connected_components(U)",
    "diameter": "answer = max(max(far.values()) for _, far in nx.shortest_path_length(U))",
    "clustering": "answer = nx.clustering(U, u)",
    "distance": "answer = nx.single_source_dijkstra_path_length(S, u).get(v, float('inf'))",
    "flow": """
for *_, data in S.edges(data=True):
    data.setdefault("weight", 1)
answer = nx.maximum_flow_value(S, u, v, "weight")""",
    "neighbors": "answer = S.neighbors(u)",
    "predecessors": "answer = [node for node in S if S.has_edge(node, u)]",
    "common_neighbors": "answer = nx.common_neighbors(U, u, v)",
    "nodes_at_depth": "answer = nx.descendants_at_distance(S, u, params['depth'])",
    "bridges": "answer = nx.bridges(U)",
    "route": "answer = nx.single_source_dijkstra_path(S, u).get(v, 'impossible')",
    "bfs_order": "answer = nx.bfs_tree(S, u)",
    "dfs_order": "answer = nx.dfs_preorder_nodes(S, u)",
    "topological_order": "answer = nx.topological_sort(S)",
    "spanning_tree": "answer = nx.minimum_spanning_edges(U, data=False)",
    "matching": "answer = nx.max_weight_matching(U, weight=None)",
    "coloring": """
def color(given, count):
    if len(given) == len(U):
        return given
    node = next(node for node in U if node not in given)
    free = set(range(count)) - {given.get(other) for other in U[node]}
    return next(filter(None, (color(given | {node: one}, count) for one in free)), None)
answer = next(filter(None, (color({}, count) for count in range(1, len(U) + 1))))""",
    "hamilton_path": "answer = next(paths([]), 'impossible')",
    "tsp": """
tours = [[*path, path[0]] for path in paths([min(S)]) if S.has_edge(path[-1], path[0])]
length = lambda tour: sum(S[a][b].get("weight", 1) for a, b in zip(tour, tour[1:]))
answer = min(tours, key=length, default="impossible")""",
    "max_clique": "answer = max(nx.find_cliques(U), key=len)",
    "vertex_cover": "answer = set(U) - set(max(nx.find_cliques(nx.complement(U)), key=len))",
    "relation_chain": "answer = follow(u, params['relations'])",
    "relation_count": "answer = len(follow(u, [params['relation']]))",
    "relation_intersection": (
        "answer = follow(u, params['first_relations']) & follow(v, params['second_relations'])"
    ),
}


def fenced(program):
    return f"Here it is.\n```python\n{program}\n```"


def programmer(**arguments):
    """A model that writes the right program for each prompt of this run."""
    rows = preview(**arguments, llm=lambda chat: "")
    tasks = {row.prompt[-1]["content"]: row.task for row in rows.itertuples()}
    return lambda chat: fenced(_PREAMBLE + PROGRAMS[tasks[chat[-1]["content"]]])


def call(name, **arguments):
    return f"<tool_call>{json.dumps({'name': name, 'arguments': arguments})}</tool_call>"


def results_in(chat):
    """Of the last turn, in either protocol."""
    if chat[-1]["role"] == "user":
        texts = re.findall("<tool_response>(.*?)</tool_response>", chat[-1]["content"], re.DOTALL)
    else:
        last = max(place for place, message in enumerate(chat) if message["role"] == "assistant")
        texts = [message["content"] for message in chat[last + 1 :]]
    return list(map(json.loads, texts))


def walker(chat):
    """A model that lists a node's neighbors through the tool."""
    if results := results_in(chat):
        return f"«ANSWER» {', '.join(results[0]['neighbors']) or 'none'}"
    return call("neighbors", node=re.search("^«TARGET_NODE» (.*)", chat[-1]["content"], re.M)[1])
