import networkx as nx
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from graphllm import UserError, decode, encode, reformulation_score
from graphllm.data.graphs import make_graph, written_edges
from graphllm.encoders.formats.similarity import compare_rewrite
from graphllm.encoders.formats.text import read_graph_text
from tests.support.builders import ENCODERS, FORMATS

AWKWARD = [
    "none",
    "Node",
    "edges",
    "undirected",
    "root",
    "leaf",
    "(leaf)",
    "] # x",
    "Node 1",
    "a b",
    "a-b",
    "007",
    "1.5",
    "",
    "_",
    "'",
    '"',
]
AWKWARD += ["x:y", "(1,2)", "</graph>", "```", "«GRAPH»", "a\nb", "&amp;", "└── 1", "é", "\xa0"]
XML_TEXT = st.text(st.characters(exclude_categories=["Cs", "Cc", "Cn"]), max_size=4)
NAMES = st.integers(0, 99).map(str) | st.sampled_from(AWKWARD) | XML_TEXT


@st.composite
def trees(draw, names=NAMES, min_size=2):
    labels = draw(st.lists(names, min_size=min_size, max_size=12, unique=True))
    place = draw(st.permutations(range(len(labels))))
    edges = [(place[draw(st.integers(0, v - 1))], place[v]) for v in range(1, len(labels))]
    return make_graph(draw(st.permutations(edges)), labels, directed=True)


@st.composite
def graphs(draw):
    labels = draw(st.lists(NAMES, min_size=2, max_size=8, unique=True))
    nodes = st.integers(0, len(labels) - 1)
    directed = draw(st.booleans())
    pairs = st.tuples(nodes, nodes).filter(lambda pair: pair[0] != pair[1])
    edges = draw(st.lists(pairs, unique_by=tuple if directed else frozenset, max_size=12))
    return make_graph(edges, labels, directed)


def content(graph):
    """What a format has to keep: the nodes, the direction, and each node's children in order."""
    names = graph.node_names
    around = {name: [] for name in names}
    for u, v in graph.edge_index.T.tolist():
        around[names[u]].append(names[v])
    return graph.directed, {k: v if graph.directed else sorted(v) for k, v in around.items()}


@pytest.mark.parametrize("format", FORMATS)
@given(tree=trees())
def test_a_tree_survives_a_round_trip(tree, format):
    text = encode(tree, format)
    assert content(decode(text)) == content(tree)
    assert read_graph_text(text).format == format


@pytest.mark.parametrize("format", FORMATS)
@given(graph=graphs())
def test_any_graph_survives_a_round_trip_or_is_refused(graph, format):
    plain = nx.empty_graph(graph.num_nodes, nx.DiGraph if graph.directed else nx.Graph)
    plain.add_edges_from(written_edges(graph))
    is_forest = nx.is_branching(plain) if graph.directed else nx.is_forest(plain)
    holds = {"edge_list": not list(nx.isolates(plain)), "ascii_tree": is_forest}.get(format, True)
    if holds:
        assert content(decode(encode(graph, format))) == content(graph)
    else:
        with pytest.raises(UserError, match=f"{format} cannot hold .*; use "):
            encode(graph, format)


@pytest.mark.parametrize("format", FORMATS)
def test_a_very_deep_tree_survives(format):
    path = nx.path_graph(1200, nx.DiGraph)
    assert written_edges(decode(encode(path, format))) == list(path.edges)


@pytest.mark.parametrize("encoder", [name for name in ENCODERS if name != "tlg_f"])
def test_the_owl_encoders_decode_as_undirected(encoder):
    graph = nx.karate_club_graph()
    graph.add_node(34)
    found = decode(encode(graph, encoder, query=3))
    assert (found.directed, found.num_nodes) == (False, 35)
    assert set(map(frozenset, written_edges(found))) == set(map(frozenset, graph.edges))


TREE = nx.DiGraph([(1, 7), (1, 3), (3, 4), (1, 2), (2, 10)])
WRITTEN = {
    "edge_list": "(1,7)\n(1,3)\n(1,2)\n(3,4)\n(2,10)",
    "adjacency_list": "1: [7,3,2]\n7: []\n3: [4]\n4: []\n2: [10]\n10: []",
    "ascii_tree": "1\n├── 7\n├── 3\n│   └── 4\n└── 2\n    └── 10",
}


