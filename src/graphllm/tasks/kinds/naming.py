"""The names that a prompt gave its nodes: finding them in a reply, and writing them in one."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property, lru_cache

from graphllm.tasks.answer import UNKNOWN_NODE

# A name that holds punctuation is swapped for its index between two private-use characters,
# so that no later step takes a part of it for Markdown, a separator or the end of a sentence.
_OPEN, _CLOSE = "\ue000", "\ue001"
NODE = rf"(?:{_OPEN}\d{{1,9}}{_CLOSE}|\w++)"

_PLAIN = re.compile(r"[^\W_]+(?:_[^\W_]+)*")
# Words that mean something of their own in an answer. As names they are written in quotes.
_RESERVED = frozenset({"answer", "is", "none", "empty", "impossible"})
_HEX = re.compile(r"(?=.*\d)[0-9a-f]{4,}")


class Naming:
    """The names of one graph's nodes. With no names, the nodes are called by their indices."""

    def __init__(self, names: tuple[str, ...]) -> None:
        self._names = names
        self._index = {name: node for node, name in enumerate(names)}
        self._protected: dict[str, int] = {}
        for node, name in enumerate(names):
            if _PLAIN.fullmatch(name) and name.lower() not in _RESERVED:
                continue
            bare = _unquoted(name)
            self._protected[_quoted(bare)] = self._protected[name if name != bare else ""] = node
            if self._reads_bare(bare):
                self._protected.setdefault(bare, node)
        self._protected.pop("", None)

    def write(self, node: int) -> str:
        if not self._names:
            return str(node)
        name = self._names[node]
        needs_quotes = _quoted(name) in self._protected and name not in self._protected
        return _quoted(name) if needs_quotes or ("," in name and name == _unquoted(name)) else name

    def protect(self, text: str) -> str:
        """`text` with each name that is no plain word made one token."""
        if not self._protected:
            return text
        return self._pattern.sub(lambda name: f"{_OPEN}{self._protected[name[0]]}{_CLOSE}", text)

    def index(self, token: str) -> int | None:
        """The node that a token names. Any other number is `UNKNOWN_NODE`, and a word is None."""
        if token in self._index:
            return self._index[token]
        if token.startswith(_OPEN):
            return int(token[1:-1]) if int(token[1:-1]) < len(self._names) else None
        if token.isdecimal() and len(token) < 10:
            return UNKNOWN_NODE if self._names else int(token)
        return self._in_any_case.get(token.casefold())

    def indices(self, tokens: Sequence[str], punctuated: bool) -> list[int] | None:
        """The nodes that the tokens name, or None if they are prose.

        In a `punctuated` list, a word that looks like the other names is an unknown node. An
        ordinary word counts so only beside a name that is known.
        """
        nodes = list(map(self.index, tokens))
        strangers = [token for token, node in zip(tokens, nodes, strict=True) if node is None]
        if strangers:
            shapes = set(map(_shape, strangers))
            all_words = len(strangers) == len(tokens) and shapes & {"a", "Aa"}
            if not punctuated or all_words or not shapes <= self._shapes:
                return None
        return [UNKNOWN_NODE if node is None else node for node in nodes]

    def _reads_bare(self, name: str) -> bool:
        """Whether the name cannot be taken for anything else without its quotes."""
        parts = re.findall(r"[^\W_]+", name)
        is_a_list = "," in name and all(part in self._index for part in parts)
        tidy = name == " ".join(name.split()) and '"' not in name and name.strip(",") == name
        reserved = all(part.lower() in _RESERVED for part in parts)
        return tidy and not reserved and not is_a_list

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        longest_first = sorted(self._protected, key=len, reverse=True)
        return re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, longest_first))})(?!\w)")

    @cached_property
    def _in_any_case(self) -> dict[str, int]:
        # A single letter keeps its case, or the article "a" would name the node A.
        counts = Counter(name.casefold() for name in self._names if len(name) > 1)
        folded = ((name.casefold(), node) for name, node in self._index.items())
        return {name: node for name, node in folded if counts[name] == 1}

    @cached_property
    def _shapes(self) -> set[str]:
        return set(map(_shape, self._names))


def naming(names: Sequence[str]) -> Naming:
    return _naming(tuple(names))


_naming = lru_cache(maxsize=256)(Naming)


def _shape(name: str) -> str:
    """The look of a name: "Aa" for Rachel, "A" for B and AC, "a0" for n17, and "hash"."""
    if _HEX.fullmatch(name):
        return "hash"
    classes = ("0" if c.isdigit() else "A" if c.isupper() else "a" for c in name)
    return re.sub(r"(.)\1+", r"\1", "".join(classes))


def _quoted(name: str) -> str:
    return json.dumps(name, ensure_ascii=False)


def _unquoted(name: str) -> str:
    """An encoder may have put the name in quotes already."""
    try:
        return json.loads(name) if name.startswith('"') else name
    except ValueError:
        return name
