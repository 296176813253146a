import gzip
import json
import logging
import os
from itertools import pairwise
from pathlib import Path

import networkx as nx
import pytest

from graphllm import UserError, read_graph
from graphllm.data.graphs import undirected_edges, written_edges

CSV = 'source,target\n007,NA\nNA,"Café, Inc."\n007,"Café, Inc."\n7,NA\n'
NAMED = {("007", "NA"), ("NA", "Café, Inc."), ("007", "Café, Inc."), ("7", "NA")}
NUMBERED = {("1", "2"), ("2", "30"), ("30", "1")}


def read(content, name="graph.txt", **options):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_graph(name, **options)


def edges(graph):
    return {frozenset(graph.node_names[v] for v in edge) for edge in written_edges(graph)}


@pytest.mark.parametrize(
    "content",
    [
        *(CSV.encode(name) for name in ("utf-8", "utf-8-sig", "utf-16", "cp1252")),
        gzip.compress(CSV.encode(), mtime=0),
        CSV.replace("\n", "\r"),
        CSV.partition("\n")[2],
        CSV + CSV,
        'Links, 2024\n\nWeight;To ; "FROM"\n0,5;NA;007\n;;\n1;Café, Inc.;NA\n'
        "# x\n2;Café, Inc.;007\n3;NA;7",
        "007\tNA\nNA\tCafé, Inc.\n007\tCafé, Inc.\n7\tNA\n",
        '007 NA 1\nNA "Café, Inc." 2\n007  "Café, Inc." 3\n7 NA 4\n',
    ],
    ids=lambda _: "",
)
def test_a_named_edge_list_as_people_save_it(content):
    assert edges(read(content)) == set(map(frozenset, NAMED))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "# FromNodeId\tToNodeId\r\n1\t2\r\n2\t30\r\n30\t1\r\n2\t1\r\n1\t1\r\n"),
        ("a.csv", "My graph\nciting,cited\n1,2\n2,30\n30,1\n"),
        ("a.csv", ",1,2\n,2,30\n,30,1\n"),
        ("a.csv", ",u,v\n0,1,2\n1,2,30\n2,30,1\n"),
        ("a.csv", "# weight,source,target\n5,1,2\n6,2,30\n7,30,1\n"),
        ("a.csv", "source,target,tags\n1,2,x;y\n2,30,x;z\n30,1,y;z\n"),
        ("a.edges", "% weights\n1 2 0,5\n2 30 1,5\n30 1 2,0\n"),
        ("a.edges", "1 2 {'a': 1, 'b': 2}\n2 30 {}\n30 1 {'a': 1, 'b': 3}\n"),
        ("a.net", '*Vertices 3\n3 "30"\n*Edgeslist\n1 2 3\n*Edges\n2 3 0.5\n'),
        (
            "a.json",
            '{"nodes": [{"name": "1"}, {"name": "2"}, {"name": "30"}], '
            '"links": [[0, 1], [1, 2], [2, 0]]}',
        ),
    ],
)
def test_a_numbered_graph_in_other_forms(name, content):
    graph = read(content, name)
    assert (graph.node_names, edges(graph)) == (["1", "2", "30"], set(map(frozenset, NUMBERED)))


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph])
@pytest.mark.parametrize("suffix", ["graphml", "gml", "net", "json"])
def test_what_networkx_writes(suffix, kind):
    graph = kind(sorted(NAMED))
    graph.add_node("alone")
    writers = {"graphml": nx.generate_graphml, "gml": nx.generate_gml, "net": nx.generate_pajek}
    lines = writers.get(suffix, lambda g: [json.dumps(nx.node_link_data(g))])(graph)
    found = read(gzip.compress("\n".join(lines).encode("utf-16")), f"graph.{suffix}.gz")
    assert (found.node_names, found.directed) == (list(graph), graph.is_directed())
    assert edges(found) == set(map(frozenset, NAMED))
    assert found.edge_index.size(1) == (4 if found.directed else 8)


