"""A worked example is never on a graph that the run asks about."""

import networkx as nx
import pytest

from graphllm import UserError, evaluate

PATH, STAR = [["a", "b"], ["b", "c"], ["c", "d"]], [["a", "b"], ["a", "c"], ["a", "d"]]


def shown_graphs(data, task, **settings):
    """The graphs of the examples, and those of the questions."""
    asked = {"data": data, "task": task, "encoder": "tlg_a", "baseline": []}
    records = evaluate(**asked, llm=lambda messages: "", settings=settings).records
    edges = [
        [line for line in prompt[-1]["content"].splitlines() if line.startswith("Edges:")]
        for prompt in records["prompt"]
    ]
    return {one for own in edges for one in own[:-1]}, {own[-1] for own in edges}


@pytest.mark.parametrize("task", ["node_degree", "edge_count"])
def test_graphs_from_python_keep_some_for_the_examples(task):
    graphs = [nx.gnm_random_graph(8, 10, seed=seed) for seed in range(10)]
    examples, questions = shown_graphs(graphs, task, shots=2)
    assert examples
    assert (len(questions), examples & questions) == (8, set())


def test_an_arm_with_shots_keeps_them_from_all_arms():
    graphs = [nx.gnm_random_graph(8, 10, seed=seed) for seed in range(10)]
    arms = {"arms.taught": {"encoder": "tlg_a", "shots": 3}}
    examples, questions = shown_graphs(graphs, "edge_count", **arms)
    assert (len(examples), len(questions), examples & questions) == (3, 7, set())


@pytest.mark.parametrize("graphs", [nx.path_graph(6), [nx.path_graph(6), nx.star_graph(5)]])
def test_graphs_that_are_all_evaluated_give_no_example(graphs):
    with pytest.raises(UserError, match=r"give 0 node_degree examples.*data\.train_share"):
        shown_graphs(graphs, "node_degree", shots=1, **{"data.train_share": 0})


@pytest.mark.parametrize(
    "copy",
    [
        {"edges": [["w", "x"], ["x", "y"], ["y", "z"]]},  # which tlg_a writes alike
        {"edges": [["d", "c"], ["a", "b"], ["c", "b"]]},
    ],
)
@pytest.mark.parametrize("asker", ["edge_count", "node_count"])
def test_a_training_line_on_a_copy_of_an_evaluated_graph_is_no_example(copy, asker):
    lines = [{"edges": PATH, "task": asker}, {"edges": PATH[:1], "task": "edge_count"}]
    lines += [copy | {"task": "edge_count", "split": "train"}]
    lines += [{"edges": STAR, "task": t, "split": "train"} for t in ("edge_count", "node_count")]
    examples, _ = shown_graphs(lines, None, shots=1)
    assert examples == {"Edges: (0, 1) (0, 2) (0, 3)"}


def test_a_data_set_with_a_graph_in_two_splits():
    graphs = [nx.Graph(PATH, y="path") for _ in range(9)] + [nx.Graph(STAR, y="star")]
    with pytest.raises(UserError, match="give 1 graph_class examples"):
        shown_graphs(graphs, "graph_class", shots=2)
