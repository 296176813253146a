"""Reads the graph and the target out of a prompt, in any layout, as a model would have to.

It shares no code with the encoders or with `decode`. Node names must be single words.
"""

import json
import re

import networkx as nx

from graphllm.encoders.composed import ComposedEncoder

# The layouts that hold any graph. `ascii_tree` needs a forest, and `edge_list` no isolated node.
GENERAL_LAYOUTS = ["tuples", "arrows", "adjacency", "incident", "matrix", "json", "graphml"]
NAMINGS = ["own", "integers", "people", "letters", "hashes"]
ORDERS = ["given", "random", "bfs", "dfs", "degree", "pagerank", "wl"]

_END = r"(\w+)(?: \(weight (\S+)\))?"


def composed(layout="adjacency", **parts):
    """An encoder for `builders.user_texts`."""
    return ComposedEncoder(layout=layout, **parts)


def read_prompt(text):
    """The graph that the prompt asks about, and the names of its target nodes.

    The graph is a `Graph` or `DiGraph` on the prompt's own names, as strings. Its nodes and edges
    are in written order, and its edges have a "weight" only if the prompt gives one.
    """
    scene = text.split("\n\n")[-1].removeprefix("«GRAPH»\n")
    target = re.search(r"^(?:«TARGET_\w+»|Target node:) (.*)", scene, re.MULTILINE)
    block = re.split(r"\n«|\nTarget node: ", scene)[0]
    if block.startswith("<graphml"):
        graph = nx.parse_graphml(block)
    elif block.startswith("{"):
        found = json.loads(block)
        graph = _graph(found["directed"], found["nodes"], found["edges"])
    else:
        first, _, rest = block.partition("\n")
        # ReGraph's formats are directed unless they say otherwise, and the rest the reverse.
        directed = first == "directed" or (first != "undirected" and "«GRAPH»\n" not in text)
        graph = _graph(directed, *_read(rest if first.endswith("directed") else block))
    return graph, target[1].split(",") if target else []


def _read(block):
    """The nodes that the text lists, and its edges as (u, v, weight or "")."""
    head, _, rest = block.partition("\n")
    if head.startswith("Rows and columns: "):
        nodes = head.partition(": ")[2].split(", ")
        no_edge = "-" if "-" in rest.split() else "0"
        rows = [line.split() for line in rest.splitlines()]
        return nodes, [
            (u.removesuffix(":"), v, cell if no_edge == "-" else "")
            for u, *cells in rows
            for v, cell in zip(nodes, cells, strict=True)
            if cell != no_edge
        ]
    if head.startswith(("Nodes: ", "(")):
        nodes = head.partition(": ")[2].split(", ") if head[0] == "N" else []
        edges = re.findall(r"\((\w+), ?(\w+)(?:, weight (\S+))?\)", block)
        edges += re.findall(r"\((\w+), [a-z ]+ to, (\w+)(?:, weight (\S+))?\)", block)
        edges += re.findall(rf"(\w+) <?-> {_END}", block)
        return nodes, edges + _lists(re.findall(r"Node (\w+) (?:is linked|points) to (.*)\.", rest))
    if rows := re.findall(r"^(\w+): (.*)$", block, re.MULTILINE):
        return [node for node, _ in rows], _lists(rows)
    nodes, edges, path = [], [], []
    for drawing, node, weight in re.findall(rf"^(\W*?){_END}$", block, re.MULTILINE):
        path[len(drawing) // 4 :] = [node]
        nodes.append(node)
        edges += [(path[-2], node, weight)] if drawing else []
    return nodes, edges


def _lists(rows):
    listed = (row for row in rows if row[1] not in ("(none)", "no node"))
    return [(u, *end) for u, around in listed for end in re.findall(_END, around)]


def _graph(directed, nodes, edges):
    graph = nx.empty_graph(map(str, nodes), nx.DiGraph if directed else nx.Graph)
    for u, v, *weight in edges:
        known = {} if weight in ([], [""]) else {"weight": json.loads(str(weight[0]))}
        graph.add_edge(str(u), str(v), **known)
    return graph
