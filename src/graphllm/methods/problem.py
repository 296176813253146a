"""What a solver is given: a graph and a question, and ways to put them into words."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from copy import copy
from dataclasses import replace
from functools import cached_property
from typing import Any

import networkx as nx
from torch_geometric.data import Data

from graphllm.core.errors import UserError
from graphllm.data.edge_table import Part
from graphllm.data.graphs import as_shown, shown_index, shown_names
from graphllm.encoders.base import Encoder
from graphllm.encoders.wording import Wording
from graphllm.llm.base import TOO_LONG, Backend, Message, Reply, Request
from graphllm.methods.named_graph import named_networkx, packed_graph
from graphllm.methods.prompting import EncoderSolver
from graphllm.methods.questions import question_text
from graphllm.methods.solver import PromptSolver, PromptTooLong, Solution, Solver, TurnFailed
from graphllm.sandbox.pool import Limits, Sandbox
from graphllm.sandbox.results import ProgramResult
from graphllm.tasks.base import Task, kind_of
from graphllm.tasks.grading import Reading
from graphllm.tasks.instance import Instance
from graphllm.tasks.named_values import from_names, with_names
from graphllm.tasks.workload import Workload

# A preset's name, an object, or an arm's settings such as {"encoder": "tlg_a", "hops": 2}.
EncoderChoice = str | Encoder | Mapping[str, Any] | Solver


class TaskPrompts:
    """What the problems of one arm on one task share, such as examples and WL labels.

    Args:
        default: reads the replies of an episode that has asked for no prompt.
        solver_for: gives the prompts of an encoder, under the arm's wording and settings.
    """

    def __init__(
        self,
        workload: Workload,
        task: str,
        backend: Backend,
        decoding: str,
        default: PromptSolver,
        solver_for: Callable[[Any], PromptSolver],
        sandbox: Sandbox,
    ) -> None:
        self.workload, self.task, self.backend, self.decoding = workload, task, backend, decoding
        self.default, self.sandbox = default, sandbox
        self._solver_for = solver_for
        self._solvers: list[tuple[EncoderChoice, PromptSolver]] = []
        self._writers: dict[int, tuple[dict[str, Instance], Callable[[Instance], Request]]] = {}

    def solver(self, encoder: EncoderChoice) -> PromptSolver:
        if isinstance(encoder, PromptSolver):
            return encoder
        # A list, since settings cannot be hashed.
        known = (solver for choice, solver in self._solvers if choice == encoder)
        if (solver := next(known, None)) is None:
            self._solvers.append((encoder, solver := self._solver_for(encoder)))
        return solver

    def write(self, solver: PromptSolver, instance: Instance) -> tuple[Request, Instance]:
        """The request, and the instance as that shows it."""
        solver.refuse_too_long(instance, self.backend)
        if id(solver) not in self._writers:
            shown = {one.id: one for one in solver.instances(self.workload, self.task)}
            self._writers[id(solver)] = (
                shown,
                solver.writer(self.workload, self.task, self.decoding),
            )
        shown, write = self._writers[id(solver)]
        if instance.id not in shown:
            raise UserError(f"{self.task} asks for the format that this encoder writes already.")
        return write(shown[instance.id]), shown[instance.id]


class Problem:
    """One question, without its answer.

    In prediction tasks the graph's own names could give the answer away, so its nodes are numbered.
    """

    def __init__(self, instance: Instance, prompts: TaskPrompts) -> None:
        self._instance = self._shown = _without_answer(instance)
        self._prompts = prompts
        self._reader = prompts.default

    @property
    def task(self) -> str:
        """The task's name in the run."""
        return self._instance.task

    @cached_property
    def graph(self) -> Data:
        """With `node_names`, `directed` and, if the task needs them, `edge_weight`."""
        return copy(as_shown(self._instance.graph))

    @property
    def query(self) -> list[str]:
        """The names of the nodes that the question is about."""
        return [shown_names(self._instance.graph)[node] for node in self._instance.query]

    @cached_property
    def question(self) -> str:
        """What is asked, in words, without the graph."""
        return question_text(self._task, self._instance, self.wording)

    @property
    def params(self) -> dict[str, Any]:
        """The question's own values, such as a depth."""
        return dict(self._instance.params or {})

    @property
    def options(self) -> Sequence[str] | None:
        """The answers to choose from, if there is such a list."""
        return self._instance.options

    @property
    def classes(self) -> dict[str, str]:
        """By node name, the classes that an arm may see."""
        pairs = zip(self.graph.node_names, self._instance.visible_classes or (), strict=False)
        return {name: label for name, label in pairs if label is not None}

    @property
    def wording(self) -> Wording:
        return self._prompts.default.wording

    @property
    def answer_line(self) -> str | None:
        """The form of the line that states an answer. None where the answer is a whole graph."""
        return None if kind_of(self._task).rewrites_graph else self._reader.answer_line(self._task)

    def as_networkx(self) -> nx.Graph:
        """A copy of the graph whose nodes are their names. Edges may have `weight`, `relation`."""
        return named_networkx(self._instance.graph)

    def prompt(self, encoder: EncoderChoice) -> list[Message]:
        """The chat that an arm of this encoder sends. Replies are then read under its names."""
        return self.request(encoder).messages

    def request(self, encoder: EncoderChoice) -> Request:
        """As `prompt`, with the options to score if the arm scores them."""
        solver = self._prompts.solver(encoder)
        try:
            request, shown = self._prompts.write(solver, self._instance)
        except PromptTooLong as error:
            raise TurnFailed(Reply(None, TOO_LONG, error=str(error))) from None
        self._reader, self._shown = solver, _without_answer(shown)
        return request

    def graph_text(self, encoder: EncoderChoice) -> str:
        """The encoder's legend and text alone, under the graph's own names."""
        solver = self._prompts.solver(encoder)
        if type(solver) is not EncoderSolver:
            raise UserError(
                f"{encoder!r} writes no graph by itself; name an encoder such as composed."
            )
        try:
            solver.refuse_too_long(self._instance, self._prompts.backend)
        except PromptTooLong as error:
            raise TurnFailed(Reply(None, TOO_LONG, error=str(error))) from None
        return solver.graph_text(self._instance)

    def run(
        self, program: str, networkx: bool = True, limits: Limits | None = None
    ) -> Future[ProgramResult]:
        """Start a program in the sandbox, as `solver=code` does. Yield this to get its result."""
        values: dict[str, Any] = {"query": self.query, "params": self.params}
        if self.options is not None:
            values["options"] = list(self.options)
        if self._instance.visible_classes is not None:
            values["classes"] = self.classes
        graph = packed_graph(self._instance.graph)
        return self._prompts.sandbox.run(program, graph, values, networkx, limits or Limits())

    @property
    def takes_tools(self) -> bool:
        """Whether the run's model can be sent a `Request` with `tools`."""
        return self._prompts.backend.takes_tools

    def count_tokens(self, chat: list[Message]) -> int:
        """The length of a prompt for the run's model."""
        return self._prompts.backend.count_tokens(Request(chat))

    def read(self, reply: Reply | str) -> Any:
        """The answer that a reply gives, with nodes under their names, or None if it gives none."""
        answer = reading_of(self, Solution(reply=reply)).prediction
        return with_names(answer, kind_of(self._task), self.graph.node_names)

    @property
    def _task(self) -> Task:
        return self._prompts.workload.tasks[self.task]


