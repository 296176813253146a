"""What a user's `pose` returns is made plain, or refused before any request."""

import json

import networkx as nx
import numpy as np
import pytest
import torch

from graphllm import Grade, Question, Task, UserError, evaluate, score


def run(kind, question, reply="«ANSWER» 2", name="mine"):
    class Mine(Task):
        answer_type = kind
        wording = "What is it?"

        def pose(self, sample, rng, turn):
            return question

    asked = {"data": nx.path_graph(3), "task": {name: Mine()}, "encoder": "tlg_a", "baseline": []}
    return evaluate(**asked, llm=lambda messages: reply).runs[0]


@pytest.mark.parametrize(
    ("kind", "question", "cause"),
    [
        ("boolean", Question([0], "Yes"), "True or False"),
        ("number", Question([0], "2"), "a whole number"),
        ("number", Question([0], 2.5), "a whole number"),
        ("decimal", Question([0], float("nan")), "any number"),
        ("option", Question([0], 1, options=["a", "b"]), "options"),
        ("nodes", Question([0], ["a"]), "indices of nodes"),
        ("node_set", Question([0], {3}), "indices of nodes"),
        ("edge_set", Question([0], [0, 1]), "indices of nodes"),
        ("number", Question([3], 1), "from 0 to 2"),
        ("number", Question(0, 1), "a list of node indices"),
        ("number", Question([0], 1, params={"a": object()}), "numbers, text"),
        ("number", None, "return a Question"),
    ],
)
def test_a_question_that_no_reply_can_answer_is_refused(kind, question, cause):
    with pytest.raises(UserError, match=cause):
        run(kind, question)


def test_numpy_and_torch_values_count_as_plain_ones():
    plain = run("number", Question([1], 2, distance=1, params={"depth": 2}))
    arrays = Question(np.array([1]), torch.tensor(2), np.int64(1), params={"depth": np.int32(2)})
    [record] = run("number", arrays).records
    assert (record.outcome, record.prompt) == ("correct", plain.records[0].prompt)
    assert Grade(correct=np.True_, feasible=np.True_).feasible is True


def test_a_row_of_a_users_task_is_not_judged_by_the_shipped_one_of_its_name():
    stored = run("nodes", Question([0, 2], [2, 1, 0]), name="route")
    row = json.loads((stored.path / "instances.jsonl").read_text())
    with pytest.raises(UserError, match="pass its object"):
        score("«ANSWER» 0, 1, 2", row)
