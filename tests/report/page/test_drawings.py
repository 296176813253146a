"""Drawings, checked on what Chromium has drawn."""

import json
import re
from itertools import combinations, pairwise
from random import Random

import networkx as nx
import pytest

from graphllm import evaluate
from graphllm.report.page.gallery import MOST_BYTES, gallery
from graphllm.report.page.privacy import Redactor
from graphllm.report.page.shipped import preset_names
from tests.support.browser import with_page
from tests.support.builders import rows
from tests.support.folders import instance_row, record_row, write_run

# For each instance, from the browser's own geometry and not from the layout's.
MEASURE = """() => data.instances.map((item) => {
  const body = document.body.appendChild(bodyOf(item, {}));
  const discs = [...body.querySelectorAll(".disc")]
    .map(({ cx, cy, r }) => [cx, cy, r].map((one) => one.baseVal.value));
  const edges = [...body.querySelectorAll("path.edge")];
  // An edge as wide as a node and its outline covers that node's centre if it touches the node.
  for (const edge of edges) edge.style.strokeWidth = 2 * (discs[0][2] + 2);
  const through = edges.filter((edge) => {
    const ends = edge.dataset.ends.split(",").map(Number);
    return discs.some(([x, y], i) => !ends.includes(i) && edge.isPointInStroke(new DOMPoint(x, y)));
  }).length;
  const overlap = discs.some(([x, y, r], i) =>
    discs.slice(0, i).some(([u, v]) => Math.hypot(x - u, y - v) < 2 * r));
  const note = body.querySelector(".note").textContent;
  body.remove();
  return { id: item.id, edges: edges.length, through, overlap, note };
})"""
AS_RGB = """(word) => {
  document.body.style.color = word;
  return getComputedStyle(document.body).color;
}"""
STRAIGHT_EDGES = """() => {
  route = (points, u, v) => ({ from: points[u], control: points[u], to: points[v] });
  data.instances = data.instances.filter((one) => one.id === "i9");
}"""


def row_of(number, graph, **changes):
    names = [str(node) for node in graph]
    edges = [list(edge) for edge in graph.edges]
    drawn = {"num_nodes": len(names), "node_names": names, "edges": edges}
    return instance_row(number, **drawn, directed=graph.is_directed(), **changes)


def page_of(folder, instances, answers=None):
    records = [record_row(one, "a", True) | (answers or {}).get(one["id"], {}) for one in instances]
    return with_page(write_run(folder, instances, records))