@pytest.mark.parametrize("format", WRITTEN)
def test_the_text_of_each_format(format):
    assert encode(TREE, format) == WRITTEN[format]


@given(tree=trees(XML_TEXT.filter(bool)))
def test_graphml_is_what_networkx_reads(tree):
    assert content(decode(encode(nx.parse_graphml(encode(tree, "graphml")), "graphml"))) == content(
        tree
    )


VARIANTS = {
    "edge_list": [
        "(1→7)\n(1→3)\n(1→2)\n(3→4)\n(2→10)",
        "[(1, 7), (1, 3), (1, 2), (3, 4), (2, 10)]",
        '[\n  ["1", "7"],\n  ["1", "3"], ["1", "2"], ["3", "4"], ["2", "10"]\n]',
        "1 -> 7\r\n1 -> 3\r\n1 -> 2\r\n3 -> 4\r\n2 -> 10\r\n",
        "1->7, 1->3, 1->2, 3->4, 2->10",
        "Node 1 -> Node 7\nNode 1 -> Node 3\nNode 1 -> Node 2\nNode 3 -> Node 4\nNode 2 -> Node 10",
        "Root: 1\n(from,to)\n(1,7)\n(1,3)\n(1,2)\n(3,4)\n(2,10)",
        "1 7\n1 3\n1 2\n3\t4\n2 10",
        "1,7\n1,3\n1,2\n3,4\n2,10",
        "- (1, 7)\n- (1, 3)\n- (1, 2)\n- (3, 4)\n- (2, 10)",
        "1. 1-7\n2. 1-3\n3. 1-2\n4. 3-4\n5. 2-10",
        "**Edge list:**\n(1,7) (1,3) (1,2) (3,4) (2,10).",
        "Nodes: 1, 2, 3, 4, 7, 10\nEdges: {(1,7), (1,3), (1,2), (3,4), (2,10)}",
        "Here it is:\n```python\nedges = [(1,7), (1,3), (1,2), (3,4), (2,10)]\n```\nDone.",
    ],
    "adjacency_list": [
        "This is the list:\n1: [7,3,2]\n7: [] # leaf\n3: [4]\n4: (no children)\n2: [10]",
        "adj = {1: [7, 3, 2], 3: [4], 2: [10]}",
        "1:[7, 3, 2]\n3:[4]\n2:[10]",
        "1: 7, 3, 2\n7:\n3: 4\n4: none\n2: 10\n10: -",
        "1: 7 3 2\n3: 4\n2: 10\n7: (none)",
        '{"1": ["7", "3", "2"], "3": ["4"], "2": ["10"], "7": []}',
        "{\n  1: [7, 3, 2],\n  3: [4],\n  2: [10]\n}",
        "1 -> [7, 3, 2]\n3 -> [4]\n2 -> [10]",
        "1 → 7, 3, 2\n3 → 4\n2 → 10",
        "Adjacency List:\n- Node 1: [7, 3, 2]\n- Node 3: [4]\n- Node 2: [10]",
        "Node 1: [Node 7, Node 3, Node 2]\nNode 3: [Node 4]\nNode 2: [Node 10]",
    ],
    "ascii_tree": [
        "1\n|-- 7\n|-- 3\n|   `-- 4\n`-- 2\n    `-- 10",
        "1\n+-- 7\n|\n+-- 3\n|   \\-- 4\n|\n+-- 2\n    '-- 10",
        "  1 (root)\n  ├─7\n  ├─ 3\n  │ └─ 4\n  └─ 2\n    └─ 10",
        "1\n|__ 7\n|__ 3\n|\xa0\xa0 |__ 4\n|__ 2\n    |__ 10",
        "1\n├── 7 (leaf)\n├── 3\n│   ╰── 4\n╰── 2\n    ╰── 10",
        "1\n- 7\n- 3\n-- 4\n- 2\n-- 10",
        "1\n  7\n  3\n    4\n  2\n    10",
        "- 1\n  - 7\n  - 3\n    - 4\n  - 2\n    - 10",
        "╙── 1\n    ├─╼ 7\n    ├─╼ 3\n    │   └─╼ 4\n    └─╼ 2\n        └─╼ 10",
        "```\n1\n├── 7\n├── 3\n│   └── 4\n└── 2\n    └── 10\n```",
    ],
    "graphml": [
        "<graph edgedefault=directed><edge source=1 target=7/><edge source='1' target='3'/>"
        '<!-- <edge source="9" target="8"/> --><edge id="e" target="2" source="1"></edge>'
        "<edge source=3 target=4 /><edge source=2 target=10/>",
    ],
}


