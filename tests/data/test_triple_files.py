from pathlib import Path

import pytest

from graphllm import UserError, encode, read_graph
from tests.support.knowledge import triples_in

NTRIPLES = """<http://x.org/a> <http://x.org/p#near> <http://x.org/b> .
<http://x.org/a> <http://x.org/p#label> "Old Mill"@en .
<http://x.org/b> <http://x.org/p#label> "b" .
_:k9 <http://x.org/p#near> <http://y.org/a> .
"""
TURTLE = """@prefix x: <http://x.org/> .
@prefix p: <http://x.org/p#> .
x:a p:near x:b ; p:label "Old Mill"@en .
x:b p:label "b" .
[] p:near <http://y.org/a> .
"""


def triples(name, **options):
    graph = read_graph(name, multigraph=True, **options)
    return triples_in(encode(graph, "composed", layout="triples"))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("g.nt", NTRIPLES),
        ("g.ttl", TURTLE),
        ("g.ttl", NTRIPLES),
        ("g.txt", NTRIPLES),
        ("g.txt", TURTLE),
    ],
)
def test_rdf_has_short_names_that_stay_apart(name, text):
    Path(name).write_text(text)
    assert triples(name) == [
        ("http://x.org/a", "near", "b"),
        ("http://x.org/a", "label", "Old Mill"),
        ("b", "label", '"b"'),
        ("_:b0", "near", "http://y.org/a"),
    ]


def test_rdf_that_cannot_be_read_is_named():
    Path("g.nt").write_text(NTRIPLES)
    with pytest.raises(UserError, match="N-Triples"):
        read_graph("g.nt", columns=[0, 2])
    Path("g.ttl").write_text(TURTLE[:-4])
    with pytest.raises(UserError, match="not valid Turtle"):
        read_graph("g.ttl")


def test_openkes_ids_with_and_without_their_names():
    Path("train2id.txt").write_text("3\n0 1 0\n1 2 1\n2 2 0\n")
    assert triples("train2id.txt") == [("0", "0", "1"), ("1", "1", "2"), ("2", "0", "2")]
    assert read_graph("train2id.txt", columns=[0, 1], relation=2).num_nodes == 3
    Path("entity2id.txt").write_text("3\nbarn owl\t0\nvole\t1\nseed\t2\n")
    Path("relation2id.txt").write_text("2\nhunts 0\neats 1\n")
    assert triples("train2id.txt")[:2] == [("barn owl", "hunts", "vole"), ("vole", "eats", "seed")]
    Path("train2id.txt").write_text("4\n0 1 0\n1 2 1\n")
    with pytest.raises(UserError, match="announces 4 triples, and has 2"):
        read_graph("train2id.txt")


def test_a_relation_in_the_last_column_is_not_taken_for_a_tail():
    Path("g.csv").write_text("ann,bo,knows\nbo,cy,knows\ncy,di,likes\n")
    assert triples("g.csv", relation=2)[0] == ("ann", "knows", "bo")
    assert read_graph("g.csv", multigraph=True).node_names == ["ann", "bo", "cy", "di"]
