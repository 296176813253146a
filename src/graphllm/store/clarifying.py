"""`clarify=true`: asking a model once more, for the answer line alone, after an unparsed reply.

The second reply is stored in the record's `clarification`, beside the first.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace

from graphllm.llm.base import Message, Reply, Request
from graphllm.store.records import Record, grade_fields, outcome_of
from graphllm.tasks.grading import Grade
from graphllm.tasks.replies.reasoning import after_thinking


def needs_clarifying(record: Record) -> bool:
    unparsed = record.outcome == "unparsed" and record.decoding == "generate"
    return unparsed and record.clarification is None


def clarifying_request(record: Record, question: str) -> Request:
    """The record's chat, continued by its reply and `question`."""
    reply = record.reply or ""
    # Chat templates drop the reasoning of earlier turns, or refuse it.
    said = after_thinking(reply).strip() or reply
    return Request(continued(record.prompt, said, question), repeat=record.repeat)


def continued(chat: list[Message], reply: str, question: str) -> list[Message]:
    return [*chat, {"role": "assistant", "content": reply}, {"role": "user", "content": question}]


def with_clarification(record: Record, request: Request, key: str, reply: Reply) -> Record:
    """The record with the second request and its reply, which is yet to be graded."""
    clarification = {
        "question": request.messages[-1]["content"],
        "reply": reply.text,
        "prompt_tokens": reply.prompt_tokens,
        "completion_tokens": reply.completion_tokens,
        "finish_reason": reply.finish_reason,
        "error": reply.error,
        "request": key,
        "used": False,
    }
    return replace(record, clarification=clarification)


def graded_with_clarification(record: Record, grade: Callable[[Reply], Grade]) -> Record:
    """Take the answer from the second reply, if that has one and the first is unparsed.

    `record` must hold the grade of its first reply.
    """
    if record.clarification is None:
        return record
    reply = record.clarifying_reply()
    if reply and record.outcome == "unparsed" and (second := grade(reply)).prediction is not None:
        return replace(
            record,
            **grade_fields(second),
            outcome=outcome_of(reply, second),
            clarification=record.clarification | {"used": True},
        )
    return replace(record, clarification=record.clarification | {"used": False})


def clarification_metrics(records: Iterable[Record]) -> dict[str, int]:
    """How many second replies there are, how many gave the answer, and their tokens."""
    asked = [r.clarification for r in records if r.clarification and r.clarifying_reply()]
    return {
        "asked": len(asked),
        "answered": sum(one.get("used", False) for one in asked),
        "prompt_tokens": sum(one["prompt_tokens"] for one in asked),
        "completion_tokens": sum(one["completion_tokens"] for one in asked),
    }
