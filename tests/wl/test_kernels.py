"""The Triton kernels alone, on cases that are small enough for the interpreter."""

import networkx as nx
import pytest
import torch

from tests.support.graphs import FIGURE_3, FIGURE_4, algorithm_1, edge_index_of


def late_differences():
    """Hubs whose messages tie for longer than a word holds, and then differ or do not."""
    graph = nx.complete_bipartite_graph(7, 24)
    for hub, degree in enumerate([9, 8, 10, 8, 11, 9, 8]):
        first = len(graph)
        nx.add_star(graph, [first, hub, *range(first + 1, first + degree)])
    return graph


BATCHES = {
    "figures": [FIGURE_3, nx.Graph(), FIGURE_4, nx.empty_graph(2), FIGURE_3],
    "many rounds": [nx.path_graph(12), nx.random_labeled_tree(33, seed=0)],
    "ties": [nx.complete_graph(18), nx.star_graph(5)],
    "late differences": [late_differences()],
    "no edges": [nx.empty_graph(3)],
}


@pytest.mark.parametrize("num_rounds", [None, 0, 1, 2])
@pytest.mark.parametrize("name", BATCHES)
@pytest.mark.parametrize("size", ["small", "large"])
def test_kernels_equal_algorithm_1(kernel_device, size, name, num_rounds):
    from graphllm.wl.large_graphs import label_large_graphs
    from graphllm.wl.small_graphs import label_small_graphs

    members = BATCHES[name]
    edge_index = edge_index_of(nx.disjoint_union_all(members)).to(kernel_device)
    batch = torch.tensor([i for i, graph in enumerate(members) for _ in graph]).to(kernel_device)
    label = label_small_graphs if size == "small" else label_large_graphs
    expected = [x for graph in members for x in algorithm_1(graph, num_rounds)]
    assert label(edge_index, batch, num_rounds).tolist() == expected


def test_the_merge_sort_alone_orders_whole_messages(kernel_device, monkeypatch):
    from graphllm.wl import large_graphs

    graph = nx.random_regular_graph(5, 60, seed=0)
    graph.remove_edges_from(list(graph.edges)[::4])
    graph = nx.convert_node_labels_to_integers(graph, ordering="sorted")
    # The first sort then sees a label and no symbol.
    monkeypatch.setattr(large_graphs, "_WORD_BITS", len({d for _, d in graph.degree}).bit_length())
    edge_index = edge_index_of(graph).to(kernel_device)
    found = large_graphs.label_large_graphs(edge_index, edge_index.new_zeros(60), 2)
    assert found.tolist() == algorithm_1(graph, 2)
