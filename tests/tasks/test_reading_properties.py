"""Any value, written in any ordinary way, is read as itself or not at all.

The plainest ways must be read, so that a reader that reads nothing does not pass.
"""

import unicodedata
from decimal import Decimal
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graphllm.tasks.kinds import KINDS
from tests.support.asking import read

one_of = st.sampled_from
FRAMES = one_of(
    [
        *("«ANSWER» @", "Let me see.\n«ANSWER» @\nHope that helps!", "**Answer:** @", "Answer: @."),
        *("**Final answer: @**", "<answer>@</answer>", "### Answer\n\n@", "The answer is @."),
        *(r"So $\boxed{@}$.", "<think>7? No.</think>\n«ANSWER» @", "**«ANSWER»**\n@"),
    ]
)
MARKS = one_of(["@", "@", "**@**", "*@*", "`@`", "$@$", r"\(@\)", r"$\text{@}$", '"@"', "<b>@</b>"])
SENTENCES = one_of(
    [
        *("It is @", "The value is @", "@, because the rest follows", "@ (I checked it twice)"),
        *("probably @", "I think it is @", "about @", "@, I believe", "Therefore: @", "= @"),
    ]
)
QUICK = settings(max_examples=80)


def put(value, *forms):
    for form in forms:
        # Nobody nests stars or dollars like these.
        if not any(mark in value and mark in form for mark in "*$") or form.startswith("**Answer"):
            value = form.replace("@", value)
        elif "nswer" in form or "ANSWER" in form or "boxed" in form:
            value = f"«ANSWER» {value}"
    return value


SMALL = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
TENS = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]


def spellings_of(size):
    """The ways to write a Fraction that is at least 0 and has a finite decimal form."""
    decimal = (Decimal(size.numerator) / size.denominator).normalize()
    plain, grouped = f"{decimal:f}", f"{decimal:,f}"
    mantissa, exponent = f"{decimal:e}".split("e")
    yield from (plain, f"{decimal:e}", f"{decimal:E}", f"{mantissa}e{int(exponent)}")
    yield from (grouped.replace(",", mark) for mark in (",", " ", "\u202f", "'", "_", r"\,", "{,}"))
    yield from (
        f"{mantissa}{by}10^{{{int(exponent)}}}" for by in (" x ", "\xd7", r" \cdot ", " · ")
    )
    yield from (f"{decimal * 100:f}{mark}" for mark in ("%", " %", r"\%", " percent", " per cent"))
    for scale, words in [(10**3, ["k", "K", " k", " thousand"]), (10**6, ["M", " million", " M"])]:
        yield from (f"{(decimal / scale).normalize():f}{word}" for word in words)
    if size.denominator > 1:
        whole, rest = divmod(size.numerator, size.denominator)
        for form in ("%d/%d", "%d / %d", r"\frac{%d}{%d}", "%d\u2044%d", "%d over %d", "%d in %d"):
            yield form % (size.numerator, size.denominator)
        for form in ("%d %d/%d", r"%d\frac{%d}{%d}", "%d and %d/%d"):
            yield form % (whole, rest, size.denominator)
        yield plain.removeprefix("0")
        if len(plain.partition(".")[2]) != 3:  # 1,125 is a thousand and more
            yield plain.replace(".", ",")
    elif size < 10:
        yield from (SMALL[int(size)], SMALL[int(size)].title(), f"{plain}.0")
    elif 20 < size < 100 and size % 10:
        yield from (f"{TENS[size // 10 - 2]}{mark}{SMALL[int(size % 10)]}" for mark in " -")


WHOLE = st.integers(0, 99) | st.integers(0, 10**9)
SIZES = st.builds(Fraction, WHOLE, one_of([1, 1, 1, 2, 4, 10, 100, 10**5]))
SIGNS = one_of(["", "", "", "-", "\u2212", "\u2013", "\u2011", "minus ", "negative "])
UNITS = one_of(["", "", " edges", "km", " km", "s", r"\text{ units}", " nodes in total", "°"])


