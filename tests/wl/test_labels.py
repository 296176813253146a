import networkx as nx
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.utils._python_dispatch import TorchDispatchMode
from torch_geometric import EdgeIndex
from torch_geometric.data import Batch, Data

from graphllm import OrderedWL, UserError, ordered_wl
from graphllm.wl.labels import labels_by_round
from graphllm.wl.sequences import rank_sequences
from tests.support.graphs import FIGURE_3, FIGURE_4, algorithm_1, edge_index_of, graphs


def labels(graph, device="cpu", **options):
    result = ordered_wl(edge_index_of(graph).to(device), num_nodes=len(graph), **options)
    assert (result.dtype, result.device.type) == (torch.long, device)
    return result.tolist()


def test_figures_3_and_4(device):
    assert labels(FIGURE_3, device) == [8, 7, 0, 5, 1, 9, 4, 2, 6, 3]
    assert labels(FIGURE_4, device) == [7, 3, 0, 1, 0, 3, 2, 6, 5, 4]


@given(graphs(), st.none() | st.integers(0, 4))
def test_equals_algorithm_1(device, graph, num_rounds):
    assert labels(graph, device, num_rounds=num_rounds) == algorithm_1(graph, num_rounds)


@given(st.lists(graphs(12), max_size=6), st.randoms(), st.none() | st.integers(0, 3))
def test_any_batch_in_any_node_and_edge_order(device, members, rng, num_rounds):
    union = nx.disjoint_union_all([nx.Graph(), *members])
    place = torch.tensor(rng.sample(range(len(union)), len(union)), dtype=torch.long)
    edge_index = place[edge_index_of(union)]
    edge_index = edge_index[:, rng.sample(range(edge_index.size(1)), edge_index.size(1))]
    batch = torch.empty_like(place)
    batch[place] = torch.tensor([i for i, g in enumerate(members) for _ in g], dtype=torch.long)

    result = ordered_wl(edge_index.to(device), batch.to(device), num_rounds=num_rounds).cpu()

    assert result[place].tolist() == [x for g in members for x in algorithm_1(g, num_rounds)]


@pytest.mark.parametrize("num_rounds", [None, 0, 1, 2, 7])
@pytest.mark.parametrize("largest", [5, 32, 33, 64, 65, 128, 129])
def test_batches_around_the_sizes_where_a_gpu_changes_kernel(device, largest, num_rounds):
    members = [nx.path_graph(largest), nx.Graph(), nx.complete_graph(largest), nx.empty_graph(2)]
    members += [nx.random_labeled_tree(largest - seed % 3, seed=seed) for seed in range(6)]
    members += [nx.gnp_random_graph(largest, p, seed=0) for p in (0.02, 0.1, 0.5, 0.95)]
    edge_index = edge_index_of(nx.disjoint_union_all(members)).to(device)
    batch = torch.tensor([i for i, graph in enumerate(members) for _ in graph], device=device)

    result = ordered_wl(edge_index, batch, num_rounds=num_rounds)

    assert result.tolist() == [x for graph in members for x in algorithm_1(graph, num_rounds)]


def twin_hubs():
    """Two hubs whose messages differ only in their last symbol, thousands of places in."""
    graph = nx.complete_bipartite_graph(2, 3000)
    graph.add_edges_from([(0, 3002), (1, 3003)])
    graph.add_edges_from([(3002, 3004), (3002, 3005), *((3003, v) for v in range(3006, 3009))])
    return graph


@pytest.mark.parametrize(
    "graph",
    [
        twin_hubs(),
        nx.barabasi_albert_graph(5000, 3, seed=0),
        nx.gnp_random_graph(300, 0.5, seed=0),
        nx.path_graph(301),
        nx.barbell_graph(5, 80),
        nx.random_labeled_tree(2000, seed=0),
        nx.convert_node_labels_to_integers(nx.grid_2d_graph(17, 23)),
    ],
    ids=["twin hubs", "ba", "dense", "path", "barbell", "tree", "grid"],
)
def test_large_graphs(device, graph):
    assert labels(graph, device) == algorithm_1(graph)


def test_keys_too_wide_for_32_bits(device):
    graph = nx.barabasi_albert_graph(20_000, 2, seed=1)
    unused = 2**20
    edge_index = edge_index_of(graph).to(device) + unused
    assert (ordered_wl(edge_index)[unused:] - 1).tolist() == algorithm_1(graph)


