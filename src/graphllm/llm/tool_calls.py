"""Tool calls in a model's own text, as the common chat templates have them written."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from graphllm.llm.base import Reply, Request
from graphllm.llm.templates import REASONING_TAGS

# As in OpenAI's API: {"id": ..., "type": "function", "function": {"name": ..., "arguments": JSON}}.
ToolCall = dict[str, Any]

_DECODER = json.JSONDecoder()
# Hermes, Qwen and SmolLM; Mistral; Llama; gpt-oss.
_START = re.compile(r"<tool_call>|\[TOOL_CALLS\]|<\|python_tag\|>|(?=to=functions\.)")
_NAME_THEN_JSON = re.compile(r"\s*(?:to=functions\.)?(\w+)(?:\[ARGS\]|[^{]{0,60}<\|message\|>)")
_XML_CALL = re.compile(r"\s*<function=([^>\n]+)>")
_XML_ARGUMENT = re.compile(r"<parameter=([^>\n]+)>\n?(.*?)\n?</parameter>", re.DOTALL)
_BARE_CALL = re.compile(
    r'(?:```\w*\s*)?(?=\[?\s*\{\s*(?:"type": "function",\s*)?'
    r'"name"\s*:[^{}]{1,100}"(?:arguments|parameters)"\s*:)'
)


def tool_call(name: str, arguments: Any, number: int) -> ToolCall:
    text = arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)
    # Mistral's templates want nine letters or digits.
    return {
        "id": f"call{number:05}",
        "type": "function",
        "function": {"name": name, "arguments": text},
    }


def calls_in(text: str, first_number: int = 0) -> tuple[str, list[ToolCall]]:
    """The text before the first call, and the calls. One that cannot be read has no name."""
    # What follows a result that the model made up itself does not count.
    before, *parts = _START.split(text.partition("<tool_response>")[0])
    if not parts:
        before, *parts = _BARE_CALL.split(text)
    found = (call for part in parts for call in _read(part))
    calls = [tool_call(*call, number) for number, call in enumerate(found, start=first_number)]
    return (before.strip(), calls) if calls else (text, [])


def with_calls(reply: Reply, request: Request) -> Reply:
    """With those that its text has after any reasoning, if the request had tools."""
    if not request.tools:
        return reply
    text = reply.text or ""
    for opening, closing in REASONING_TAGS.items():
        text = text.rpartition(closing)[2].partition(opening)[0]
    earlier = sum(len(message.get("tool_calls") or ()) for message in request.messages)
    return replace(reply, tool_calls=calls_in(text, earlier)[1] or None)


def _read(part: str) -> Iterator[tuple[str, Any]]:
    if named := _XML_CALL.match(part):
        yield named[1], dict(_XML_ARGUMENT.findall(part))
        return
    named = _NAME_THEN_JSON.match(part)
    try:
        value, _ = _DECODER.raw_decode(part[named.end() if named else 0 :].lstrip())
    except (ValueError, RecursionError):
        yield "", part.partition("</tool_call>")[0].strip()
        return
    if named:
        yield named[1], value
        return
    for one in value if isinstance(value, list) else [value]:
        own = one if isinstance(one, dict) else {}
        yield str(own.get("name", "")), own.get("arguments", own.get("parameters", {}))


def arguments_of(call: ToolCall) -> dict[str, Any]:
    """Empty if they are no JSON object."""
    with suppress(ValueError, RecursionError):
        if isinstance(arguments := json.loads(call["function"]["arguments"]), dict):
            return arguments
    return {}


def with_valid_arguments(call: ToolCall) -> ToolCall:
    """A server refuses a chat with a call that it cannot parse, even one of its own model's."""
    if arguments_of(call) and call["function"]["name"]:
        return call
    return call | {"function": {"name": call["function"]["name"] or "unknown", "arguments": "{}"}}


def written_calls(calls: Iterable[ToolCall]) -> str:
    def body(call: ToolCall) -> str:
        if not (name := call["function"]["name"]):
            return call["function"]["arguments"]
        return json.dumps({"name": name, "arguments": arguments_of(call)}, ensure_ascii=False)

    return "\n".join(f"<tool_call>\n{body(call)}\n</tool_call>" for call in calls)
