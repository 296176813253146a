from random import Random

import networkx as nx
import pytest
import torch
from torch_geometric.data import Batch

from graphllm.methods.baselines.ofa.network import OFANetwork, TypedEdgeConv
from graphllm.methods.baselines.ofa.prompted_graph import prompted_graph
from graphllm.methods.baselines.views import View
from tests.support import builders
from tests.support.builders import experiment
from tests.support.graphs import edge_index_of


def prompted(graph, target):
    nodes = torch.arange(len(graph))
    view = View(edge_index_of(graph), nodes + 100, -torch.ones_like(nodes), torch.tensor([target]))
    return prompted_graph(view, target, 2, Random(0))


def test_the_prompted_graph():
    graph = prompted(nx.path_graph(5), 4)
    assert graph.source_node.tolist() == [104, 103, 102]
    assert graph.prompt.tolist() == [-1, -1, -1, 0, 1, 2]
    by_type = [sorted(graph.edge_index.T[graph.edge_type == r].tolist()) for r in range(5)]
    assert by_type == [
        [[0, 1], [1, 0], [1, 2], [2, 1]],
        [[0, 3]],
        [[3, 4], [3, 5]],
        [[3, 0]],
        [[4, 3], [5, 3]],
    ]


def test_a_hop_is_cut_to_100_nodes():
    assert len(prompted(nx.star_graph(300), 7).source_node.unique()) == 102


def test_the_convolution_follows_its_formula():
    graph, conv = prompted(nx.lollipop_graph(4, 2), 3), TypedEdgeConv(4)
    h, e = torch.randn(graph.num_nodes, 4), torch.randn(5, 4)
    expected = conv.root(h).detach()
    for i in range(graph.num_nodes):
        for r in range(5):
            senders = graph.edge_index[0, (graph.edge_index[1] == i) & (graph.edge_type == r)]
            if len(senders):
                expected[i] += (h[senders] + e[r]).relu().mean(0) @ conv.relations[r]
    assert torch.allclose(conv(h, graph.edge_index, graph.edge_type, e), expected, atol=1e-5)


@pytest.mark.parametrize("readout", ["last", "attention"])
def test_a_prediction_does_not_depend_on_the_batch(readout):
    network = OFANetwork(torch.randn(5, 6), 3, 8, 3, readout, dropout=0.1).eval()
    x = torch.randn(200, 3)
    graphs = [prompted(nx.path_graph(5), 4), prompted(nx.empty_graph(1), 0)]

    def logits(members):
        batch = Batch.from_data_list(members)
        return network(x[batch.source_node], batch)

    assert torch.allclose(logits(graphs), torch.cat([logits([g]) for g in graphs]), atol=1e-5)


def test_the_recipe_follows_the_device(karate, device):
    run = experiment(*karate, "baseline=ofa", f"llm.device={device}")
    order = builders.arm(run, "ofa").training_order(run.source)
    assert len(order) == (10 if device == "cpu" else 20) * 10 * 9
    assert run.source.graph.train_mask[order].all()
