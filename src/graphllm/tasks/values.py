"""Reading a typed value from one line of a reply.

A line that follows an answer marker (`marked`) may be a whole sentence. Any other line must be
the bare value.
"""

import re
from collections.abc import Mapping, Sequence
from functools import cache

from graphllm.tasks.base import INFINITY, Answer

_LATEX_WRAPPER = re.compile(
    r"\\(?:boxed|fbox|text|textbf|mathrm|mathbf)\b|\\q?quad|\\[()\[\],!;: ]"
)
_DECORATION = re.compile(
    r"</?[a-zA-Z]\w*>|<(?=\w+>)|>(?! ?\d)|[*`$\"“”{}\[\]«»#✅✔❌\ufe0f]|(?<![^\W_])_+|_+(?![^\W_])"
)
_LEAD_IN = re.compile(
    r"^(?:[\s:=→'\u2013\u2014]|-(?!\d)|is\b|(?:final )?answer\b|yes/no:)+", re.IGNORECASE
)
_DOUBT = re.compile(
    r"\b(?:no|not|cannot|never|neither|either|or|if|whether|maybe|perhaps|might|could|unless|"
    r"unknown|unclear|unsure|least|most(?! likely)|than|marker|tag)\b|n['\u2019]t\b|\?"
)
_SENTENCE_END = re.compile(r"[.!;](?:\s|$)|\b(?:because|since)\b")

_BOOLEAN = re.compile(r"\(?(yes|no|true|false)(?![\w-])(.*)")
_OTHER_BOOLEAN = re.compile(r"\s*(?:[/|?]|(?:,|,? ?or|and) ?(?:yes|no|true|false)\b(?! [a-z]))")
_POLITENESS = re.compile(r"\W*(?:i|let|sure|of course|certainly)\b")
_NOT_A_NO = re.compile(r" (?:idea|answer|clue|one|way to|information|doubt|matter)\b")

_NUMBER_WORDS = (
    *("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"),
    *("eleven", "twelve"),
)
_NUMBER = re.compile(
    r"(?<![\w.,-])(?:(?P<digits>[+-]?(?:\d{1,3}(?:,\d{3}){1,9}|\d{1,30}))(?P<fraction>\.\d+)?"
    r"|(?P<infinite>\+?(?:infinity|infinite|\\?infty|inf|∞))"
    rf"|(?P<word>{'|'.join(_NUMBER_WORDS)}))(?!\w)"
)
# What shows that a number is a node, or a part of a range, a list or a sum.
_NOT_THE_VALUE = re.compile(
    r"\s*(?:[%?^\\\u00f7]|[-+/,:x\u00d7\u2013→]\s*>?\s*\d|,? ?or\b|(?:to|and) \d|\d"
    r"|(?:hundred|thousand|of|is(?! the)|are|has|can|does|connects)\b"
    r"|\W*(?:possibly|maybe|perhaps)\b)"
)
_ARITHMETIC = re.compile(r"(?:[\d\s+/()=\u00d7\u00f7x-]|\\(?:div|times|cdot|frac))+= ?(.+)")
_BEFORE_A_VALUE = re.compile(
    r"(?:\b(?:is|are|has|equals|(?:length|value|flow|degree|count)(?: of|:)?)|=) $"
)
_AFTER_A_VALUE = re.compile(r"(?: (?:edge|node|hop|step|triangle|unit)s?\b.*| \(.*)?\s*")
_NODE_MENTION = re.compile(
    r"\b(?:(?:between|from|nodes|vertices) (?:node )?\d+ (?:and|to) (?:node )?\d+"
    r"|(?:node|vertex) \d+)"
)

_BETWEEN_NODES = re.compile(r"(?:,? (?:and|then)\b|-*>|\\(?:to|rightarrow)\b|[\s,;→()'\u2013-])+")
_BEFORE_A_LIST = re.compile(r".*(?::|\b(?:is|are)\b)")
_NODE_WORD = re.compile(r"\b[Nn]odes?\b|\([a-z]+ [a-z ]+\)|\(root\)")

_CLASS_OF = re.compile(r"^class ?\([^)]*\) ?(?:[:=]|is\b)? ?")


def undecorate(line: str) -> str:
    """Strip Markdown, LaTeX, tags and quotes, and what joins a marker to its value."""
    line = line.replace("{,}", ",").replace("\u2212", "-")
    line = _DECORATION.sub(" ", _LATEX_WRAPPER.sub(" ", line))
    return _LEAD_IN.sub("", " ".join(line.split()))


