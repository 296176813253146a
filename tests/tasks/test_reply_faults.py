"""A marked answer is read, and nothing is mined from reasoning, lists or side questions."""

import pytest

from graphllm import parse_answer
from graphllm.tasks.parsing import parse_cut_answer
from graphllm.tasks.replies.reasoning import is_still_thinking

REASONING = [
    ("<think>", "</think>"),
    ("[THINK]", "[/THINK]"),
    ("<seed:think>", "</seed:think>"),
    ("◁think▷", "◁/think▷"),
    ("<|begin_of_thought|>", "<|end_of_thought|>"),
    ("<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>"),
    ("analysis", "assistantfinal"),
]
GUESS = "The answer is 2.\n«ANSWER» 2\nHmm, a third route exists.\n"


@pytest.mark.parametrize(("opens", "closes"), REASONING)
def test_reasoning_is_never_read(opens, closes):
    for answer in ("3", "«ANSWER» 3", "3<|return|>"):
        assert parse_answer(f"{opens}{GUESS}{closes}{answer}", "max_flow") == 3
    assert parse_answer(f"{GUESS}{closes}3", "max_flow") == 3
    assert parse_answer(f"{opens}{GUESS}{closes}I cannot tell.", "max_flow") is None
    assert not is_still_thinking(f"{opens}{GUESS}{closes}")

    assert is_still_thinking(opens + GUESS)
    assert parse_answer(opens + GUESS, "max_flow") is None
    assert parse_cut_answer(opens + GUESS, "max_flow") is None
    assert parse_cut_answer(f"{GUESS}{closes}I think", "max_flow") is None


@pytest.mark.parametrize(
    ("task", "reply", "expected"),
    [
        ("max_flow", "«ANSWER» <|begin_of_box|>3<|end_of_box|>", 3),
        ("max_flow", "The flow comes to <|begin_of_box|>3<|end_of_box|>.", 3),
        ("max_flow", "«ANSWER» 3<|im_end|>", 3),
        ("max_flow", "«ANSWER» number: 3", 3),
        ("max_flow", "«ANSWER» number 3", 3),
        ("max_flow", "«ANSWER» Number:\n3", 3),
        ("triangle_count", "«ANSWER» Number of triangles: 3", 3),
        ("max_flow", r"$\boxed{\displaystyle 3}$", 3),
        ("max_flow", r"$\boxed{\Large\color{red}{\mathsf{3}}}$", 3),
        ("max_flow", "analysis: two routes.\n«ANSWER» 2", 2),
        ("shortest_path", "«ANSWER» 0 → 4 → 2 (2 edges)", 2),
        ("shortest_path", "«ANSWER» 5-1-7-3, length 3", 3),
        ("shortest_path", "«ANSWER» Ross -> Ben (length: 1)", 1),
        ("shortest_path", "«ANSWER» 0 → 4 → 2 (3 nodes)", None),
        ("shortest_path", "«ANSWER» 0 → 4 → 2 (2 edges) or 0 → 2", None),
        ("reachability", "«ANSWER» There is a path.", True),
        ("reachability", "«ANSWER» A path exists between 2 and 8", True),
        ("reachability", "«ANSWER» Nodes 2 and 8 are connected.", True),
        ("reachability", "«ANSWER» Node 8 is not reachable from 2.", False),
        ("reachability", "«ANSWER» There isn't a path.", False),
        ("reachability", "«ANSWER» There is no path.", False),
        ("reachability", "«ANSWER» A path does not exist.", None),
        ("reachability", "«ANSWER» A path is a sequence of edges.", None),
        ("reachability", "«ANSWER» Reachable or not", None),
        ("cycle", "«ANSWER» Node 3 lies on a cycle.", True),
        ("cycle", "«ANSWER» Node 3 does not lie on a cycle.", False),
        ("triangle_member", "«ANSWER» They form a triangle.", True),
        ("triangle_member", "«ANSWER» The three nodes do not form a triangle.", False),
        ("cycle", '```json\n{"reason": "a loop closes", "answer": true}\n```', True),
        ("cycle", '{"answer": "No", "reason": "with 3-5 the answer is yes"}', False),
        ("cycle", "«ANSWER» (Yes/No): No", False),
        ("max_flow", r"\boxed{\scriptstyle\mathbb{3}}", 3),
        ("cycle", '{"answer": null}', None),
        ("max_flow", '{"note": "if all hold", "final_answer": 3}', 3),
        ("max_flow", "{'answer': 3}", 3),
        ("preorder", '{\n "answer": [\n  1,\n  7\n ]\n}', [1, 7]),
    ],
)
def test_a_marked_answer_is_read(task, reply, expected):
    answer = parse_answer(reply, task)
    assert (answer, type(answer)) == (expected, type(expected))


