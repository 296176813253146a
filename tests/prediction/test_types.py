import json
import os
import re
from pathlib import Path

import networkx as nx
import pytest

from graphllm import Encoder, UserError, decode, encode, read_graph
from graphllm.encoders.composed import ComposedEncoder
from graphllm.encoders.parts.layouts import LAYOUTS
from graphllm.tasks.instance import Instance
from graphllm.tasks.workload import Workload
from tests.support import builders

TRIPLES = {
    ("cat", "eats", "mouse"),
    ("cat", "chases", "mouse"),
    ("mouse", "fears", "cat"),
    ("cat", "knows", "dog"),
    ("dog", "knows", "cat"),
    ("dog", "eats", "bone"),
    ("owl", "eats", "mouse"),
}


class Count(Encoder):
    def write(self, graph, wording):
        return f"{graph.num_nodes} nodes"


def written(rows, separator="\t"):
    Path("kg.txt").write_text("".join(separator.join(row) + "\n" for row in rows))
    return "kg.txt"


def triples_in(text):
    found = set()
    for u, back, v, names in re.findall(r"(?m)^(\S+) (<?)-> (\S+): (.+)$", text):
        for name in names.split(", "):
            found |= {(u, name, v), (v, name, u)} if back else {(u, name, v)}
    return found


def among(triples, names):
    return {(u, name, v) for u, name, v in triples if {u, v} <= set(names) and u != v}


@pytest.mark.parametrize("directed", [False, True])
def test_every_encoder_shows_every_relation_with_its_direction(directed):
    graph = read_graph(written(sorted(TRIPLES)), directed=directed)
    layouts = [name for name in LAYOUTS if name not in ("ascii_tree", "triples")]
    composed = [ComposedEncoder(layout=layout, order="degree") for layout in layouts]
    for encoder in ["cl_owl", "no_wl", "edge_list", "graphml", Count(), *composed]:
        assert triples_in(encode(graph, encoder)) == TRIPLES
        near = encode(graph, encoder, query="dog", hops=1)
        assert triples_in(near) == among(TRIPLES, ["dog", "cat", "bone"])
    assert set(decode(encode(graph, "cl_owl")).node_names) == set(graph.node_names)


def test_types_follow_the_encoders_names_and_order():
    graph = nx.MultiGraph([("a", "b", {"edge_type_name": name}) for name in ("x", "y, z")])
    graph.add_edge("b", "c", edge_type_name="x")
    nx.set_node_attributes(graph, {"a": "N", "b": "C"}, "node_type_name")
    assert encode(graph, "tlg_a").endswith(
        '«NODE_TYPES»\nType(0):N, Type(1):C\n«EDGE_TYPES»\n0 <-> 1: x, "y, z"\n1 <-> 2: x'
    )
    assert "«NODE_TYPES»\nType(b):C, Type(a):N\n«EDGE_TYPES»\nb <-> " in encode(
        graph, "composed", order="degree"
    )


@pytest.mark.parametrize("whole", [False, True])
def test_relations_survive_samples_variants_and_rows(whole):
    settings = {"sizes": [4], "per_size": 3, "whole": whole, "directed": whole or None}
    data = builders.source("file", path=written(sorted(TRIPLES)), **settings)
    work = Workload(data, {"node_degree": builders.task("node_degree")}, variants=2)
    texts = builders.user_texts(work, "composed")
    for instance, text in zip(work.all_instances(), texts, strict=True):
        expected = among(TRIPLES, instance.graph.node_names)
        stored = Instance.from_row(json.loads(json.dumps(instance.to_row())))
        assert "«EDGE_TYPES» gives" in text
        assert triples_in(text) == triples_in(encode(stored.graph)) == expected != set()


@pytest.mark.parametrize(
    ("header", "order", "separator", "options"),
    [
        (["head", "relation", "tail"], (0, 1, 2), ",", {}),
        (["head", "tail", "relation"], (0, 2, 1), ";", {}),
        (["source", "target", "kind"], (0, 2, 1), ",", {"relation": "kind"}),
        (None, (0, 2, 1), " ", {"relation": 2}),
        (None, (0, 1, 2), " ", {"relation": 1}),
        (None, (0, 1, 2), " ", {"columns": [0, 2]}),
    ],
)
def test_the_relations_column_is_found_or_named(header, order, separator, options):
    rows = [[row[column] for column in order] for row in sorted(TRIPLES)]
    path = written([header, *rows] if header else rows, separator)
    assert triples_in(encode(read_graph(path, **options))) == TRIPLES
    assert "TYPES" not in encode(read_graph(path, columns=[0, order.index(2)], relation=False))


def test_an_edge_attribute_gives_types_only_when_named():
    nx.write_graphml(nx.Graph([("a", "b", {"bond": "double"})]), "g.graphml")
    assert "TYPES" not in encode(read_graph("g.graphml"))
    assert "a <-> b: double" in encode(read_graph("g.graphml", relation="bond"))
    with pytest.raises(UserError, match=r"relation=bnd is no edge attribute.*bond"):
        read_graph("g.graphml", relation="bnd")
    with pytest.raises(UserError, match="relation=5 is no column"):
        read_graph(written(sorted(TRIPLES)), relation=5)


def test_a_sample_of_umls_shows_its_relations():
    path = Path(os.environ.get("GRAPHLLM_DATA", ""), "kg/umls/train.txt")
    if not path.is_file():
        pytest.skip("GRAPHLLM_DATA does not hold kg/umls")
    triples = {tuple(line.split("\t")) for line in path.read_text().splitlines()}
    work = builders.workload(builders.source("file", path=str(path), per_size=2), "node_degree")
    for instance, text in zip(
        work.all_instances(), builders.user_texts(work, "cl_owl"), strict=True
    ):
        assert triples_in(text) == among(triples, instance.graph.node_names) != set()
