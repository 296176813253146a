"""A reply is read as a person would read it, or left unread. It is never read as another value."""

import pytest

from graphllm import parse_answer, score
from tests.support.asking import grade_text, read, row

PEOPLE = ["Rachel", "Monica", "Joey"]
CITIES = ["New York", "Los Angeles", "Quay"]


@pytest.mark.parametrize("kind", ["number", "decimal"])
@pytest.mark.parametrize(
    "text",
    [
        *(">=6", "6+", "> **6**", "$>$ six", "&gt;6", "The flow is <= 6", "x != 6", "6 and up"),
        *("6 at least", "6 (at most)", "6 edges or more", "6 (a lower bound)", "6 max", "6 ± 1"),
        *("6..8", "6~8", "6\u20148", "six to eight", "6 (or 7)", "6 edges or 7", "6; maybe 7"),
        *("6 minimum", "6 edges maximum", "6 tops", "6 upwards", "6 and counting"),
        *("4. Wait, it is 3.", "4. No, 3", "4 \u2014 no, 3"),
    ],
)
def test_a_bound_or_a_range_is_no_value(kind, text):
    assert read(kind, f"«ANSWER» {text}") is None


@pytest.mark.parametrize(
    ("text", "value"),
    [
        *(("\u20138", -8), ("**\u20138**", -8), ("-$8", -8), ("-**8**", -8), ("\u2212 8", -8)),
        *(("$- 8$", -8), ("minus 8", -8), ("\uff0d8", -8), ("\u2013.5", -0.5)),
        *(("\u20148", None), (r"$-\infty$", None), ("-inf", None), ("- 8", 8), ("\u2013 8", 8)),
    ],
)
def test_a_dash_that_touches_a_number_is_its_sign(text, value):
    assert read("decimal", f"«ANSWER» {text}") == value


@pytest.mark.parametrize(
    ("kind", "classes", "expected"),
    [("choice", ["2", "-2"], "-2"), ("choice", ["2", "3"], None), ("nodes", ["2", "-2"], [1])],
)
def test_a_dash_is_a_sign_in_a_name_too(kind, classes, expected):
    assert read(kind, "«ANSWER» \u20132", classes) == expected


@pytest.mark.parametrize(
    ("task", "text", "value"),
    [
        ("edge_count", "1.2e2", None),
        ("distance", "1.2e2", 120),
        ("distance", "7.5km", 7.5),
        *(("flow", text, None) for text in ("2 million", "2.5k", "2 dozen", "two thirds", "2√3")),
        *(("flow", text, None) for text in ("1'024", "0,125", "1,000/3", r"2\frac{1}{2}", "2 ½")),
        *(("flow", text, None) for text in ("50 percent", r"0.\overline{3}", "two and a half")),
        *(("flow", text, None) for text in ("1 in 4", "2 units + 3 units = 5", "zero point five")),
        ("flow", "0.333...", 0.333),
        ("node_count", "3 out of 10 nodes", 3),
    ],
)
def test_a_number_is_never_cut_short(task, text, value):
    assert parse_answer(f"«ANSWER» {text}", task) == value


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("the route 2-7-4 takes 2 steps.", 2),
        ("The path 2 → 7 → 4 has length 2", 2),
        ("The shortest path is A -> B -> C, which is two edges long.", 2),
        ("the route 2-7-4 takes 3 nodes", None),
        ("the route 2-7-4 takes 2+ steps", None),
    ],
)
def test_a_route_and_then_its_length_give_the_length(text, value):
    assert parse_answer(f"Answer: {text}", "shortest_path") == value


