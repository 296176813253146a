"""records.jsonl: one line for each reply, appended as it arrives."""

import json
import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from graphllm.errors import UserError
from graphllm.files import write_atomically
from graphllm.llm.base import TOO_LONG, Message, Reply
from graphllm.tasks.base import Answer
from graphllm.tasks.grading import Grade
from graphllm.tasks.replies.reasoning import is_still_thinking

# Instance, arm, model and repeat.
Key = tuple[str, str, str | None, int]

OUTCOMES = ("correct", "wrong", "unparsed", "truncated", "too_long", "error")
_OMITTED_IF_NONE = {"decoding", "request", "finish_reason", "scores", "error", "rewrite"}
_OMITTED_IF_NONE |= {"category", "feasible", "clarification"}


@dataclass(frozen=True, kw_only=True)
class Record:
    """One row of records.jsonl; docs/runs.md describes the fields."""

    instance: str
    arm: str
    model: str | None = None
    repeat: int = 0
    prompt: list[Message]
    reply: str | None = None
    prediction: Answer | None
    outcome: str
    # None where the request failed, and in the records of earlier releases.
    value: float | None = None
    reason: str | None = None
    category: str | None = None
    feasible: bool | None = None
    prompt_tokens: int = 0
    completion_tokens: int = 0
    decoding: str | None = None
    request: str | None = None
    finish_reason: str | None = None
    scores: dict[str, float] | None = None
    error: str | None = None
    rewrite: dict[str, Any] | None = None
    clarification: dict[str, Any] | None = None

    @property
    def key(self) -> Key:
        return self.instance, self.arm, self.model, self.repeat

    @property
    def scored(self) -> bool:
        """Whether it counts towards accuracy."""
        return self.outcome not in ("too_long", "error")

    @property
    def correct(self) -> bool:
        return self.outcome == "correct"

    def as_reply(self) -> Reply:
        usage = self.prompt_tokens, self.completion_tokens
        return Reply(self.reply, str(self.finish_reason), *usage, self.scores, self.error)

    def clarifying_reply(self) -> Reply | None:
        """The second reply of `clarify=true`, if one was asked for and came."""
        if not (row := self.clarification):
            return None
        usage = row["prompt_tokens"], row["completion_tokens"]
        reply = Reply(row["reply"], row["finish_reason"], *usage)
        return reply if reply.answered else None

    def to_row(self) -> dict[str, Any]:
        return {k: v for k, v in vars(self).items() if v is not None or k not in _OMITTED_IF_NONE}


def grade_fields(grade: Grade, scored: bool = True) -> dict[str, Any]:
    """The fields of a record that say how good its answer is, apart from the outcome."""
    return {
        "prediction": grade.prediction,
        "value": grade.value if scored else None,
        "reason": grade.reason,
        "category": grade.category,
        "feasible": grade.feasible if scored else None,
    }


def outcome_of(reply: Reply, grade: Grade) -> str:
    if not reply.answered:
        return reply.finish_reason
    if grade.prediction is not None:
        return "correct" if grade.correct else "wrong"
    cut = reply.finish_reason == "length" or is_still_thinking(reply.text or "")
    return "truncated" if cut else "unparsed"


def read_records(path: Path) -> Iterator[Record]:
    """Every record in order. A last line that a killed job left unfinished is passed over."""
    if not path.exists():
        return
    with path.open("rb") as file:
        for number, line in enumerate(file, start=1):
            if not line.endswith(b"\n") or line.isspace():
                continue
            try:
                row = json.loads(line)
                if row["outcome"] not in OUTCOMES:
                    raise ValueError
                fields = {name: row[name] for name in Record.__annotations__ if name in row}
                record = Record(**fields)
                record.clarifying_reply()  # raises if that part is damaged
                yield record
            except (ValueError, TypeError, KeyError):
                raise UserError(
                    f"Line {number} of {path} is not a record; delete that line and rerun."
                ) from None


class RecordLog:
    """The records of a folder. The last one for a key is the one that holds."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._latest: dict[Key, Record] = {}
        self._answered: dict[str | None, Reply] = {}
        self._mended = False
        self._version = _version_of(path)
        for record in read_records(path):
            self._index(record)

    def is_stale(self) -> bool:
        """Whether the file has changed since it was read."""
        return _version_of(self._path) != self._version

    def reply_to(self, request: str) -> Reply | None:
        """The stored answer to the request with this hash, whichever arm made it."""
        return self._answered.get(request)

    def too_long_replies(self) -> dict[str, Reply]:
        """The refusals of prompts that did not fit the context, by the hash of their request."""
        refused = (record for record in self._latest.values() if record.outcome == TOO_LONG)
        return {str(record.request): record.as_reply() for record in refused}

    def has_arm(self, arm: str) -> bool:
        return any(record.arm == arm for record in self._latest.values())

    def add(self, record: Record) -> None:
        """Append `record`, unless it already holds."""
        if _is_same(self._latest.get(record.key), record):
            return
        if not self._mended:
            _drop_torn_line(self._path)
            self._mended = True
        with self._path.open("a", encoding="utf-8", newline="\n") as file:
            file.write(_line(record))
        self._index(record)

    def retire(self, wanted: Mapping[Key, str]) -> None:
        """Move records to outdated.jsonl where their key now stands for another request.

        Left in place, they would hold until they are asked again, beside those of the new model.
        """
        outdated = {
            key
            for key, request in wanted.items()
            if key in self._latest and self._latest[key].request != request
        }
        if not outdated:
            return
        records = list(read_records(self._path))
        with self._path.with_name("outdated.jsonl").open("a", encoding="utf-8") as aside:
            aside.writelines(_line(record) for record in records if record.key in outdated)
        write_atomically(
            self._path, (_line(record) for record in records if record.key not in outdated)
        )
        for key in outdated:
            del self._latest[key]

    def sort(self, place: Callable[[Record], tuple[int, ...]]) -> None:
        """Reorder the file. The sort is stable, so the last record for a key stays the last."""
        places = [place(record) for record in read_records(self._path)]
        order = sorted(range(len(places)), key=places.__getitem__)
        if order != list(range(len(places))):
            with self._path.open("rb") as file:
                lines = [line for line in file if not line.isspace()]
            write_atomically(self._path, (lines[index].decode() for index in order))

    def _index(self, record: Record) -> None:
        self._latest[record.key] = record
        is_ungraded = record.reply is not None and record.as_reply().answered
        if record.scored or is_ungraded:
            self._answered[record.request] = record.as_reply()
        if record.clarification and (reply := record.clarifying_reply()):
            self._answered[record.clarification["request"]] = reply


def _is_same(stored: Record | None, record: Record) -> bool:
    """Earlier releases stored no details of a grade, and those alone are not worth a new line."""
    if stored is not None and stored.value is None:
        record = replace(record, value=None, reason=None, category=None, feasible=None)
    return stored == record


def _version_of(path: Path) -> tuple[int, int, int] | None:
    try:
        # Only opening a file makes a network file system refresh what it knows of it.
        with path.open("rb") as file:
            status = os.fstat(file.fileno())
    except FileNotFoundError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns


def _line(record: Record) -> str:
    return json.dumps(record.to_row()) + "\n"


def _drop_torn_line(path: Path) -> None:
    with path.open("a+b") as file:
        file.seek(0)
        file.truncate(sum(len(line) for line in file if line.endswith(b"\n")))
