"""The answers of given questions: their kind, their checks and the names that they hold."""

import re

import numpy as np
import pytest

from graphllm import Question, Task, UserError, decode, encode, evaluate

PATH = [["u", "v"], ["v", "w"]]


def run(lines, reply, encoder="no_wl", **arguments):
    llm = reply if callable(reply) else lambda messages: f"«ANSWER» {reply}"
    return evaluate(data=lines, encoder=encoder, baseline=[], llm=llm, **arguments)


@pytest.mark.parametrize(
    "words",
    [["Its density?"] * 2, ["The share of u?", "The share of w?"], ["After 2?", "After 3?"]],
)
def test_a_whole_gold_among_decimals_is_asked_like_them(words):
    lines = [
        {"edges": PATH, "question": question, "answer": gold}
        for question, gold in [*zip(words, [0.667, 1.0], strict=True), ("How many edges?", 2)]
    ]
    records = run(lines, 0.999).records
    decimal = records[records["task"] == "free_decimal"]
    assert list(decimal["outcome"]) == ["wrong", "correct"]
    assert len({prompt[-1]["content"].splitlines()[0] for prompt in decimal["prompt"]}) == 1
    assert set(records["task"]) == {"free_decimal", "free_number"}


def test_zero_is_wrong_where_every_gold_is_tiny():
    lines = [
        {
            "edges": PATH[:size],
            "question": "What is the chance that all links fail?",
            "answer": gold,
        }
        for size, gold in [(1, 0.008), (2, 0.00032)]
    ]
    assert list(run(lines, 0).records["outcome"]) == ["wrong", "wrong"]
    assert list(run(lines, 0.008).records["outcome"]) == ["correct", "wrong"]


def test_an_own_task_is_checked_on_given_lines_too():
    def asked(gold):
        class Mine(Task):
            answer_type = "number"
            wording = "How many?"

            def pose(self, sample, rng, turn):
                return Question(np.array([0]), gold)

        return run([{"edges": PATH, "task": "mine"}], 2, task={"mine": Mine()}).records

    with pytest.raises(UserError, match=r"data\[0\]: Mine.pose gave the gold '2'"):
        asked("2")
    assert list(asked(np.int64(2))["outcome"]) == ["correct"]


@pytest.mark.parametrize("name", ["Map<K, V>", "<init>", "`a`, b", "«Ada», Bo"])
def test_a_name_has_one_spelling_and_a_copy_of_it_is_right(name):
    def copies_the_graph(messages):
        spelled = re.search(r'"[^"]+"', messages[-1]["content"].partition("node")[2])
        return f"«ANSWER» {spelled[0] if spelled else name}"

    question = f"Which of the two has the name {name}?"
    lines = [{"edges": [[name, "b"]], "question": question, "answer": [name]}]
    encoders = ["no_wl", "tlg_a_directed", "edge_list", "adjacency_list"]
    records = run(lines, copies_the_graph, encoders).records
    assert set(records["outcome"]) == {"correct"}
    for prompt in records["prompt"]:
        assert prompt[-1]["content"].count(name) > 1
        assert "\\u" not in prompt[-1]["content"]


@pytest.mark.parametrize("name", ["Map<K, V>", "</graph>", "<think>", "```", "«ANSWER»", "«a»"])
def test_any_name_is_still_read_back_from_a_reply(name):
    text = encode([(name, "b"), ("b", "c")], "edge_list")
    assert set(decode(f"<graph>\n{text}\n</graph>").node_names) == {name, "b", "c"}