@pytest.mark.parametrize(
    ("task", "reply"),
    [
        ("shortest_path", "Routes to try:\n1. 0-3-5, two edges\n2. 0-1-4-5, three edges\n3."),
        ("shortest_path", "1. Start at 0.\n   It has two edges.\n\n**2.**"),
        ("shortest_path", "1) 0-3-5\n2) 0-1-4-5\n3"),
        ("shortest_path", "Routes to try:\n1."),
        ("shortest_path", "1.\nStart at 0.\n2.\nGo on."),
        ("shortest_path", "The neighbours of 4:\n- 3"),
        ("shortest_path", "Distances:\n1\n2"),
        ("shortest_path", "Answer:\n- 3\n- 5"),
        ("reachability", "No, 4 and 9 are not neighbours.\nBut 4-6-9.\nHence a path joins them."),
        ("reachability", "No, they share no edge, but 4-6-9 joins them."),
        ("reachability", "No, they share no edge.\n4-6 and 6-9 are edges.\nThere is a path."),
        ("cycle", "Yes, node 5 has two neighbours.\nBoth are leaves, so it is not on a cycle."),
        ("reachability", "No, not directly.\nThrough node 6, 4 reaches 9."),
        ("cycle", "Is 5 on a triangle? Let me look.\nNo, it is not."),
        ("max_flow", "The neighbours of 4 are 1, 2,\n3"),
        ("max_flow", "1. Via 4\n   - one unit\n2. Via 7\n   - one unit\n3"),
        ("preorder", "<answer>\n1. 7\n2. 4</answer>"),
        ("max_flow", "2\nWait, I missed a route."),
        ("cycle", "Does 5 lie on a triangle?\nYes, 5-1-2.\nOn a square too?\nNo, it does not."),
        ("cycle", "Is 5 on a triangle?\nAnswer: Yes\nOn a square too?\nAnswer: No"),
        ("max_flow", "How many neighbours has node 5?\n4"),
    ],
)
def test_nothing_is_mined_from_a_list_a_withdrawn_answer_or_a_side_question(task, reply):
    assert parse_answer(reply, task) is None


@pytest.mark.parametrize(
    ("task", "reply", "expected"),
    [
        ("max_flow", "Two routes.\nThey share no edge. Therefore, the maximum flow is 2.", 2),
        ("max_flow", "We search on. " * 60 + "**Thus**, the flow is 2.", 2),
        ("max_flow", "1. Via 4.\n2. Via 7.\n\n2", 2),
        ("cycle", "No, 3 has an edge but is a leaf.\nSo it cannot be on a cycle.", False),
        ("cycle", "No\n\nNode 3 has neighbours, but they are leaves.", False),
        ("cycle", "Yes, 1-2-3 closes.\nTherefore node 1 is on a cycle.", True),
        ("cycle", "Is 3 on a cycle?\nIt is a leaf. So no.", False),
    ],
)
def test_a_plain_opening_or_conclusion_is_read(task, reply, expected):
    assert parse_answer(reply, task) == expected
