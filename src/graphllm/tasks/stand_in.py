"""Reading the replies to a user's task without running its code."""

from collections.abc import Mapping
from random import Random
from typing import Any, ClassVar

from graphllm.core.errors import UserError
from graphllm.core.plug_ins import is_shipped
from graphllm.data.source import Sample
from graphllm.tasks.base import Question, Task, has_own_score, kind_of
from graphllm.tasks.kinds import KINDS


class StandIn(Task):
    """Stands for a user's task, and reads replies as that does."""

    # Whether only the user's own `score` can judge an answer.
    has_own_score: ClassVar[bool]

    def pose(self, sample: Sample, rng: Random, turn: int) -> Question:
        raise UserError("A stored task poses no question; use the task's own class.")


def grading_of(task: Task | None) -> dict[str, Any] | None:
    """A task's `grading` in metrics.json: for a user's task with a shipped kind of answer."""
    if task is None or is_shipped(type(task)) or KINDS.get(kind_of(task).name) != kind_of(task):
        return None
    return {
        "kind": kind_of(task).name,
        "answer_phrases": dict(task.answer_phrases),
        "grades_feasibility": task.grades_feasibility,
        "has_own_score": has_own_score(task),
    }


def stand_in(grading: Mapping[str, Any]) -> StandIn | None:
    """From what `grading_of` gave, or None if this release lacks that kind of answer."""
    if grading["kind"] not in KINDS:
        return None

    class OwnTask(StandIn):
        answer_type = grading["kind"]
        answer_phrases: ClassVar = grading["answer_phrases"]
        grades_feasibility = grading["grades_feasibility"]
        has_own_score = grading["has_own_score"]

    return OwnTask()
