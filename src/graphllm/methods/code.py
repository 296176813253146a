"""`solver=code`: the model writes a program, and the sandbox runs it on the graph."""

import re
import textwrap
from typing import Annotated, Any

from pydantic import Field, NonNegativeInt

from graphllm.core.presets import Configured
from graphllm.data.edge_table import edge_table
from graphllm.data.type_names import NODE_TYPES
from graphllm.hashing import digest
from graphllm.llm.base import TOO_LONG
from graphllm.methods.base import ArmInputs, mean_visible
from graphllm.methods.hidden_graph import first_chat, graph_description
from graphllm.methods.named_graph import networkx_class
from graphllm.methods.problem import Problem, instance_of, reading_of, task_of
from graphllm.methods.questions import NoGraph, question_details, task_statement
from graphllm.methods.solver import Solution, Solver, Steps, TurnFailed
from graphllm.sandbox.pool import Limits
from graphllm.sandbox.results import ProgramResult
from graphllm.tasks.base import Task, kind_of
from graphllm.tasks.kinds import Number
from graphllm.tasks.replies.reasoning import after_thinking, is_still_thinking
from graphllm.tasks.workload import Workload

_BLOCK = re.compile(
    r"```[ \t]*(\w*)[^\n`]*\n(.*?)(?:^[ \t]*```|```[ \t]*$|(\Z))", re.DOTALL | re.MULTILINE
)
_SETS_ANSWER = re.compile(r"\banswer\b[^\n=]{0,40}=(?!=)")
_CATEGORY_OF_STATUS = {"error": "program_error"}


def program_in(reply: str, is_cut: bool = False) -> str | None:
    """The last fenced block of Python that sets `answer`, or else the last one of any kind."""
    if is_still_thinking(reply):
        return None
    blocks = [
        (block[1], textwrap.dedent(block[2]))
        for block in _BLOCK.finditer(after_thinking(reply))
        if block[1].lower() in ("python", "python3", "py", "") and not (is_cut and block[3] == "")
    ]
    ranked = sorted(blocks, key=lambda one: (bool(_SETS_ANSWER.search(one[1])), bool(one[0])))
    return ranked[-1][1] if ranked else None


class Code(Configured, Solver):
    """Attributes:
    encoder: shows the graph too. None hides it, so that instances can share one program.
    networkx: whether the program gets `G`, or only `nodes` and `edges`.
    repairs: how often a program that gives no answer goes back to the model.
    fuel: the most instructions of a program.
    memory: its most memory with the graph, in MB.
    """

    encoder: Any = None
    networkx: bool = True
    repairs: NonNegativeInt = 1
    fuel: Annotated[int, Field(gt=0, le=10**14)] = Limits.fuel
    memory: Annotated[int, Field(ge=128, le=4096)] = Limits.memory

    @property
    def most_requests(self) -> int:
        return 1 + self.repairs

    def applies_to(self, task: Task) -> bool:
        return not kind_of(task).rewrites_graph

    def describe_given(self, workload: Workload, task: str) -> ArmInputs:
        return ArmInputs("sample", mean_visible(workload.instances[task]))

    def solve(self, problem: Problem) -> Steps:
        chat, wording = self._chat(problem), problem.wording
        solution = None
        for _ in range(1 + self.repairs):
            try:
                reply = yield chat
            except TurnFailed as failure:
                if solution is None or failure.reply.finish_reason != TOO_LONG:
                    raise
                break  # there is no room for a repair, so the failed program counts
            if (program := program_in(reply.text, reply.finish_reason == "length")) is None:
                details = {"program_status": "no_program"}
                solution = Solution(
                    reason="it has no program", category="no_program", details=details
                )
                feedback = wording(
                    "code.cut_off" if reply.finish_reason == "length" else "code.no_program"
                )
            else:
                result = yield problem.run(program, self.networkx, Limits(self.fuel, self.memory))
                if (solution := _solution(problem, program, result)).category is None:
                    break
                printed = result.output and wording("code.printed", output=result.output)
                feedback = wording("code.failed", error=solution.reason, printed=printed)
            said = after_thinking(reply.text).strip() or reply.text
            chat = [
                *chat,
                {"role": "assistant", "content": said},
                {"role": "user", "content": feedback},
            ]
        return solution

    def _chat(self, problem: Problem) -> list[dict[str, Any]]:
        """The query's names stay out of it, unless the graph or the question has them."""
        wording, instance = problem.wording, instance_of(problem)
        question = task_statement(task_of(problem), instance, wording)
        question += "".join(question_details(instance, NoGraph(), wording))
        rules = [
            wording("code.rules", variables="\n".join(self._variables(problem))),
            graph_description(problem),
            wording("code.imports.networkx" if self.networkx else "code.imports.plain"),
            wording("code.request", answer=_answer_form(problem)),
        ]
        shown = self.encoder and problem.graph_text(self.encoder)
        return first_chat(problem, question, "\n".join(rules), shown)

    def _variables(self, problem: Problem) -> list[str]:
        wording, instance = problem.wording, instance_of(problem)
        edges = edge_table(instance.graph)
        has = {"relation": bool(edges.relation_names), "weight": edges.weight is not None}
        attributes = [name for name in has if has[name]]
        if self.networkx:
            listed = attributes and wording(
                "code.attributes", names=" and ".join(map(repr, attributes))
            )
            graph = wording("code.variables.G", kind=networkx_class(edges), attributes=listed or "")
        else:
            graph = wording("code.variables.edges", entries=", ".join(["u", "v", *attributes]))
        present = {
            f"query_{min(len(instance.query), 2)}": instance.query,
            "classes": instance.visible_classes is not None,
            "options": instance.options is not None,
            "node_types": NODE_TYPES in instance.graph,
        }
        return [graph, *(wording(f"code.variables.{name}") for name in present if present[name])]


def _answer_form(problem: Problem) -> str:
    kind = kind_of(task_of(problem))
    key = f"code.answers.{'number' if isinstance(kind, Number) else kind.name}"
    if problem.wording.has(key):
        return problem.wording(key)
    return problem.wording("code.answers.other", form=kind.form)


def _solution(problem: Problem, program: str, result: ProgramResult) -> Solution:
    status: str = result.status
    error, value = result.error, result.answer
    kind, wording = kind_of(task_of(problem)), problem.wording
    if isinstance(value, str) and not kind.names_nodes:
        # Text such as "Yes", "3" or a class in another case is read as a reply would be.
        value = problem.read(f"{wording('answer.lead')}{value}{wording.optional('answer.end')}")
    if status == "ok" and reading_of(problem, Solution(value=value)).answer is None:
        status, error = "bad_answer", f"`answer` must be {_answer_form(problem)}."
    details: dict[str, Any] = {
        "program_status": status,
        "program": digest(program)[:12],
        "fuel": result.fuel,
    }
    details |= {"output": result.output} if result.output else {}
    if status == "ok":
        return Solution(value=value, details=details)
    return Solution(reason=error, category=_CATEGORY_OF_STATUS.get(status, status), details=details)
