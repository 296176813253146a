"""Reading a list of nodes. Names in their exact spelling come first, as for classes."""

import re
from collections import Counter
from collections.abc import Sequence

from graphllm.encoders.formats.base import in_quotes
from graphllm.tasks.replies.decoration import decorated_name, undecorate

# A node, and the part of the list that comes after its name.
Step = tuple[int, int]

_SEPARATOR = ", "
_TRIES_PER_PART = 20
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

    # Names such as "Paris, TX" hold the separator. From the end backwards, find the names that can
    # start at each part and leave a readable rest.
    steps: dict[int, list[Step]] = {}
    for start in reversed(range(len(parts))):
        ends = (start + w for w in widths if start + w == len(parts) or steps.get(start + w))
        named = ((_SEPARATOR.join(parts[start:end]), end) for end in ends)
        steps[start] = [(index[name], end) for name, end in named if name in index]
    return _only_reading(steps, may_repeat=True) or _only_reading(steps, may_repeat=False)


def _only_reading(steps: dict[int, list[Step]], may_repeat: bool) -> list[int] | None:
    """The nodes on the one way through `steps`. None if there are several, or too many to try."""
    found, nodes = None, list[int]()
    visits: Counter[int] = Counter()
    to_try = [(0, step) for step in steps[0]]
    for _ in range(_TRIES_PER_PART * len(steps)):
        if not to_try:
            return found
        depth, (node, end) = to_try.pop()
        visits.subtract(nodes[depth:])
        del nodes[depth:]
        if visits[node] and not may_repeat:
            continue
        nodes.append(node)
        visits[node] += 1
        if end in steps:
            to_try += [(depth + 1, step) for step in steps[end]]
        elif found:
            return None
        else:
            found = nodes.copy()
    return None


def _decorated_names(text: str, index: dict[str, int]) -> list[int] | None:
    if any(_SEPARATOR in name and name in text for name in index):
        bare = text.strip(" :*`[].")
        # A prompt puts such a name in quotes, and so may the reply.
        spellings = {in_quotes(name): node for name, node in index.items()} | index
        names, nodes = [*spellings], [*spellings.values()]
        places = read_exact_nodes(text.strip(), names) or read_exact_nodes(bare, names)
        return [nodes[place] for place in places] if places else None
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
