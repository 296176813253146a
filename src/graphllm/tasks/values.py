"""Reading a yes, a no or a number from one line of a reply, as the model wrote it.

A line that follows an answer marker (`marked`) may be a whole sentence. Any other line must be
the bare value.
"""

import re
from collections.abc import Mapping

from graphllm.tasks.answer import INFINITY, Answer
from graphllm.tasks.replies.decoration import undecorate

DOUBT = re.compile(
    r"\b(?:no|not|cannot|never|neither|either|or|if|whether|maybe|perhaps|might|could|unless|"
    r"unknown|unclear|unsure|least|most(?! likely)|than|marker|tag)\b|n['\u2019]t\b|\?"
)
SENTENCE_END = re.compile(r"[.!;](?:\s|$)|\b(?:because|since)\b")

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
_ARITHMETIC = re.compile(
    r"(?:[\d\s+/()=\u00d7\u00f7x-]|(?<=\d)\.(?=\d)|\\(?:div|times|cdot|frac))+= ?(.+)"
)
_BEFORE_A_VALUE = re.compile(
    r"(?:\b(?:is|are|has|equals|(?:length|value|flow|degree|count|distance)(?: of| ?:)?)|="
    r"|^(?:number|total|result|triangles)(?: of \w+ ?:| ?:)|^number) ?$"
)
_AFTER_A_VALUE = re.compile(r"(?: (?:edge|node|hop|step|triangle|unit)s?\b.*| \(.*)?\s*")
NODE_MENTION = re.compile(
    r"\b(?:(?:between|from|nodes|vertices) (?:node )?\d+ (?:and|to) (?:node )?\d+"
    r"|(?:node|vertex) \d+)"
)

# A route that is followed by its length, as in "0 → 4 → 2 (2 edges)".
_ROUTE_AND_LENGTH = re.compile(
    r"(?:(?:the )?(?:shortest )?(?:path|route)(?: is|:)? )?"
    r"(?:\w+(?: ?(?:→|-+>?|\\to|\\rightarrow) ?\w+)+)[ ,:(=\u2013\u2014]+"
    r"(?:(?:(?:with|of|which has) )?(?:a )?(?:length|distance)(?: of| is| ?[:=])? ?(\d{1,9})"
    r"(?: edges?)?|(?:(?:with|which has|so) )?(\d{1,9}) (?:edge|hop|step)s?)[ )]*"
)

# What may come before one of a task's answer phrases, as in "Node 3 is not on a cycle".
_SUBJECT = re.compile(
    r"(?:(?:there|it|they|(?:the )?(?:\w+ )?(?:nodes?|pair)(?: \w+){0,4}?|\d+(?: \w+){0,3}?) )?"
    r"(?:is|are|does|do|exists) |(?:it|they|(?:the )?(?:\w+ )?nodes?(?: \d+| and)*) "
)
# "A path" is an answer if all that follows says where it is, and not in "A path would need 3".
_WHERE = re.compile(
    r"(?: (?:\d+|exists|from|to|between|and|via|through|the|two|them|it|nodes?|that"
    r"|(?:join|connect|contain)(?:s|ing)))* "
)


def read_boolean(line: str, marked: bool) -> bool | None:
    match = _BOOLEAN.fullmatch(undecorate(line).lower())
    if not match:
        return None
    word, rest = match.groups()
    if _OTHER_BOOLEAN.match(rest) or _NOT_A_NO.match(rest):
        return None
    # Unmarked, "No," opens an answer, but "No edge joins them" may open the reasoning.
    if not marked and (_POLITENESS.match(rest) or (word != "yes" and re.match(r" \w", rest))):
        return None
    return word in ("yes", "true")


def read_number(line: str, marked: bool, decimals: bool = False) -> float | str | None:
    """A whole number or "inf", and with `decimals` also a float."""
    line = undecorate(line).lower()
    if not marked:
        match = _NUMBER.fullmatch(line.rstrip(". !"))
        return _value(match, decimals) if match else None

    sentence = SENTENCE_END.split(line)[0]
    if arithmetic := _ARITHMETIC.fullmatch(sentence):
        sentence = arithmetic[1]
    elif route := _ROUTE_AND_LENGTH.fullmatch(sentence):
        return int(route[1] or route[2])
    if match := _NUMBER.match(sentence, pos=sentence.startswith("(")):
        hedged = match["word"] and DOUBT.search(sentence)
        is_other = hedged or _NOT_THE_VALUE.match(sentence, match.end())
        return None if is_other else _value(match, decimals)

    # A sentence must state one number, as in "The flow from 2 to 9 is 3".
    sentence = NODE_MENTION.sub("", sentence)
    numbers = list(_NUMBER.finditer(sentence))
    if len(numbers) != 1 or DOUBT.search(sentence):
        return None
    [match] = numbers
    stated = _BEFORE_A_VALUE.search(sentence, 0, match.start())
    is_the_value = stated and _AFTER_A_VALUE.fullmatch(sentence, match.end())
    return _value(match, decimals) if is_the_value else None


def read_phrase(line: str, phrases: Mapping[str, Answer]) -> Answer | None:
    """The answer that the line's first statement stands for, such as "no path" for infinity.

    A phrase that stands for True stands for False after "not" or "no".
    """
    if not phrases:
        return None
    sentence = SENTENCE_END.split(undecorate(line).lower())[0]
    words = " ".join(re.findall(r"[^\W_]+|\?", re.sub(r"n['\u2019]t\b", " not", sentence))) + " "
    subject = _SUBJECT.match(words)
    for statement in (words, words[subject.end() :] if subject else ""):
        for phrase, answer in phrases.items():
            denials = (f"not {phrase} ", f"no {phrase.removeprefix('a ')} ")
            if answer is True and statement.startswith(denials):
                return None if "?" in statement else False
            if statement.startswith(f"{phrase} "):
                rest = statement[len(phrase) :]
                if "?" in rest or (answer is True and DOUBT.search(rest)):
                    return None
                return None if phrase.startswith("a ") and not _WHERE.fullmatch(rest) else answer
    return None


def _value(match: re.Match[str], decimals: bool) -> float | str | None:
    if match["infinite"]:
        return INFINITY
    if match["word"]:
        return _NUMBER_WORDS.index(match["word"])
    digits = match["digits"].replace(",", "")
    if match["fraction"] and match["fraction"].strip(".0"):
        return float(digits + match["fraction"]) if decimals else None
    return int(digits)
