"""The names that a prompt gave its nodes: finding them in a reply, and writing them in one."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property, lru_cache
from xml.sax.saxutils import quoteattr

from graphllm.encoders.formats.base import in_quotes
from graphllm.tasks.answer import UNKNOWN_NODE
from graphllm.tasks.replies.glyphs import plain_glyphs
from graphllm.tasks.replies.own_names import is_prose
from graphllm.tasks.replies.texts import without_emphasis

# A name that holds punctuation is swapped for its index between two private-use characters,
# so that no later step takes a part of it for Markdown, a separator or the end of a sentence.
_OPEN, _CLOSE = "\ue000", "\ue001"
NODE = rf"(?:{_OPEN}\d{{1,9}}{_CLOSE}|\w++)"

_PLAIN = re.compile(r"[^\W_]+(?:_[^\W_]+)*")
# Words that mean something of their own in an answer. As names they are written in quotes.
_RESERVED = frozenset({"answer", "is", "none", "empty", "impossible"})
_HEX = re.compile(r"(?=.*\d)[0-9a-f]{4,}")
_NAME_PART = r"(?!(?i:and|then|to|nodes?|colou?r)\b)\w++"
_SEVERAL_WORDS = re.compile(rf"(?<![\w{_OPEN}]){_NAME_PART}(?: {_NAME_PART})++")
_FIRST_NODE = re.compile(rf"[*`(]{{0,3}}(?:[Nn]ode )?({NODE})")
_TOKEN = re.compile(rf"{_OPEN}(\d{{1,9}}){_CLOSE}")
_MOST_WORDS = 4
# The shapes of ordinary words, alone or joined.
_WORDS_ALONE = re.compile(r"a|(?:Aa)+")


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
        # Where only their glyphs tell two names apart, a reply must have the very glyphs.
        self._ignores_glyphs = len(set(map(plain_glyphs, names))) == len(self._index)
        # A layout may have had to escape a name, and a reply may copy that spelling.
        for node in dict.fromkeys(self._protected.values()):
            bare = _unquoted(names[node])
            for escaped in (in_quotes(bare), quoteattr(bare), quoteattr(bare)[1:-1]):
                if escaped != bare and escaped not in self._index:
                    self._protected.setdefault(escaped, node)

    def write(self, node: int) -> str:
        if not self._names:
            return str(node)
        name = self._names[node]
        needs_quotes = _quoted(name) in self._protected and name not in self._protected
        return _quoted(name) if needs_quotes or ("," in name and name == _unquoted(name)) else name

    def protect(self, text: str) -> str:
        """`text` with each name that is no plain word made one token."""
        if self._ignores_glyphs:
            text = plain_glyphs(text)
        if not self._spellings:
            return text
        text = self._pattern.sub(lambda name: f"{_OPEN}{self._spellings[name[0]]}{_CLOSE}", text)
        return "\n".join(map(self._doubt_stars, text.split("\n"))) if self._starred else text

    def join_invented(self, text: str) -> str:
        """`text` with each name of several words that no node has made one token."""
        return _SEVERAL_WORDS.sub(
            lambda run: run[0].replace(" ", "_") if self._could_be_a_name(run[0]) else run[0], text
        )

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
            all_words = len(strangers) == len(tokens) and any(map(_WORDS_ALONE.fullmatch, shapes))
            if not punctuated or all_words or not shapes <= self._shapes:
                return None
        return [UNKNOWN_NODE if node is None else node for node in nodes]

    def opens(self, text: str) -> bool:
        """Whether `text` starts with a node of the graph."""
        first = _FIRST_NODE.match(text)
        return bool(first and self.index(first[1]) not in (None, UNKNOWN_NODE))

    def _doubt_stars(self, line: str) -> str:
        """Where a star lacks its partner, the star of `A*` may be that partner, as in `*B, A*`."""
        if "*" not in without_emphasis(line.lstrip().removeprefix("* ")):
            return line
        return _TOKEN.sub(lambda token: "?" if int(token[1]) in self._starred else token[0], line)

    def _could_be_a_name(self, text: str) -> bool:
        words = text.split()
        shapes = tuple(map(_shape, words))
        is_capitalised = set(shapes) == {"Aa"} and _shape(text) in self._shapes
        if any(map(is_prose, words)) or not (is_capitalised or shapes in self._phrase_shapes):
            return False
        # "North Quay" may stand beside "New York" and "Quay", but not beside single words alone.
        known = [self.index(word) not in (None, UNKNOWN_NODE) for word in words]
        return not (all(known) if is_capitalised and self._phrase_shapes else any(known))

    def _reads_bare(self, name: str) -> bool:
        """Whether the name cannot be taken for anything else without its quotes."""
        parts = re.findall(r"[^\W_]+", name)
        is_a_list = "," in name and all(part in self._index for part in parts)
        tidy = name == " ".join(name.split()) and '"' not in name and name.strip(",") == name
        reserved = all(part.lower() in _RESERVED for part in parts)
        return tidy and not reserved and not is_a_list

    @cached_property
    def _starred(self) -> set[int]:
        """The nodes whose names have stars at an end, and are another's but for those."""
        alike = Counter(name.strip("*") for name in self._names)
        return {
            node
            for node, name in enumerate(self._names)
            if name != name.strip("*") and alike[name.strip("*")] > 1
        }

    @cached_property
    def _phrase_shapes(self) -> set[tuple[str, ...]]:
        """The shapes of the words of each name that has several."""
        phrases = (_unquoted(name).split() for name in self._names if " " in name)
        return {tuple(map(_shape, words)) for words in phrases}

    @cached_property
    def _spellings(self) -> dict[str, int]:
        """Each way to write a name that is protected, as `protect` finds it in a reply."""
        if not self._ignores_glyphs:
            return self._protected
        composed = {name: node for name, node in self._index.items() if plain_glyphs(name) != name}
        plain = {plain_glyphs(name): node for name, node in self._protected.items()}
        plain |= {plain_glyphs(name): node for name, node in composed.items() if name.isalnum()}
        other_dashes = {
            name.replace(*dashes): node
            for name, node in plain.items()
            for dashes in ("-\u2013", "\u2013-")
        }
        return {name: node for name, node in (other_dashes | plain).items() if name.strip()}

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        longest_first = sorted(self._spellings, key=len, reverse=True)
        return re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, longest_first))})(?!\w)")

    @cached_property
    def _in_any_case(self) -> dict[str, int]:
        # A single letter keeps its case, or the article "a" would name the node A.
        counts = Counter(name.casefold() for name in self._names if len(name) > 1)
        folded = ((name.casefold(), node) for name, node in self._index.items())
        return {name: node for name, node in folded if counts[name] == 1}

    @cached_property
    def _shapes(self) -> set[str]:
        shapes = {_shape(_unquoted(name)) for name in self._names}
        # Among capitalised names, an invented one may have more words or fewer.
        capitalised = {"Aa" * words for words in range(1, _MOST_WORDS + 1)}
        return shapes | capitalised if shapes & capitalised else shapes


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
