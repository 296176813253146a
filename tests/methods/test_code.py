import networkx as nx
import pytest

from graphllm import Code, evaluate, preview
from graphllm.methods.code import program_in
from tests.support.builders import presets
from tests.support.knowledge import random_triples
from tests.support.programs import PROGRAMS, fenced, programmer

ONLY_CODE = {"solver": "code", "encoder": [], "baseline": []}
TREES = ["preorder", "postorder", "level_order"]
RELATIONS = [name for name in PROGRAMS if name.startswith("relation_")]
ANY_GRAPH = [name for name in PROGRAMS if name not in (*TREES, *RELATIONS, "topological_order")]
ODD_NAMES = ["007", "7", "São Paulo", "a, b", 'say "hi"', "none", "東京", "x'); import os #"]


def odd_graphs(directed):
    graphs = [nx.gnp_random_graph(8, 0.25 + seed / 8, seed, directed) for seed in range(3)]
    for graph in graphs:
        for number, (*_, data) in enumerate(graph.edges(data=True)):
            data |= {"weight": 0.5 + number % 4, "relation": "knows" if number % 3 else "is, of"}
    return [nx.relabel_nodes(graph, dict(enumerate(ODD_NAMES))) for graph in graphs]


def run(reply, solver=None, task="node_count", **arguments):
    given = ONLY_CODE | {"solver": solver or Code(), "data": [nx.path_graph(4)], "task": task}
    return evaluate(**given | arguments, llm=reply)


def test_every_exact_task_has_a_reference_program():
    others = {"node_class", "graph_class", "link", "reformulate", "preference"}
    assert {name for name in presets("task") if not name.startswith("free_")} == {
        *PROGRAMS,
        *others,
    }


@pytest.mark.parametrize(
    ("data", "tasks", "settings"),
    [
        (
            "algorithms",
            [*ANY_GRAPH, *TREES, "topological_order"],
            {"data.sizes": [7], "data.per_size": 3},
        ),
        (odd_graphs(directed=False), ANY_GRAPH, {}),
        (odd_graphs(directed=True), ANY_GRAPH, {}),
        ("graph", RELATIONS, {"data.graph": random_triples(300), "limit": 5}),
    ],
    ids=["suited", "odd", "odd and directed", "typed"],
)
def test_a_reference_program_is_always_right(data, tasks, settings):
    arguments = ONLY_CODE | {"data": data, "task": tasks, "settings": settings}
    records = evaluate(**arguments, llm=programmer(**arguments)).records
    assert records.loc[~records["correct"], ["task", "reason"]].to_numpy().tolist() == []
    assert set(records["task"]) == set(tasks)


@pytest.mark.parametrize(
    ("reply", "outcome", "category"),
    [
        ("It is 4.", "unparsed", "no_program"),
        (fenced("1 / 0"), "unparsed", "program_error"),
        (fenced("print(4)"), "unparsed", "no_answer"),
        (fenced("answer = [4]"), "unparsed", "bad_answer"),
        (fenced("while True: pass"), "unparsed", "no_fuel"),
    ],
)
def test_failures_are_told_apart_after_the_repairs(reply, outcome, category):
    [record] = run(lambda chat: reply, Code(repairs=2, fuel=10**8)).records.itertuples()
    assert (record.outcome, record.category, record.turns) == (outcome, category, 3)


def test_a_wrong_answer_gets_no_repair():
    [record] = run(lambda chat: fenced("answer = 5")).records.itertuples()
    assert (record.outcome, record.prediction, record.turns) == ("wrong", 5, 1)


def test_a_repair_sees_the_error_and_the_output():
    def model(chat):
        return fenced("print('so far')\nanswer = len(H)" if len(chat) == 2 else "answer = len(G)")

    [record] = run(model).records.itertuples()
    assert record.correct
    assert record.transcript[3]["content"].splitlines()[1:5] == [
        "NameError: name 'H' is not defined",
        "in line 2: answer = len(H)",
        "It printed:",
        "so far",
    ]


def test_hidden_graphs_share_one_request_and_the_report_counts_programs():
    asked = []
    graphs = [nx.path_graph(size) for size in range(3, 9)]
    results = run(lambda chat: asked.append(chat) or fenced("answer = len(G)"), data=graphs)
    metrics = results.metrics["tasks"]["node_count"]["arms"]["code"]
    assert (len(asked), metrics["accuracy"], metrics["programs"]) == (1, 1, 1)


def test_the_prompt_says_what_the_program_finds():
    def prompt(solver):
        arguments = ONLY_CODE | {"solver": solver, "data": odd_graphs(True), "task": "route"}
        return preview(**arguments, llm=lambda chat: "")["prompt"][0][-1]["content"]

    assert "The graph is directed. Its edges have weights." in (hidden := prompt(Code()))
    assert "São Paulo" not in hidden
    assert "São Paulo" in prompt(Code(encoder="composed"))
    assert "There is no networkx" in (plain := prompt(Code(networkx=False)))
    assert "G:" not in plain


@pytest.mark.parametrize(
    ("reply", "program"),
    [
        ("```python\nanswer = 1\n```\nIt prints:\n```\n1\n```", "answer = 1\n"),
        ("```py\nanswer = 1\n```\nNo, rather:\n```python\nanswer = 2\n```", "answer = 2\n"),
        ("1. Do:\n   ```python\n   answer = 1\n   ```", "answer = 1\n"),
        ("<think>```python\nanswer = 1\n```</think>No.", None),
        ("```bash\nanswer=1\n```", None),
    ],
)
def test_which_block_is_the_program(reply, program):
    assert program_in(reply) == program


def test_a_program_that_the_token_limit_cut_is_not_run():
    assert program_in("```python\nanswer = 1", is_cut=True) is None
