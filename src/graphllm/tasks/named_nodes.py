"""Refusing to rename nodes that a user's task names in its own words."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from graphllm.core.errors import UserError
from graphllm.core.plug_ins import is_shipped
from graphllm.tasks.base import PredictionTask
from graphllm.tasks.given.free_answers import QUERY_NODE
from graphllm.tasks.instance import Instance
from graphllm.tasks.kinds import Text


def refuse_renaming(instance: Instance, kept: Sequence[bool], renamer: str) -> None:
    """`kept` tells for each node whether it keeps its name under `renamer`."""
    task = instance.posed_by
    if task is None or is_shipped(type(task)) or task.names_no_nodes:
        return
    names = instance.graph.node_names
    renamed = [name for name, is_kept in zip(names, kept, strict=True) if not is_kept]
    for part, name in _mentions(instance, renamed):
        raise UserError(
            f"{type(task).__name__} has the node {name!r} in its {part}, and {renamer} renames it; "
            "put the node in the query and write {query[0]} in params, or answer with nodes. If it "
            "is no node, set names_no_nodes = True on the task."
        )


def _mentions(instance: Instance, names: Sequence[str]) -> Iterator[tuple[str, str]]:
    """The parts of the question that hold one of `names`, each with that name."""
    for key, value in (instance.params or {}).items():
        text = QUERY_NODE.sub(" ", "\n".join(_texts_in(value)))
        for name in names:
            if name in text and re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text):
                yield f"params[{key!r}]", name
    has_classes = isinstance(instance.posed_by, PredictionTask) or instance.visible_classes
    options = set(() if has_classes else instance.options or ())
    if options.issubset(instance.graph.node_names):
        yield from (("options", name) for name in names if name in options)
    if isinstance(instance.kind, Text) and instance.gold in names:
        yield "gold", str(instance.gold)


def _texts_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for part in [*value, *value.values()] if isinstance(value, dict) else value:
            yield from _texts_in(part)
