"""The tasks with one right answer, against brute force."""

import re
from dataclasses import replace
from itertools import combinations
from random import Random

import networkx as nx
import pytest

from graphllm.core.errors import UserError
from graphllm.data.graphs import as_graph
from graphllm.data.in_memory import source_of
from graphllm.data.source import Sample, Skip
from graphllm.llm.base import Reply
from graphllm.tasks.base import kind_of
from graphllm.tasks.grading import grade_answer, score
from graphllm.tasks.instance import Instance
from graphllm.tasks.workload import Workload
from tests.support.builders import encoder_solver, source, task, user_texts, workload
from tests.support.one_answer import SOLVERS, subsets, written
from tests.support.prompts import GENERAL_LAYOUTS, NAMINGS, composed, read_prompt

WEIGHTS = [0, 0.1, 0.2, 0.3, 0.7, 1, 2, 5]


def sample_of(graph):
    return Sample(graph=as_graph(graph), split="test", size=len(graph), index=0)


def instance_of(name, judge, sample, question):
    return Instance(
        **dict.fromkeys(["id", "dataset", "graph_id", "split"], ""),
        task=name,
        graph=sample.graph,
        size=sample.size,
        posed_by=judge,
        **vars(question) | {"gold": kind_of(judge).to_json(question.gold)},
    )


def about(name, graph, *query, **settings):
    judge, sample = task(name, **settings), sample_of(graph)
    return instance_of(name, judge, sample, judge.pose_about(sample, list(query)))


def weighted(*edges, kind=nx.Graph):
    graph = nx.empty_graph(3, kind)
    graph.add_weighted_edges_from(edges)
    return graph


@pytest.fixture(scope="module")
def small_graphs():
    """Every graph of up to five nodes, and a seeded sample of directed ones."""
    rng = Random(0)
    graphs = [nx.graph_atlas(index) for index in range(1, 53)]
    graphs += [
        nx.gnp_random_graph(rng.randint(1, 5), rng.random(), rng, directed=True) for _ in range(50)
    ]
    for graph in graphs:
        nx.set_edge_attributes(graph, {edge: rng.choice(WEIGHTS) for edge in graph.edges}, "weight")
    return [(graph, sample_of(graph)) for graph in graphs]


def candidates(name, graph, truth):
    """Answers in the form of `SOLVERS`, the right one among them."""
    if isinstance(truth, bool):
        return [True, False]
    if name == "bridges":
        pairs = [frozenset(pair) for pair in combinations([*graph, len(graph)], 2)]
        return [truth, set(), *(truth ^ {pair} for pair in pairs)]
    if isinstance(truth, set):
        return [*subsets(graph), truth | {len(graph)}]
    if name == "clustering":
        return [truth, *(hundredths / 100 + 0.004 for hundredths in range(101))]
    near = [] if truth == "inf" else [truth + 1, truth - 1, float(truth) + 1e-9]
    return [truth, "inf", *range(7), *near]


@pytest.mark.parametrize("name", SOLVERS)
def test_exactly_the_brute_force_answer_is_accepted(name, small_graphs):
    judge, rng, truths = task(name), Random(1), set()
    for turn, (graph, sample) in enumerate(small_graphs):
        questions = [judge.pose(sample, rng, turn)]
        if 0 < judge.query_size <= len(graph):
            questions.append(judge.pose_about(sample, rng.sample(list(graph), judge.query_size)))
        for question in (one for one in questions if not isinstance(one, Skip)):
            instance = instance_of(name, judge, sample, question)
            truth = SOLVERS[name](graph, *question.query, **question.params or {})
            truths.add(written(truth))
            assert score(f"«ANSWER» {written(truth)}", instance.to_row()).correct
            for answer in candidates(name, graph, truth):
                right = abs(answer - truth) <= 0.01 if name == "clustering" else answer == truth
                as_read = answer if isinstance(answer, int | str | set) else float(answer)
                grade = grade_answer(judge, instance, as_read)
                assert grade.correct == right, (graph.edges, question, answer)
                assert right or grade.reason
    assert len(truths) > 1


def solve_from_text(name, text):
    graph, query = read_prompt(text)
    depth = map(int, re.findall(r"^«DEPTH» (\d+)$", text, re.MULTILINE))
    return f"«ANSWER» {written(SOLVERS[name](graph, *query, *depth))}"


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("name", SOLVERS)
def test_the_prompt_alone_gives_the_answer(name, directed):
    layouts = dict.fromkeys(GENERAL_LAYOUTS, "er") | {"ascii_tree": "tree"}
    for turn, (layout, family) in enumerate(layouts.items()):
        settings = {"sizes": [7], "per_size": 3, "weights": [1, 9], "directed": directed}
        data = source("synthetic", families=[family], seed=turn, **settings)
        work = Workload(data, {name: task(name)}, variants=1)
        for naming in ("own", NAMINGS[1 + turn % 4]):
            encoder = composed(layout, nodes=naming)
            grade = encoder_solver(data, encoder).grade
            for text, instance in zip(user_texts(work, encoder), work.instances[name], strict=True):
                reply = Reply(solve_from_text(name, text), "stop")
                assert grade(reply, work.tasks[name], instance).correct, (text, reply)


