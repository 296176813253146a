"""Reading a short text. Its symbols are part of it, so only marks that come in pairs are not."""

import re
from collections.abc import Iterator

from graphllm.tasks.replies.decoration import undecorate, without_latex
from graphllm.tasks.replies.glyphs import plain_glyphs

_EMPHASIS = re.compile(
    r"(?<![\w*])(\*{1,3})(?=[^\s*])((?:[^*\n]|(?<=\w)\*(?=\w))++\*{0,2}?)\1(?!\*)"
)
_BOX = re.compile(r"\\(?:boxed|fbox)\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+)\}")
_PAIRS = [
    _EMPHASIS,
    re.compile(r"(?<!`)(`++)([^`]++)\1"),
    re.compile(r"<([a-z]\w*)>(.+?)</\1>"),
    re.compile(r"(\\(?:(?:text|math)[a-z]{0,6}|mbox|operatorname|underline))\{([^{}]*+)\}"),
    re.compile(r"^(\$\$?|\"|\*\*)((?:(?!\1).)+)\1$"),
    re.compile(r"^(«)(.*)»$"),
]
_AROUND = re.compile(
    r"^(?:[\s✅✔\ufe0f]|:(?![:)(])|</\w+>(?=.)|[→\u2014]|(?:[-*_#>=`$}\u2013]++|is:)(?=\s|:\s)"
    r"|(?i:(?:the )?(?:final )?answer(?: is\b|:)))+"
    r"|(?i:</?answer>)|(?<=.)(?:</\w+>$|<(?:eos|end_of_turn|br ?/?)>)|[.✅✔\ufe0f ]{1,9}$"
)
# Texts that would otherwise be decoration around nothing.
_SYMBOLS_ALONE = re.compile(r"</?\w+>|\[\]|\{\}|[#*]")
# Decoration around one text, and a part of another, such as `__init__`, `[MASK]` or `is part of`.
_MAYBE_DECORATED = re.compile(
    r"__(.+)__|_(.+)_|\[(.+)\]|\{(.+)\}|<(.+)>|'(.+)'|\((.+)\)|(?:is |answer |=)(.+)"
    r"|(.+?)(?:[!$`}\]]|__)",
    re.IGNORECASE,
)
_DEEPEST_DECORATION = 6


def without_emphasis(text: str) -> str:
    """Drop the stars of emphasis, which may open before a marker and close after its value."""
    return _EMPHASIS.sub(r"\2", _EMPHASIS.sub(r"\2", text))  # one may hold another


def read_text(line: str) -> str | None:
    """The line without what is certainly decoration, or None if nothing is left."""
    text = plain_glyphs(line)
    if box := _BOX.search(text):
        text = box[1]
    for _ in range(_DEEPEST_DECORATION):
        for pair in _PAIRS:
            text = pair.sub(r"\2", text)
        if (plain := without_latex(text)) != text:
            text = re.sub("[{}]", "", plain)
        text = _AROUND.sub("", " ".join(text.split()))
    return text if undecorate(text) or _SYMBOLS_ALONE.fullmatch(text) else None


def is_same_text(answer: str, gold: str) -> bool:
    """Whether `answer` is `gold`, but for case, glyphs and decoration."""
    wanted = _comparable(read_text(gold) or gold)
    return any(_comparable(text) == wanted for text in _readings(read_text(answer) or answer))


def _readings(text: str) -> Iterator[str]:
    yield text
    for _ in range(_DEEPEST_DECORATION):
        if not (inner := _MAYBE_DECORATED.fullmatch(text)):
            return
        text = "".join(inner.groups(""))
        yield (text := read_text(text) or text)


def _comparable(text: str) -> str:
    return re.sub("[\u2013\u2014]", "-", text.replace('"', "")).casefold()