def test_one_line_says_what_was_set_aside(caplog):
    with caplog.at_level(logging.INFO):
        read("%%MatrixMarket matrix coordinate real general\n3 3 3\n1 2 .5\n2 1 1\n3 3 1\n")
    assert caplog.messages == [
        "Read graph.txt as Matrix Market: 3 nodes and 1 undirected edges with weights, 1 missing "
        "or ambiguous. Set aside: 1 self-loops; 1 repeated or reversed edges."
    ]
    assert read("1 2\n2 1\n", directed=True).edge_index.tolist() == [[0, 1], [1, 0]]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no nodes"),
        ("1,2\n2,3\n4\n", "line 3: an edge needs two nodes"),
        ("person,friend\nAda,Ben\nBen,Cem\n", "line 1: person, friend is a header or an edge"),
        ("Ada Ben\nNew York Ada\n", "line 2: it is unclear"),
        ("1 2 0.5\n2 3 4 5\n", "line 2: it is unclear"),
        ("a,b\n#tag,b\n", "line 2: this is a comment or a name"),
        ('a,b\nb,"c\n', "line 2: a quote is out of place"),
        ("1,2\n-,-\n", "line 2: an edge needs two nodes"),
        ("1,2 # first\n2,3\n3,1\n", "would be called '2 # first'"),
        ("1 2\t0.5\n2 3\t0.5\n", "would be called '1 2'"),
        ("a,b,c,d\nb,c\nc,d\n", "line 1: .* c is a third node"),
        ("Friends of the club, 2020\nperson,friend\na,b\nb,c\n", "is a header or an edge"),
        ("1,2\n2.0,3\n", "line 2: 2 and 2.0 may be one node"),
        ('1,1200\n2,1\n"1,200.00",3\n', "line 3: 1200 and 1,200.00 may be one node"),
        ("1,2\n2,1.2E+03\n", "line 2: 1.2E.03 looks like an id that a spreadsheet rounded"),
        ('<?xml version="1.0"?><!DOCTYPE g [<!ENTITY a "b">]><graphml/>', "DOCTYPE"),
        ("<graphml>\n<graph><node id='a'></graph>", "not valid GraphML .*line 2"),
        ('{"nodes": [{"id": 1}], "links": [{"source": 1, "target": 2}]}', "a link names 2"),
        ('{"nodes": [\n,]}', "not valid node-link JSON .*line 2"),
        ("*Vertices 2\n*Edges\n1 3\n", "line 3: 3 is no vertex"),
        ("*Vertices 99999999999\n", "give at most 10,000,000"),
        ("%%MatrixMarket matrix array real general\n90000 90000\n1\n", "more entries than"),
        (b"\x80\x04\x95\x05\x00\x00\x00", "not a text file"),
    ],
)
def test_what_is_ambiguous_or_broken_is_refused(content, cause):
    with pytest.raises(UserError, match=f"graph.txt.*{cause}"):
        read(content)


def test_a_name_is_one_node_throughout_a_long_file():
    names = [*map(str, range(999, 0, -1)), "a rather long name", "999"]
    graph = read("".join(f"{u},{v}\n" for u, v in pairwise(names)))
    assert (graph.num_nodes, edges(graph)) == (1000, set(map(frozenset, pairwise(names))))


def test_ids_as_numpy_and_r_write_them():
    assert read("1.000000000000000000e+00 2.000000000000000000e+00\n").num_nodes == 2
    assert read("from,to\n99999,1e+05\n1e+05,7\n").num_nodes == 3


def test_igraphs_names_are_used():
    graph = nx.Graph([("n0", "n1")])
    nx.set_node_attributes(graph, {"n0": "Ada", "n1": "Ben"}, "name")
    assert read("\n".join(nx.generate_graphml(graph))).node_names == ["Ada", "Ben"]


def test_names_that_look_alike_are_pointed_out(caplog):
    assert read("from,to\nAda,Ben\nADA,Ben\n").num_nodes == 3
    assert "'Ada' and 'ADA' look alike" in caplog.text


@pytest.mark.parametrize("word", ["NA", "NaN", "null"])
def test_a_missing_value_among_numbers_is_a_node_only_if_the_format_is_named(word):
    content = f"from,to\n1,2\n2,{word}\n3,{word}\n"
    with pytest.raises(UserError, match=f"{word} stands among numbers.*format=edges"):
        read(content)
    assert read(content, format="edges").node_names == ["1", "2", word, "3"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("names", ["é è", "Ü1 Ü2", "½ ¼", "ÀÉÎ ÕÜ", "Zoë Al", "O\u2019Neil €"])
def test_a_short_file_keeps_its_names(names, encoding):
    assert read(names.replace(" ", ",").encode(encoding)).node_names == names.split()


def test_the_user_can_say_whether_there_is_a_header():
    text = "person,friend\nAda,Ben\nBen,Cem\n"
    assert [read(text, header=header).num_nodes for header in (True, False)] == [3, 5]


@pytest.mark.parametrize(
    ("name", "counts"),
    {
        "wiki-Vote.txt": (7115, 100_762),
        "ia-enron-only.edges": (143, 623),
        "celegansneural.edges": (297, 2148),
        "openflights_usa.graphml.gz": (546, 2781),
        "karate_club.graphml": (34, 78),
        "lesmis.net": (77, 254),
        "football.gml": (115, 613),
        "polbooks.gml": (105, 441),
        "chesapeake.mtx": (39, 170),
        "karate.json": (34, 78),
    }.items(),
)
def test_published_files(name, counts):
    path = Path(os.environ.get("GRAPHLLM_DATA", "."), "graph_files", name)
    if not path.is_file():
        pytest.skip(f"GRAPHLLM_DATA does not hold graph_files/{name}")
    graph = read_graph(path)
    assert (graph.num_nodes, len(undirected_edges(graph))) == counts
