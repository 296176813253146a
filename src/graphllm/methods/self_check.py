"""`solver=self_check`: the model answers, and is then asked to check its answer."""

from typing import Any

from pydantic import PositiveInt

from graphllm.core.presets import Configured
from graphllm.methods.problem import Problem
from graphllm.methods.solver import Solver, Steps
from graphllm.tasks.replies.reasoning import after_thinking


class SelfCheck(Configured, Solver):
    """The last reply that has a readable answer counts.

    Attributes:
        encoder: shows the graph.
        request: the words that ask for a check.
        rounds: how many checks there are.
    """

    encoder: str | dict[str, Any]
    request: str
    rounds: PositiveInt = 1

    @property
    def most_requests(self) -> int:
        return 1 + self.rounds

    def solve(self, problem: Problem) -> Steps:
        chat = problem.prompt(self.encoder)
        best = reply = yield chat
        for _ in range(self.rounds):
            said = {
                "role": "assistant",
                "content": after_thinking(reply.text).strip() or reply.text,
            }
            chat = [*chat, said, {"role": "user", "content": self.request}]
            reply = yield chat
            best = best if problem.read(reply) is None else reply
        return best
