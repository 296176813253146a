"""What a task is: a way to put a question to a graph, and to judge the answer."""

from __future__ import annotations

import inspect
from abc import abstractmethod
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass
from functools import cache
from random import Random
from typing import TYPE_CHECKING, Any, ClassVar, get_args

from graphllm.core.aspects import Aspect
from graphllm.core.errors import UserError, suggest
from graphllm.core.presets import Configured, build, load_preset
from graphllm.data.source import Sample, Skip
from graphllm.tasks.answer import Answer, Grade
from graphllm.tasks.kinds import AnswerKind, as_kind

if TYPE_CHECKING:
    from graphllm.tasks.instance import Instance

AnswerType = str | AnswerKind


@dataclass(frozen=True)
class Question:
    """The part of an instance that a task decides.

    Attributes:
        query: the nodes that it asks about. The prompt names them in this order.
        gold: one right answer, with nodes as indices. A set, a tuple or a dict will do.
        distance: how far apart the queried nodes are, to group results by.
        options: for the kind "option", the answers to choose from.
        visible_classes: the classes that the prompt shows, by node.
        target: for the kind "graph", the format that is asked for.
        params: JSON values that the prompt shows after the graph, as in `{"depth": 2}`. In a
            text, `{query[0]}` stands for that node under the prompt's name.
    """

    query: list[int]
    gold: Any
    distance: int | str | None = None
    options: Sequence[str] | None = None
    visible_classes: list[str | None] | None = None
    target: str | None = None
    params: Mapping[str, Any] | None = None


class Task(Configured):
    """Subclass it, set `answer_type` and `wording`, and write `pose`. Its fields are settings."""

    # One of `graphllm.tasks.kinds`, or its name.
    answer_type: ClassVar[AnswerType]
    # The question as the prompt opens with it. An entry under `prompt.tasks` overrides it.
    wording: ClassVar[str | None] = None
    # Words that models write in place of a value, in lower case.
    answer_phrases: ClassVar[dict[str, Answer]] = {}
    # What the text of the graph must show. An arm that does not show it is refused.
    needs: ClassVar[Set[Aspect]] = frozenset()
    # How far from the query the answer can depend on the graph. A search drops fewer `hops`.
    hops_needed: ClassVar[float] = 0
    # Whether a task that needs weights also takes a graph with none. Its wording must cover both.
    weights_are_optional: ClassVar[bool] = False
    # Whether its golds hold with self-loops and parallel edges. If not, it gets the simple graph.
    takes_multigraph: ClassVar[bool] = True
    # Whether `score` tells valid answers from invalid ones, so that a feasible share is reported.
    grades_feasibility: ClassVar[bool] = False
    # Set it where a word of its params, options or text golds only looks like a node's name.
    names_no_nodes: ClassVar[bool] = False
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

    def score(self, instance: Instance, answer: Any) -> Grade | bool:
        """Judge an answer. By default the gold is the only right one.

        Override it where there are many. `answer` is never None, and every node in it exists.
        """
        kind, names = kind_of(self), instance.graph.node_names
        grades = [kind.compare(answer, gold, names) for gold in instance.golds]
        return next((grade for grade in grades if grade.correct), grades[0])

    def needs_for(self, instance: Instance) -> Set[Aspect]:
        """What this instance's prompt must show. An undirected graph has no direction to show."""
        needs = set(self.needs)
        if self.weights_are_optional and "edge_weight" not in instance.graph:
            needs.discard("weights")
        return needs if instance.graph.directed else needs - {"direction"}


class PredictionTask(Task):
    """Asks for what the prompt leaves out, such as a class, so prompts number the nodes.

    Attributes:
        show_names: let encoders show the graph's own names.
    """

    show_names: bool | None = None


def kind_of(task: Task) -> AnswerKind:
    answer_type = getattr(task, "answer_type", None)
    if answer_type is None:
        raise UserError(f'{type(task).__name__} has no answer_type; set one, such as "number".')
    return as_kind(answer_type)


def check_task(task: Task) -> None:
    """Refuse a task whose declarations cannot work."""
    kind_of(task)
    if not isinstance(task.wording, str | None):
        raise UserError(f"{type(task).__name__}.wording is no text; set it to the question.")
    _check_needs(task)
    _check_score(task)


def has_own_score(task: Task) -> bool:
    return type(task).score is not Task.score


def _check_needs(task: Task) -> None:
    name, aspects = f"{type(task).__name__}.needs", get_args(Aspect)
    needs: object = task.needs
    if not isinstance(needs, Set | list | tuple):
        example = needs if needs in aspects else "direction"
        raise UserError(f'{name} is no set; write one, as in needs = {{"{example}"}}.')
    for unknown in sorted(set(map(str, needs)).difference(aspects)):
        raise UserError(f"{name} has '{unknown}', which is unknown; {suggest(unknown, aspects)}")


def _check_score(task: Task) -> None:
    name, fix = f"{type(task).__name__}.score", "score(self, instance, answer)"
    if not callable(task.score):
        raise UserError(f"{name} is no method; rename it, since {fix} judges the answers.")
    signature = inspect.signature(task.score)
    try:
        given = signature.bind("instance", "answer").arguments
        fits = all(given.get(key, key) == key for key in ("instance", "answer"))
    except TypeError:
        fits = False
    if not fits:
        raise UserError(f"{name} takes {signature}; write {fix}, or rename it if it is a helper.")


def as_task(task: str | Task) -> Task:
    """The task itself, or the one of that name in conf/task/."""
    if isinstance(task, Task):
        return task
    if not isinstance(task, str):
        raise UserError(f"The task is {task!r}; give a Task object, or the name of a shipped one.")
    return _shipped_task(task)


@cache
def _shipped_task(name: str) -> Task:
    # Settings that refer to a run's config keep the defaults of their class.
    preset = load_preset("task", name)[name]
    return build(f"task.{name}", {key: own for key, own in preset.items() if "${" not in str(own)})
