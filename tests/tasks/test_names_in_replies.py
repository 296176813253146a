"""Class and node names are the user's text. Whatever they are, a right reply is read as right."""

from itertools import permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graphllm import parse_answer
from graphllm.core.presets import load_preset
from graphllm.data.graphs import make_graph
from graphllm.encoders.api import encoder_from_preset
from graphllm.encoders.wording import Wording
from graphllm.llm.base import Reply
from graphllm.methods.answers import Answers
from graphllm.tasks.instance import Instance
from tests.support.builders import presets, task

PIECES = [
    *("«ANSWER»", "ANSWER", "Answer", "<answer>", "</answer>", "<think>", "</think>", "<graph>"),
    *("assistantfinal", "Class(0):", "):", "\n", " ", "\xa0", "*", "-", "#", ".", ",", "<=", ">"),
    *("a", "A", "2", "is", "or", "not", "`", '"', "\\boxed{"),
]
NAME = st.text(min_size=1) | st.lists(st.sampled_from(PIECES), min_size=1, max_size=4).map("".join)
NAME_WITH_COMMAS = st.lists(st.sampled_from("abc"), min_size=1, max_size=2).map(", ".join)
ENCODER = encoder_from_preset("no_wl")
WRITERS = [Answers(ENCODER, Wording(load_preset("prompt", p)), None) for p in presets("prompt")]
NODE_CLASS, PREORDER = task("node_class"), task("preorder")


def read_back(writer, asked, names, gold, options=None):
    labels = dict.fromkeys(["id", "task", "dataset", "graph_id", "split"], "x")
    graph = make_graph([], names)
    instance = Instance(**labels, graph=graph, size=1, query=[0], gold=gold, options=options)
    reply = Reply(writer.solution(asked, instance), "stop")
    return writer.grade(reply, asked, instance).prediction


@settings(max_examples=300, deadline=None)
@given(st.lists(NAME, min_size=1, max_size=6, unique=True), st.sampled_from(["0", "Paris (TX)"]))
def test_the_reply_that_we_write_for_a_class_is_read_as_that_class(classes, node):
    for writer in WRITERS:
        assert [read_back(writer, NODE_CLASS, [node], gold, classes) for gold in classes] == classes


@settings(max_examples=300, deadline=None)
@given(
    st.lists(NAME, min_size=1, max_size=4, unique=True)
    | st.lists(NAME_WITH_COMMAS, min_size=1, max_size=4, unique=True),
    st.data(),
)
def test_the_reply_that_we_write_for_nodes_is_read_as_those_nodes(names, data):
    gold = data.draw(st.permutations(range(len(names))))
    for writer in WRITERS:
        assert read_back(writer, PREORDER, names, gold) == gold

    # Without the quotes that our encoders add, a list may have two readings.
    bare = ", ".join(names[node] for node in gold)
    two_readings = [", ".join(order) for order in permutations(names)].count(bare) > 1
    answer = parse_answer(f"«ANSWER» {bare}", "preorder", options=names)
    assert answer == (None if two_readings else gold)


def test_quotes_tell_the_readings_of_a_list_apart():
    assert parse_answer('«ANSWER» "a, a", a', "preorder", options=["a", "a, a"]) == [1, 0]


LOOK_ALIKES = [
    *(["<=50K", ">50K"], ["C", "C#", "C++"], ["A", "A-", "A+"], ["2", "-2", "2.5"]),
    *(["Sales", "sales"], ["Answer", "Question"], ["is-a", "part-of", "a"], ["<unk>", "noun"]),
    *(["spam", "not spam"], ["St", "St. Louis"], ["0-10", "10+", "<0"], ["猫", "犬"]),
]


@pytest.mark.parametrize("classes", [*LOOK_ALIKES, ["+", "-"], ["A*", "A"], ["🙂", "🙁"]])
@pytest.mark.parametrize(
    "form",
    [
        "Its neighbours agree.\n«ANSWER» Class(3): {}\nHope that helps!",
        "So:\n«ANSWER» Class(Paris (TX)):{}",
        "«ANSWER» **{}**.",
        "**Answer:** `{}`",
        "Answer: {}\nThat is a Question of taste.",
        "<think>Hm.</think> <answer> {} </answer> Done.",
        'The answer is "{}".',
        "$\\boxed{{\\text{{{}}}}}$",
        '{{"answer": "{}", "why": "C or A"}}',
        "Class(3): {}",
    ],
)
def test_an_exact_name_is_read_through_decoration(classes, form):
    assert [parse_answer(form.format(c), "node_class", options=classes) for c in classes] == classes


@pytest.mark.parametrize("classes", LOOK_ALIKES[:8])
@pytest.mark.parametrize("form", ["«ANSWER» {}, because most are.", "«ANSWER» Node 2 has {}"])
def test_look_alikes_stay_apart_in_a_sentence(classes, form):
    assert [parse_answer(form.format(c), "node_class", options=classes) for c in classes] == classes


@pytest.mark.parametrize(
    ("value", "classes", "expected"),
    [
        ("≤ 50k", ["<=50K", ">50K"], "<=50K"),
        ("c#", ["C", "C#"], "C#"),
        ("b", ["A", "B"], "B"),
        ("It is a B", ["A", "B"], "B"),
        ("It is a tie", ["A", "B"], None),
        ("50K", ["<=50K", ">50K"], None),
        ("SALES", ["Sales", "sales"], None),
        ("Sales or sales", ["Sales", "sales"], None),
        ("C#", ["C", "Java"], None),
        ("-2", ["2", "3"], None),
        ("2.5", ["2", "3"], None),
    ],
)
def test_a_loose_spelling_counts_only_where_it_fits_one_class(value, classes, expected):
    assert parse_answer(f"«ANSWER» {value}", "node_class", options=classes) == expected


@pytest.mark.parametrize(
    "names",
    [
        *(["-1", "1", "2"], ["C#", "C", "c"], ["Paris, TX", "Paris", "Rome"]),
        *(["node", "is", "and"], ["Mr. Hi", "a:b", "<unk>"], ["(0, 1)", "(0, 0)", "(1, 1)"]),
    ],
)
@pytest.mark.parametrize(
    "form", ["Let me see.\n«ANSWER» {}\nDone.", "«ANSWER» **{}**.", "So <answer>[{}]</answer>"]
)
def test_exact_node_names_are_read_through_decoration(names, form):
    assert parse_answer(form.format(", ".join(names)), "preorder", options=names) == [0, 1, 2]


def test_punctuation_is_not_dropped_where_it_tells_nodes_apart():
    assert parse_answer("«ANSWER» -1 then 1", "preorder", options=["-1", "1"]) == [0, 1]
