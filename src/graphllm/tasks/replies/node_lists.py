"""Reading a list of nodes. Names in their exact spelling come first, as for classes."""

import re
from collections.abc import Sequence

from graphllm.tasks.replies.decoration import decorated_name, undecorate

_SEPARATOR = ", "
_EXACT_SEPARATORS = (re.compile(r",(?: and )?|;|-+>|→| and "), re.compile(r"(?<=\S) +(?=\S)"))
_LOOSE_SEPARATOR = re.compile(r"(?:,? (?:and|then)\b|-*>|\\(?:to|rightarrow)\b|[\s,;→()'\u2013-])+")
_BEFORE_A_LIST = re.compile(r".*(?::|\b(?:is|are)\b)")
_NODE_WORD = re.compile(r"\b[Nn]odes?\b|\([a-z]+ [a-z ]+\)|\(root\)")
_NUMBERED_ITEMS = re.compile(r"\W*1[.)] .* 2[.)] ")
_GOES_ON = (",", "→", "->", "…")
_NO_SUCH_NODE = -1


def read_nodes(line: str, marked: bool, names: Sequence[str] | None) -> list[int] | None:
    """A list such as `1, 7, 3` or `1 → 7 → 3`, as indices into `names` if they are given."""
    index = {name: node for node, name in enumerate(names or ())}
    nodes = _decorated_names(line, index) if index else None
    if nodes is None and index and marked and (lead := _BEFORE_A_LIST.match(line)):
        nodes = _decorated_names(line[lead.end() :], index)
    if nodes is None:
        nodes = _loose_names(line, marked, index)
    if nodes and line.rstrip().endswith(_GOES_ON) and len(nodes) != len(index):
        return None  # the list breaks off
    return nodes


def read_exact_nodes(text: str, names: Sequence[str]) -> list[int] | None:
    """The nodes whose names, joined by ", ", are `text` to the character."""
    index = {name: node for node, name in enumerate(names)}
    parts = text.split(_SEPARATOR)
    widths = sorted({name.count(_SEPARATOR) + 1 for name in names}, reverse=True)
    if widths == [1]:
        return [index[part] for part in parts] if all(part in index for part in parts) else None

    # Names such as "Paris, TX" hold the separator. From the end backwards, find the widths of the
    # names that can start at each part and leave a readable rest.
    fitting: dict[int, list[int]] = {len(parts): [0]}
    for start in reversed(range(len(parts))):
        fitting[start] = [
            width
            for width in widths
            if fitting.get(start + width) and _SEPARATOR.join(parts[start : start + width]) in index
        ]
    if not fitting[0]:
        return None
    nodes, start, ambiguous = [], 0, False
    while start < len(parts):
        longest, *others = fitting[start]
        nodes.append(index[_SEPARATOR.join(parts[start : start + longest])])
        start, ambiguous = start + longest, ambiguous or bool(others)
    return None if ambiguous and len(set(nodes)) < len(nodes) else nodes


def _decorated_names(text: str, index: dict[str, int]) -> list[int] | None:
    if any(_SEPARATOR in name for name in index):
        bare = text.strip(" :*`[].")
        if nodes := read_exact_nodes(text.strip(), [*index]) or read_exact_nodes(bare, [*index]):
            return nodes
    for separator in _EXACT_SEPARATORS:
        nodes = []
        for part in separator.split(text):
            if (name := decorated_name(part.strip(), index)) is None:
                break
            nodes.append(index[name])
        else:
            return nodes
    return None


def _loose_names(line: str, marked: bool, index: dict[str, int]) -> list[int] | None:
    if _NUMBERED_ITEMS.match(line):
        return None
    sentence = re.split(r"\.(?:\s|$)", undecorate(line))[0]
    if marked and (lead := _BEFORE_A_LIST.match(sentence)):
        sentence = sentence[lead.end() :]
    tokens = [token for token in _LOOSE_SEPARATOR.split(_NODE_WORD.sub("", sentence)) if token]
    if not tokens or not all(t in index or (t.isdecimal() and len(t) < 10) for t in tokens):
        return None
    if not index:
        return list(map(int, tokens))
    # Dropping the punctuation may have turned one name into another, as "-1" into "1".
    if any(not name.isalnum() and name in line and name not in tokens for name in index):
        return None
    # A number that names no node makes the answer wrong, not unreadable.
    return [index.get(token, _NO_SUCH_NODE) for token in tokens]
