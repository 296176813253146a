"""`clarify=true`: after a reply with no readable answer, ask once more for the answer line."""

from dataclasses import replace

from graphllm.core.errors import UserError
from graphllm.core.presets import load_preset
from graphllm.encoders.wording import Wording
from graphllm.llm.base import Message, Reply, Request
from graphllm.methods.problem import Problem
from graphllm.methods.solver import Solution, Solver, Steps, TurnFailed
from graphllm.tasks.replies.reasoning import after_thinking, is_still_thinking


class Clarifying(Solver):
    """Wraps any solver. The first answer stands unless the second reply has a readable one."""

    def __init__(self, solver: Solver) -> None:
        self._solver = solver

    @property
    def most_requests(self) -> int | None:
        inner = self._solver.most_requests
        return None if inner is None else inner + 1

    def solve(self, problem: Problem) -> Steps:
        question = _question(problem)
        returned, chat, last = yield from _noting_last_turn(self._solver.solve(problem))
        solution = Solution.of(returned)
        ended_on_it = last is not None and solution.reply in (last, last.text)
        if not (question and ended_on_it and _is_unparsed(last, solution, problem)):
            return solution
        # Chat templates drop the reasoning of earlier turns, or refuse it.
        said = {"role": "assistant", "content": after_thinking(last.text).strip() or last.text}
        try:
            second = yield [*chat, said, {"role": "user", "content": question}]
        except TurnFailed:
            return solution
        return solution if problem.read(second) is None else replace(solution, reply=second)


def _question(problem: Problem) -> str | None:
    """A wording without `clarify` gets the shipped words."""
    if (form := problem.answer_line) is None:
        return None  # asking for a graph again would be a second try at the task
    wording = problem.wording
    if not wording.has("clarify"):
        wording = Wording(load_preset("prompt", "default"))
    if not (question := wording("clarify", form=form)):
        raise UserError("clarify=true needs words, but prompt.clarify is empty; write some there.")
    return question


def _is_unparsed(reply: Reply, solution: Solution, problem: Problem) -> bool:
    is_cut = reply.finish_reason == "length" or is_still_thinking(reply.text or "")
    return solution.value is None and not is_cut and problem.read(reply) is None


def _noting_last_turn(steps: Steps) -> Steps:
    """As `yield from steps`. Returns also the last chat that went alone, and its reply."""
    chat: list[Message] = []
    last: Reply | None = None
    try:
        asked = next(steps)
        while True:
            try:
                sent = yield asked
            except Exception as error:
                asked = steps.throw(error)
                continue
            if isinstance(sent, Reply):
                chat, last = list(asked.messages if isinstance(asked, Request) else asked), sent
            asked = steps.send(sent)
    except StopIteration as end:
        return end.value, chat, last
