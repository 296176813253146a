import re
from random import Random

import pytest

from graphllm import UserError, decode, parse_answer
from graphllm.data.source import Sample
from graphllm.tasks.parsing import parse_cut_answer
from tests.support.builders import FORMATS, TREE_TASKS, source, task, user_texts, workload

FIGURE_1 = "(1→7) (1→3) (1→9) (1→2) (3→4) (6→5) (9→8) (9→6) (9→10) (9→0)"


@pytest.mark.parametrize(
    ("name", "gold"),
    [
        ("node_count", 11),
        ("edge_count", 10),
        ("preorder", [1, 7, 3, 4, 9, 8, 6, 5, 10, 0, 2]),
        ("postorder", [7, 4, 3, 8, 5, 6, 10, 0, 9, 2, 1]),
        ("level_order", [1, 7, 3, 9, 2, 4, 8, 6, 10, 0, 5]),
    ],
)
def test_the_tree_of_figure_1(name, gold):
    sample = Sample(graph=decode(FIGURE_1), split="test", size=11, index=0)
    assert task(name).pose(sample, Random(0), 0).gold == gold


def solve(name, text):
    """From the prompt alone, and without networkx."""
    scene, _, target = text.split("\n\n")[-1].partition("\nTarget node: ")
    graph = decode(scene)
    edges = graph.edge_index.T.tolist()
    children = {u: [v for w, v in edges if w == u] for u in range(graph.num_nodes)}
    [root] = set(children) - {v for _, v in edges}

    def walk(node, first):
        below = [v for child in children[node] for v in walk(child, first)]
        return [node, *below] if first else [*below, node]

    levels = [root]
    for node in levels:
        levels += children[node]
    return {
        "node_count": graph.num_nodes,
        "edge_count": len(edges),
        "node_degree": target and sum(int(target) in edge for edge in edges),
        "preorder": walk(root, True),
        "postorder": walk(root, False),
        "level_order": levels,
    }[name]


@pytest.mark.parametrize("encoder", FORMATS)
@pytest.mark.parametrize("name", TREE_TASKS)
def test_every_format_gives_the_gold(name, encoder):
    work = workload(source("trees", per_size=5), name)
    solved = [solve(name, text) for text in user_texts(work, encoder, prompt="regraph")]
    assert solved == [instance.gold for instance in work.all_instances()]


def test_a_traversal_is_refused_where_it_has_no_answer():
    with pytest.raises(UserError, match="needs a rooted tree"):
        workload(source("karate"), "preorder")
    with pytest.raises(UserError, match="which this encoder drops"):
        user_texts(workload(source("trees", per_size=1), "preorder"), "tlg_a")


def test_undirected_tasks_ignore_the_direction_of_a_tree():
    work = workload(source("trees", per_size=5), "reachability")
    assert {instance.gold for instance in work.all_instances()} == {True}


def test_an_arm_is_not_asked_for_its_own_format_nor_shown_that():
    work = workload(source("trees", sizes=[8], per_size=1), "reformulate")
    texts = user_texts(work, "edge_list", prompt="regraph", shots=1)
    assert [re.findall(r"Write it as an (\w+)", text) for text in texts] == [
        ["ASCII", "ASCII"],
        ["ASCII", "adjacency"],
    ]
    assert len({instance.id for instance in work.all_instances()}) == 3


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ("<answer>1, 7, 3</answer>", [1, 7, 3]),
        ("<think><graph>\n1: [9]\n</graph></think>\n<answer>\n[1,\n7,\n3]\n</answer>", [1, 7, 3]),
        ("«ANSWER» **1 → 7 → 3**. That is all 3.", [1, 7, 3]),
        ("<answer>1>7>3</answer>", [1, 7, 3]),
        ("<answer>1 -> 7 -> 3</answer>", [1, 7, 3]),
        ("<answer>The preorder is: nodes 1, 7 and 3</answer>", [1, 7, 3]),
        (r"The answer is $\boxed{1 \to 7 \to 3}$", [1, 7, 3]),
        ("If so, it is <answer>1, 7, 3 (root first)</answer> Done", [1, 7, 3]),
        ("<answer>9, 9</answer> or it is 1, 7, 3", [9, 9]),
        ("1 7 3", [1, 7, 3]),
        ("<answer>1, 7, 3 or 1, 3, 7</answer>", None),
        ("<answer>node, node, ...</answer>", None),
        ("<graph>\n(1,7)\n</graph>", None),
        ("<think><answer>1, 7, 3</answer>", None),
    ],
)
def test_reading_a_list_of_nodes(reply, answer):
    assert parse_answer(reply, "preorder") == answer


def test_a_long_list_of_named_nodes_is_read_whole():
    names = [f"n{i}" for i in range(900)]
    reply = f"<answer>{' -> '.join(reversed(names))}</answer>"
    assert parse_answer(reply, "postorder", options=names) == list(range(899, -1, -1))


def test_a_cut_reply_counts_only_a_closed_answer():
    assert parse_cut_answer("<answer>1, 7</answer> And furth", "preorder") == [1, 7]
    assert parse_cut_answer("So\n<answer>1, 7", "preorder") is None


@pytest.mark.parametrize(
    "text", ["4</answer> 3 edges", "The graph has 4 nodes.</answer>", "Degree: 4"]
)
def test_a_number_in_tags(text):
    assert parse_answer(f"<answer>{text}", "node_count") == 4


def test_no_format_is_asked_for_that_cannot_hold_the_graph():
    work = workload(source("synthetic", families=["ba"], sizes=[10], per_size=2), "reformulate")
    assert {instance.target for instance in work.all_instances()} == {"adjacency_list", "edge_list"}
