import json
import re
from itertools import cycle, product

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graphllm import Encoder, UserError, decode, encode
from graphllm.core.presets import load_preset
from graphllm.data.graphs import make_graph, to_networkx, written_edges, written_weights
from graphllm.encoders.api import encoder_from_preset
from graphllm.encoders.composed import ComposedEncoder
from graphllm.encoders.parts.annotations import Annotation, Placebo
from graphllm.encoders.parts.layouts import LAYOUTS, MAX_MATRIX_NODES, Layout
from graphllm.encoders.parts.namings import Naming
from graphllm.encoders.parts.orders import Order
from graphllm.encoders.wording import Wording
from tests.encoders.test_formats import AWKWARD, XML_TEXT
from tests.support.builders import ENCODERS, FORMATS, metrics, source, user_texts, workload
from tests.support.fake_api import completion
from tests.support.prompts import NAMINGS, ORDERS, read_prompt

WORDING = Wording(load_preset("prompt", "default"))
LAYOUT_WORDS = ["Nodes", "Rows and columns", "directed", "(none)", "-", "a (weight 1)", "no node"]
LAYOUT_WORDS += ["a is linked to b", "a -> b", "Target node", "weight", "a, b", "\u2028", "\\"]
NAMES = st.integers(0, 99).map(str) | st.sampled_from(AWKWARD + LAYOUT_WORDS) | XML_TEXT
WEIGHTS = st.integers(0, 3) | st.floats(0, allow_infinity=False)
BLOCKS = st.sampled_from([[], ["degree"], ["wl_labels", "wl_colors"], ["community", "placebo"]])
KARATE = nx.karate_club_graph()


@st.composite
def graphs(draw, layout):
    """Any graph that the layout can hold."""
    size = draw(st.integers(2 if layout == "edge_list" else 1, 7))
    directed = draw(st.booleans())
    place = draw(st.permutations(range(size)))
    edges = [(place[draw(st.integers(0, v - 1))], place[v]) for v in range(1, size)]
    if layout != "edge_list":
        edges = [edge for edge in edges if draw(st.integers(0, 3))]
    if layout != "ascii_tree":
        edges += draw(st.lists(st.tuples(*[st.integers(0, size - 1)] * 2), max_size=8))
    key = tuple if directed else frozenset
    edges = list({key(edge): edge for edge in edges if edge[0] != edge[1]}.values())
    weights = [draw(WEIGHTS) for _ in edges] if edges and draw(st.booleans()) else None
    names = draw(st.lists(NAMES, min_size=size, max_size=size, unique=True))
    return make_graph(draw(st.permutations(edges)), names, directed, weights)


def content(graph, names=None):
    names, key = names or graph.node_names, tuple if graph.directed else frozenset
    edges = [key([names[u], names[v]]) for u, v in written_edges(graph)]
    weights = written_weights(graph) or [None] * len(edges)
    return graph.directed, set(names), dict(zip(edges, weights, strict=True))


def children(graph, names=None):
    names = names or graph.node_names
    return {names[u]: [names[v] for v in below] for u, below in to_networkx(graph).adjacency()}


def check_round_trip(graph, encoder, **around):
    names = encoder.name_nodes(graph, WORDING)
    found = decode(encode(graph, encoder, weights="edge_weight" in graph, **around))
    assert content(found) == content(graph, names)
    if graph.directed and "order" in encoder.shows:
        assert children(found) == children(graph, names)


@pytest.mark.parametrize("layout", LAYOUTS)
@settings(max_examples=15, deadline=None)
@given(data=st.data(), annotations=BLOCKS, prompt=st.sampled_from(["default", "regraph"]))
def test_any_graph_decodes_to_itself(layout, data, annotations, prompt):
    graph, query = data.draw(graphs(layout)), data.draw(st.sampled_from([None, 0]))
    annotated = ComposedEncoder(layout=layout, annotations=annotations)
    check_round_trip(graph, annotated, query=query, prompt=prompt)
    for order, nodes in zip(ORDERS, cycle(data.draw(st.permutations(NAMINGS)))):
        check_round_trip(graph, ComposedEncoder(layout=layout, order=order, nodes=nodes))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_order_with_every_naming_decodes_to_the_same_graph(layout):
    kinds = cycle(product([False, True], [None, [0, 2.5, 1]]))
    for (order, nodes), kind in zip(product(ORDERS, NAMINGS), kinds, strict=False):
        tree = make_graph([(2, 3), (2, 0), (0, 1)], ["a, b", "none", "7", "x"], *kind)
        check_round_trip(tree, ComposedEncoder(layout=layout, order=order, nodes=nodes))


