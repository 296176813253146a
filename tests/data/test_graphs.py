import pytest
import torch

from graphllm import UserError
from graphllm.data.graphs import make_graph, subgraph, written_edges, written_weights
from graphllm.tasks.instance import Instance
from graphllm.tasks.variants import variant


def named_edges(graph, key):
    ends = zip(*graph.edge_index.tolist(), strict=True)
    values = graph[key].tolist() if torch.is_tensor(graph[key]) else graph[key]
    return {
        (graph.node_names[u], graph.node_names[v]): value
        for (u, v), value in zip(ends, values, strict=True)
    }


def square(directed):
    """When directed it has as many edges as nodes, where lengths cannot tell attributes apart."""
    graph = make_graph([(2, 3), (0, 1), (3, 0), (1, 2)], list("abcd"), directed, [4, 1.5, 7, 2])
    graph.age = torch.tensor([10, 20, 30, 40])
    graph.city = ["A", "B", "C", "D"]
    graph.edge_kind = ["cd", "ab", "da", "bc"] * (1 if directed else 2)
    graph.title = "square"
    return graph


def test_weights_come_back_in_written_order_and_whole_numbers_as_int():
    assert repr(written_weights(square(False))) == "[4, 1.5, 7, 2]"
    assert written_weights(make_graph([(0, 1)], "ab")) is None
    with pytest.raises(UserError, match="one weight for each edge"):
        make_graph([(0, 1)], "ab", weights=[1, 2])


@pytest.mark.parametrize("directed", [False, True])
def test_subgraph_keeps_attributes_and_the_written_order(directed):
    part = subgraph(square(directed), [3, 0, 2])
    assert (part.node_names, part.city, part.title) == (list("dac"), list("DAC"), "square")
    assert part.age.tolist() == [40, 10, 30]
    assert (written_edges(part), written_weights(part)) == ([(2, 0), (0, 1)], [4, 7])
    assert part.edge_kind[:2] == ["cd", "da"]
    assert part.directed == directed


@pytest.mark.parametrize("directed", [False, True])
def test_a_variant_keeps_attributes(directed):
    graph = square(directed)
    fields = {"id": "i", "task": "t", "dataset": "d", "graph_id": "g", "size": 4, "split": "test"}
    instance = Instance(**fields, graph=graph, query=[], gold=0)
    for number in range(1, 6):
        other = variant(instance, number).graph
        assert other.city == [name.upper() for name in other.node_names]
        for key in ("edge_weight", "edge_kind"):
            assert named_edges(other, key) == named_edges(graph, key)