@pytest.mark.parametrize(
    "reply",
    [
        "The distance is 3. A route that achieves it: [0, 1, 2, 3]",
        "«ANSWER» The distance from 0 to 3 is 3",
        "«ANSWER» 3 (path: 0 → 1 → 2 → 3)",
        "«ANSWER» 3. 0, 1, 2, 3",
        "The answer is 3.\nThe path is 0, 1, 2, 3.",
        "«ANSWER» 0-1-2-3 - 3",
    ],
)
def test_a_length_is_no_node(reply):
    assert score(reply, row("route", [0, 1, 2, 3], query=[0, 3])).prediction is None


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2 (nodes 0 and 1)", None),
        ("0, 1 (and possibly 3)", None),
        ("All nodes except: 3", None),
        ("The node at distance 2 is 3", [3]),
        ("2 (a neighbor of both 0 and 1)", [2]),
    ],
)
def test_a_size_or_an_exception_is_no_set(text, expected):
    assert read("node_set", f"«ANSWER» {text}") == expected


@pytest.mark.parametrize(
    ("gold", "text"),
    [
        ("Baker's Row", "Baker\u2019s Row"),
        ("Malmo\u0308", "Malmö"),
        ("Malmö", "Malmo\u0308"),
        ("made_by", r"made\_by"),
        ("Mill-End", "Mill\u2011End"),
        ("Mill-End", "Mill\u2013End"),
        ("New York", "New\u202fYork"),
        ("R&D", r"R\&D"),
        ("Map<K, V>", r'"Map\u003cK, V>"'),
        ("Map<K, V>", r"Map\u003cK, V>"),
        ("Map<K, V>", "Map&lt;K, V&gt;"),
    ],
)
def test_other_glyphs_spell_the_same_text_class_or_node(gold, text):
    reply = f"Let me see.\n«ANSWER» {text}"
    assert grade_text(reply, gold).correct
    assert read("choice", reply, ["Quay", gold]) == gold
    assert read("node_set", reply, ["Quay", gold]) == [1]


def test_a_node_is_read_in_the_spelling_of_the_question_and_of_the_graph():
    names = ["Quay", r'"Map\u003cK, V>"']
    for text in ("Map<K, V>", '"Map<K, V>"', names[1]):
        assert read("nodes", f"So:\n«ANSWER» Quay -> {text}", names) == [0, 1]


def test_names_that_differ_only_in_glyphs_stay_apart():
    names = ["O'Neil", "O\u2019Neil"]
    assert [read("nodes", f"So:\n«ANSWER» {name}", names) for name in names] == [[0], [1]]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        *(("C", "C#"), ("A", "A*"), ("List<T>", "List<U>"), ("List", "List<T>"), ("1", "#1")),
        *(("int", "int[]"), ("char*", "char**"), ("<unk>", "<pad>"), ("a", "is-a"), ("x", "$x")),
    ],
)
def test_symbols_are_part_of_a_text(one, other):
    for gold in (one, other):
        right = [text for text in (one, other) if grade_text(f"«ANSWER» {text}", gold).correct]
        assert right == [gold]
        assert grade_text(f"«ANSWER» **{gold}**", gold).correct


@pytest.mark.parametrize("text", ["[]", "{}", "#", "*"])
def test_a_text_may_be_a_symbol_alone(text):
    assert grade_text(f"«ANSWER» {text}", text).correct
    assert not grade_text("«ANSWER» %", text).correct


@pytest.mark.parametrize(("gold", "bare"), [("__init__", "init"), ("[MASK]", "MASK")])
def test_what_looks_like_decoration_in_a_gold_is_needed(gold, bare):
    assert not grade_text(f"«ANSWER» {bare}", gold).correct
    assert grade_text(f"«ANSWER» {gold}", gold).correct
    assert grade_text(f"«ANSWER» {gold}", bare).correct


@pytest.mark.parametrize(
    "reply",
    [
        *("`«ANSWER» C#`", "<b>Answer:</b> C#", r"\textbf{Answer:} C#", r"\boxed{«ANSWER» C\#}"),
        *(r"$\text{«ANSWER»} \quad \text{C\#}$", "**The *final* answer: C#**", "[Answer: C#]"),
    ],
)
def test_decoration_around_the_marker_is_no_part_of_a_text(reply):
    assert grade_text(reply, "C#").correct


