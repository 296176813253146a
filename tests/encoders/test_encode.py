import networkx as nx
import pytest
import torch
from torch_geometric.data import Data

from graphllm import Encoder, UserError, encode
from graphllm.core.presets import load_preset
from tests.support.graphs import FIGURE_3

GRAPH = nx.path_graph(3)
GRAPH.add_node(3)
LISTS = "«GRAPH»\n0: 1\n1: 0, 2\n2: 1\n3: (none)"
LABELS = "\n«WL_LABELS»\nWL(0):1, WL(1):2, WL(2):1, WL(3):0"
COLORS = "\n«COLORS»\nColor(0):lime, Color(1):teal, Color(2):lime, Color(3):red"


@pytest.mark.parametrize(
    ("encoder", "expected"),
    [
        ("tlg_a", "«GRAPH»\nNodes: 0, 1, 2, 3\nEdges: (0, 1) (1, 2)"),
        (
            "tlg_f",
            "«GRAPH»\nNodes: Rachel, Monica, Phoebe, Joey\n"
            "Edges: (Rachel, Monica) (Monica, Phoebe)",
        ),
        (
            "incident",
            "«GRAPH»\nNodes: 0, 1, 2, 3\nNode 0 is linked to 1.\nNode 1 is linked to 0, 2.\n"
            "Node 2 is linked to 1.\nNode 3 has no links.",
        ),
        ("no_wl", LISTS),
        ("l_owl", LISTS + LABELS),
        ("c_owl", LISTS + COLORS),
        ("cl_owl", LISTS + LABELS + COLORS),
    ],
)
def test_text(encoder, expected):
    assert encode(GRAPH, encoder) == expected


def test_figure_3():
    text = encode(FIGURE_3, "cl_owl", query=[2, 9])
    assert "\n0: 1, 2, 3, 4, 5, 6, 8\n1: 0, 5, 6, 7, 8, 9\n" in text
    assert "WL(0):8, WL(1):7, WL(2):0, WL(3):5" in text
    assert "Color(0):teal, Color(1):lime, Color(2):red, Color(3):green" in text
    assert text.endswith("\n«TARGET_PAIR» 2,9")


@pytest.mark.parametrize("encoder", ["tlg_a", "cl_owl"])
def test_direction_loops_and_repeats_are_dropped(encoder):
    edges = [(0, 1), (0, 1), (1, 0), (1, 2), (2, 2)]
    multi = nx.MultiDiGraph(edges)
    multi.add_node(3)
    data = Data(edge_index=torch.tensor(edges).T, num_nodes=4)
    assert encode(multi, encoder) == encode(data, encoder) == encode(GRAPH, encoder)
    assert set(data.keys()) == {"edge_index", "num_nodes"}


def test_compression_keeps_the_whole_graphs_labels_colours_and_names():
    assert encode(nx.path_graph(9), "cl_owl", query=1, hops=1) == (
        "«GRAPH»\n0: 1\n1: 0, 2\n2: 1\n«WL_LABELS»\nWL(0):0, WL(1):1, WL(2):2\n"
        "«COLORS»\nColor(0):red, Color(1):orange, Color(2):lime\n«TARGET_NODE» 1"
    )
    assert encode(nx.path_graph(9), "tlg_f", query=[3, 5], hops=0) == (
        "«GRAPH»\nNodes: Joey, Ross\nEdges: (none)\n«TARGET_PAIR» Joey,Ross"
    )


def test_names_stay_unique_at_any_size():
    names = encode(nx.empty_graph(3000), "tlg_f").splitlines()[1].removeprefix("Nodes: ")
    assert len(set(names.split(", "))) == 3000


def test_a_graphs_own_names():
    graph = nx.Graph([("ann", "bob")])
    assert encode(graph, "no_wl", query="bob") == "«GRAPH»\nann: bob\nbob: ann\n«TARGET_NODE» bob"
    assert encode(graph, "tlg_a", query="bob").endswith("Edges: (0, 1)\n«TARGET_NODE» 1")


def test_settings():
    text = encode(GRAPH, "c_owl", palette="c3", nodes="people", edges="tuples")
    assert "(Rachel, Monica)" in text
    assert "Color(Rachel):yellow" in text


def test_no_nodes():
    assert encode(nx.Graph(), "l_owl") == "«GRAPH»\n\n«WL_LABELS»\n(none)"


def test_an_encoder_from_outside_gets_compression():
    class Count(Encoder):
        def write(self, graph, wording):
            return f"{graph.num_nodes} nodes"

    assert encode(nx.path_graph(9), Count(), query=4, hops=2) == "5 nodes\n«TARGET_NODE» 4"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"encoder": "clowl"}, "did you mean cl_owl"),
        ({"query": 7}, "names 7"),
        ({"hops": 1}, "about the whole graph"),
        ({"colour": "red"}, "no setting colour"),
        ({"prompt": {}}, r"has no prompt\."),
        (
            {"prompt": load_preset("prompt", "default") | {"target": {"node": "{it}"}}, "query": 0},
            r"prompt.target.node is not a valid template; write text that uses \{nodes\}",
        ),
    ],
)
def test_misuse(arguments, message):
    with pytest.raises(UserError, match=message):
        encode(GRAPH, **arguments)
