"""Files that have two cells a line and are no plain edge list, and formats with a name."""

from pathlib import Path

import pytest

from graphllm import UserError, read_graph
from graphllm.data.files.source import FileGraph
from graphllm.data.graphs import written_edges
from tests.support.advice import advised_options

GRAPHML = '<graphml xmlns="http://graphml.graphdrawing.org/xmlns"><graph edgedefault="{}">{}'
GRAPHML += "</graph></graphml>"
GEXF = '<gexf xmlns="http://gexf.net/1.3" version="1.3"><graph><nodes><node id="0" label="a"/>'
GEXF += '<node id="1" label="b"/><node id="2" label="c"/></nodes><edges>{}</edges></graph></gexf>'
PAJEK = "*Vertices 3\n1 a\n2 b\n3 c\n"


def read(content, **options):
    Path("graph.txt").write_text(content, encoding="utf-8")
    return read_graph("graph.txt", **options)


def described(graph):
    """The edges as `a-b` or `a>b`, and then the nodes that have none."""
    edges = written_edges(graph)
    mark, names = ">" if graph.directed else "-", graph.node_names
    alone = [name for node, name in enumerate(names) if not any(node in edge for edge in edges)]
    return " ".join([*(names[u] + mark + names[v] for u, v in edges), *alone])


@pytest.mark.parametrize(
    ("content", "graph"),
    [
        ("0,1,1\n1,0,0\n1,0,0\n", "0-1 0-2"),
        (",a,b,c\na,0.0,1.0,0.0\nb,1.0,0.0,0.0\nc,0.0,0.0,0.0\n", "a-b c"),
        ("My matrix\n;c;a;b\na;;;0,5\nb;2;0,5;\nc;;;2\n", "a-b b-c"),
        ('"a" "b" "c"\n"a" 0 1 0\n"b" 1 0 1\n"c" 0 1 0\n', "a-b b-c"),
        ("False,True,False\nTrue,False,True\nFalse,True,False\n", "0-1 1-2"),
        ("b,,a,c\n1,a,0,0\n0,b,1,1\n1,c,0,0\n", "a-b b-c"),
        ("a b c\nb\nc\nd\n", "a-b a-c d"),
        ("0: 1, 2\n1: [2]\n", "0-1 0-2 1-2"),
        ("a\teats\tb\nb\teats\tc\na\tsees\tc\n", "a-b b-c a-c"),
        ("head,relation,tail\na,in,b\nb,in,c\n", "a-b b-c"),
        (":START_ID(P),:TYPE,:END_ID(P)\na,IN,b\nb,IN,c\n", "a-b b-c"),
        ("_id,_labels,_start,_end,_type\n0,:P,,,\n1,:P,,,\n,,0,1,IN\n", "0-1"),
        ("neck,head\nhead,tail\nneck,tail\n", "neck-head head-tail neck-tail"),
        ("Source Target Type\na b Directed\nb c Directed\n", "a-b b-c"),
        ('"from" "to"\n"1" "a" "b"\n"2" "b" "c"\n', "a-b b-c"),
        ("1 -> 2\n1 -> 3\n", "1>2 1>3"),
        ("a <- b\nb <- c\n", "b>a c>b"),
        ("a -- b\nb -- c\n", "a-b b-c"),
        ("New York->Rome;\nRome->Oslo;\n", "New York>Rome Rome>Oslo"),
        ("(0, 0) (1, 0) {}\n(0, 0) (0, 1) {}\n", "(0, 0)-(1, 0) (0, 0)-(0, 1)"),
        ("% bip unweighted\n% 3 2 2\n1 1\n1 2\n2 2\n", "L1-R1 L1-R2 L2-R2"),
        ("#a,#b\n#b,#c\nd,#c\n", "#a-#b #b-#c d-#c"),
        ("#nodes 3\n#1 3\n1 2\n2 3\n", "1-2 2-3"),
        ("0,1,friend\n1,2,foe\n", "0-1 1-2"),
        ("1 2 3\n2 3 4\n3 4 5\n", "1-2 2-3 3-4"),
        ("ada,tea,likes\nben,tea,likes\nben,jam,likes\n", "ada-tea ben-tea ben-jam"),
        ("1 a b\n2 c\n3 d\n#\n1 2 knows\n", "a b-c d"),
        (GEXF.format('<edge source="0" target="1"/>'), "a-b c"),
        (
            GEXF.format(
                '<edge source="0" target="1" type="directed"/><edge source="1" target="2"/>'
            ),
            "a>b b>c c>b",
        ),
        (
            GRAPHML.format(
                "directed",
                '<edge source="a" target="b"/><edge source="b" target="c" directed="false"/>',
            ),
            "a>b b>c c>b",
        ),
        (GRAPHML.format("directed", '<node id="a"><data key="labels">:P</data></node>'), "a"),
        ("graph [ node [ id 0 x -Inf ] node [ id 1 x NaN ] edge [ source 0 target 1 ] ]", "0-1"),
        (PAJEK + "*Matrix\n0 1 0\n0 0 1\n0 0 0\n", "a>b b>c"),
        (PAJEK + "*Matrix\n0 1 0\n1 0 0\n0 0 0\n*Partition\n*Vertices 3\n1\n1\n2\n", "a-b c"),
        (PAJEK.replace("3\n", "3 1\n", 1) + "*Matrix\n1 1\n", "a-b a-c"),
    ],
)
def test_a_file_with_one_reading_is_read(content, graph):
    assert described(read(content)) == graph


