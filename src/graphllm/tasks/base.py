"""What a task is: a way to put a question to a graph."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import ClassVar, Literal

from graphllm.data.source import Sample, Skip
from graphllm.errors import UserError
from graphllm.presets import Configured

Answer = bool | int | str | list[int]
# The answer of the type "graph" is the name of the format that the graph is written in.
AnswerType = Literal["boolean", "number", "option", "nodes", "graph"]
INFINITY = "inf"


@dataclass(frozen=True)
class Question:
    """The part of an instance that a task decides."""

    query: list[int]
    gold: Answer | None
    distance: int | str | None = None
    options: Sequence[str] | None = None
    visible_classes: list[str | None] | None = None
    target: str | None = None


class Task(Configured):
    """Subclass it, name the class in conf/task/, and give its wording under `prompt.tasks`."""

    answer_type: ClassVar[AnswerType]
    # Words that models write in place of a value, in lower case.
    answer_phrases: ClassVar[dict[str, Answer]] = {}
    # Whether the answer depends on the direction of the edges, or on their order.
    needs_direction: ClassVar[bool] = False
    # How many nodes `pose_about` takes.
    query_size: ClassVar[int] = 0

    @abstractmethod
    def pose(self, sample: Sample, rng: Random, turn: int) -> Question | list[Question] | Skip:
        """Draw a question about `sample`, or one for each `Question.target`.

        `turn` rises by one with each question posed on graphs of this family and size, so a task
        can take turns among its answers.
        """

    def pose_about(self, sample: Sample, query: list[int]) -> Question:
        """The question about `query_size` nodes that the user names."""
        raise UserError(f"{type(self).__name__} draws its own query; leave ask.query out.")
