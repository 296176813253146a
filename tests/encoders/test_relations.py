from collections import defaultdict
from random import Random

import networkx as nx
import pytest

from graphllm import encode
from graphllm.data.edge_table import edge_table
from graphllm.data.multigraphs import as_multigraph
from graphllm.encoders.parts.layouts import LAYOUTS
from graphllm.encoders.scene import Labels
from tests.support.knowledge import random_triples, triples_in

FACTS = [("owl", "hunts", "vole"), ("owl", "sees", "vole"), ("vole", "grooms", "vole")]
EXPECTED = {
    "triples": "(owl, hunts, vole)\n(owl, sees, vole)\n(vole, grooms, vole)",
    "tuples": "(owl, vole [hunts, sees]) (vole, vole [grooms])",
    "arrows": "owl -> vole [hunts, sees]\nvole -> vole [grooms]",
    "adjacency": "owl: vole [hunts, sees]\nvole: vole [grooms]",
    "incident": "Node owl points to vole [hunts, sees].\nNode vole points to vole [grooms].",
    "matrix": "owl: 0 1[hunts, sees]\nvole: 0 1[grooms]",
    "json": '["owl", "vole", "hunts"], ["owl", "vole", "sees"], ["vole", "vole", "grooms"]',
    "graphml": '<edge source="vole" target="vole"><data key="relation">grooms</data></edge>',
    "edge_list": "(owl,vole [hunts, sees])\n(vole,vole [grooms])",
    "adjacency_list": "owl: [vole [hunts, sees]]\nvole: [vole [grooms]]",
    "ascii_tree": "owl\n└── vole [hunts, sees]",
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_writes_a_relation_beside_its_edge(layout):
    text = encode(FACTS[:2] if layout == "ascii_tree" else FACTS, "composed", layout=layout)
    assert EXPECTED[layout] in text
    assert "«EDGE_TYPES»" not in text


def test_an_encoder_without_direction_lists_the_relations_after_the_graph():
    assert encode(FACTS, "no_wl").endswith("owl -> vole: hunts, sees\nvole -> vole: grooms")


@pytest.mark.parametrize("order", ["bfs", "random", "degree"])
def test_an_order_keeps_each_triple(order):
    triples = random_triples(120)
    text = encode(triples, "composed", layout="triples", order=order)
    assert sorted(triples_in(text)) == sorted(triples)


def test_triples_of_a_graph_without_relations():
    graph = nx.Graph([("a", "b", {"weight": 3})])
    graph.add_node("c")
    text = encode(graph, "composed", layout="triples", weights=True)
    assert text == "«GRAPH»\n(a, is linked to, b, weight 3)\nNodes with no edge: c"


def labels(triples):
    graph = as_multigraph(triples)
    return dict(
        zip(graph.node_names, Labels.of_multigraph(graph, None).values.tolist(), strict=True)
    )


def test_wl_labels_tell_relations_and_directions_apart():
    found = labels([("x", "a", "p"), ("x", "a", "q"), ("x", "b", "r"), ("s", "a", "x")])
    assert found["p"] == found["q"]
    assert len({found[name] for name in "prsx"}) == 4


@pytest.mark.parametrize("seed", range(5))
def test_wl_labels_are_those_of_the_definition_in_any_order(seed):
    triples = [(u, name[-1] < "d", v) for u, name, v in random_triples(90, seed)[:20]]
    triples = list({(u, str(name), v) for u, name, v in triples})
    wanted = {node: 0 for u, _, v in triples for node in (u, v)}
    for _ in wanted:
        heard = defaultdict(list)
        for u, name, v in triples:
            heard[u].append((name, 0, wanted[v]))
            heard[v].append((name, 1, wanted[u]))
        messages = {node: (wanted[node], *sorted(heard[node])) for node in wanted}
        wanted = {node: sorted(set(messages.values())).index(one) for node, one in messages.items()}
    assert labels(triples) == labels(Random(seed).sample(triples, len(triples))) == wanted


def test_the_edges_at_a_node_take_turns_among_its_relations():
    edges = edge_table(
        as_multigraph([("a", "often", str(n)) for n in range(9)] + [("a", "rare", "b")])
    )
    assert [edges.relation_of(row) for row in edges.at(0)[:3]] == ["often", "rare", "often"]
