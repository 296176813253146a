import math
from pathlib import Path

import networkx as nx
import pytest

from graphllm import UserError, read_graph
from graphllm.data.files.source import FileGraph
from graphllm.data.graphs import written_edges, written_weights

PATH = nx.Graph([("a", "b", {"weight": 2, "km": 7}), ("b", "c", {"weight": 0.5, "km": 8})])


def weights(content, **options):
    Path("graph.txt").write_text(content)
    return written_weights(read_graph("graph.txt", **options))


def source(content, **settings):
    Path("graph.txt").write_text(content)
    shares = {"train_share": 0, "val_share": 0}
    return FileGraph(name="file", sizes=[3], per_size=2, path="graph.txt", **shares, **settings)


@pytest.mark.parametrize(
    "content",
    [
        "a b 2\nb c .5\nb a 2.0\nc c x\n",
        "1\t2\t2\t1700000000\n2\t3\t5e-1\t1700000001\n",
        "Weight;from;to\n2;a;b\n0,5;b;c\n",
        "person,friend,weight\na,b,2\nb,c,0.5\n",
        "a -> b 2\nb -> c 0.5\n",
        "a b {'km': 7, 'weight': np.float64(2.0)}\nb c {'weight': 0.5}\n",
        "0 2 0\n2 0 0.5\n0 0.5 0\n",
        "%%MatrixMarket matrix coordinate real symmetric\n3 3 2\n2 1 2\n3 2 .5\n",
        '{"links": [{"source": 1, "target": 2, "weight": 2}, {"source": 2, "target": 3, '
        '"weight": "0.5"}]}',
        "graph [ node [ id 0 ] node [ id 1 ] node [ id 2 ] edge [ source 0 target 1 weight 2 ] "
        "edge [ source 1 target 2 weight 5e-1 ] ]",
        *("\n".join(lines(PATH)) for lines in (nx.generate_graphml, nx.generate_gexf)),
        "\n".join(
            nx.generate_pajek(nx.Graph([("a", "b", {"weight": 2}), ("b", "c", {"weight": 0.5})]))
        ),
    ],
    ids=lambda _: "",
)
def test_weights_are_found(content):
    assert weights(content) == [2, 0.5]
    source(content).check_weights()


@pytest.mark.parametrize(
    ("content", "weight"),
    [
        ("from,to,weight,km\na,b,2,7\nb,c,1,8\n", "km"),
        ("u,v,km\na,b,7\nb,c,8\n", "km"),
        ("a,b,2,7\nb,c,1,8\n", 3),
        *(("\n".join(lines(PATH)), "km") for lines in (nx.generate_edgelist, nx.generate_gml)),
        ("\n".join(nx.generate_gexf(PATH)), "km"),
    ],
)
def test_the_user_names_the_weights(content, weight):
    assert weights(content, weight=weight) == [7, 8]
    with pytest.raises(UserError, match="weight=9 is no"):
        weights(content, weight=9, header=content[0] in "fu")


def test_an_undirected_file_read_as_directed_has_each_weight_both_ways():
    assert weights("\n".join(nx.generate_gml(PATH)), directed=True) == [2, 0.5, 2, 0.5]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("a,b,2\nb,c,\n", "line 2: the edge from b to c has no weight"),
        ("a b 2\nb c\n", "line 2: the edge from b to c has no weight"),
        ("from,to,weight\na,b,2\n\nb,c,heavy\n", "line 4: .* the weight 'heavy'"),
        ("from,to,weight\na,b,2\nb,c,1,5\n", "line 3: .* the weight '1 5'"),
        ("a b 2\nb c inf\n", "line 2: .* give a finite number"),
        ("a;b;2\nb;c;1,200\n", "line 2: the weight 1,200 may hold thousands or decimals"),
        ("a,b,2\nb,c,1\nb,c,3\n", "line 3: .* two weights, 1 and 3; keep one.$"),
        ("a,b,2\nb,c,1\nc,b,3\n", "line 3: .* two weights, .* data.directed=true"),
    ],
)
def test_a_bad_weight_stops_only_a_task_that_needs_it(content, cause):
    first, second = weights(content)
    assert (first, math.isnan(second)) == (2, True)
    assert len(list(source(content).draw("test", [3], 2))) == 2
    with pytest.raises(UserError, match=f"graph.txt, {cause}"):
        source(content).check_weights()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("a,b,2\nb,c,-1\n", "line 2: .* negative weight -1"),
        ("from,to,year\na,b,1999\nb,c,2001\n", "no column or attribute is called weight"),
    ],
)
def test_weights_that_no_task_can_use(content, cause):
    with pytest.raises(UserError, match=cause):
        source(content).check_weights()


@pytest.mark.parametrize(
    "settings", [{}, {"directed_samples": True}, {"whole": True}, {"whole": True, "directed": True}]
)
def test_samples_keep_their_weights(settings):
    wanted = {"ab": 2, "bc": 0.5, "cd": 3, "ad": 4}
    content = "".join(f"{u},{v},{weight}\n" for (u, v), weight in wanted.items())
    for sample in source(content, **settings).draw("test", [3], 2):
        names = sample.graph.node_names
        edges = ["".join(sorted(names[v] for v in edge)) for edge in written_edges(sample.graph)]
        assert written_weights(sample.graph) == [wanted[edge] for edge in edges]


def test_a_direction_that_samples_would_drop_is_refused():
    with pytest.raises(UserError, match=r"data\.directed_samples=true"):
        source("a,b,2\nb,c,3\n", directed=True).load()


def test_directed_samples_keep_both_arcs_and_their_weights():
    directed = source("a,b,2\nb,a,3\nc,b,4\n", directed_samples=True)
    directed.check_weights()
    graph = next(directed.draw("test", [3], 1)).graph
    arcs = [graph.node_names[u] + graph.node_names[v] for u, v in written_edges(graph)]
    assert dict(zip(arcs, written_weights(graph), strict=True)) == {"ab": 2, "ba": 3, "cb": 4}