def test_star_of_100_000_leaves(device):
    assert labels(nx.star_graph(100_000), device) == [1] + [0] * 100_000


def test_empty_graphs_and_isolated_nodes():
    nothing = torch.empty(2, 0, dtype=torch.long)
    assert ordered_wl(nothing).tolist() == []
    assert ordered_wl(nothing, num_nodes=3).tolist() == [0, 0, 0]
    assert ordered_wl(torch.tensor([[0, 1], [1, 0]]), num_nodes=3).tolist() == [1, 1, 0]


@given(graphs())
def test_a_higher_degree_has_a_higher_label(graph):
    result = labels(graph)
    assert all(result[u] > result[v] for u in graph for v in graph if len(graph[u]) > len(graph[v]))


def test_larger_shells_do_not_imply_a_higher_label():
    edges = [(0, 1), (0, 2), (2, 3), (2, 4), (2, 5), (6, 7), (6, 8), (7, 9), (8, 10)]
    result = labels(nx.Graph(edges), num_rounds=2)
    assert (result[0], result[6]) == (3, 4)


def test_labels_by_round(device):
    rounds = labels_by_round(edge_index_of(nx.path_graph(5)).to(device))
    assert [r.tolist() for r in rounds] == [[0, 0, 0, 0, 0], [0, 1, 1, 1, 0], [0, 1, 2, 1, 0]]


@given(
    st.lists(st.lists(st.integers(1, 3), min_size=1, max_size=60), min_size=1), st.integers(2, 31)
)
def test_sequences_rank_as_tuples(sequences, bits):
    length = torch.tensor([len(sequence) for sequence in sequences])
    symbols = torch.tensor([symbol for sequence in sequences for symbol in sequence])
    ranks = rank_sequences(symbols, length, torch.full_like(length, 60), bits).tolist()
    pairs = list(zip(sequences, ranks, strict=True))
    assert all((a < b) == (x < y) for a, x in pairs for b, y in pairs)


class CountOperations(TorchDispatchMode):
    count = 0

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        self.count += 1
        return operation(*args, **(kwargs or {}))


def test_the_number_of_operations_does_not_grow_with_the_batch():
    def operations(copies):
        edge_index = edge_index_of(nx.disjoint_union_all([FIGURE_3] * copies))
        batch = torch.arange(copies).repeat_interleave(10)
        with CountOperations() as counter:
            ordered_wl(edge_index, batch)
        return counter.count

    assert operations(500) == operations(5) > 0


@pytest.mark.parametrize("convert", [torch.Tensor.int, EdgeIndex])
def test_other_index_types(convert):
    edge_index = convert(edge_index_of(FIGURE_3).contiguous())
    assert ordered_wl(edge_index).tolist() == algorithm_1(FIGURE_3)


@pytest.mark.parametrize(
    ("edges", "options", "message"),
    [
        ([[0, 1], [1, 0], [1, 2]], {}, r"shape \[2, E\]"),
        ([[0.0], [1.0]], {}, "integer"),
        ([[0, 5], [5, 0]], {"num_nodes": 3}, "there are 3 nodes"),
        ([[0, -1], [-1, 0]], {}, "from 0"),
        ([[0, 1], [1, 0]], {"batch": torch.tensor([0, 1])}, "joins two graphs"),
        ([[0, 1], [1, 0]], {"batch": torch.tensor([0, 0]), "num_nodes": 3}, "for each node"),
        ([[0, 1], [1, 0]], {"num_rounds": -1}, "0 or more"),
    ],
)
def test_bad_input(edges, options, message):
    with pytest.raises(UserError, match=message):
        ordered_wl(torch.tensor(edges), **options)


def test_transform_labels_the_simple_graph_and_keeps_the_edges():
    edge_index = torch.tensor([[0, 0, 1, 2], [1, 1, 2, 2]])
    data = OrderedWL()(Data(edge_index=edge_index, num_nodes=4))
    assert data.wl_label.tolist() == [1, 2, 1, 0]
    assert data.edge_index.equal(edge_index)


def test_transform_on_a_batch():
    members = [Data(edge_index=edge_index_of(g), num_nodes=10) for g in (FIGURE_3, FIGURE_4)]
    batch = OrderedWL(attr_name="wl")(Batch.from_data_list(members))
    assert batch.wl.tolist() == algorithm_1(FIGURE_3) + algorithm_1(FIGURE_4)