@pytest.mark.parametrize(
    ("name", "graph"),
    [
        ("distance", weighted((0, 1, 0.1), (1, 2, 0.2))),
        ("flow", weighted((0, 1, 0.1), (1, 2, 7), (0, 2, 0.2))),
    ],
)
def test_decimals_add_up_as_written(name, graph):
    instance = about(name, graph, 0, 2)
    assert instance.gold == 0.3
    for reply in ["0.3", "0.30", ".3", "3/10", "0.1 + 0.2 = 0.3", "0.30000000000000004"]:
        assert score(f"«ANSWER» {reply}", instance).correct, reply
    for reply in ["0.31", "0.3000001", "0", "inf", "9" * 30]:
        assert score(f"«ANSWER» {reply}", instance).reason == "the answer is 0.3"


@pytest.mark.parametrize(("name", "gold"), [("distance", 2**53 + 1), ("flow", 1)])
def test_whole_numbers_stay_exact(name, gold):
    instance = about(name, weighted((0, 1, 2**53), (1, 2, 1)), 0, 2)
    assert repr(instance.gold) == repr(gold)
    assert score(f"«ANSWER» {gold}.0", instance).correct
    assert not score(f"«ANSWER» {gold - 1}", instance).correct


def test_sums_beyond_the_range_of_floats_are_graded():
    graph = weighted((0, 1, 1e308), (1, 2, 1e308), (2, 3, 0.5))
    instance = about("distance", graph, 0, 3)
    for answer in [0.5, float("nan"), float("inf"), "text", [1]]:
        assert not grade_answer(task("distance"), instance, answer).correct
    assert grade_answer(task("distance"), instance, instance.gold).correct


@pytest.mark.parametrize("name", ["distance", "flow"])
@pytest.mark.parametrize("weight", [-1, None, "heavy"])
def test_a_bad_weight_is_refused(name, weight):
    with pytest.raises(UserError, match="weight"):
        workload(source_of([weighted((0, 1, 2), (1, 2, weight))], node_classes=False), name)


@pytest.mark.parametrize(
    ("name", "query", "reply", "answer"),
    [
        ("has_cycle", [], "There is no cycle.", False),
        ("bipartite", [], "It is not bipartite.", False),
        ("edge_exists", [0, 1], "There is no edge between them.", False),
        ("distance", [2, 0], "No path", "inf"),
        ("clustering", [1], "2/3 ≈ 0.67", 0.67),
    ],
)
def test_answers_in_words_are_read(name, query, reply, answer):
    instance = about(name, weighted((0, 1, 1), (1, 2, 1), kind=nx.DiGraph), *query)
    assert score(f"«ANSWER» {reply}", instance).prediction == answer


def test_a_set_gets_its_f1_and_a_reason_in_the_graphs_names():
    instance = about("neighbors", nx.Graph(["ab", "ac", "cd"]), 0)
    grade = score("«ANSWER» b, d, b", instance)
    assert (grade.value, grade.reason) == (0.5, "it misses c and wrongly has d")


@pytest.mark.parametrize(("depth", "gold"), [(1, [1]), (5, [5]), (10**20, [])])
def test_a_set_depth_is_the_one_asked(depth, gold):
    graph, judge = nx.cycle_graph(9, nx.DiGraph), task("nodes_at_depth", depth=depth)
    assert about("nodes_at_depth", graph, 0, depth=depth).gold == gold
    drawn = judge.ask(graph, Random(0), True)
    assert drawn.params == {"depth": depth}
    assert drawn.gold == [(node + drawn.query[0]) % 9 for node in gold]


def test_balanced_skips_a_graph_with_the_other_answer():
    judge = task("has_cycle", balanced=True)
    assert judge.ask(nx.cycle_graph(3), Random(0), True).gold
    assert isinstance(judge.ask(nx.cycle_graph(3), Random(0), False), Skip)


@pytest.mark.parametrize("name", SOLVERS)
def test_every_size_has_a_suited_graph(name):
    judge, rng = task(name), Random(0)
    for turn, size in enumerate([*range(1, 10)] * 6 + [300]):
        graph = judge.suited_graph(size, rng, turn % 2 == 0)
        assert sorted(graph) == list(range(size))
        assert not nx.number_of_selfloops(graph)
        if size > 1:
            assert nx.is_weighted(graph) == ("weights" in judge.needs)
        assert size < 3 or not isinstance(judge.ask(graph, rng, turn % 2 == 0), Skip)


@pytest.mark.parametrize("name", ["has_cycle", "bipartite"])
def test_yes_and_no_graphs_have_the_same_degrees_and_no_triangle(name):
    for seed in range(30):
        yes, no = (task(name).suited_graph(6 + seed // 5, Random(seed), w) for w in (True, False))
        assert dict(yes.degree) == dict(no.degree)
        assert not any([*nx.triangles(yes).values(), *nx.triangles(no).values()])
        assert (SOLVERS[name](yes), SOLVERS[name](no)) == (True, False)


@pytest.mark.parametrize(
    ("name", "query", "answer"),
    [
        ("has_cycle", [], False),
        ("edge_exists", [0, 2], True),
        ("bipartite", [], True),
        ("components", [], 1),
        ("diameter", [], 3),
        ("distance", [0, 3], 6),
        ("flow", [0, 3], 1),
        ("predecessors", [0], [1]),
        ("common_neighbors", [0, 2], [1]),
        ("nodes_at_depth", [0], [2]),
        ("bridges", [], [[0, 1], [1, 2], [2, 3]]),
        ("clustering", [0], 0),
    ],
)
def test_a_shortcut_follows_its_rule_and_never_sees_the_gold(name, query, answer):
    graph = weighted((0, 1, 1), (1, 2, 2), (2, 3, 3), kind=nx.DiGraph)
    judge, instance = task(name), replace(about(name, graph, *query), gold=None)
    assert kind_of(judge).to_json(judge.shortcut_answer(instance)) == answer
