"""Each kind of answer reads what it writes, reads what models write, and mines nothing."""

from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graphllm import Task, UserError, parse_answer
from graphllm.core.presets import load_preset
from graphllm.encoders.wording import Wording
from graphllm.tasks.answer import NO_SOLUTION
from graphllm.tasks.kinds import KINDS, EdgeSet, as_kind
from graphllm.tasks.parsing import parse_cut_answer
from tests.support.hostile import HOSTILE

WORDINGS = [Wording(load_preset("prompt", name)) for name in ("default", "regraph")]
NUMBERS = list("01234")
PEOPLE = ["Rachel", "Monica", "Phoebe", "Joey", "Ross2"]
LETTERS = ["A", "B", "C", "I", "AA"]
HASHES = ["a0f3c2d1", "b7e41c09", "c55d0e7a", "d1234567", "e89ab0cd"]
AWKWARD = [
    ["Mr. Hi", "Paris, TX", "Paris", "TX", "a:b"],
    ["-1", "1", "1-2", "2", "C#"],
    ['"a: b"', "(0, 1)", "is", "and", "node"],
]
NAMINGS = [NUMBERS, PEOPLE, LETTERS, HASHES, *AWKWARD]


@cache
def task_of(kind):
    return type("Asks", (Task,), {"__module__": __name__, "answer_type": kind, "pose": lambda: 0})()


def read(kind, text, names=NUMBERS):
    return parse_answer(f"Let me see.\n«ANSWER» {text}", task_of(kind), options=names)


NODE, NOTHING = st.integers(0, 4), st.just(NO_SOLUTION)
VALUES = {
    "boolean": st.booleans(),
    "number": st.integers(-(10**20), 10**20) | st.just("inf"),
    "decimal": st.floats(-1e15, 1e15) | st.integers(0, 99) | st.just("inf"),
    "text": st.from_regex(r"[B-H][a-z]{2,8}( [a-z]{1,8})?", fullmatch=True),
    "nodes": st.lists(NODE) | NOTHING,
    "node_set": st.sets(NODE) | NOTHING,
    "edge_set": st.sets(st.tuples(NODE, NODE)) | NOTHING,
    EdgeSet(directed=True, weighted=True): st.sets(st.tuples(NODE, NODE)),
    "assignment": st.lists(st.integers(-3, 99), min_size=5, max_size=5) | NOTHING,
}


@pytest.mark.parametrize("answer_type", VALUES, ids=str)
@settings(max_examples=60, deadline=None)
@given(st.data(), st.sampled_from(NAMINGS), st.sampled_from(WORDINGS))
def test_what_is_written_is_read_back(answer_type, data, names, wording):
    kind = as_kind(answer_type)
    value = kind.to_json(data.draw(VALUES[answer_type]))
    text = kind.write(value, names, wording)
    reply = f"{wording('answer.lead')}{text}{wording.optional('answer.end')}"
    assert parse_answer(reply, task_of(answer_type), options=names) == value


@pytest.mark.parametrize(
    ("kind", "text", "expected"),
    [
        ("nodes", "0 -> 2 -> 1", [0, 2, 1]),
        ("nodes", "$0 \\to 2 \\rightarrow 1$", [0, 2, 1]),
        ("nodes", "**[0, 2, 1]**.", [0, 2, 1]),
        ("nodes", "0-2-1", [0, 2, 1]),
        ("nodes", "The path from 0 to 1 is: 0 → 2 → 1", [0, 2, 1]),
        ("nodes", "0, 2, 1 (the length is 2)", [0, 2, 1]),
        ("nodes", "0 -> 2 -> 1, total weight: 4", [0, 2, 1]),
        ("nodes", "0, 2,\n1\nDone", [0, 2, 1]),
        ("nodes", "\n0\n2\n1", [0, 2, 1]),
        ("nodes", "0, 9", [0, -1]),
        ("nodes", "There is no path.", NO_SOLUTION),
        ("nodes", "none", NO_SOLUTION),
        ("node_set", "{3, 1, 1}", [1, 3]),
        ("node_set", "Nodes 3 and 1.", [1, 3]),
        ("node_set", "\n- 3\n- 1\n\nThat is all.", [1, 3]),
        *(("node_set", empty, []) for empty in ("none", "[]", "{}", "$\\emptyset$", "(none)")),
        ("edge_set", "[[2, 1], [0, 3]]", [[0, 3], [1, 2]]),
        ("edge_set", "$\\{(1,2), (0,3)\\}$", [[0, 3], [1, 2]]),
        ("edge_set", "[1-2, 0-3]", [[0, 3], [1, 2]]),
        ("edge_set", "\n(1, 2)\n(0, 3)", [[0, 3], [1, 2]]),
        (EdgeSet(directed=True), "2 -> 1, 0 -> 3", [[0, 3], [2, 1]]),
        (EdgeSet(weighted=True), "(1, 2, 7), (0, 3, 2.5)", [[0, 3], [1, 2]]),
        ("assignment", "{4: 1, 0: 0, 1: 1, 2: 0, 3: 2}", [0, 1, 0, 2, 1]),
        ("assignment", "\nNode 0: Color 1\nNode 1: Color 2", [1, 2, None, None, None]),
        ("assignment", "0=1, 9=2", [1, None, None, None, None, 2]),
        ("decimal", "0.25", 0.25),
        ("decimal", "1/4", 0.25),
        ("decimal", "$\\frac{2}{3} \\approx 0.67$", 0.67),
        ("decimal", "about .5", 0.5),
        ("decimal", "2.5e-3", 0.0025),
    ],
)
def test_what_models_write(kind, text, expected):
    assert read(kind, text) == expected


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        *(("nodes", text) for text in ("0, 1, ...", "0, 1,", "0 ->", "0, 1 or 0, 2", "0, x, 1")),
        *(("nodes", text) for text in ("The length is 3", "It is not 0, 1", "0, 1?")),
        *(("node_set", text) for text in ("1-4", "1, 2, etc.", "all but 3", "none of them is 3")),
        *(("edge_set", text) for text in ("(0, 1), (2", "(0, 1, 2)", "0-1-2", "0, 1, 2, 3")),
        *(("assignment", text) for text in ("0: 1, 1:", "0: 1, 0: 2", "0: 1.5", "0: 1, ...")),
        *(("decimal", text) for text in ("0.3 or 0.4", "50%", "1/0")),
        ("number", "2.5"),
    ],
)
def test_nothing_is_mined_from_a_broken_answer(kind, text):
    assert read(kind, text) is None


