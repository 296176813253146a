"""Answers as a program writes them, with nodes under their names and not as indices."""

import math
from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any

from graphllm.tasks.answer import INFINITY, NO_SOLUTION, UNKNOWN_NODE, Answer
from graphllm.tasks.kinds import AnswerKind, Assignment, Boolean, EdgeSet, Number


def with_names(answer: Any, kind: AnswerKind, names: Sequence[str]) -> Any:
    """A list of names, of pairs of names, or a dict by name. An invented node is None."""
    if not (kind.names_nodes and isinstance(answer, list)):
        return answer
    if isinstance(kind, Assignment):
        pairs = zip(names, answer, strict=False)
        return {name: value for name, value in pairs if value is not None}

    def named(entry: Any) -> Any:
        if isinstance(entry, list):
            return list(map(named, entry))
        return names[entry] if isinstance(entry, int) and 0 <= entry < len(names) else None

    return named(answer)


def from_names(value: Any, kind: AnswerKind, index: Mapping[str, int]) -> Answer | None:
    """The inverse of `with_names`, or None if `value` is no answer of this kind."""
    if hasattr(value, "tolist"):  # NumPy's and torch's
        value = value.tolist()
    if isinstance(kind, Boolean):
        return value if isinstance(value, bool) else None
    if isinstance(kind, Number):
        return _number(value, kind)
    if not kind.names_nodes:
        return str(value) if _is_name(value) else None
    if isinstance(value, str) and value == NO_SOLUTION and value not in index:
        return NO_SOLUTION
    if isinstance(kind, Assignment):
        return _assignment(value, index)
    entries = [value] if _is_name(value) else value
    if not isinstance(entries, list | tuple | set | frozenset):
        return None
    if not isinstance(kind, EdgeSet):
        return _nodes(entries, index)
    edges = [_nodes(edge, index) if isinstance(edge, list | tuple) else None for edge in entries]
    return edges if all(edge and len(edge) == 2 for edge in edges) else None


def _is_name(value: Any) -> bool:
    return isinstance(value, str | int) and not isinstance(value, bool)


def _number(value: Any, kind: Number) -> Answer | None:
    if value in (INFINITY, math.inf):
        return INFINITY
    if isinstance(value, bool) or not isinstance(value, Real):
        return None
    if isinstance(value, int):
        return value
    number = float(value)
    if not math.isfinite(number):
        return None
    return int(number) if number.is_integer() and kind.tolerance is None else number


def _nodes(entries: Any, index: Mapping[str, int]) -> list[int] | None:
    if not all(map(_is_name, entries)):
        return None
    names = list(map(str, entries))
    # A set has no order of its own, and a grade must not depend on the hash seed.
    names = sorted(names) if isinstance(entries, set | frozenset) else names
    return [index.get(name, UNKNOWN_NODE) for name in names]


def _assignment(value: Any, index: Mapping[str, int]) -> list[Any] | None:
    if not isinstance(value, Mapping) or not all(isinstance(one, int) for one in value.values()):
        return None
    by_name = {str(name): int(number) for name, number in value.items()}
    invented = [number for name, number in by_name.items() if name not in index]
    return [*map(by_name.get, index), *invented[:1]]
