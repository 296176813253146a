"""Reading the values of a question's fields, as JSON, NumPy or pandas holds them."""

import json
import math
import re
from collections import Counter
from collections.abc import Collection
from sys import intern
from typing import Any

from graphllm.core.errors import UserError

Edge = tuple[int, int]

_NUMBER = re.compile(r"[-+]?(?:0|[1-9]\d{0,99})(?P<fraction>(?:\.\d+)?(?:[eE][-+]?\d{1,2})?)")
_TRUTHS = {"yes": True, "true": True, "no": False, "false": False}


def plain(value: Any) -> Any:
    """Arrays and tuples as lists, and NumPy's numbers as Python's."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, set | frozenset):
        value = sorted(value, key=str)
    return [plain(one) for one in value] if isinstance(value, list | tuple) else value


def is_absent(value: Any) -> bool:
    """Tables fill the cells of absent fields with NaN, null or empty text."""
    return value is None or value == "" or (isinstance(value, float) and math.isnan(value))


def shown(value: Any) -> str:
    """A value, short enough for a message."""
    text = json.dumps(value, default=repr)
    return text if len(text) <= 40 else f"{text[:37]}..."


def as_number(value: Any) -> int | float | None:
    """A finite number, or text that spells one. A whole number comes back as an int."""
    if isinstance(value, str) and (match := _NUMBER.fullmatch(value.strip())):
        value = float(value) if match["fraction"] else int(value)
    if isinstance(value, float) and math.isfinite(value):
        return int(value) if value.is_integer() else value
    return value if type(value) is int else None


def as_truth(value: Any) -> bool | None:
    if isinstance(value, str):
        return _TRUTHS.get(value.strip().rstrip(".").lower())
    return value if isinstance(value, bool) else None


def read_flag(field: str, value: Any) -> bool:
    """pandas turns a column of true, false and absent into 1.0, 0.0 and NaN."""
    truth = bool(number) if (number := as_number(value)) in (0, 1) else as_truth(value)
    if truth is None:
        raise UserError(f"{field} is {shown(value)}; write true or false.")
    return truth


def read_word(field: str, value: Any) -> str:
    """Text, or a number as text, so that 3, 3.0 and "3" are one name."""
    if isinstance(value, str) and value.strip():
        return intern(value)
    if (number := as_number(value)) is None:
        raise UserError(f"{field} has {shown(value)}; write text or a number there.")
    return intern(str(number))


def read_words(field: str, value: Any) -> tuple[str, ...]:
    """A list of different words. A single word stands for a list of one."""
    words = tuple(read_word(field, one) for one in (value if isinstance(value, list) else [value]))
    if len(set(words)) < len(words):
        [(twice, _)] = Counter(words).most_common(1)
        raise UserError(f"{field} has {twice!r} twice; list it once.")
    return words


def read_graph(
    edges: Any, nodes: Any, directed: bool
) -> tuple[tuple[str, ...], tuple[Edge, ...], tuple[int | float, ...] | None]:
    """The names of the nodes, each edge once as a pair of indices, and the weights if any."""
    if not isinstance(edges, list):
        raise UserError(f"edges is {shown(edges)}; write a list, such as [[0, 1], [1, 2]].")
    weights: dict[tuple[str, str], Any] = {}
    for edge in edges:
        if not isinstance(edge, list) or len(edge) not in (2, 3):
            raise UserError(f"edges has {shown(edge)}; write an edge as [u, v] or [u, v, weight].")
        if len(edge) != len(edges[0]):
            raise UserError(f"Only some edges have a weight (see {shown(edge)}); give all or none.")
        u, v = read_word("edges", edge[0]), read_word("edges", edge[1])
        weight = as_number(edge[2]) if len(edge) == 3 else 1
        if weight is None or abs(weight) > 2**53:
            raise UserError(f"The weight of {shown(edge)} is no usable number; write one.")
        ends = (v, u) if not directed and (v, u) in weights else (u, v)
        if weights.setdefault(ends, weight) != weight:
            raise UserError(f"The edge {shown(edge[:2])} has two weights; list it once.")
    names, pairs = _numbered(weights, nodes)
    return names, pairs, tuple(weights.values()) if edges and len(edges[0]) == 3 else None


def read_triples(
    triples: Any, nodes: Any
) -> tuple[tuple[str, ...], tuple[Edge, ...], tuple[str, ...]]:
    """The names of the nodes, and the ends and the relation of each distinct triple."""
    if not isinstance(triples, list):
        raise UserError(f'triples is {shown(triples)}; write a list, as [["cat", "eats", "fish"]].')
    for triple in triples:
        if not isinstance(triple, list) or len(triple) != 3:
            raise UserError(f"triples has {shown(triple)}; write each as [head, relation, tail].")
    rows = dict.fromkeys(tuple(read_word("triples", part) for part in one) for one in triples)
    names, pairs = _numbered([(head, tail) for head, _, tail in rows], nodes)
    return names, pairs, tuple(relation for _, relation, _ in rows)


def _numbered(
    edges: Collection[tuple[str, str]], nodes: Any
) -> tuple[tuple[str, ...], tuple[Edge, ...]]:
    names = _names_in(edges) if nodes is None else _read_nodes(nodes)
    if not names:
        raise UserError("The graph has no node; give edges, or list the nodes in nodes.")
    index = {name: node for node, name in enumerate(names)}
    try:
        return names, tuple((index[u], index[v]) for u, v in edges)
    except KeyError as error:
        raise UserError(f"An edge has the unknown node {error}; add it to nodes.") from None


def _read_nodes(nodes: Any) -> tuple[str, ...]:
    if not isinstance(nodes, list):
        raise UserError(f"nodes is {shown(nodes)}; list the nodes, as in [0, 1, 2].")
    return read_words("nodes", nodes)


def _names_in(edges: Collection[tuple[str, str]]) -> tuple[str, ...]:
    """Numbers in ascending order, and other names as they first appear."""
    names = dict.fromkeys(name for edge in edges for name in edge)
    if all(map(str.isdecimal, names)):
        return tuple(sorted(names, key=lambda name: (len(name), name)))
    return tuple(names)
