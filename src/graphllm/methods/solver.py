"""An arm that asks the run's model, in as many turns as it needs."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterator, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar

from pydantic import BaseModel

from graphllm.core.errors import UserError
from graphllm.core.presets import checked_fields
from graphllm.data.edge_table import Part
from graphllm.encoders.wording import Wording
from graphllm.llm.base import Backend, Reply, Request
from graphllm.methods.base import Arm
from graphllm.tasks.base import Task
from graphllm.tasks.grading import Grade, Reading, grade_reading
from graphllm.tasks.instance import Instance
from graphllm.tasks.workload import Workload

if TYPE_CHECKING:
    from graphllm.methods.problem import Problem

# What `solve` yields, what it is sent, and what it returns; see `Solver.solve`.
Steps = Generator[Any, Any, Any]
# `fewest_tokens` is several times too low, so this stands for a context of millions.
_LARGEST_UNSTATED_CONTEXT = 500_000


@dataclass(frozen=True, kw_only=True)
class Solution:
    """What `solve` may return in place of a bare reply or value.

    Attributes:
        reply: a reply or its text, to read the answer from.
        value: or else the answer itself, such as 7, True or a list of node names.
        reason, category: why there is no answer, in words and as a name that tables count.
        details: JSON values that the record keeps. Each is a column of `Results.records`.
    """

    reply: Reply | str | None = None
    value: Any = None
    reason: str | None = None
    category: str | None = None
    details: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, returned: Any) -> Solution:
        if isinstance(returned, Solution):
            return returned
        return cls(reply=returned) if isinstance(returned, Reply | str) else cls(value=returned)


class TurnFailed(Exception):
    """Raised at a `yield` whose request failed or was too long. Uncaught, it ends the episode."""

    def __init__(self, reply: Reply) -> None:
        super().__init__(reply.error or reply.finish_reason)
        self.reply = reply


class PromptTooLong(UserError):
    """A prompt cannot fit, which shows before it is written."""


class Solver(Arm, ABC):
    """Subclass it and write `solve`. Pass an object as `solver=`, or name it in conf/solver/.

    Its annotated fields are its settings, unless it has a constructor of its own.
    """

    # An episode that asks more often, or computes for longer between two turns, is an `error`.
    request_limit: ClassVar[int] = 64
    seconds_limit: ClassVar[float] = 60
    # Whether instances with the same prompt share one sampled reply.
    shares_samples: ClassVar[bool] = False

    def __init__(self, **settings: Any) -> None:
        if isinstance(self, BaseModel):
            super().__init__(**settings)
        elif type(self).__init__ is Solver.__init__:
            self.checked_settings = checked_fields(type(self), settings)
            vars(self).update(self.checked_settings)

    @property
    def most_requests(self) -> int | None:
        """How many requests an episode can make, if that is known. The cost limit reserves them."""
        return None

    @abstractmethod
    def solve(self, problem: Problem) -> Steps:
        """One episode: a generator that talks to the model, and returns its answer.

        Yield a chat (a list of messages) or a `Request` to get its `Reply`, and a list of them to
        get a list of replies. Yield a `concurrent.futures.Future` to get its result, while other
        episodes go on. Return a reply or its text, a value, a `Solution`, or None for no answer.

        A run resumes by playing each episode again from its stored replies, so what `solve` yields
        must depend on nothing but `problem` and those replies.
        """


class PromptSolver(Solver):
    """Sends one prompt, and reads the reply."""

    shares_samples: ClassVar[bool] = True

    @property
    def most_requests(self) -> int:
        return 1

    @property
    @abstractmethod
    def wording(self) -> Wording:
        """The words that its prompts are made of."""

    def solve(self, problem: Problem) -> Steps:
        return (yield problem.request(self))

    @abstractmethod
    def writer(self, workload: Workload, task: str, decoding: str) -> Callable[[Instance], Request]:
        """A function that writes the request for any of `instances`."""

    @abstractmethod
    def read(self, reply: Reply, task: Task, instance: Instance) -> Reading:
        """The answer that `reply` gives. It does not look at the gold."""

    @abstractmethod
    def answer_line(self, task: Task) -> str:
        """The form in which its prompts ask for the answer."""

    @abstractmethod
    def node_names(self, instance: Instance) -> list[str]:
        """What its prompt calls each node."""

    def fewest_tokens(self, instance: Instance) -> int:
        """A number that the prompt's length surely reaches, found without writing it."""
        return 0

    def refuse_too_long(self, instance: Instance, backend: Backend) -> None:
        window = backend.context_window
        if self.fewest_tokens(instance) > (window or _LARGEST_UNSTATED_CONTEXT):
            limit = (
                f"{window:,} tokens" if window else "any usual size (llm.context_window sets one)"
            )
            raise PromptTooLong(
                f"The graph cannot fit a context of {limit}; use solver=retrieve, tools or code."
            )

    def shown_part(self, instance: Instance) -> Part | None:
        """What its prompt showed, if it chooses a part of the graph."""
        return None

    def requests(self, workload: Workload, task: str, decoding: str) -> Iterator[Request]:
        """One request for each of `instances`, in their order."""
        instances = self.instances(workload, task)
        return map(self.writer(workload, task, decoding), instances)

    def grade(self, reply: Reply, task: Task, instance: Instance) -> Grade:
        return grade_reading(self.read(reply, task, instance), task, instance)