@pytest.mark.parametrize(
    ("names", "text", "expected"),
    [
        (PEOPLE, "Rachel -> Bob -> Joey", [0, -1, 3]),
        (PEOPLE, "rachel, JOEY", [0, 3]),
        (PEOPLE, "0, 3", [-1, -1]),
        (PEOPLE, "Rachel Knows Joey", None),
        (PEOPLE, "Unknown", None),
        (LETTERS, "A, Z", [0, -1]),
        (LETTERS, "I think so", None),
        (HASHES, "a0f3c2d1, a0f3c2d2", [0, -1]),
        (AWKWARD[0], '"Mr. Hi" -> "Paris, TX" -> Paris', [0, 1, 2]),
    ],
)
def test_a_name_that_no_node_has_is_told_from_prose(names, text, expected):
    assert read("nodes", text, names) == expected


@pytest.mark.parametrize("cut_off", ["«ANSWER» 1, 2", "«ANSWER» 1,\n2,\n3"])
def test_a_set_that_was_cut_off_is_not_read(cut_off):
    assert parse_cut_answer(cut_off, task_of("node_set"), options=NUMBERS) is None


@pytest.mark.parametrize("kind", ["node_set", "edge_set", "assignment", "decimal"])
def test_hostile_replies_are_read_without_an_error(kind):
    answers = [parse_answer(text, task_of(kind), options=PEOPLE) for text in HOSTILE.values()]
    assert [0, 3, 4] not in answers


@pytest.mark.parametrize(
    ("kind", "value", "renumbered"),
    [
        ("nodes", (0, 1), [2, 0]),
        ("node_set", {1, 0}, [0, 2]),
        ("edge_set", [(0, 1)], [[0, 2]]),
        (EdgeSet(directed=True), [(0, 1)], [[2, 0]]),
        ("assignment", {0: 7, 1: 8, 2: np.int64(9)}, [8, 9, 7]),
        ("nodes", NO_SOLUTION, NO_SOLUTION),
        ("number", np.int64(1), 1),
    ],
)
def test_renumbering(kind, value, renumbered):
    kind = as_kind(kind)
    assert repr(kind.renumber(kind.to_json(value), [2, 0, 1])) == repr(renumbered)


def test_a_new_kinds_form_uses_the_wordings_own_markers():
    lines = [KINDS["node_set"].answer_line(wording) for wording in WORDINGS]
    assert lines == ["«ANSWER» node, node, ... or none", "<answer>node, node, ... or none</answer>"]


def test_an_unknown_kind_is_refused():
    with pytest.raises(UserError, match=r"answer_type='node_sets' is unknown.*node_set"):
        read("node_sets", "1")


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        *(("nodes", f"0 → 1 → 2{total}") for total in (" (4)", ", 4", "; 4", " - 4", " **4**")),
        *(("nodes", f"0, 1, 2{total}") for total in (", 4 total", " - 4", "; 4", "\n4")),
        *(("nodes", text) for text in ("[0, 1, 2], 4", "0 -(4)-> 1", "0 --4--> 1", "2 <- 1 <- 0")),
        *(("nodes", text) for text in ("(0, 1), (1, 2)", "0 -> 1\n1 -> 2", "0 -> 1\n-> 2")),
        *(("node_set", text) for text in ("{0, 1} (2)", "2 (0, 1)", "{0, 1}, {2, 3}", "2\n{0, 1}")),
        ("edge_set", "\n0-1 (weight 4)\n1-2 (weight 3)"),
    ],
)
def test_a_total_a_size_or_a_part_is_not_taken_for_the_list(kind, text):
    assert read(kind, text) is None


def test_a_note_on_a_bullet_does_not_end_the_list():
    assert read("edge_set", "\n- 0-1 (weight 4)\n- 1-2 (weight 3)") == [[0, 1], [1, 2]]
    assert read("nodes", "\n- 0\n- 3\n- 2 (end)") == [0, 3, 2]
