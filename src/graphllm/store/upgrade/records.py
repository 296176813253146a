"""The records and the search failures of format 1."""

from collections.abc import Mapping
from typing import Any

from graphllm.llm.base import ERROR, TOO_LONG, Message, Reply
from graphllm.store.transcript import Turn, transcript_of


def upgraded_record(row: dict[str, Any]) -> dict[str, Any]:
    """A row of format 1 is one request, with the second turn of `clarify=true` in a field."""
    if "turns" in row:
        return row
    was_answered = row.get("request") and row.get("finish_reason") not in (TOO_LONG, ERROR)
    row = row | {"turns": int(bool(was_answered))}
    return _with_second_turn(row, second) if (second := row.get("clarification")) else row


def _with_second_turn(row: dict[str, Any], second: Mapping[str, Any]) -> dict[str, Any]:
    from graphllm.tasks.replies.reasoning import after_thinking

    replies = [_reply_in(row), _reply_in(second)]
    said = after_thinking(row["reply"]).strip() or row["reply"]
    chat: list[Message] = [*row["prompt"], {"role": "assistant", "content": said}]
    chat.append({"role": "user", "content": second["question"]})
    turns = [
        Turn(row["prompt"], row["request"], replies[0]),
        Turn(chat, second["request"], replies[1]),
    ]
    final = replies[bool(second.get("used"))]
    return row | {
        "reply": final.text,
        "finish_reason": final.finish_reason,
        "turns": sum(reply.answered for reply in replies),
        "prompt_tokens": sum(reply.prompt_tokens for reply in replies),
        "completion_tokens": sum(reply.completion_tokens for reply in replies),
        "transcript": transcript_of(turns),
    }


def _reply_in(row: Mapping[str, Any]) -> Reply:
    usage = row["prompt_tokens"], row["completion_tokens"]
    return Reply(row["reply"], row["finish_reason"], *usage, error=row.get("error"))


def upgraded_failures(stored: Mapping[str, Any]) -> Mapping[str, Any]:
    """In format 1 of search-failures.json, a request that failed counted for no candidate."""
    if stored["format"] != 1:
        return stored
    failed = [key for key, reply in stored["replies"].items() if reply["finish_reason"] == ERROR]
    return {**stored, "format": 2, "uncounted": failed}
