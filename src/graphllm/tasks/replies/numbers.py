"""Reading a number. It is read whole, with its sign, and a bound or a range is not read."""

import re

from graphllm.tasks.answer import INFINITY
from graphllm.tasks.replies.decoration import undecorate
from graphllm.tasks.replies.glyphs import plain_glyphs
from graphllm.tasks.replies.values import DOUBT, NODE_MENTION, SENTENCE_END

_NUMBER_WORDS = (
    *("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"),
    *("eleven", "twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen"),
    *("nineteen", "twenty"),
)
_WORD = "|".join(_NUMBER_WORDS)
_ANY_NUMBER = rf"(?:-?\.?\d|(?:{_WORD}|(?:thir|for|fif|six|seven|eigh|nine)ty)\b)"
# The group is atomic, or "7.5k" would give 7.
_NUMBER = re.compile(
    r"(?<![\w.,-])(?:(?>(?P<digits>[+-]?(?:[1-9]\d{0,2}(?:,\d{3}){1,9}(?!\d)|\d{1,30}))"
    r"(?P<fraction>\.\d+)?)(?:km|cm|mm|kg|ms)?"
    r"|(?P<infinite>\+?(?:infinity|infinite|\\?infty|inf|∞))"
    rf"|(?P<word>{_WORD}))(?!\w)"
)

# Signs and bounds look like the dashes and brackets of decoration, so they are spelled out first.
_SIGN = re.compile(
    r"(?<![\w)-])(?:\u2212 *|[-\u2013]|(?:(?<=[${])|(?<=\\\())- +)"
    rf"(?=(?:[$*_`{{(€£]|\\[a-z]{{2,12}}\{{|\\[,!$]){{0,6}}(?:{_ANY_NUMBER}|∞|\\?inf))",
    re.IGNORECASE,
)
_SPELLED_SIGN = re.compile(r"\b(?:minus|negative) (?=\d)")
_GREATER = re.compile(r"(</?\w+ ?/?>|[-=]>)|>")
# In lower case, "2 m" is a length.
_MILLIONS = re.compile(r"(?<=\d) [MB]\b")

_SCALE = (
    r"(?:hundred|thousand|[a-z]{1,5}illion|dozen|lakh|crore|percent|per ?cent|pct|per mille"
    r"|half|halves|third|quarter|(?:four|fif|six|seven|eigh|nin|ten|twelf|[a-z]+teen)th)(?:th)?s?"
    r"|k|mn|bn|mil|mio|squared|cubed|factorial|pi"
)
_OPERATOR = (
    r"times|plus|minus|point|over|in|per|divided by|multiplied by|to|through|thru|and|choose|x|e"
)
# What shows that a number is a node, or a part of a larger number, a range, a list or a sum.
_PART_OF_MORE = re.compile(
    r"[^\w\s(]{1,3}\d|\(\d+\)|[\u0300-\u036f+]|\.\\|-[a-z]*(?:ish|plus|odd)\b"
    r"|\s*(?:[%‰?^\\÷±√π≤≥\u2044¼-¾⅐-⅞万亿千百]|<(?![-a-z])|\d"
    rf"|[-+/,:x*~\u00d7·⋅\u2013\u2014→…]\s*>?\s*(?:-?\.?\d|(?:{_WORD})(?: \w+s)?\W*$)|,? ?or\b|\+"
    rf"|-?(?:{_SCALE}|{_WORD})(?![\w-])|(?:{_OPERATOR}) ?{_ANY_NUMBER}|and an? (?:{_SCALE})\b"
    r"|to the power|raised to|(?:sqrt|root|log|ln)\b"
    r"|(?:of|is(?! the)|are|has|can|does|connects)\b"
    r"|\W*(?:possibly|maybe|perhaps)\b)"
)
# For a count, "3 out of 4" is 3. Where decimals are asked for, it may be a share.
_SHARE = re.compile(rf" out of {_ANY_NUMBER}")
# What makes a number a bound, one of two guesses or a term of a sum, even after its unit.
_NOT_EXACT = re.compile(
    r"(?: [a-z]+)?(?:"
    r"[ ,;.(]+(?:(?:or|and) (?:more|less|fewer|greater|higher|lower|longer|shorter|larger|smaller"
    r"|above|below|over|under|up|upwards?|counting)"
    r"|at (?:the )?(?:very )?(?:least|most|minimum|maximum))"
    r"(?: [a-z]+)? ?(?:[).,;!]|$)"
    r"|[ ,(]+(?:(?:is|as) )?(?:an? )?(?:lower|upper) bound"
    rf"|[ ,;.(]+(?:(?:or|maybe|possibly|perhaps),? ){{1,2}}{_ANY_NUMBER}(?![\d ]*[-→])"
    r"|(?: \([^()]*\))? ?(?:[+\u00d7±]|plus|minus) ?\d)"
    rf"| ?\.{{2,}} ?{_ANY_NUMBER}| [a-z]+ \d+ (?:min|sec|inch)"
    r"|(?: [a-z]+)? (?:max|maximum|minimum|tops|upwards?)[ .]*$"
)
_ARITHMETIC = re.compile(
    r"(?:[\d\s+/()=\u00d7\u00f7x-]|(?<=\d)\.(?=\d)|\\(?:div|times|cdot|frac))+= ?(.+)"
)
_BEFORE_A_VALUE = re.compile(
    r"(?:\b(?:is|are|has|equals|(?:length|value|flow|degree|count|distance)(?: of| ?:)?)"
    r"|(?<![<≥!/])=|^(?:number|total|result|triangles)(?: of \w+ ?:| ?:)|^number) ?$"
)
_AFTER_A_VALUE = re.compile(r"(?: (?:edge|node|hop|step|triangle|unit)s?\b.*| \(.*)?\s*")