@pytest.mark.parametrize(
    "text", ["3, one for each neighbor", "3 one-way edges", "3 (at least one is new)", "\n> **3**"]
)
def test_a_remark_does_not_hide_a_number(text):
    assert read("number", f"«ANSWER» {text}") == 3


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        *(("**C, A**", None), ("*C, A*", None), ("**A*, A**", None)),
        *(("C, A*", [0, 2]), ("**C, A***", [0, 2]), ("**A, C**", [1, 0]), ("\n* A*\n* A", [2, 1])),
    ],
)
def test_a_star_of_emphasis_is_no_part_of_a_name(text, expected):
    assert read("nodes", f"So:\n«ANSWER» {text}", ["C", "A", "A*"]) == expected


@pytest.mark.parametrize("text", ["C#", "C<T>"])
def test_a_name_with_a_symbol_is_not_the_node_without_it(text):
    assert read("node_set", f"«ANSWER» Java, {text}", ["C", "Java"]) is None


@pytest.mark.parametrize(
    ("task", "text", "expected"),
    [
        ("neighbors", "C, E", ["C", "E"]),
        ("neighbors", "The neighbors are **Ross** and **Ben**.", ["Ben", "Ross"]),
        ("neighbors", "n17", ["n17"]),
        ("route", "oak -> elm -> ash", ["oak", "elm", "ash"]),
        ("bridges", "(A, B), (C, B)", [["A", "B"], ["B", "C"]]),
        ("coloring", "A: 0, B: 1", [["A", 0], ["B", 1]]),
        *(("neighbors", text, None) for text in ("Unknown", "see above", "Hmm, tricky", "C or E")),
        *(("route", text, None) for text in ("New York", "Mill-End", "I think so", "A, B, ...")),
    ],
)
def test_without_the_graphs_names_nodes_are_given_by_name(task, text, expected):
    assert parse_answer(f"«ANSWER» {text}", task) == expected


@pytest.mark.parametrize(
    ("names", "text", "expected"),
    [
        (PEOPLE, "Rachel, Mary Jane", [0, -1]),
        (PEOPLE, "Rachel -> Mary Jane -> Joey", [0, -1, 2]),
        (CITIES, "New York and San Jose", [0, -1]),
        (CITIES, "North Quay, Quay", [-1, 2]),
        (["Plot 1", "Plot 2"], "Plot 9", [-1]),
        (["red oak", "red elm"], "red oak, tall ash", [0, -1]),
        (["plot 1", "plot 2"], "plot 2, plot 1, total 3", [1, 0]),
        (PEOPLE, "\n- Rachel\n- Joey (or Monica)?", None),
        (PEOPLE, "Rachel, Monica Joey", None),
        (PEOPLE, "Rachel, Not Sure", None),
        (CITIES, "Hard To Say", None),
        (PEOPLE, "\n- Rachel\n- Bob\n- Joey", None),
    ],
)
def test_an_invented_name_may_have_several_words(names, text, expected):
    assert read("nodes", f"«ANSWER» {text}", names) == expected


@pytest.mark.parametrize("text", ["No, wait, yes", "Yes (or no)", "Yes, maybe not", "No problem!"])
def test_a_wavering_yes_or_no_is_not_read(text):
    assert read("boolean", f"«ANSWER» {text}") is None


def test_a_part_of_a_word_or_of_a_number_is_no_class():
    assert read("choice", "«ANSWER» non-spam", ["spam", "ham"]) is None
    assert read("choice", "«ANSWER» 1,000", ["1", "1000"]) == "1000"


def test_a_reply_past_the_limit_is_not_read():
    at_the_limit = "Answer: 1".rjust(1_000_000, "\n")
    assert parse_answer(at_the_limit, "node_count") == 1
    assert parse_answer(f"\n{at_the_limit}", "node_count") is None
    grade = score(f"\n{at_the_limit}", row("node_count", 1))
    assert (grade.correct, grade.reason) == (False, "the reply is longer than 1,000,000 characters")
