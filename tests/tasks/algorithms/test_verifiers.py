"""The verifiers of the tasks with many right answers accept what brute force does, and no more."""

from itertools import chain, combinations, permutations, product
from random import Random

import networkx as nx
import pytest

from graphllm.core.errors import UserError
from graphllm.data.graphs import make_graph
from graphllm.data.source import Sample
from graphllm.tasks.answer import NO_SOLUTION
from graphllm.tasks.base import as_task, kind_of
from graphllm.tasks.grading import grade_answer, score
from graphllm.tasks.instance import Instance
from tests.support.brute_force import VALID_ANSWERS, best, subsets


def posed(name, graph, query=()):
    task, weights = as_task(name), [w for _, _, w in graph.edges(data="weight")]
    names, weights = [str(v) for v in range(len(graph))], None if None in weights else weights
    data = make_graph(graph.edges, names, graph.is_directed(), weights)
    question = task.pose_about(
        Sample(graph=data, split="test", size=len(graph), index=0), list(query)
    )
    gold = kind_of(task).to_json(question.gold)
    labels = dict.fromkeys(["id", "dataset", "graph_id", "split"], "")
    return Instance(
        **labels, task=name, graph=data, size=0, query=list(query), gold=gold, posed_by=task
    )


def small_graphs(name):
    """All graphs up to 4 nodes, a sample of those with 5, and random directed ones."""
    rng, atlas = Random(name), [nx.graph_atlas(i) for i in range(1, 53)]
    graphs = [*atlas[:18], *rng.sample(atlas[18:], 10)]
    sizes = [2, 3, 3, 3, *[4] * 10, 5, 5, 5, 5]
    graphs += [nx.gnp_random_graph(n, rng.uniform(0.3, 0.9), rng, directed=True) for n in sizes]
    for place, graph in enumerate(graphs):
        if name == "topological_order":
            edges, graph = graph.edges, nx.empty_graph(len(graph), nx.DiGraph)
            graph.add_edges_from(map(sorted, edges))
        number = rng.sample(range(len(graph)), len(graph))
        graph = nx.relabel_nodes(graph, dict(enumerate(number)))
        if name == "tsp" or (name in ("route", "spanning_tree") and place % 3):
            for _, _, attributes in graph.edges(data=True):
                attributes["weight"] = rng.choice([[0, 1, 2], [0.1, 0.2, 0.3]][place % 2])
        if len(graph) >= {"route": 2, "tsp": 3}.get(name, 1):
            yield graph, rng.sample(range(len(graph)), as_task(name).query_size)


def candidates(kind, graph, valid):
    """Each answer as brute force has it and as the task has it. Node `size` does not exist."""
    size = len(graph)
    nodes = range(size + 1)
    if kind == "nodes":
        lists = {*chain(*(product(nodes, repeat=k) for k in range(1, min(size + 2, 4))))}
        lists |= {*chain(*(permutations(range(size), k) for k in range(1, size + 1)))}
        for one, node in product(sorted(valid)[:12], nodes):  # one node added, or put in place
            places = product(range(len(one) + 1), (0, 1))
            lists |= {(*one[:at], node, *one[at + gone :]) for at, gone in places}
        return [(one, list(one)) for one in lists]
    if kind == "node_set":
        return [(one, list(one)) for one in subsets(nodes)]
    if kind == "edge_set":
        pairs = [*combinations(range(size), 2), (0, 0), (0, size)]
        sets = chain(*(combinations(pairs, k) for k in range(size + 1)))
        return [(frozenset(map(frozenset, one)), [edge[::-1] for edge in one]) for one in sets]
    lengths = [size] if size == 5 else [size - 1, size, size + 1]
    colorings = chain(*(product(range(size), repeat=k) for k in lengths))
    return [(frozenset(enumerate(one)), list(one)) for one in colorings]


@pytest.mark.parametrize("name", VALID_ANSWERS)
def test_a_verifier_agrees_with_brute_force(name):
    task = as_task(name)
    for graph, query in small_graphs(name):
        instance, valid = posed(name, graph, query), VALID_ANSWERS[name](graph, *query)
        right = set(best(valid))
        assert (instance.gold == NO_SOLUTION) == (not right)
        assert grade_answer(task, instance, instance.gold).correct
        for key, answer in candidates(kind_of(task).name, graph, valid):
            grade, case = grade_answer(task, instance, answer), (graph.edges, query, answer)
            assert (grade.correct, grade.feasible) == (key in right, key in valid), case
            assert grade.correct or (grade.reason and grade.category), case
            if key in valid and key not in right:
                costs = sorted(abs(valid[one]) for one in (key, min(right)))
                assert grade.value == pytest.approx(costs[0] / costs[1]), case
        if kind_of(task).name == "nodes":
            for nothing in ([], NO_SOLUTION):
                assert grade_answer(task, instance, nothing).correct == (not right)
        grade_answer(task, instance, task.shortcut_answer(instance))


def weighted(*edges):
    graph = nx.Graph()
    graph.add_weighted_edges_from(edges)
    return graph


PATH = nx.path_graph(4)
FORK = nx.Graph([(0, 1), (0, 2), (1, 3), (2, 4)])
DAG = nx.DiGraph([(0, 2), (1, 2)])
SQUARE = weighted((0, 1, 1), (1, 2, 1), (2, 3, 1), (3, 0, 1), (0, 2, 3), (1, 3, 3))
DECIMALS = weighted((0, 1, 0.1), (1, 2, 0.2), (0, 2, 0.3))
HUGE = weighted((0, 1, 10**15), (1, 2, 1), (0, 2, 10**15))


