"""Reading a list of nodes whose names are spelled exactly, whatever they hold."""

from collections import Counter
from collections.abc import Sequence

# A node, and the part of the list that comes after its name.
Step = tuple[int, int]

_SEPARATOR = ", "
_TRIES_PER_PART = 20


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