@pytest.mark.parametrize("kind", ["number", "decimal"])
@QUICK
@given(SIZES, SIGNS, UNITS, MARKS, st.just("@") | SENTENCES, FRAMES)
def test_a_number(kind, size, sign, unit, marks, sentence, frame):
    value = float(-size if sign else size)
    for spelling in spellings_of(size):
        # "2 ks" and "2Ms" are other units.
        text = sign + spelling + (unit if unit[:1] == " " or spelling[-1].isdigit() else "")
        reply = put(text, marks, sentence, frame)
        assert read(kind, reply) in (value, None), reply


@QUICK
@given(st.integers(-(10**9), 10**9), one_of(["{}", "{:,}", "{}.0", "{} edges"]), MARKS, FRAMES)
def test_a_plain_number_is_read(value, form, marks, frame):
    for kind in ("number", "decimal"):
        assert read(kind, put(form.format(value), marks, frame)) == value


INEXACT = [
    *(f"{bound}{gap}@" for bound in (">", ">=", "<", "<=", "≥", "≤", "≠") for gap in ("", " ")),
    *(rf"\{bound} @" for bound in ("geq", "le", "gt", "neq")),
    *(f"{words} @" for words in ("at least", "up to", "over", "under", "more than", "not")),
    *("@+", "@ +", "@ or more", "@ edges or fewer", "@ at most", "@ (at least)", "@ and above"),
    *(f"@{to}#" for to in ("-", "\u2013", " - ", "\u2014", " to ", "..", " ... ", " ~ ", " or ")),
    *("between @ and #", "from @ to #", "either @ or #", "@, maybe #", "@ (or #)", "@ ± #"),
    *("@ edges or #", "@ +/- #", r"@ \pm #", "@?", "@ < x < #", "@, or perhaps #"),
]


@pytest.mark.parametrize("kind", ["number", "decimal"])
@settings(max_examples=40)
@given(WHOLE.map(str) | one_of(SMALL), WHOLE.map(str), MARKS, st.booleans(), FRAMES)
def test_a_bound_a_range_or_a_doubt_is_not_read(kind, number, other, marks, marks_all, frame):
    for form in INEXACT:
        form = form.replace("#", other)
        reply = put(number, *((form, marks) if marks_all else (marks, form)), frame)
        is_blockquote = "\n> " in reply
        assert is_blockquote or read(kind, reply) is None, reply


@QUICK
@given(st.booleans(), one_of([str.lower, str.upper, str.title]), MARKS, SENTENCES, FRAMES)
def test_yes_or_no(truth, case, marks, sentence, frame):
    for words in [("no", "yes"), ("false", "true")]:
        word, opposite = case(words[truth]), words[not truth]
        assert read("boolean", put(word, marks, frame)) is truth
        for form in (sentence, f"not {opposite}", f"{opposite}? @", f"{opposite}. Actually, @"):
            reply = put(word, marks, form, frame)
            assert read("boolean", reply) in (truth, None), reply


NAMES = [
    *("C", "C#", "C++", "A*", "A", "List<T>", "List<U>", "List", "<unk>", "made_by", "made"),
    *("Baker's Row", "Baker", "Malmö", "Malmo", "Mill-End", "Mill", "New York", "York", "-2", "2"),
    *("R&D", "St. Louis", "Map<K, V>", "東京", "n17"),
]
GLYPHS = one_of(
    [
        str,
        lambda text: text.replace("'", "\u2019").replace("-", "\u2011").replace(" ", "\xa0"),
        lambda text: text.replace("_", r"\_").replace("#", r"\#").replace("&", r"\&"),
        lambda text: unicodedata.normalize("NFD", text).replace("-", "\u2013"),
    ]
)


