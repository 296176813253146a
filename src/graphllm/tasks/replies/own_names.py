"""Telling node names from prose, where the graph's names are not known."""

import re
from collections.abc import Set

from graphllm.tasks.replies.values import DOUBT

_WORD = re.compile(r"[^\W_]+(?:_[^\W_]+)*")
_PROSE = re.compile(
    r"the|is|are|and|then|to|nodes?|colou?r|final|answer|none|empty|impossible|yes|true|false"
    r"|all|any|nothing|nobody|sorry|etc|more|others?|undefined|undetermined|null|error|rightarrow"
    r"|with|total|length|cost|weight|probably"
)
# Such as B, AC or n17. Unlike words, these may be parted by a mere space or hyphen.
_LABEL = re.compile(r"[A-Z]{1,2}|[a-z]|\w*\d\w*")


def possible_names(text: str) -> list[str]:
    """The words of `text` that could name a node, sorted."""
    return sorted(word for word in set(_WORD.findall(text)) if not is_prose(word))


def is_prose(word: str) -> bool:
    return bool(_PROSE.fullmatch(word.lower()) or DOUBT.fullmatch(word.lower()))


def look_like_names(names: Set[str], text: str) -> bool:
    """Whether words that were read from `text` as nodes are alike, and each is a whole name."""
    if len({(name[0].isupper(), name[0].isdigit()) for name in names}) != 1:
        return False
    words = {name for name in names if not _LABEL.fullmatch(name)}
    if len(names) == 1 and any(word.islower() and word.isalpha() for word in words):
        return False
    side_by_side = re.findall(r"\b(\w++)(?=[ '-](\w+))", text)
    return not any(first in words and second in names for first, second in side_by_side)