def _without_answer(instance: Instance) -> Instance:
    line = instance.line and replace(instance.line, answer=None, also_right=None, metadata=None)
    return replace(instance, gold=None, also_right=None, metadata=None, line=line)


def reading_of(problem: Problem, solution: Solution) -> Reading:
    """The answer in what a solver has returned."""
    task, reply = problem._task, solution.reply
    if solution.value is not None:
        answer = from_names(solution.value, kind_of(task), shown_index(problem._instance.graph))
        misfit = f"the value is no answer of the kind {kind_of(task).name}"
        return Reading(answer, reason=misfit if answer is None else None)
    if reply is None:
        return Reading(None, reason=solution.reason)
    if isinstance(reply, str):
        reply = Reply(reply, "stop")
    elif problem._prompts.decoding != "score":
        reply = replace(reply, scores=None)  # of options that the solver chose itself
    return problem._reader.read(reply, task, problem._shown)


def part_in_prompt(problem: Problem) -> Part | None:
    """What the last prompt showed of the graph, if it chose a part."""
    return problem._reader.shown_part(problem._shown)


def names_in_prompt(problem: Problem) -> list[str] | None:
    """What the last prompt called the nodes, if the answer names nodes and those were renamed."""
    if not kind_of(problem._task).names_nodes:
        return None
    names = problem._reader.node_names(problem._shown)
    return None if names == shown_names(problem._instance.graph) else names


def instance_of(problem: Problem) -> Instance:
    """Without its answer. Its graph, unlike `problem.graph`, is the one that has cached indexes."""
    return problem._instance


def task_of(problem: Problem) -> Task:
    return problem._task


def facts_of(problem: Problem, encoder: EncoderChoice, node: int) -> dict[str, Any]:
    solver = problem._prompts.solver(encoder)
    assert isinstance(solver, EncoderSolver)
    return solver.facts_of(problem._prompts.workload.source, problem._instance, node)