@pytest.mark.parametrize(
    ("content", "seems", "graph"),
    [
        ("a likes b\nc likes d\n", "triples", "a-b c-d"),
        ("e1,r,e2\na,in,b\nb,in,c\n", "triples", "a-b b-c"),
        ("<a> <p> <b> .\n<b> <p> <c> .\n", "triples", "<a>-<b> <b>-<c>"),
        ("1,in,2\n2,in,3\n", "triples", "1-2 2-3"),
        ("0 1 2 3\n1 2 3 0\n", "an edge_index", "0-1 1-2 2-3 3-0"),
        ("source,0,1,2\ntarget,1,2,0\n", "an edge_index", "0-1 1-2 2-0"),
        ("0,1,2,3\n1,2\n3,4,5\n", "an adjacency list", "0-1 0-2 0-3 1-2 3-4 3-5"),
        ("0,1,2,3\n1,2,,\n3,4,5,\n", "an adjacency list", "0-1 0-2 0-3 1-2 3-4 3-5"),
        ("0 1 2\n1 2 3\n2 3 0\n3 0 1\n", "an adjacency list", "0-1 0-2 1-2 1-3 2-3 3-0"),
        ("a: b, c\nb: c\n", "an adjacency list", "a-b a-c b-c"),
        ("0 -> 1 2\n1 -> 2\n", "an adjacency list", "0>1 0>2 1>2"),
        ('node,neighbors\n0,"1,2"\n1,2\n', "an adjacency list", "0-1 0-2 1-2"),
        ("a,\"['b', 'c']\"\nb,\"['c']\"\n", "an adjacency list", "a-b a-c b-c"),
        ("0,a,b\n1,b,c\n", "row numbers", "a-b b-c"),
        ("0 2.5\n2.5 0\n", "a matrix", "0-1"),
        ("#a,b\nb,c\n", "a comment or a name", "#a-b b-c"),
        ("a b friend\nb c friend\n", "which of 3 words", "a-b b-c"),
        ("0,1\na,b\nb,c\n", "a header or an edge", "a-b b-c"),
    ],
)
def test_a_refusal_names_the_setting_that_reads_the_file(content, seems, graph):
    with pytest.raises(UserError, match=f"graph.txt, line .*{seems}") as refusal:
        read(content)
    assert described(read(content, **advised_options(refusal.value))) == graph


@pytest.mark.parametrize(
    ("content", "seems"),
    [
        ("digraph steps {\n  a -> b;\n}\n", "DOT"),
        ("graph {\ngraph [x=1]\na -- b\n}\n", "DOT"),
        ("p edge 2 1\ne 1 2\n", "DIMACS"),
        ("a -> b -> c\nc -> d\n", "a list of arrows"),
        ("(1, 2)\n(2, 3)\n", "a list of tuples"),
        ("(0, 0),(1, 0)\n(0, 0),(0, 1)\n", "tuples"),
        (",x,y,z\na,1,0,1\nb,0,1,1\n", "a matrix that is not square"),
        (",0,1,2\n0,0,1,1\n1,1,0,#REF!\n2,1,1,0\n", "a matrix; .* '#REF!' on line 3"),
        ("id,name,age\n1,Ada,30\n2,Ben,40\n", "a table of nodes"),
        ("0.1,0.5\n0.3,0.7\n0.9,0.2\n", "a table of measurements"),
    ],
)
def test_what_no_setting_reads_is_named(content, seems):
    with pytest.raises(UserError, match=f"seems to be .*{seems}"):
        read(content)


def test_a_long_adjacency_list_is_known_by_its_last_row():
    rows = [f"{node} {node + 1}" for node in range(900)]
    graph = read("\n".join([*rows, "900 0 1 2", "901"]))
    assert (graph.num_nodes, len(written_edges(graph))) == (902, 903)


def test_the_user_picks_columns_by_title_or_number():
    text = "year,Cited,citing\n2001,a,b\n2002,b,c\n"
    for options in ({"columns": ["citing", "cited"]}, {"columns": (2, 1), "header": True}):
        assert described(read(text, directed=True, **options)) == "b>a c>b"
    source = FileGraph(name="file", sizes=[2], per_size=1, path="graph.txt", columns=["citing", 1])
    assert source.graph.node_names == ["b", "a", "c"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"format": "matrx"}, "did you mean matrix"),
        ({"format": "matrix"}, "no square of numbers"),
        ({"format": "GraphML"}, "not valid GraphML"),
        ({"columns": ["from", "too"]}, "no header names the columns from and too"),
        ({"columns": [0, 0]}, "does not name two columns"),
        ({"columns": "ab"}, "does not name two columns"),
        ({"columns": [0, 5]}, "no column 5"),
        ({"columns": [0, 1], "format": "gml"}, "is for edge lists"),
    ],
)
def test_a_setting_that_does_not_fit_is_refused(options, cause):
    with pytest.raises(UserError, match=cause):
        read("from,to\na,b\nb,c\n", **options)


def test_classes_that_look_alike_are_pointed_out(caplog):
    read("from,to\n#a,b\nb,#a\n")
    Path("classes.csv").write_text("b,Sales team\n#a,Sales\u00a0team\n", encoding="utf-8")
    source = FileGraph(name="f", sizes=[2], per_size=1, path="graph.txt", class_file="classes.csv")
    assert source.graph.y.tolist() == [1, 0]
    assert "look alike, and are two classes" in caplog.text
