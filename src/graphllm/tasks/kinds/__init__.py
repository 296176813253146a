"""The kinds of answer. A task names one as its `answer_type`."""

from collections.abc import Sequence

from graphllm.core.errors import UserError, suggest
from graphllm.tasks.kinds.assignment import Assignment
from graphllm.tasks.kinds.base import AnswerKind
from graphllm.tasks.kinds.classes import Boolean, Choice, Option
from graphllm.tasks.kinds.edges import EdgeSet
from graphllm.tasks.kinds.nodes import Node, NodeList, NodeSet
from graphllm.tasks.kinds.number import Number
from graphllm.tasks.kinds.texts import GraphText, Text

__all__ = [
    "KINDS",
    "AnswerKind",
    "Assignment",
    "Boolean",
    "Choice",
    "EdgeSet",
    "GraphText",
    "Node",
    "NodeList",
    "NodeSet",
    "Number",
    "Option",
    "Text",
    "as_kind",
    "shared_kind",
]

KINDS: dict[str, AnswerKind] = {
    kind.name: kind
    for kind in (
        *(Boolean(), Number(), Number(tolerance=0.01), Option(), Choice(), Text()),
        *(Node(), NodeList(), NodeSet(), EdgeSet(), Assignment(), GraphText()),
    )
}


def as_kind(answer_type: object) -> AnswerKind:
    """The kind that an `answer_type` names, or is."""
    if isinstance(answer_type, AnswerKind):
        return answer_type
    if isinstance(answer_type, str) and answer_type in KINDS:
        return KINDS[answer_type]
    if isinstance(answer_type, type) and issubclass(answer_type, AnswerKind):
        return answer_type()
    raise UserError(f"answer_type={answer_type!r} is unknown; {suggest(str(answer_type), KINDS)}")


def shared_kind(kinds: Sequence[AnswerKind]) -> AnswerKind:
    """The kind whose metrics suit these tasks together: only numbers have a common scale."""
    if len(kinds) == 1:
        return kinds[0]
    return Number() if all(isinstance(kind, Number) for kind in kinds) else Text()
