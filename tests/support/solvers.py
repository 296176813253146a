"""Solvers that tests name as a `_target_`."""

from graphllm import Solver


def continued(chat, reply, text):
    return [*chat, {"role": "assistant", "content": reply.text}, {"role": "user", "content": text}]


class Rethink(Solver):
    def solve(self, problem):
        chat = problem.prompt("tlg_a")
        first = yield chat
        again = [
            {"role": "assistant", "content": first.text},
            {"role": "user", "content": "Check that."},
        ]
        second = yield chat + again
        return second.text


class ThreeTurns(Solver):
    def solve(self, problem):
        chat = problem.prompt("tlg_a")
        for turn in range(3):
            reply = yield chat
            chat = continued(chat, reply, f"Turn {turn} of {problem.graph.edge_index.tolist()}?")
        return reply