ARCS = make_graph([(0, 2), (0, 1)], list("abcd"), directed=True, weights=[0, 2.5])
TEXTS = {
    "tuples": "«GRAPH»\ndirected\nNodes: a, b, c, d\nEdges: (a, c, weight 0) (a, b, weight 2.5)",
    "arrows": "«GRAPH»\ndirected\nNodes: a, b, c, d\na -> c (weight 0)\na -> b (weight 2.5)",
    "adjacency": "«GRAPH»\ndirected\na: c (weight 0), b (weight 2.5)\nb: (none)\nc: (none)\n"
    "d: (none)",
    "matrix": "«GRAPH»\ndirected\nRows and columns: a, b, c, d\na: - 2.5 0 -\nb: - - - -\n"
    "c: - - - -\nd: - - - -",
    "json": '{"directed": true, "nodes": ["a", "b", "c", "d"], '
    '"edges": [["a", "c", 0], ["a", "b", 2.5]]}',
    "ascii_tree": "a\n├── c (weight 0)\n└── b (weight 2.5)\nd",
}


@pytest.mark.parametrize("layout", TEXTS)
def test_the_text_of_a_directed_graph_with_weights(layout):
    assert encode(ARCS, "composed", layout=layout, weights=True) == TEXTS[layout]


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_reader_of_its_own_finds_the_weights_also_under_hops(layout, directed):
    graph = nx.DiGraph() if directed else nx.Graph()
    graph.add_weighted_edges_from([("a", "b", 0), ("b", "c", 0.1), ("b", "d", 7), ("d", "e", 9)])
    text = encode(graph, "composed", layout=layout, order="dfs", query="b", hops=1, weights=True)
    found, target = read_prompt(text)
    assert (found.is_directed(), target) == (directed, ["b"])
    assert nx.utils.graphs_equal(type(graph)(found.edges(data=True)), graph.subgraph("abcd"))


@pytest.mark.parametrize("name", [*ENCODERS, *FORMATS])
def test_the_released_encoders_write_weights_only_when_asked(name):
    graph = nx.Graph([(0, 1, {"weight": 0}), (1, 2, {"weight": 1e-7})])
    assert encode(graph, name) == encode(nx.path_graph(3), name)
    assert written_weights(decode(encode(graph, name, weights=True))) == [0, 1e-7]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_legend_explains_direction_and_weights_only_where_the_graph_has_them(layout):
    encoder = ComposedEncoder(layout=layout)
    for directed in (False, True):
        for weights in (None, [2]):
            legend = encoder.legend_for(make_graph([(0, 1)], "ab", directed, weights), WORDING)
            assert ("are directed" in legend, "weight" in legend) == (directed, bool(weights))


@pytest.mark.parametrize(
    ("name", "parts"),
    [
        ("cl_owl", {"annotations": ["wl_labels", "wl_colors"]}),
        ("placebo", {"annotations": ["placebo"]}),
        ("tlg_f", {"layout": "tuples", "nodes": "people"}),
        ("incident", {"layout": "incident", "nodes": "integers"}),
        ("graphml", {"layout": "graphml"}),
    ],
)
def test_a_released_encoder_is_a_choice_of_parts(name, parts):
    work = workload(source("karate", per_size=2), "node_class")
    for around in ({}, {"hops": 1, "shots": 1}):
        composed = user_texts(work, ComposedEncoder(**parts), **around)
        assert composed == user_texts(work, name, **around)


@pytest.mark.parametrize("name", ["no_wl", "tlg_a", "incident"])
@pytest.mark.parametrize(
    "graph", [nx.grid_2d_graph(2, 2), nx.Graph([("Mr Hi", "a, b"), ("chr1:5", "o'clock")])]
)
def test_names_that_the_released_encoders_leave_bare_are_read(name, graph):
    found = decode(encode(graph, name, nodes="own"))
    assert content(found)[2].keys() == {frozenset(map(str, edge)) for edge in graph.edges}


def listed(text):
    return list(read_prompt(text)[0])


