"""The paper's example graphs, and Algorithm 1 as it is written."""

import networkx as nx
import torch
from hypothesis import strategies as st

FIGURE_3 = nx.empty_graph(10)
FIGURE_3.add_edges_from(
    (u, int(v))
    for u, around in enumerate(["1234568", "56789", "5", "5789", "67", "678", "9", "", "9"])
    for v in around
)
FIGURE_4 = nx.empty_graph(10)
FIGURE_4.add_edges_from(
    (u, int(v))
    for u, around in enumerate(["123456789", "789", "7", "89", "7", "789", "78", "89", "9"])
    for v in around
)


def algorithm_1(graph, num_rounds=None):
    labels = dict.fromkeys(graph, 0)
    for _ in range(len(graph) if num_rounds is None else num_rounds):
        messages = {v: (labels[v], tuple(sorted(labels[u] for u in graph[v]))) for v in graph}
        rank = {message: i for i, message in enumerate(sorted(set(messages.values())))}
        refined = {v: rank[messages[v]] for v in graph}
        if refined == labels:
            break
        labels = refined
    return [labels[v] for v in sorted(graph)]


def edge_index_of(graph):
    pairs = [pair for u, v in graph.edges for pair in ((u, v), (v, u))]
    return torch.tensor(pairs, dtype=torch.long).view(-1, 2).T


@st.composite
def graphs(draw, max_nodes=24):
    """Sparse or dense graphs, with isolated nodes, twins and no nodes at all among them."""
    graph = nx.empty_graph(draw(st.integers(0, max_nodes)))
    if len(graph):
        node = st.integers(0, len(graph) - 1)
        pairs = draw(st.lists(st.tuples(node, node), max_size=3 * len(graph)))
        graph.add_edges_from((u, v) for u, v in pairs if u != v)
    return nx.complement(graph) if draw(st.booleans()) else graph