def read_boolean(line: str, marked: bool) -> bool | None:
    match = _BOOLEAN.fullmatch(line.lower())
    if not match:
        return None
    word, rest = match.groups()
    if _OTHER_BOOLEAN.match(rest) or _NOT_A_NO.match(rest):
        return None
    # Unmarked, "No," opens an answer, but "No edge joins them" may open the reasoning.
    if not marked and (_POLITENESS.match(rest) or (word != "yes" and re.match(r" \w", rest))):
        return None
    return word in ("yes", "true")


def read_number(line: str, marked: bool) -> int | str | None:
    line = line.lower()
    if not marked:
        match = _NUMBER.fullmatch(line.rstrip(". !"))
        return _value(match) if match else None

    sentence = _SENTENCE_END.split(line)[0]
    if arithmetic := _ARITHMETIC.fullmatch(sentence):
        sentence = arithmetic[1]
    if match := _NUMBER.match(sentence, pos=sentence.startswith("(")):
        hedged = match["word"] and _DOUBT.search(sentence)
        return None if hedged or _NOT_THE_VALUE.match(sentence, match.end()) else _value(match)

    # A sentence must state one number, as in "The flow from 2 to 9 is 3".
    sentence = _NODE_MENTION.sub("", sentence)
    numbers = list(_NUMBER.finditer(sentence))
    if len(numbers) != 1 or _DOUBT.search(sentence):
        return None
    [match] = numbers
    stated = _BEFORE_A_VALUE.search(sentence, 0, match.start())
    return _value(match) if stated and _AFTER_A_VALUE.fullmatch(sentence, match.end()) else None


def read_nodes(line: str, marked: bool, names: Sequence[str] | None) -> list[int] | None:
    """A list such as `1, 7, 3` or `1 → 7 → 3`, as indices into `names` if they are given."""
    sentence = re.split(r"\.(?:\s|$)", line)[0]
    if marked and (lead := _BEFORE_A_LIST.match(sentence)):
        sentence = sentence[lead.end() :]
    tokens = [token for token in _BETWEEN_NODES.split(_NODE_WORD.sub("", sentence)) if token]
    index = {name: i for i, name in enumerate(names or ())}
    # Names may hold blanks and hyphens themselves.
    phrases = [part.strip(" '") for part in re.split(r",|-+>|→", line.rstrip("."))]
    if all(phrase in index for phrase in phrases):
        tokens = phrases
    if not tokens or not all(t in index or (t.isdecimal() and len(t) < 10) for t in tokens):
        return None
    if not names:
        return list(map(int, tokens))
    # A number that names no node makes the answer wrong, not unreadable.
    return [index.get(token, -1) for token in tokens]


def read_phrase(line: str, phrases: Mapping[str, Answer]) -> Answer | None:
    """The answer that the line's opening words stand for, such as "no path" for infinity."""
    opening = re.sub(r"^there (?:is|are) ", "", _words(line))
    return next((phrases[key] for key in phrases if f"{opening} ".startswith(f"{key} ")), None)


def read_option(line: str, marked: bool, options: tuple[str, ...]) -> str | None:
    pattern, option_of = _option_pattern(options)
    line = _CLASS_OF.sub("", line.lower())
    if not marked:
        return option_of.get(_words(line))

    sentence = _SENTENCE_END.split(line)[0]
    # A name such as "St. Louis" holds what looks like the end of a sentence.
    opening = pattern.match(_words(line))
    named = set(pattern.findall(_words(sentence))) | ({opening[0]} if opening else set())
    if len(named) != 1 or "?" in sentence or (not opening and _DOUBT.search(sentence)):
        return None
    return option_of[named.pop()]


def _value(match: re.Match[str]) -> int | str | None:
    if match["infinite"]:
        return INFINITY
    if match["word"]:
        return _NUMBER_WORDS.index(match["word"])
    if match["fraction"] and match["fraction"].strip(".0"):
        return None
    return int(match["digits"].replace(",", ""))


@cache
def _option_pattern(options: tuple[str, ...]) -> tuple[re.Pattern[str], dict[str, str]]:
    option_of = {_words(option): option for option in options}
    longest_first = sorted(option_of, key=len, reverse=True)
    return re.compile(rf"(?<!\S)(?:{'|'.join(map(re.escape, longest_first))})(?!\S)"), option_of


def _words(text: str) -> str:
    """Lower-case words and numbers alone, so that "Case-based" equals "Case Based"."""
    return " ".join(re.findall(r"[^\W\d_]+\+*|\d+", text.lower()))