@pytest.mark.parametrize("order", ORDERS[1:])
def test_an_order_ignores_the_query_the_indices_and_the_naming(order):
    whole = listed(encode(KARATE, "composed", order=order))
    for query in (0, 5, 33):
        root_first = nx.Graph()
        root_first.add_node(query)
        root_first.update(KARATE)
        assert listed(encode(root_first, "composed", order=order, query=query)) == whole
        near = listed(encode(root_first, "composed", order=order, query=query, hops=1))
        assert near == [node for node in whole if node in near]
    people = WORDING.entry("people")
    named = listed(encode(KARATE, "composed", order=order, nodes="people"))
    assert named == [people[int(node)] for node in whole]
    assert listed(encode(KARATE, "composed", order=order, seed=1)) != whole
    assert "order" not in ComposedEncoder(order=order).shows


def test_each_order_is_what_its_name_says():
    def nodes(order):
        return [int(node) for node in listed(encode(KARATE, "composed", order=order))]

    bfs, dfs, rank = nodes("bfs"), nodes("dfs"), nx.pagerank(KARATE, weight=None, tol=1e-12)
    parents = [min(map(bfs.index, KARATE[node])) for node in bfs[1:]]
    assert parents == sorted(parents)
    for place in range(1, len(dfs)):
        still_open = [u for u in dfs[:place] if not set(KARATE[u]) <= set(dfs[:place])]
        assert dfs[place] in KARATE[still_open[-1]]
    degrees = [KARATE.degree[node] for node in nodes("degree")]
    assert degrees == sorted(degrees, reverse=True)
    ranks = [rank[node] for node in nodes("pagerank")]
    assert ranks == pytest.approx(sorted(ranks, reverse=True))
    text = encode(KARATE, "composed", order="wl", annotations=["wl_labels"])
    labels = [int(item.rpartition(":")[2]) for item in text.splitlines()[-1].split(", ")]
    assert labels == sorted(labels, reverse=True)


def test_annotations_are_those_of_the_whole_graph():
    barbell = nx.barbell_graph(4, 0)
    barbell.add_edges_from([(0, 8), (1, 8)])
    text = encode(barbell, "composed", annotations=["degree", "community"], query=4, hops=1)
    assert "Degree(3):4, Degree(4):4, Degree(5):3" in text
    assert "Community(3):0, Community(4):1, Community(5):1" in text


class Count(Layout):
    def write(self, graph, wording):
        return f"{', '.join(graph.names)}: {len(graph.edges)} edges"


class ByName(Order):
    reverse: bool = False

    def arrange(self, graph):
        return sorted(graph, key=lambda node: graph.nodes[node]["name"], reverse=self.reverse)


class Upper(Naming):
    def names(self, graph, wording):
        return [name.upper() for name in graph.node_names]


class Length(Annotation):
    def values(self, graph):
        return [len(name) for name in graph.node_names]


def test_a_users_own_parts_as_objects_or_targets_and_back_as_settings():
    order = {"_target_": f"{__name__}.ByName", "reverse": True}
    encoder = ComposedEncoder(layout=Count(), order=order, nodes=Upper(), annotations=[Length()])
    text = encode(nx.DiGraph([("a", "bb"), ("bb", "a")]), encoder)
    assert text == "BB, A: 1 edges\n«LENGTH»\nLength(BB):2, Length(A):1"
    assert encoder.shows == set()
    assert encoder.model_dump()["order"] == order
    assert ComposedEncoder(**json.loads(json.dumps(encoder.model_dump()))) == encoder


def test_settings_and_repr_name_the_shipped_parts():
    encoder = encoder_from_preset("composed", layout="json", annotations=["wl_colors"])
    assert repr(encoder) == (
        "ComposedEncoder(layout='json', order='given', nodes='own', annotations=['wl_colors'])"
    )
    other = ComposedEncoder(palette="c3", annotations=["placebo", Placebo(of="degree")])
    assert ComposedEncoder(**json.loads(other.model_dump_json())) == other
    assert encode(KARATE, "composed", palette="c3", annotations="placebo") == encode(
        KARATE, "placebo", palette="c3"
    )


