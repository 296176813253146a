"""The tasks of a stored run, as far as they can be rebuilt without running its author's code."""

from collections.abc import Mapping
from random import Random
from typing import Any, ClassVar

from hydra.utils import get_object

from graphllm.data.source import Sample
from graphllm.errors import UserError, first_line
from graphllm.plug_ins import is_shipped
from graphllm.presets import build
from graphllm.runs.finding import Warn
from graphllm.tasks.base import Question, Task, kind_of
from graphllm.tasks.kinds import KINDS

_SHIPPED_TASKS = "graphllm.tasks."


class StoredTask(Task):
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
        "has_own_score": type(task).score is not Task.score,
    }


def stored_task(
    name: str, settings: Mapping[str, Any], grading: Mapping[str, Any] | None, warn: Warn
) -> Task | None:
    """From its entries in config.yaml and metrics.json, or None if it needs outside code."""
    target = str(settings.get("_target_"))
    if not target.startswith(_SHIPPED_TASKS):
        return _from_grading(grading) if grading and grading["kind"] in KINDS else None
    try:
        found = get_object(target)
        if isinstance(found, type) and issubclass(found, Task):
            return build(f"task.{name}", settings)
    except (ImportError, UserError) as error:
        warn(f"{name} keeps its stored outcomes: {first_line(error)}")
    return None


def _from_grading(grading: Mapping[str, Any]) -> Task:
    class OwnTask(StoredTask):
        answer_type = grading["kind"]
        answer_phrases: ClassVar = grading["answer_phrases"]
        grades_feasibility = grading["grades_feasibility"]
        has_own_score = grading["has_own_score"]

    return OwnTask()
