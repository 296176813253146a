"""The episode of `solver=tools`: calls and their results, until the model answers."""

import json
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, Literal

import networkx as nx
from hydra.utils import get_method
from pydantic import PositiveInt

from graphllm.core.errors import UserError, first_line
from graphllm.core.presets import Configured
from graphllm.data.graphs import per_graph
from graphllm.llm.base import Message, Reply, Request
from graphllm.llm.templates import reasoning_length
from graphllm.llm.tool_calls import ToolCall, calls_in, with_valid_arguments, written_calls
from graphllm.methods.base import ArmInputs, mean_visible
from graphllm.methods.hidden_graph import first_chat, graph_description
from graphllm.methods.named_graph import named_networkx
from graphllm.methods.problem import Problem, facts_of, instance_of
from graphllm.methods.solver import Solution, Solver, Steps
from graphllm.methods.tools.calling import Tool, result_of
from graphllm.methods.tools.graph_tools import GRAPH_TOOLS, View, idle_arguments, is_numbered
from graphllm.tasks.base import Task, kind_of
from graphllm.tasks.replies.reasoning import after_thinking, is_still_thinking
from graphllm.tasks.workload import Workload

_MOST_CALLS_IN_A_TURN = 32
_TOO_MANY = json.dumps({"error": f"At most {_MOST_CALLS_IN_A_TURN} calls fit one turn."}), False

_networkx = per_graph(lambda graph: nx.freeze(named_networkx(graph)))


class Tools(Configured, Solver):
    """Attributes:
    encoder: shows the graph too.
    max_turns: the most replies with calls. The model is then asked once for its answer.
    max_results: the entries on a page of a list.
    protocol: "native" tool calls, or calls in the "text". None is native where the model has it.
    annotations: what the tool `node` adds, such as "wl_colors".
    tools: further ones: typed functions with a docstring, or their dotted paths. A first
        parameter called `graph` gets the networkx graph, and one called `problem` the `Problem`.
    """

    encoder: Any = None
    max_turns: PositiveInt = 20
    max_results: PositiveInt = 50
    protocol: Literal["native", "text"] | None = None
    annotations: tuple[Any, ...] = ()
    tools: tuple[Any, ...] = ()

    @property
    def request_limit(self) -> int:  # type: ignore[override]
        return self.max_turns + 1

    def applies_to(self, task: Task) -> bool:
        return not kind_of(task).rewrites_graph

    def describe_given(self, workload: Workload, task: str) -> ArmInputs:
        return ArmInputs("sample", mean_visible(workload.instances[task]))

    def solve(self, problem: Problem) -> Steps:
        tools, wording, is_native = self._tools(problem), problem.wording, self._is_native(problem)
        graph = instance_of(problem).graph
        offered = [one for one in tools.values() if one.name != "find" or not is_numbered(graph)]
        idle = idle_arguments(graph)
        schemas = [tool.schema(without=idle) for tool in offered]
        chat = self._chat(problem, () if is_native else schemas)
        context = partial(self._context, problem)
        details: dict[str, Any] = {"tool_calls": 0, "bad_calls": 0, "reached_max_turns": False}
        for turn in range(self.max_turns + 1):
            may_call = turn < self.max_turns
            reply = yield Request(chat, tools=schemas if is_native else None, may_call=may_call)
            said, calls = _calls_of(reply, first_number=details["tool_calls"])
            if not (calls and may_call):
                break
            results = [result_of(call, tools, context) for call in calls[:_MOST_CALLS_IN_A_TURN]]
            results += [_TOO_MANY] * (len(calls) - len(results))
            details["tool_calls"] += len(calls)
            details["bad_calls"] += sum(not is_good for _, is_good in results)
            details["reached_max_turns"] = turn + 1 == self.max_turns
            ending = details["reached_max_turns"] and wording(
                "tools.last_turn", form=problem.answer_line
            )
            exchange = (
                partial(_native_messages, reply) if is_native else partial(_text_messages, problem)
            )
            chat = [*chat, *exchange(said, calls, [text for text, _ in results], ending or "")]
        if calls and problem.read(said) is None:  # an argument of a call is no answer
            return Solution(
                reason="it went on calling tools", category="max_turns", details=details
            )
        return Solution(reply=reply, details=details)

    def _is_native(self, problem: Problem) -> bool:
        if self.protocol == "native" and not problem.takes_tools:
            raise UserError("protocol=native, but this model has no tool calls; use protocol=text.")
        return self.protocol != "text" and problem.takes_tools

    def _tools(self, problem: Problem) -> dict[str, Tool]:
        own = [Tool(one, problem.wording(f"tools.describe.{one.__name__}")) for one in GRAPH_TOOLS]
        return {tool.name: tool for tool in [*own, *(Tool(_function(one)) for one in self.tools)]}

    def _chat(self, problem: Problem, listed: Sequence[Mapping[str, Any]]) -> list[Message]:
        """All that instances have in common comes first, to be shared."""
        wording = problem.wording
        lines = "\n".join(json.dumps(schema["function"]) for schema in listed)
        rules = [lines and wording("tools.text.rules", tools=lines), graph_description(problem)]
        rules.append(wording("tools.rules", form=problem.answer_line))
        if self.annotations:
            rules.insert(-1, wording("tools.annotations"))
        shown = self.encoder and problem.graph_text(self.encoder)
        return first_chat(problem, "\n".join(filter(None, rules)), shown, problem.question)

    @property
    def _annotating(self) -> dict[str, Any]:
        return {"encoder": "composed", "annotations": list(self.annotations)}

    def _context(self, problem: Problem, name: str) -> Any:
        instance = instance_of(problem)
        if name == "view":
            facts = partial(facts_of, problem, self._annotating)
            return View(instance.graph, instance.visible_classes, facts, self.max_results)
        return problem if name == "problem" else _networkx(instance.graph)


def _function(tool: Any) -> Callable[..., Any]:
    try:
        return tool if callable(tool) else get_method(tool)
    except (ImportError, ValueError) as error:
        raise UserError(
            f"Cannot import the tool {tool} ({first_line(error)}); put it on PYTHONPATH."
        ) from None


def _calls_of(reply: Reply, first_number: int) -> tuple[str, list[ToolCall]]:
    """What the model said besides, and its calls. A server may have left them in the text."""
    text = "" if is_still_thinking(reply.text or "") else after_thinking(reply.text or "")
    said, written = calls_in(text, first_number)
    return said, reply.tool_calls or written


def _native_messages(
    reply: Reply, said: str, calls: list[ToolCall], results: list[str], ending: str
) -> list[Message]:
    messages: list[Message] = [
        {"role": "assistant", "content": said, "tool_calls": list(map(with_valid_arguments, calls))}
    ]
    if messages[0]["tool_calls"] == reply.tool_calls and not reasoning_length(reply.text or ""):
        messages = [reply.as_message()]  # so that it stands once in the transcript
    for call, result in zip(calls, results, strict=True):
        messages.append({"role": "tool", "tool_call_id": call["id"], "content": result})
    return messages + [{"role": "user", "content": ending}] * bool(ending)


def _text_messages(
    problem: Problem, said: str, calls: list[ToolCall], results: list[str], ending: str
) -> list[Message]:
    written = [problem.wording("tools.text.result", result=result) for result in results]
    return [
        {"role": "assistant", "content": f"{said}\n{written_calls(calls)}".strip()},
        {"role": "user", "content": "\n".join([*written, ending]).strip()},
    ]