# A route that is followed by its length, as in "0 → 4 → 2 (2 edges)".
_ROUTE_AND_LENGTH = re.compile(
    r"(?:(?:the|a) )?(?:(?:shortest )?(?:path|route)(?: is|:)? |via |going )?"
    r"\w++(?:(?! -\d) ?(?:→|\u2013|-++>?|\\to|\\rightarrow) ?\w++)++[ ,:(=\u2013\u2014]+"
    r"(?:(?:which|that|and|so)(?: it)? )?"
    r"(?:(?:with|of|in|for|is|has|takes|taking|uses|using|needs|requires) )?(?:an? )?(?:total )?"
    r"(?:(?:length|distance)(?: of| is| ?[:=])? ?(?P<length>\S+?)(?: (?:edge|hop|step)s?)?"
    r"|(?:of )?(?P<steps>\S+) (?:edge|hop|step)s?(?: long| in total)?)[ )]*"
)


def read_number(line: str, marked: bool, decimals: bool = False) -> float | str | None:
    """A whole number or "inf", and with `decimals` also a float."""
    line = _plain(line)
    if not marked:
        return _value(_NUMBER.fullmatch(line.rstrip(". !")), decimals)

    sentence = SENTENCE_END.split(line)[0]
    later = line[len(sentence) :]
    if arithmetic := _ARITHMETIC.fullmatch(sentence):
        sentence = arithmetic[1]
    elif route := _ROUTE_AND_LENGTH.fullmatch(sentence):
        return _value(_NUMBER.fullmatch(route["length"] or route["steps"]), decimals)
    match = _opening_number(sentence, decimals)
    if not match and not _NUMBER.match(sentence.removeprefix("(")):
        match = _stated_number(NODE_MENTION.sub("", sentence))
    if not match or _NOT_EXACT.match(match.string[match.end() :] + later):
        return None
    return _value(match, decimals)


def _plain(line: str) -> str:
    # Twice, since only the true minus sign is one at a distance, and its plain glyph is a hyphen.
    line = _MILLIONS.sub(" million", plain_glyphs(_SIGN.sub(" minus ", line)))
    line = _GREATER.sub(lambda match: match[1] or "≥", _SIGN.sub(" minus ", line))
    return _SPELLED_SIGN.sub("-", undecorate(line).lower())


def _opening_number(sentence: str, decimals: bool) -> re.Match[str] | None:
    match = _NUMBER.match(sentence, pos=sentence.startswith("("))
    if not match or (match["word"] and DOUBT.search(sentence)):
        return None
    rest = sentence[match.end() :]
    return None if _PART_OF_MORE.match(rest) or (decimals and _SHARE.match(rest)) else match


def _stated_number(sentence: str) -> re.Match[str] | None:
    """The one number that a sentence states, as in "The flow is 3"."""
    numbers = list(_NUMBER.finditer(sentence))
    if len(numbers) != 1 or DOUBT.search(sentence):
        return None
    [match] = numbers
    stated = _BEFORE_A_VALUE.search(sentence, 0, match.start())
    return match if stated and _AFTER_A_VALUE.fullmatch(sentence, match.end()) else None


def _value(match: re.Match[str] | None, decimals: bool) -> float | str | None:
    if not match:
        return None
    if match["infinite"]:
        return INFINITY
    if match["word"]:
        return _NUMBER_WORDS.index(match["word"])
    digits = match["digits"].replace(",", "")
    if match["fraction"] and match["fraction"].strip(".0"):
        return float(digits + match["fraction"]) if decimals else None
    return int(digits)