def seeded_graph(seed):
    size = Random(seed).randint(8, 30)
    makers = [
        lambda: nx.gnp_random_graph(size, 0.2, seed),
        lambda: nx.barabasi_albert_graph(size, 4, seed),
        lambda: nx.barabasi_albert_graph(size, 2, seed),
        lambda: nx.watts_strogatz_graph(size, 4, 0.2, seed),
        lambda: nx.gnp_random_graph(size, 0.12, seed, directed=True),
        lambda: nx.bfs_tree(nx.barabasi_albert_graph(size, 1, seed), 0),
        lambda: nx.convert_node_labels_to_integers(nx.grid_2d_graph(size // 5 + 1, 4)),
        lambda: nx.path_graph(size),
        lambda: nx.gnp_random_graph(size, 0.05, seed),
        lambda: nx.gnp_random_graph(size, 0.6, seed),
    ]
    graph = makers[seed % len(makers)]()
    ordered = graph.__class__()
    ordered.add_nodes_from(sorted(graph))
    ordered.add_edges_from(graph.edges)
    return ordered


def ends(page, selector):
    found = page.locator(f".canvas {selector}").evaluate_all("all => all.map(e => e.dataset.ends)")
    return [tuple(map(int, one.split(","))) for one in found]


def by_node(page, selector, read="one.textContent"):
    script = f"all => all.map(one => [one.parentNode.dataset.node, {read}])"
    return {int(k): v for k, v in page.locator(f".node > {selector}").evaluate_all(script)}


def test_no_edge_passes_through_a_node_in_100_seeded_graphs(visit):
    graphs = {f"i{seed}": seeded_graph(seed) for seed in range(100)}
    page = visit(page_of("run", [row_of(n, graph) for n, graph in enumerate(graphs.values())]))
    found = page.evaluate(MEASURE)
    assert {one["id"]: one["edges"] for one in found} == {
        name: graph.number_of_edges() for name, graph in graphs.items()
    }
    assert [one for one in found if one["through"] or one["overlap"]] == []
    for one in found:
        graph = graphs[one["id"]]
        assert ("too dense" in one["note"]) == (one["edges"] > 3 * len(graph)), one

    # The measure does see an edge that passes through a node.
    page.evaluate(STRAIGHT_EDGES)
    assert any(one["through"] for one in page.evaluate(MEASURE))


@pytest.mark.parametrize(
    ("size", "why"), [(30, "to read every edge"), (70, "to draw all its edges")]
)
def test_a_dense_graph_says_so_and_shows_one_nodes_edges(visit, size, why):
    page = visit(page_of("run", [row_of(0, nx.complete_graph(size))]), "#instance=i0")
    assert f"too dense {why}. Pick a node" in page.inner_text(".note")
    page.select_option(".pick", "4")
    assert sorted(ends(page, ".edge")) == [e for e in combinations(range(size), 2) if 4 in e]
    assert f"4: {size - 1} edges, to 0, to 1, to 2, to 3, to 5," in page.inner_text(".note")
    page.click(".node[data-node='7'] .disc", force=True)
    assert all(7 in edge for edge in ends(page, ".edge"))


def test_a_graph_that_is_too_large_is_not_drawn(visit):
    page = visit(page_of("run", [row_of(0, nx.path_graph(301))]), "#instance=i0")
    assert "too large to draw" in page.inner_text(".body")


@pytest.fixture(scope="module")
def answered(tmp_path_factory):
    """Made-up answers on the graph 0-1-2-3-4 with the chord 0-2, and on a tree."""
    graph, weights = nx.Graph([(0, 1), (1, 2), (2, 3), (3, 4), (0, 2)]), [11, 12, 13, 14, 15]
    classes = ["Case Based", None, "Theory", "Theory", None]
    tree = instance_row(3, num_nodes=6, node_names=list("abcdef"), directed=True, task="preorder")
    tree |= {"edges": [[2, 5], [2, 0], [5, 4], [2, 3], [5, 1]], "gold": [2, 5, 4, 1, 0, 3]}
    instances = [
        row_of(0, graph, task="route", query=[0, 4], gold=[0, 2, 3, 4], weights=weights),
        row_of(1, graph, task="max_clique", gold=[0, 1, 2], answer_type="node_set"),
        row_of(2, graph, task="coloring", gold=[0, 1, 2, 0, 1], answer_type="assignment"),
        tree,
        row_of(4, graph, task="bridges", gold=[[2, 3], [3, 4]], answer_type="edge_set"),
    ]
    for one in instances:
        del one["options"]
    given = [[0, 1, 3, 4, -1], [2, 3], [0, 1, 0, 1, 2], [2, 0, 3, 5, 4, 1], [[0, 1], [3, 4]]]
    answers = {f"i{n}": {"prediction": one, "outcome": "wrong"} for n, one in enumerate(given)}
    instances.append(row_of(5, graph, visible_classes=classes))
    return page_of(tmp_path_factory.mktemp("answered") / "run", instances, answers)


def test_a_path_is_drawn_with_its_weights_and_its_false_edge(answered, visit):
    page = visit(answered, "#instance=i0")
    page.wait_for_selector(".canvas svg")
    assert ends(page, "path.gold") == [(0, 2), (2, 3), (3, 4)]
    assert (ends(page, "path.answer"), ends(page, ".fault")) == ([(0, 1), (3, 4)], [(1, 3)])
    written = dict(
        zip(ends(page, ".weight"), page.locator(".weight").all_text_contents(), strict=True)
    )
    assert written == {(0, 1): "11", (0, 2): "12", (1, 2): "13", (2, 3): "14", (3, 4): "15"}
    assert by_node(page, ".role") == {0: "1st target", 4: "2nd target"}


def test_sets_colourings_and_classes_are_on_the_graph(answered, visit):
    def shown(name):
        page = visit(answered, f"#instance={name}")
        page.wait_for_selector(".canvas svg")
        return page

    page = shown("i1")
    assert (list(by_node(page, ".gold")), list(by_node(page, ".answer"))) == ([0, 1, 2], [2, 3])
    assert ends(shown("i2"), ".fault") == [(0, 2)]
    page = shown("i4")
    assert (ends(page, "path.gold"), ends(page, "path.answer")) == (
        [(2, 3), (3, 4)],
        [(0, 1), (3, 4)],
    )
    page = shown("i5")
    assert by_node(page, ".caption") == {0: "CB", 2: "Th", 3: "Th"}
    assert "Theory: 2, 3" in page.inner_text(".drawing .legend")


def test_a_tree_has_its_root_on_top_and_its_children_in_order(answered, visit):
    page = visit(answered, "#instance=i3")
    page.wait_for_selector(".canvas svg")
    assert by_node(page, ".role")[2] == "root"
    x, y = (by_node(page, ".disc", f"one.c{axis}.baseVal.value") for axis in "xy")
    assert y[2] < y[5] == y[0] == y[3] < y[4] == y[1]
    assert all(x[u] < x[v] for children in ([5, 0, 3], [4, 1]) for u, v in pairwise(children))
    assert by_node(page, ".badge.of-gold") == {2: "1", 5: "2", 4: "3", 1: "4", 0: "5", 3: "6"}
    assert by_node(page, ".badge.of-answer")[5] == "4"


def test_colours_and_names_are_those_of_each_arms_prompt(visit):
    arms = {"near": {"encoder": "c_owl", "hops": 1}, "shots": {"encoder": "cl_owl", "shots": 1}}
    settings = {"limit": 1, **{f"arms.{name}": arm for name, arm in arms.items()}}
    encoders = ["cl_owl", "placebo", "tlg_f"]
    evaluate(encoder=encoders, baseline=[], llm=json.dumps, settings=settings, run_dir="run")
    [instance] = rows("run/instances.jsonl")
    prompts = {row["arm"]: row["prompt"][-1]["content"] for row in rows("run/records.jsonl")}
    page = visit("run", f"#instance={instance['id']}")

    seen = []
    for arm, label in [("cl_owl", "CL-OWL"), ("placebo", "Placebo"), *zip(arms, arms, strict=True)]:
        page.select_option(".shown", label=label)
        words = re.findall(r"Color\((\d+)\):(\w+)", prompts[arm].rpartition("«COLORS»\n")[2])
        expected = {
            instance["node_names"].index(v): page.evaluate(AS_RGB, word) for v, word in words
        }
        fills = by_node(page, ".disc", "one.style.fill")
        assert {node: fill for node, fill in fills.items() if fill} == expected
        seen.append(expected)
    assert seen[0] != seen[1]
    assert 0 < len(seen[2]) < len(seen[0]) == instance["num_nodes"]

    page.select_option(".shown", label="TLG-F")
    people = re.search(r"Nodes: (.*)", prompts["tlg_f"])[1].split(", ")
    titles = by_node(page, "title")
    assert [re.search(r"in the prompt (\w+)", title)[1] for title in titles.values()] == people


def test_colours_are_read_from_every_shipped_wording():
    wordings = preset_names("prompt")
    settings = {"limit": 1, "shots": 1, "wordings": [one for one in wordings if one != "regraph"]}
    results = evaluate(encoder="cl_owl", baseline=[], llm=json.dumps, settings=settings)
    [item] = gallery(results, Redactor([]), MOST_BYTES)
    read = [(reply["colors"], reply["labels"]) for reply in item["replies"]]
    assert len(read) == len(wordings) - 1
    assert all(one == read[0] for one in read)
    assert None not in read[0][0]
