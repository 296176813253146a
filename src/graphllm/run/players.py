"""How one arm plays the instances of one task: a solver by its turns, a baseline in none."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

from graphllm.core.deadline import deadline
from graphllm.core.plug_ins import is_shipped
from graphllm.llm.base import Backend, Reply
from graphllm.methods.base import Baseline
from graphllm.methods.clarifying import Clarifying
from graphllm.methods.problem import (
    Problem,
    TaskPrompts,
    names_in_prompt,
    part_in_prompt,
    reading_of,
)
from graphllm.methods.prompting import EncoderSolver
from graphllm.methods.solver import PromptSolver, Solution, Solver, Steps
from graphllm.tasks.coverage import is_covered
from graphllm.tasks.grading import Grade, grade_answer, grade_reading
from graphllm.tasks.instance import Instance
from graphllm.tasks.workload import Workload


class Judged(NamedTuple):
    """`fields` are further ones of the record."""

    grade: Grade
    fields: Mapping[str, Any] = {}


class Attempt(NamedTuple):
    steps: Steps
    judge: Callable[[Solution], Judged]


class Player(ABC):
    """The class's values are those of an arm that asks nothing.

    Attributes:
        is_guarded: whether it runs a user's solver, whose faults fail one instance and not the run.
    """

    backend: Backend | None = None
    decoding: str | None = None
    most_requests: int | None = 0
    request_limit = 0
    shares_samples = True
    is_guarded = False

    def __init__(self, arm: str, task: str) -> None:
        self.arm, self.task = arm, task

    @abstractmethod
    def start(self, instance: Instance) -> Attempt: ...

    @cached_property
    def model(self) -> str | None:
        return None if self.backend is None else self.backend.settings.label

    def time_limit(self) -> AbstractContextManager[None]:
        """For one step between two turns."""
        return nullcontext()


class SolverPlayer(Player):
    def __init__(self, arm: str, solver: Solver, prompts: TaskPrompts, clarify: bool) -> None:
        super().__init__(arm, prompts.task)
        self._own, self._prompts = solver, prompts
        self._solver: Solver = _AsGenerator(solver)
        if clarify and prompts.decoding == "generate":
            self._solver = Clarifying(self._solver)
        self.backend, self.decoding = prompts.backend, prompts.decoding
        self.most_requests = self._solver.most_requests
        self.request_limit = max(solver.request_limit, self.most_requests or 0)
        self.shares_samples = solver.shares_samples
        self.is_guarded = not is_shipped(type(solver))

    def start(self, instance: Instance) -> Attempt:
        problem = Problem(instance, self._prompts)

        def judge(solution: Solution) -> Judged:
            task = self._prompts.workload.tasks[self.task]
            grade = grade_reading(reading_of(problem, solution), task, instance)
            if grade.prediction is None and solution.category:
                grade = replace(grade, category=solution.category)
            fields: dict[str, Any] = {}
            if not isinstance(self._own, PromptSolver) and (names := names_in_prompt(problem)):
                # With these a report reads the reply again, but a shared graph has too many.
                fields = {"computed": True} if instance.shares_graph else {"node_names": names}
            if part := part_in_prompt(problem):
                fields |= {"retrieved": part.rows, "covered": is_covered(task, instance, part)}
            return Judged(grade, fields)

        return Attempt(self._solver.solve(problem), judge)

    def right_reply(self, instance: Instance) -> str:
        """The line that states the gold, under the graph's own names."""
        reader = self._prompts.default
        assert isinstance(reader, EncoderSolver)
        return reader.answers.solution(self._prompts.workload.tasks[self.task], instance)

    def time_limit(self) -> AbstractContextManager[None]:
        return deadline(self._own.seconds_limit) if self.is_guarded else nullcontext()


class BaselinePlayer(Player):
    """A baseline predicts all instances at once, when the first is played."""

    def __init__(self, arm: str, baseline: Baseline, workload: Workload, task: str) -> None:
        super().__init__(arm, task)
        self._baseline, self._workload = baseline, workload

    def start(self, instance: Instance) -> Attempt:
        prediction, text = self._predictions[instance.id]
        task = self._workload.tasks[self.task]
        solution = Solution(reply=None if text is None else Reply(text, "stop"))
        return Attempt(
            _without_turns(solution), lambda _: Judged(grade_answer(task, instance, prediction))
        )

    @cached_property
    def _predictions(self) -> dict[str, tuple[Any, str | None]]:
        ids = [instance.id for instance in self._workload.instances[self.task]]
        predictions = self._baseline.predict(self._workload, self.task)
        texts: Sequence[str | None]
        texts = self._baseline.written_replies(self._workload, self.task) or [None] * len(ids)
        return dict(zip(ids, zip(predictions, texts, strict=True), strict=True))


class _AsGenerator(Solver):
    """A `solve` that needs no model has no `yield`, and so is no generator."""

    def __init__(self, solver: Solver) -> None:
        self._solver = solver

    @property
    def most_requests(self) -> int | None:
        return self._solver.most_requests

    def solve(self, problem: Problem) -> Steps:
        steps = self._solver.solve(problem)
        return (yield from steps) if inspect.isgenerator(steps) else steps


def _without_turns(returned: Any) -> Steps:
    yield from ()
    return returned
