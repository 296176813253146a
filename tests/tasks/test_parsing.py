import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphllm import UserError, parse_answer
from graphllm.tasks.parsing import parse_cut_answer
from tests.support.builders import task

CLASSES = [
    *("Theory", "Neural Networks", "Case Based", "Learning", "Rule Learning"),
    *("cs.LG", "cs.LO", "Mr. Hi", "Diabetes Mellitus Type 1", "Diabetes Mellitus Type 2"),
]


@pytest.mark.parametrize(
    "reply",
    [
        "«ANSWER» 3",
        "«ANSWER»3",
        "«ANSWER»: 3.",
        "«answer» [3]",
        "« ANSWER » = 3",
        "<<ANSWER>> 3",
        "<ANSWER>3</ANSWER>",
        "<answer>\n3\n</answer>",
        "[ANSWER] 3",
        "ANSWER 3",
        "Answer: 3",
        "**Answer:** 3",
        "**Final Answer**: **3**",
        "### Answer\n3",
        "**«ANSWER»**\n\n3",
        "«ANSWER» `3`",
        "«ANSWER» __3__",
        "«ANSWER» (3)",
        "«ANSWER» - 3",
        "«ANSWER» 3.0",
        "«ANSWER» three",
        "«ANSWER» 3 edges (0-1-4-7)",
        "«ANSWER» 3, by way of nodes 4 and 7",
        "«ANSWER» 2 + 1 = 3",
        "«ANSWER» The maximum flow between 2 and 9 is 3.",
        "«ANSWER» The shortest path from node 2 to node 9 has length 3.",
        "«ANSWER» There are 3 triangles.",
        r"So we get $\boxed{3}$.",
        "The final answer is:\n\\[\n\\boxed{\\text{3}}\n\\]",
        r"«ANSWER» \(\boxed{3}\)",
        "Node 5 has 7 neighbors, so the answer is 3.",
        "<think>«ANSWER» 5? No.</think>\n«ANSWER» 3",
        "The template opened this block. «ANSWER» 5</think>3",
        "«ANSWER» 3\n\nLet me know if you want 2 more examples!",
        "«ANSWER» 3\nI put it after the «ANSWER» marker as asked.",
        "«ANSWER» 3\nWith one more edge the answer is 4.",
        "I will write the result after «ANSWER».\n1. Start at 0.\n«ANSWER» 3",
        "The example ended in «ANSWER» 7. Here:\n«GRAPH»\n0: 1\n«ANSWER» 3",
        "«ANSWER» 4\nWait, I counted one twice.\n«ANSWER» 3",
        "«ANSWER» 3\n\n«GRAPH»\n0: 1\n«TARGET_PAIR» 0,1\n«ANSWER» 1",
        "Answer: 3\n\nQuestion: And from 1 to 2?\nAnswer: 8",
        "«ANSWER» 3\n<think>or is it 4",
        "3",
        "**3**.",
        "The path is 0-1-4-7.\n3",
        "The shortest path has length 3.",
        "We search from 2.\nThe shortest path length is **3**.",
        "We search from 2.\nTherefore, the length is 3.",
        "Answer: 3\n\nThis answer is based on capacity 1 for each edge.",
        "So we have «ANSWER» 3\n\nExample:\n«GRAPH»\n0: 1\n«ANSWER» 1",
        "Final answer: «ANSWER» 3\n\nQuestion: what about 2,4?\n«ANSWER» 1",
        "«ANSWER» 4\n\nCorrection: one edge is a shortcut, so the answer is 3.",
        r"«ANSWER» 9 \div 3 = 3",
        "«ANSWER» 12 ÷ 4 = 3",
        r"\[ \text{«ANSWER»} \quad 3 \]",
        "«ANSWER» <3>",
        "«ANSWER»\n```text\n3\n```",
        "<answer>3</answer>\n<reasoning>Not 4.</reasoning>",
    ],
)
def test_ways_to_say_three(reply):
    answer = parse_answer(reply, "shortest_path")
    assert (answer, type(answer)) == (3, int)


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("«ANSWER» 1,024", 1024),
        (r"\boxed{1{,}024}", 1024),
        ("«ANSWER» 0", 0),
        ("«ANSWER» 1. Hope this helps!", 1),
        ("«ANSWER» There is one edge.", 1),
        ("«ANSWER» unreachable", "inf"),
        ("«ANSWER» There is no path to 7.", "inf"),
        ("«ANSWER» -1", -1),
        ("«ANSWER» inf", "inf"),
        ("«ANSWER» Infinity (no path)", "inf"),
        ("«ANSWER» ∞", "inf"),
        (r"\boxed{\infty}", "inf"),
        ("The answer is infinite.", "inf"),
    ],
)
def test_other_numbers(reply, expected):
    assert parse_answer(reply, "shortest_path") == expected


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "«ANSWER»",
        "«ANSWER» number",
        "«ANSWER» 3 or 4",
        "«ANSWER» 3-4",
        "«ANSWER» 3, 4, 5",
        "«ANSWER» 1,2",
        "«ANSWER» 0 -> 1 -> 4",
        "«ANSWER» 2.5",
        "«ANSWER» 1/2",
        "«ANSWER» 1e3",
        "«ANSWER» 3rd",
        "«ANSWER» It is not 3.",
        "«ANSWER» At least 3",
        "«ANSWER» information is missing",
        "«ANSWER» One cannot tell",
        "«ANSWER» see node 3",
        "«ANSWER» 3\n«ANSWER» I take that back",
        "«ANSWER»\n1. Start from the source.\n2. Follow each edge.",
        "Answer:\n1. The neighbors of node 3 are 4 and 5",
        "«ANSWER»\nStep 1: Find a path",
        "Answer: To find the max flow, we use capacity 1 for each edge.",
        "Answer: The capacity is 1 for each edge.",
        "Answer:\nWe start BFS at 7.",
        "«ANSWER» There is no path to 7.",
        "«ANSWER» 4 is not reachable from 9",
        "«ANSWER» There are no cycles of length 3.",
        "«ANSWER» > 100",
        "«ANSWER» 3, possibly 4",
        "«ANSWER» 0: 1, 2",
        '```python\nanswer = 0\nprint("«ANSWER»", count // 3)\n```',
        "Node 3 is linked to node 5",
        "Node 0 has 2 neighbors. Node 1 has 3.",
        "I doubt that it is 3 or 4.",
        "<think>So far «ANSWER» 3",
        "<think>«ANSWER» 3</think>",
        "«ANSWER» " + "9" * 5000,
    ],
)
def test_no_number_is_guessed(reply):
    assert parse_answer(reply, "max_flow") is None


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("«ANSWER» Yes", True),
        ("«ANSWER» **no**.", False),
        ("«ANSWER» No, node 3 is a leaf.", False),
        ("«ANSWER» No, no cycle passes through it.", False),
        (r"\boxed{\text{Yes}}", True),
        ("Answer: TRUE", True),
        ("Yes, node 3 lies on a cycle.", True),
        ("No.", False),
        ("No edge is missing, so it closes.\n«ANSWER» Yes", True),
        ("«ANSWER» Yes\n\n(If the edge 3-5 were missing, it would be «ANSWER» No.)", True),
        ("«ANSWER» Yes/No: Yes", True),
        ("«ANSWER» ✅ Yes", True),
        ("Node 3 is a leaf.\nTherefore, no.", False),
        ("If all three edges exist, the answer is Yes. But one is missing.", None),
        ("If we find a cycle, output «ANSWER» Yes. Otherwise, output «ANSWER» No.", None),
        ("Yes, I can help with that.\nNode 3 does not lie on a cycle.", None),
        ("«ANSWER» node 3", None),
        ("«ANSWER» Not sure", None),
        ("«ANSWER» None", None),
        ("«ANSWER» No idea", None),
        ("«ANSWER» Yes/No", None),
        ("«ANSWER» Yes or no", None),
        ("«ANSWER» Yes, or «ANSWER» No", None),
        ("The node is linked to another node.", None),
        ("No edge joins 1 and 2, but let me look further", None),
        ("I know nothing about yesterday.", None),
        ("Yes, it does.\nNo.", None),
        ("<think>Yes", None),
    ],
)
def test_yes_and_no(reply, expected):
    assert parse_answer(reply, "cycle") is expected


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("«ANSWER» Class(3): Neural Networks", "Neural Networks"),
        ("«ANSWER» Class(Ross):neural_networks", "Neural Networks"),
        ("«ANSWER» **Case-based**", "Case Based"),
        ("«ANSWER» Rule Learning", "Rule Learning"),
        ("«ANSWER» cs.LG (Machine Vision)", "cs.LG"),
        ("«ANSWER» Mr. Hi", "Mr. Hi"),
        ("«ANSWER» Diabetes Mellitus, Type2", "Diabetes Mellitus Type 2"),
        ("«ANSWER» Theory, because only one neighbor is Case Based", "Theory"),
        ("«ANSWER» Node 3 is most likely in Theory.", "Theory"),
        ("«ANSWER» Node 3 belongs to cs.LO.", "cs.LO"),
        ("«ANSWER» Class(3):\nTheory", "Theory"),
        ("Class(3): Theory", "Theory"),
        ("Class(1):Case Based\nClass(2):Theory\nMost are Theory.", None),
        ("The class of node 3 is Theory.", "Theory"),
        ("«ANSWER» Theory or Case Based", None),
        ("«ANSWER» not Theory", None),
        ("«ANSWER» Theoryland", None),
        ("«ANSWER» Diabetes Mellitus", None),
        ("Its neighbors are Theory and Case Based.", None),
        ("Class(0): Theory\nClass(1): Theory\nClass(2): Case Based", None),
    ],
)
def test_classes(reply, expected):
    assert parse_answer(reply, "node_class", options=CLASSES) == expected


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("«ANSWER» 12\nTo explain, I", 12),
        ("So:\n«ANSWER» 1", None),
        ("End on «ANSWER» n.\n4\nand", None),
    ],
)
def test_a_cut_reply_needs_a_whole_marked_answer(reply, expected):
    assert parse_cut_answer(reply, task("max_flow")) == expected


PIECES = ["«ANSWER»", "<think>", "</think>", "\n", " ", "3", ",", ".", "no", "\\boxed{", "}", "*"]


@given(st.text() | st.lists(st.sampled_from(PIECES)).map("".join))
def test_any_text_gives_a_value_of_the_right_type(reply):
    assert parse_answer(reply, "cycle") in (None, True, False)
    assert parse_answer(reply, "node_class", options=CLASSES) in (None, *CLASSES)
    number = parse_answer(reply, "max_flow")
    assert number in (None, "inf") or type(number) is int


def test_misuse():
    with pytest.raises(UserError, match="did you mean cycle"):
        parse_answer("Yes", "cycles")
    with pytest.raises(UserError, match="options="):
        parse_answer("Theory", "node_class")