def test_what_each_encoder_shows():
    class Silent(Encoder):
        def write(self, graph, wording):
            return ""

    everything = {"direction", "order", "weights"}
    assert Silent().shows == set()
    assert encoder_from_preset("cl_owl").shows == {"weights"}
    assert encoder_from_preset("cl_owl", direction="explained").shows == everything
    assert encoder_from_preset("graphml").shows == ComposedEncoder().shows == everything
    assert encoder_from_preset("graphml", order="bfs").shows == {"direction", "weights"}
    assert ComposedEncoder(layout="matrix").shows == {"direction", "weights"}


def test_only_a_plain_format_can_be_rewritten():
    assert ComposedEncoder(layout="graphml").rewrite_format == "graphml"
    for parts in (
        {"layout": "json"},
        {"order": "bfs"},
        {"nodes": "letters"},
        {"direction": "dropped"},
    ):
        assert ComposedEncoder(**{"layout": "graphml"} | parts).rewrite_format is None


def test_a_wording_with_only_the_released_entries_serves_the_released_encoders():
    new = {"direction", "weights", "directed", "weighted_edge", "weighted_neighbor", "arrows"}
    new |= {"matrix", "json", "degrees", "communities"}

    def released(entries):
        if not isinstance(entries, dict):
            return entries
        return {key: released(value) for key, value in entries.items() if key not in new}

    prompt, tree = released(load_preset("prompt", "default")), make_graph([(0, 1)], "ab", True)
    for name in [*ENCODERS, *FORMATS]:
        encoder = encoder_from_preset(name)
        assert encode(tree, encoder, prompt=prompt) == encode(tree, encoder)
        assert encoder.legend_for(tree, Wording(prompt)) == encoder.legend(WORDING)


class Some(Order):
    def arrange(self, graph):
        return list(graph)[1:]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"layout": "jsn"}, "did you mean json"),
        ({"order": "give"}, "did you mean given"),
        ({"annotations": ["degrees"]}, "did you mean degree"),
        ({"layout": Count}, "cannot be the class Count; give an instance"),
        ({"nodes": Count()}, "a subclass of Naming"),
        ({"order": {"_target_": "absent.Order"}}, "Cannot import absent.Order"),
        ({"annotations": ["wl_colors", "placebo"]}, "twice"),
        ({"order": Some()}, "each node of the graph once"),
        ({"layout": "ascii_tree"}, "cannot hold this graph"),
        ({"layout": Count(), "weights": True}, "does not show weights"),
        ({"graph": nx.path_graph(2), "weights": True}, "weight"),
        ({"graph": nx.Graph([(0, 1, {"weight": "far"})]), "weights": True}, "weight"),
        ({"graph": nx.Graph([("a", "A")]), "nodes": Upper()}, "a name of its own"),
        ({"graph": nx.empty_graph(MAX_MATRIX_NODES + 1), "layout": "matrix"}, "at most 3,000"),
    ],
)
def test_misuse(arguments, message):
    with pytest.raises(UserError, match=message) as error:
        encode(**{"graph": KARATE, "encoder": "composed"} | arguments)
    assert "\n" not in str(error.value)


def test_opposite_edges_of_two_weights_are_not_merged():
    graph = make_graph([(0, 1), (1, 0)], "ab", directed=True, weights=[1, 2])
    with pytest.raises(UserError, match="between b and a has the weights 1 and 2"):
        encode(graph, "tlg_a", nodes="own", weights=True)


def test_from_the_command_line_with_a_users_part_and_a_report(cli, api):
    api.respond = lambda body, number: completion("<graph>(0,1)</graph><answer>8</answer>")
    arms = ["+arms.x={encoder:composed,layout:json,order:bfs,annotations:[wl_colors]}"]
    arms += ["+arms.own={encoder:composed,layout:{_target_:" + __name__ + ".Count}}"]
    data = ["data=trees", "data.sizes=[8]", "data.per_size=2", "task=node_count", "prompt=regraph"]
    run = ["encoder=composed", "encoder.composed.layout=graphml", "baseline=[]", "run_dir=run"]
    cli(*data, *run, *arms, *api.overrides)
    cli("command=report", "run_dir=run")

    assert metrics("run/report")["tasks"]["node_count"]["arms"].keys() == {"composed", "x", "own"}
    prompts = "".join(body["messages"][1]["content"] for body in api.bodies)
    assert (prompts.count('{"directed": true'), prompts.count("<graphml")) == (2, 2)
    assert len(re.findall(r": \d+ edges", prompts)) == 2