@pytest.mark.parametrize(
    ("name", "graph", "query", "reply", "reason"),
    [
        ("hamilton_path", PATH, [], "0, 1, 2, 1", "it has 1 twice"),
        ("hamilton_path", PATH, [], "0, 1, 2", "it leaves out 3"),
        ("hamilton_path", PATH, [], "1, 0, 2, 3", "0-2 is no edge"),
        ("hamilton_path", DAG, [], "0, 2, 1", "2-1 goes against its edge's direction"),
        ("hamilton_path", DAG, [], "impossible", None),
        ("matching", PATH, [], "(0, 1), (1, 2)", "it has 1 twice"),
        ("matching", PATH, [], "(2, 1)", "size 1, the best is 2"),
        ("topological_order", DAG, [], "0, 1, 2", None),
        ("topological_order", DAG, [], "1, 0, 2", None),
        ("topological_order", DAG, [], "0, 1, 2, 0", "it has 0 twice"),
        (
            "topological_order",
            DAG,
            [],
            "0, 2, 1",
            "2 comes before 1, but an edge leads from 1 to 2",
        ),
        ("vertex_cover", PATH, [], "1, 2, 9", "it names a node that does not exist"),
        ("vertex_cover", PATH, [], "0, 3", "it has neither end of 1-2"),
        ("tsp", SQUARE, [], "2 -> 1 -> 0 -> 3 -> 2", None),
        ("tsp", SQUARE, [], "1, 2, 3, 0", None),
        ("tsp", SQUARE, [], "0, 2, 1, 3", "weight 8, the best is 4"),
        ("route", DECIMALS, [0, 2], "0, 1, 2", None),
        ("route", HUGE, [0, 2], "0, 1, 2", f"length {10**15 + 1}, the best is {10**15}"),
        ("route", SQUARE, [0, 2], "2, 1, 0", "it starts at 2, not 0"),
        ("spanning_tree", SQUARE, [], "(0, 1, 1), (2, 1, 1), (3, 0, 1)", None),
        ("spanning_tree", SQUARE, [], "(0, 1), (1, 2), (0, 2)", "1-2 closes a cycle"),
        ("spanning_tree", PATH, [], "(0, 1), (2, 3)", "it does not connect 1 and 2"),
        ("bfs_order", FORK, [0], "0, 1, 2, 4, 3", "4 comes while 1 has the unvisited neighbor 3"),
        ("dfs_order", FORK, [0], "0, 3", "no edge leads to 3 from an earlier node"),
        ("coloring", PATH, [], "0: 7, 1: -1, 2: 7, 3: -1", None),
        ("coloring", PATH, [], "0: 1, 1: 2, 2: 3, 3: 1", "number of colors 3, the best is 2"),
    ],
)
def test_a_reply_gets_its_reason(name, graph, query, reply, reason):
    grade = score(f"«ANSWER» {reply}", posed(name, graph, query).to_row())
    assert (grade.correct, grade.reason) == (reason is None, reason)


@pytest.mark.parametrize("seed", range(5))
def test_golds_agree_with_networkx_on_larger_graphs(seed):
    graph = nx.gnp_random_graph(30, 0.15 + 0.15 * seed, seed)
    clique, apart = (max(map(len, nx.find_cliques(g))) for g in (graph, nx.complement(graph)))
    assert len(posed("max_clique", graph).gold) == clique
    assert len(posed("vertex_cover", graph).gold) == 30 - apart


def test_golds_of_graphs_with_known_optima():
    assert len(set(posed("coloring", nx.mycielski_graph(5)).gold)) == 5
    assert len(posed("vertex_cover", nx.disjoint_union_all([nx.cycle_graph(5)] * 8)).gold) == 24
    assert posed("hamilton_path", nx.complete_bipartite_graph(9, 11)).gold == NO_SOLUTION
    assert nx.is_simple_path(g := nx.dodecahedral_graph(), path := posed("hamilton_path", g).gold)
    assert len(path) == 20
    assert posed("tsp", nx.petersen_graph()).gold == NO_SOLUTION
    on_a_line = weighted(*((u, v, v - u) for u, v in combinations(range(18), 2)))
    tour = posed("tsp", on_a_line).gold
    assert sorted(tour) == list(range(18))
    assert nx.path_weight(on_a_line, [*tour, tour[0]], "weight") == 2 * 17


@pytest.mark.parametrize("name", ["coloring", "hamilton_path", "tsp", "max_clique", "vertex_cover"])
def test_a_hard_task_refuses_a_graph_past_its_size(name):
    largest = as_task(name).largest_size
    with pytest.raises(UserError, match=f"at most {largest} nodes"):
        posed(name, nx.path_graph(largest + 1))


@pytest.mark.parametrize(
    ("graph", "cause"),
    [(PATH, "is undirected"), (nx.cycle_graph(3, nx.DiGraph), "cycle '0' -> '1' -> '2' -> '0';")],
)
def test_a_topological_order_needs_a_dag(graph, cause):
    with pytest.raises(UserError, match=cause):
        posed("topological_order", graph)
