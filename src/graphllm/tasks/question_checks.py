"""Checking what a user's `pose` returns, before it can mark every reply wrong."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from pydantic_core import PydanticSerializationError, to_jsonable_python

from graphllm.core.errors import UserError
from graphllm.core.plug_ins import is_shipped
from graphllm.tasks.base import Question, Task, has_own_score, kind_of


def checked_question(task: Task, question: object, num_nodes: int) -> Question:
    """The question with plain Python values in place of NumPy's and torch's."""
    if is_shipped(type(task)) and isinstance(question, Question):
        return question
    pose = f"{type(task).__name__}.pose"
    if not isinstance(question, Question):
        raise UserError(f"{pose} returned {question!r}; return a Question, or Skip(reason).")
    query = _plain(question.query, f"{pose} gave the query")
    if not isinstance(query, list) or not all(v in range(num_nodes) for v in query):
        raise UserError(
            f"{pose} gave the query {question.query!r}; give a list of node indices from 0 to "
            f"{num_nodes - 1}."
        )
    kind = kind_of(task)
    gold, fits = plain_gold(task, question.gold, question.options, num_nodes)
    if not fits:
        raise UserError(
            f"{pose} gave the gold {question.gold!r}, which no {kind.name} answer can be; give "
            f"{kind.gold_form}, or change answer_type."
        )
    return replace(
        question,
        query=list(map(int, query)),
        gold=gold,
        distance=_from_array(question.distance),
        params=_plain(question.params, f"{pose} gave the params"),
    )


def plain_gold(
    task: Task, gold: Any, options: Sequence[str] | None, num_nodes: int
) -> tuple[Any, bool]:
    """The gold as a row stores it, and whether some reply can be right for it."""
    kind, gold = kind_of(task), _from_array(gold)
    try:
        gold = kind.to_json(gold)
        can_be_right = kind.can_be_read(gold, options, num_nodes)
    except (TypeError, ValueError):
        can_be_right = False
    # A task's own verifier may do without a gold, and its own phrases may stand for any value.
    is_own = (gold is None and has_own_score(task)) or gold in task.answer_phrases.values()
    return gold, can_be_right or is_own


def _from_array(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else value


def _plain(value: Any, what: str) -> Any:
    try:
        return to_jsonable_python(value, fallback=lambda one: one.tolist())
    except (AttributeError, PydanticSerializationError):
        raise UserError(f"{what} {value!r}; use numbers, text and lists of them.") from None
