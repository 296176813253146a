"""Narrowing a large graph's names to those that a reply may use, since reading tries each."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

from graphllm.tasks.replies.glyphs import plain_glyphs

_FEW_NAMES = 2_000
# These always stay, to show what an invented name would look like.
_EXAMPLES = 50
_WORD = re.compile(r"[^\W_]+")


def nodes_mentioned(reply: str, names: Sequence[str]) -> list[int] | None:
    """The nodes with all their words in the reply, in any case. None if there are few names."""
    if len(names) <= _FEW_NAMES:
        return None
    by_word, said = _by_longest_word(tuple(names)), _words(reply)
    candidates = (node for word in ("", *said) for node in by_word.get(word, ()))
    found = {node for node in candidates if _words(names[node]) <= said or _is_escaped(names[node])}
    return sorted(found.union(range(0, len(names), len(names) // _EXAMPLES)))


def _words(text: str) -> set[str]:
    return set(_WORD.findall(plain_glyphs(text).casefold()))


def _is_escaped(name: str) -> bool:
    """Whether a layout may spell it with an escape, whose letters join the next word."""
    return not name.isprintable() or "<" in name or "«" in name


@lru_cache(maxsize=8)
def _by_longest_word(names: tuple[str, ...]) -> dict[str, list[int]]:
    found = defaultdict(list)
    for node, name in enumerate(names):
        if name.isascii() and name.isalnum():
            word = name.lower()
        else:
            words = () if _is_escaped(name) else sorted(_words(name))
            word = max(words, key=lambda one: (one.isdecimal(), len(one)), default="")
        found[word].append(node)
    return found
