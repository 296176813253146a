import networkx as nx
import numpy as np
import pytest
import scipy.sparse as sp
import torch
import torch_geometric.transforms as T
from torch_geometric import EdgeIndex
from torch_geometric.data import Batch, Data, HeteroData
from torch_geometric.utils import from_networkx

from graphllm import UserError, encode
from graphllm.data.graphs import (
    as_graph,
    check_weights,
    subgraph,
    to_networkx,
    written_edges,
    written_weights,
)

EDGES = [(0, 1), (1, 2), (1, 3), (3, 4)]
GRAPH = nx.Graph(EDGES)
MATRIX = nx.to_numpy_array(GRAPH)
INDEX = torch.tensor(np.array(MATRIX.nonzero()))
INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]

FORMS = {
    "multigraph": lambda: nx.MultiGraph([*EDGES, (1, 0), (2, 2)]),
    "Data": lambda: Data(edge_index=INDEX),
    "Data of arrays": lambda: Data(edge_index=INDEX.numpy(), x=np.ones((5, 2))),
    "EdgeIndex": lambda: Data(edge_index=EdgeIndex(INDEX), num_nodes=5),
    "Batch of one": lambda: Batch.from_data_list([as_graph(GRAPH)]),
    "adj_t": lambda: T.ToSparseTensor()(Data(edge_index=INDEX, num_nodes=5)),
    "dense adj": lambda: Data(adj=torch.tensor(MATRIX)),
    "matrix": lambda: MATRIX,
    "bool matrix": lambda: torch.tensor(MATRIX).bool(),
    "matrix as lists": lambda: MATRIX.astype(int).tolist(),
    "torch coo": lambda: torch.tensor(MATRIX).to_sparse(),
    "torch csr": lambda: torch.tensor(MATRIX).to_sparse_csr(),
    "scipy csr": lambda: sp.csr_array(MATRIX),
    "scipy lil": lambda: sp.lil_matrix(MATRIX > 0),
    "stored zero": lambda: sp.coo_array(([1] * 8 + [0], np.c_[INDEX.numpy(), [0, 4]])),
    "tuples": lambda: EDGES,
    "lists": lambda: [list(edge) for edge in EDGES],
    "edge view": lambda: GRAPH.edges,
    "two tensors": lambda: (INDEX[0], INDEX[1]),
    "reversed view": lambda: INDEX.numpy()[::-1],
    "names": lambda: np.array(EDGES).astype(str),
    **{f"[E, 2] {kind}": lambda kind=kind: np.array(EDGES, kind) for kind in INTEGERS},
    **{f"[2, E] {kind}": lambda kind=kind: INDEX.to(getattr(torch, kind)) for kind in INTEGERS},
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_graph(form):
    graph = as_graph(FORMS[form]())
    assert (graph.node_names, graph.directed) == (list("01234"), False)
    assert sorted(map(sorted, written_edges(graph))) == [list(edge) for edge in EDGES]
    assert graph.edge_index.dtype == torch.int64
    assert graph.edge_weight is None
    assert encode(FORMS[form]()) == encode(GRAPH)


@pytest.mark.parametrize(
    ("graph", "cause"),
    [
        (np.array([[0, 1], [1, 0]]), "could be edges or a matrix"),
        ([[0, 1], [1, 2]], "could be edges or a matrix"),
        (np.array([[0, 1, 5], [1, 2, 3], [2, 0, 1]]), "could be edges or a matrix"),
        ([[0, 1, 5], [1, 2, 3]], "edge_index or weighted edges"),
        (np.ones((5, 3), int), "no graph"),
        (np.ones((2, 4, 4)), "no graph"),
        (np.array(EDGES) / 2, "give integers"),
        (INDEX.float(), "give integers"),
        (-INDEX, "from 0"),
        (np.array([[0, 1, 2], [1, 2, 10**12]]), "limit"),
        (Data(num_nodes=10**12), "limit"),
        (sp.coo_array((10**12, 10**12)), "limit"),
        (sp.csr_array((3, 4)), "square"),
        (np.where(MATRIX, 1, np.inf), "finite"),
        (Data(edge_index=INDEX.T, num_nodes=5), "transpose"),
        (Data(edge_index=INDEX, num_nodes=4), "from 0"),
        (Data(edge_index=INDEX, num_nodes=5, node_names=["a"]), "node_names"),
        (Data(adj=torch.ones(3, 3), num_nodes=4), "3 rows for 4 nodes"),
        (Batch.from_data_list([as_graph(GRAPH)] * 2), "Batch of 2"),
        (HeteroData(), "to_homogeneous"),
        (nx.Graph([(1, 2), ("1", 3)]), "both written '1'"),
        ([("a", "likes", "b")], "third value"),
        ([(0, 1), (1, 2, 3)], "differ in length"),
        ([(0, None)], "None or NaN"),
        ([GRAPH, GRAPH], "one graph"),
        ("graph.csv", "is a str"),
        ({0: [1]}, "is a dict"),
        (None, "is a NoneType"),
    ],
)
def test_what_is_no_graph_or_has_two_readings_is_refused(graph, cause):
    with pytest.raises(UserError, match=cause):
        as_graph(graph)


def test_a_matrix_that_is_not_symmetric_is_directed():
    matrix = torch.tensor([[0, 0.1, 0], [0, 0, 2], [0, 0, 0]])
    for form in (matrix, Data(adj_t=matrix.T.to_sparse(), directed=True)):
        graph = as_graph(form)
        assert graph.directed
        assert (written_edges(graph), written_weights(graph)) == ([(0, 1), (1, 2)], [0.1, 2])
    assert as_graph(matrix + 2 * matrix.T).directed


def test_a_list_of_edges_has_only_the_nodes_that_it_names():
    graph = as_graph([(30, 10, 2.5), (10, 2, 1)])
    assert (graph.node_names, written_weights(graph)) == (["2", "10", "30"], [2.5, 1])
    edges = [(1, 2), (2, 3)]
    assert encode(edges, "no_wl", query=1) == encode(nx.Graph(edges), "no_wl", query=1)


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph])
def test_attributes_come_back(kind):
    graph = nx.cycle_graph(4, kind)
    graph.graph["title"] = "ring"
    nx.set_node_attributes(graph, {0: "a", 2: "c"}, "label")
    nx.set_node_attributes(graph, {v: 10 * v for v in graph}, "size")
    for u, v, values in graph.edges(data=True):
        values.update(weight=u + v / 2, label=f"{u}{v}", capacity=u * v)
    assert nx.utils.graphs_equal(to_networkx(as_graph(graph)), graph)
    assert nx.utils.graphs_equal(to_networkx(as_graph(as_graph(graph))), graph)
    part = to_networkx(subgraph(as_graph(graph), [0, 1, 2]))
    assert nx.utils.graphs_equal(part, graph.subgraph([0, 1, 2]))


def test_attributes_of_a_pyg_graph_follow_its_edges():
    club = nx.karate_club_graph()
    data = from_networkx(club)
    data.x, data.edge_attr = torch.eye(34), data.weight.view(-1, 1) * 2
    back = to_networkx(as_graph(data))
    for u, v, weight in club.edges(data="weight"):
        assert back.edges[u, v] == {"weight": weight, "edge_attr": [2 * weight]}
    assert back.nodes[33] == {"club": "Officer", "x": [0] * 33 + [1]}


@pytest.mark.parametrize("bad", [-1, None, "3", True, float("inf"), float("nan"), [1, 2]])
def test_a_bad_weight_is_refused_only_where_weights_are_needed(bad):
    graph = as_graph(nx.Graph([("a", "b", {"weight": 0}), ("b", "c", {"weight": bad})]))
    with pytest.raises(UserError, match="from 'b' to 'c'"):
        check_weights(graph)


def test_copies_of_an_edge_must_agree_on_its_weight():
    check_weights(as_graph([(0, 1, 2), (1, 0, 2)]))
    with pytest.raises(UserError, match="differs between its copies"):
        check_weights(as_graph([(0, 1, 2), (1, 0, 3)]))