@pytest.mark.parametrize(("format", "text"), [(f, t) for f in VARIANTS for t in VARIANTS[f]])
def test_variants_that_models_write(format, text):
    assert read_graph_text(text).format == format
    assert content(decode(text)) == content(decode(WRITTEN["edge_list"]))


@pytest.mark.parametrize(
    "text",
    [
        *("", "hello", "hello world", "I cannot do that.", "Note: see the graph below"),
        *("1 -> 2 -> 3", "(1,2,3)", "(1,2)\n(1,", "(1,2)\nand so on", "1: [2, 3", "<graph/>"),
        "  1\n / \\\n2   3",
        '<!DOCTYPE g [<!ENTITY a "b">]><graph id="g"><node id="&a;"/></graph>',
    ],
)
def test_what_is_no_graph_is_refused(text):
    with pytest.raises(UserError, match="not a graph; give"):
        decode(text)


def test_direction_follows_the_text_unless_it_is_given():
    assert decode("(0,1)").edge_index.tolist() == [[0], [1]]
    assert decode("0: [1]\n1: [0]", directed=False).edge_index.tolist() == [[0, 1], [1, 0]]
    assert not decode('<graph id="g"><edge source="0" target="1"/></graph>').directed


def test_a_whole_reply_decodes_to_its_last_block():
    assert decode("So <graph>(1,2)</graph> or <graph>(b,a)</graph>.").node_names == ["b", "a"]


PAIRS = st.permutations(FORMATS).map(lambda formats: formats[:2])
NUMBERS = st.integers(0, 99).map(str)


@given(trees(), PAIRS)
def test_a_perfect_rewrite_scores_1(tree, formats):
    source, rewritten = (encode(tree, format) for format in formats)
    assert reformulation_score(source, rewritten) == 1
    assert reformulation_score(source, f"<think>So <graph>\n{rewritten}\n</graph></think>") == 1
    assert compare_rewrite(source, rewritten).exact


@pytest.mark.parametrize("format", FORMATS)
@given(tree=trees(NUMBERS))
def test_a_copy_scores_0_however_it_is_spaced_or_ordered(tree, format):
    text = encode(tree, format)
    respaced = "\n\n".join(f" {line} " for line in text.replace(",", " , ").splitlines())
    reordered = encode(make_graph(written_edges(tree)[::-1], tree.node_names, True), format)
    for copy in (text, respaced, reordered):
        assert compare_rewrite(text, copy).similarity == 1
        assert reformulation_score(text, copy) == 0
    assert reformulation_score(text, text, copies="string") == 0
    assert reformulation_score(text, respaced, copies="string") == 1


@given(trees(min_size=3), PAIRS, st.data())
def test_dropping_an_edge_lowers_the_score(tree, formats, data):
    edges = written_edges(tree)
    edges.remove(data.draw(st.sampled_from(edges)))
    assume(formats[1] != "edge_list" or len({v for e in edges for v in e}) == tree.num_nodes)
    rewritten = encode(make_graph(edges, tree.node_names, True), formats[1])
    score = reformulation_score(encode(tree, formats[0]), rewritten)
    assert score == pytest.approx((1 + len(edges) / (len(edges) + 1)) / 2)


def test_the_score_is_the_mean_of_two_jaccard_indices():
    assert reformulation_score("(1,2) (1,3)", "1: [2,4]") == pytest.approx((2 / 4 + 1 / 3) / 2)
    assert reformulation_score("1: [2]", "(2,1)") == 0.5
    assert reformulation_score("1: []", "1") == 1


def test_only_an_exact_rewrite_keeps_the_order_of_children():
    swapped = compare_rewrite("(1,2) (1,3)", "1: [3,2]")
    assert (swapped.score, swapped.exact) == (1, False)


@pytest.mark.parametrize(
    ("reply", "score"),
    [
        ("<graph> 1\n├── 2\n└── 3 </graph>", 1),
        ("<graph>1: [2,3]</graph> I put it between <graph> and </graph>.", 1),
        ("<graph>1: [2,3]</graph><graph></graph>", 0),
        ("<graph>1\n2\n3</graph>", 0),
    ],
)
def test_which_block_counts(reply, score):
    assert reformulation_score("(1,2) (1,3)", reply) == score