@QUICK
@given(GLYPHS, MARKS, SENTENCES, FRAMES)
def test_a_choice(glyphs, marks, sentence, frame):
    for name in NAMES:
        assert read("choice", f"«ANSWER» {name}", NAMES) == name
        reply = put(glyphs(name), marks, frame)
        assert read("choice", reply, NAMES) in (name, None), reply
        reply = put(glyphs(name), marks, sentence, frame)
        assert read("choice", reply, NAMES) in (name, None), reply


@settings(max_examples=40)
@given(GLYPHS, MARKS, FRAMES)
def test_a_text_is_right_for_itself_alone(glyphs, marks, frame):
    for name, other in zip(NAMES, [*NAMES[1:], NAMES[0]], strict=True):
        reply = put(glyphs(name), marks, frame)
        answer = read("text", reply)
        right = [gold for gold in (name, other) if KINDS["text"].compare(answer, gold, ()).correct]
        assert right == [name], reply


NAMINGS = one_of([list("01234"), list("ABCDE"), ["Ann", "Bob", "Cy", "Di", "Ed"]]) | st.lists(
    one_of(NAMES), min_size=5, max_size=5, unique=True
)
NODE = st.integers(0, 4)
BRACKETS = one_of(["@", "@", "[@]", "{@}", "(@)", r"\{@\}"])
AROUND_A_LIST = one_of(
    [
        *("@", "@", "The list is @", "They are: @", "@ (3 in all)", "@, total weight 3"),
        *("The distance is 3. The path is @", "3 (path: @)", "Length 3: @", "@. That is 3 steps"),
        *("@ with cost 3", "probably @", "@, because 3 is too far"),
    ]
)
COMMAS = [", ", ",", "; ", " and ", "\n", "\n- ", ",\n"]
ARROWS = [" -> ", "->", " → ", r" \to ", " \u2013 ", " then ", " => ", " ⟶ "]


def check_list(kind, entries, value, names, separator, brackets, marks, around, frame):
    text = separator.join(entries)
    if "\n" in separator:
        reply = f"«ANSWER»{separator.lstrip(',')}{text}"
    else:
        reply = put(text, brackets, marks, around, frame)
    value = KINDS[kind].to_json(value)
    assert read(kind, reply, names) in (value, None), reply
    if not any("*" in name for name in names):
        reply = put(", ".join(entries), frame)
        assert read(kind, reply, names) == value, reply


def lists(separators):
    return st.tuples(one_of(separators), BRACKETS, MARKS, AROUND_A_LIST, FRAMES)


@settings(max_examples=120)
@given(st.lists(NODE, min_size=2, unique=True), NAMINGS, GLYPHS, lists(COMMAS + ARROWS))
def test_a_path(nodes, names, glyphs, style):
    check_list("nodes", [glyphs(names[node]) for node in nodes], nodes, names, *style)


@settings(max_examples=120)
@given(st.lists(NODE, min_size=2, unique=True), NAMINGS, GLYPHS, lists(COMMAS))
def test_a_set(nodes, names, glyphs, style):
    check_list("node_set", [glyphs(names[node]) for node in nodes], nodes, names, *style)


@settings(max_examples=120)
@given(
    st.lists(st.tuples(NODE, NODE), min_size=1, max_size=4, unique=True),
    one_of(["(%s, %s)", "(%s,%s)", "[%s, %s]", "{%s, %s}", "%s - %s", "%s -> %s", "%s ↔ %s"]),
    NAMINGS,
    lists(COMMAS),
)
def test_edges(edges, form, names, style):
    entries = [form % (names[u], names[v]) for u, v in edges]
    check_list("edge_set", entries, edges, names, *style)


@settings(max_examples=120)
@given(
    st.lists(st.integers(-1, 12), min_size=5, max_size=5),
    one_of(["%s: %d", "%s = %d", "%s -> %d", "Node %s: color %d", "%s → %d", "%s - %d"]),
    NAMINGS,
    lists([*COMMAS, ". "]),
)
def test_an_assignment(colors, form, names, style):
    entries = [form % pair for pair in zip(names, colors, strict=True)]
    check_list("assignment", entries, colors, names, *style)
