"""An episode as the page shows it: turns, programs and their output, and tool calls."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from graphllm.data.graphs import shown_names
from graphllm.llm.base import Message
from graphllm.llm.tool_calls import ToolCall, arguments_of, calls_in
from graphllm.methods.code import program_in
from graphllm.store.records import Record
from graphllm.tasks.instance import Instance

_MOST_BLOCKS = 120


def turns_of(record: Record, clipped: Callable[[str], str]) -> list[tuple[str, str]]:
    """The title and text of each block after the prompt. There are none for one plain reply."""
    details = record.details or {}
    if record.transcript is None and "program" not in details:
        return []
    blocks = list(_blocks(record.messages()[len(record.prompt) :], details))
    if details.get("output"):
        blocks.append(("The program printed", details["output"]))
    if left_out := len(blocks[_MOST_BLOCKS:]):
        blocks[_MOST_BLOCKS:] = [("Further messages", f"{left_out:,} are in records.jsonl.")]
    return [(title, clipped(text)) for title, text in blocks if text]


def called_nodes(record: Record) -> set[str]:
    """The arguments of its tool calls, some of which name nodes."""
    replies = [one for one in record.transcript or () if "request" in one]
    calls = (call for message in replies for call in _calls(message)[1])
    return {str(value) for call in calls for value in arguments_of(call).values()}


def names_for_tools(instance: Instance, drawn: Mapping[str, Any]) -> list[str]:
    """What a tool calls each node of a drawing."""
    names = shown_names(instance.graph)
    return [names[node] for node in drawn.get("nodes", range(len(names)))]


def _blocks(messages: list[Message], details: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    turn = 0
    for message in messages:
        text = message["content"] or ""
        if message["role"] != "assistant":
            is_result = message["role"] == "tool" or text.startswith("<tool_response>")
            yield "Tool result" if is_result else "Sent to the model", text
        elif "request" in message or not turn:  # any other is a reply as it was sent back
            turn += 1
            said, calls = _calls(message)
            program = program_in(said) if "program_status" in details else None
            yield f"Turn {turn}: reply", said.replace(program, "…\n") if program else said
            yield f"Turn {turn}: program", program or ""
            lines = (f"{one['function']['name']}({one['function']['arguments']})" for one in calls)
            yield f"Turn {turn}: tool calls", "\n".join(lines)


def _calls(message: Message) -> tuple[str, list[ToolCall]]:
    said, written = calls_in(message["content"] or "")
    return said, message.get("tool_calls") or written
