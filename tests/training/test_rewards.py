import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphllm.training.rewards import accuracy_reward, regraph_reward
from tests.support.hostile import HOSTILE

SOURCE = "(1,2)\n(1,3)"
REWRITE = "<graph>1: [2,3]</graph>"


def rewards(completion, task="node_count", gold=3, **more):
    row = {"id": "q", "task": task, "dataset": "own", "graph_id": "g", "gold": gold}
    row |= {"num_nodes": 3, "node_names": ["1", "2", "3"], "edges": [[0, 1], [0, 2]]}
    columns = {"instance": [json.dumps(row)], "graph": [SOURCE], "trainer_state": None, **more}
    return [
        reward(completions=[completion], **columns)[0]
        for reward in (regraph_reward, accuracy_reward)
    ]


@pytest.mark.parametrize(
    ("completion", "earned"),
    [
        (f"<think>{REWRITE}</think><answer>3</answer>", [1, 1]),
        (f"{REWRITE}</think>\n<answer>3</answer>", [1, 1]),
        (f"{REWRITE} <answer>3</answer>", [1, 1]),
        (f"<think>{REWRITE}</think><answer>4</answer>", [0, 0]),
        (f"<think>{REWRITE}<answer>3</answer>", [0, 0]),
        ("<graph>1: [2]</graph><answer>3</answer>", [pytest.approx((2 / 3 + 1 / 2) / 2), 1]),
        ("<answer>3</answer>", [0, 1]),
        ("<graph>a tree</graph><answer>3</answer>", [0, 1]),
        ("<graph>(1, 3) (1, 2)</graph><answer>3</answer>", [0, 1]),
        (f"{REWRITE}<graph>{SOURCE}</graph><answer>3</answer>", [0, 1]),
        (f"<graph>{SOURCE}</graph>{REWRITE} in <graph> tags. <answer>3</answer>", [1, 1]),
    ],
)
def test_the_full_reward_and_accuracy_alone(completion, earned):
    assert rewards(completion) == earned
    assert rewards([{"role": "assistant", "content": completion}]) == earned


def test_a_rewrite_in_a_separate_thinking_field_counts():
    message = {"role": "assistant", "reasoning_content": REWRITE, "content": "<answer>3</answer>"}
    assert rewards([message]) == [1, 1]


def test_the_papers_copy_rule_is_an_option():
    assert rewards("<graph>(1, 2) (1, 3)</graph><answer>3</answer>", copies="string") == [1, 1]


def test_an_answer_that_was_cut_off_earns_nothing():
    assert rewards(f"{REWRITE}<answer>3", cut=[False]) == [1, 1]
    assert rewards(f"{REWRITE}<answer>3", cut=[True]) == [0, 0]


@pytest.mark.parametrize("name", HOSTILE)
def test_a_hostile_completion_earns_nothing(name):
    assert rewards(HOSTILE[name], gold=987) == [0, 0]
    assert rewards(HOSTILE[name], "preorder", [0, 2, 1]) == [0, 0]


PIECES = ["<graph>", "</graph>", "<think>", "</think>", "<answer>", "</answer>", "\n", " ", "```"]
PIECES += ["1", "3", "²", "٣", "(", ")", "[", "]", ":", ",", "->", "└──", '"', "\\", "<edge ", "="]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=40).map("".join))
def test_a_reward_never_raises(completion):
    for reply in (completion, f"<graph>{completion}</graph><answer>3</answer>"):
        full, accuracy = rewards(reply)
        assert 0 <= full <= accuracy <= 1
    assert rewards(f"<answer>{completion}</answer>", "preorder", [0, 2, 1])[1] in (0, 1)
