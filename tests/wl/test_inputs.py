import networkx as nx
import numpy as np
import pytest
import torch
import torch_geometric.transforms as T
from torch_geometric.data import Batch, Data, HeteroData

from graphllm import OrderedWL, UserError, color_names, ordered_wl
from tests.support.graphs import edge_index_of

PATH = torch.tensor([[0, 1, 1, 2, 2, 3], [1, 0, 2, 1, 3, 2]])
LABELS = [0, 1, 1, 0]


def test_int32_edges_do_not_overflow():
    edges = torch.tensor([[0, 69_998], [1, 69_999]], dtype=torch.int32)
    labels = OrderedWL()(Data(edge_index=edges, num_nodes=70_000)).wl_label
    assert labels.nonzero().view(-1).tolist() == [0, 1, 69_998, 69_999]


@pytest.mark.parametrize("edges", [PATH.numpy().astype(np.uint16), PATH.tolist(), PATH.byte()])
def test_arrays_and_lists(edges):
    assert ordered_wl(edges, np.zeros(4, np.int8), num_rounds=10**30).tolist() == LABELS
    assert OrderedWL()(Data(edge_index=edges)).wl_label.tolist() == LABELS


@pytest.mark.parametrize("transform", [T.ToSparseTensor(), T.ToDense()])
def test_edges_in_an_adjacency_matrix(transform):
    data = transform(Data(edge_index=PATH, num_nodes=4))
    assert OrderedWL()(data).wl_label.tolist() == LABELS


def test_labels_survive_splitting_a_batch():
    members = [Data(edge_index=PATH, num_nodes=4), Data(edge_index=PATH[:, :2], num_nodes=3)]
    batch = Batch.from_data_list(members)
    labelled = OrderedWL()(batch).to_data_list()
    assert [graph.wl_label.tolist() for graph in labelled] == [LABELS, [1, 1, 0]]
    assert "wl_label" not in batch.to_data_list()[0]


def test_colours_of_lists_and_arrays():
    expected = color_names(torch.tensor(LABELS))
    assert color_names(LABELS) == color_names(np.array(LABELS), np.zeros(4, np.int32)) == expected


@pytest.mark.parametrize(
    "call",
    [
        lambda: OrderedWL()(Data(edge_index=PATH.T, num_nodes=4)),
        lambda: OrderedWL()(Data(edge_index=PATH + 0.5, num_nodes=5)),
        lambda: OrderedWL()(Data(edge_index=PATH, num_nodes=3)),
        lambda: OrderedWL()(Data(edge_index=PATH * 10**12)),
        lambda: OrderedWL()(HeteroData()),
        lambda: OrderedWL()(nx.path_graph(3)),
        lambda: ordered_wl(nx.path_graph(3)),
        lambda: ordered_wl([(0, 1), (2, 3)]),
        lambda: ordered_wl(PATH.bool()),
        lambda: ordered_wl(torch.eye(2).long().to_sparse()),
        lambda: ordered_wl(PATH * 10**12),
        lambda: ordered_wl(PATH, num_nodes=10**12),
        lambda: ordered_wl(PATH, num_rounds=1.5),
        lambda: ordered_wl(PATH, torch.full([4], 10**12)),
        lambda: ordered_wl(PATH, torch.full([4], -1)),
        lambda: ordered_wl(PATH, torch.full([4], 0.5)),
        lambda: color_names(LABELS, [0, 0, 0, 10**12]),
        lambda: color_names("red"),
    ],
)
def test_refusals(call):
    with pytest.raises(UserError):
        call()


def test_edges_that_are_given_one_way_count_both_ways():
    graphs = [graph for graph in nx.graph_atlas_g()[:53] if graph.edges]
    # In the last, the in- and out-degrees agree.
    directed = [nx.DiGraph([(0, 1), (2, 1)]), nx.DiGraph([(0, 1), (1, 2), (2, 0), (2, 3), (3, 2)])]
    for graph in [*graphs, *directed]:
        one_way = torch.tensor(list(graph.edges)).T
        assert ordered_wl(one_way).equal(ordered_wl(edge_index_of(nx.Graph(graph))))


def test_one_missing_arc_among_many_changes_no_label():
    edges = edge_index_of(nx.star_graph(40_000))
    assert ordered_wl(edges[:, 1:]).equal(ordered_wl(edges))
