"""records.jsonl: one line for each episode, appended as it ends."""

import json
import os
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from graphllm.core.errors import UserError
from graphllm.core.files import create_like, drop_torn_line, write_atomically
from graphllm.llm.base import TOO_LONG, Message, Reply
from graphllm.llm.budget import Usage
from graphllm.store.transcript import replies_in
from graphllm.store.upgrade.records import upgraded_record
from graphllm.tasks.base import Answer
from graphllm.tasks.grading import Grade
from graphllm.tasks.replies.reasoning import is_still_thinking

# Instance, arm, model and repeat.
Key = tuple[str, str, str | None, int]

OUTCOMES = ("correct", "wrong", "unparsed", "truncated", "too_long", "error")
_OMITTED_IF_NONE = {"decoding", "request", "finish_reason", "scores", "error", "rewrite"}
_OMITTED_IF_NONE |= {"category", "feasible", "transcript", "node_names", "computed", "details"}
_OMITTED_IF_NONE |= {"retrieved", "covered", "cached_tokens", "reasoning_tokens"}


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
    turns: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    cached_tokens: int | None = None
    reasoning_tokens: int | None = None
    cost: float | None = None
    decoding: str | None = None
    request: str | None = None
    finish_reason: str | None = None
    scores: dict[str, float] | None = None
    error: str | None = None
    rewrite: dict[str, Any] | None = None
    # None where the episode is just `prompt` and `reply`.
    transcript: list[Message] | None = None
    node_names: list[str] | None = None
    computed: bool | None = None
    details: dict[str, Any] | None = None
    # The rows of the graph's `EdgeTable` that the prompt showed, and whether they held the answer.
    retrieved: list[int] | None = None
    covered: bool | None = None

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

    @property
    def has_prompt(self) -> bool:
        """Whether a prompt was written for it. One that surely cannot fit is not."""
        return bool(self.prompt or (self.decoding and self.outcome != TOO_LONG))

    def as_reply(self) -> Reply:
        return Reply(
            self.reply,
            str(self.finish_reason),
            self.prompt_tokens,
            self.completion_tokens,
            self.scores,
            self.error,
            cached_tokens=self.cached_tokens,
            reasoning_tokens=self.reasoning_tokens,
        )

    def messages(self) -> list[Message]:
        """The whole episode, as `graphllm.store.transcript` describes it."""
        if self.transcript is not None:
            return self.transcript
        said = [] if self.reply is None else [{"role": "assistant", "content": self.reply}]
        return [*self.prompt, *said]

    def responses(self) -> Iterator[tuple[str, Reply]]:
        """What came back for each request, by its hash. Failures are among them."""
        if self.transcript is not None:
            yield from replies_in(self.transcript)
        elif self.request:
            yield self.request, self.as_reply()

    def replies(self) -> dict[str, Reply]:
        """The model's answers in it, by the hash of their request."""
        responses = self.responses()
        return {key: one for key, one in responses if one.answered and one.text is not None}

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
                row = upgraded_record(json.loads(line))
                if row["outcome"] not in OUTCOMES:
                    raise ValueError
                fields = {name: row[name] for name in Record.__annotations__ if name in row}
                record = Record(**fields)
                if record.transcript is not None:
                    record.replies()  # raises if it is damaged
                yield record
            except (ValueError, TypeError, KeyError, AttributeError):
                raise UserError(
                    f"Line {number} of {path} is not a record; delete that line and rerun."
                ) from None


class RecordLog:
    """The records of a folder. The last one for a key is the one that holds."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._outdated_path = path.with_name("outdated.jsonl")
        self._latest: dict[Key, Record] = {}
        self._answered: dict[str, Reply] = {}
        self._mended = False
        self._version = _version_of(path)
        for record in read_records(path):
            self._index(record)

    def is_stale(self) -> bool:
        """Whether the file has changed since it was read."""
        return _version_of(self._path) != self._version

    def reply_to(self, request: str) -> Reply | None:
        """The stored answer to the request with this hash, whichever arm made it."""
        return self._answered.get(request) or self._outdated.get(request)

    @property
    def has_replies(self) -> bool:
        return bool(self._answered)

    def usage(self) -> Usage:
        """Of all its replies, the outdated ones too."""
        replies = (self._outdated | self._answered).values()
        return Usage(*(sum(reply.usage[part] for reply in replies) for part in range(3)))

    def too_long_replies(self) -> dict[str, Reply]:
        """The refusals of prompts that did not fit the context, by the hash of their request."""
        responses = (pair for record in self._latest.values() for pair in record.responses())
        return {key: reply for key, reply in responses if reply.finish_reason == TOO_LONG}

    def replies_beside(self, requests: Collection[str]) -> dict[str, Reply]:
        """The other replies of the episodes that made one of these requests."""
        found: dict[str, Reply] = {}
        for replies in (record.replies() for record in self._latest.values()):
            if any(key in requests for key in replies):
                found |= {key: reply for key, reply in replies.items() if key not in requests}
        return found

    def has_arm(self, arm: str) -> bool:
        return any(record.arm == arm for record in self._latest.values())

    def has_replies_of(self, arm: str) -> bool:
        return any(record.arm == arm and record.replies() for record in self._latest.values())

    def add(self, record: Record) -> None:
        """Append `record`, unless it already holds."""
        if _is_same(self._latest.get(record.key), record):
            return
        if not self._mended:
            drop_torn_line(self._path)
            self._mended = True
        with self._path.open("a", encoding="utf-8", newline="\n") as file:
            file.write(_line(record))
        self._index(record)

    def outdated_by(self, wanted: Mapping[Key, str]) -> set[Key]:
        """Of unfinished episodes, given with their first request, those whose record is another's.

        The record of an attempt that failed holds until the next attempt ends.
        """

        def is_outdated(record: Record) -> bool:
            failed = not record.scored or not all(one.answered for _, one in record.responses())
            return record.request != wanted[record.key] or not failed

        return {key for key in wanted if key in self._latest and is_outdated(self._latest[key])}

    def retire(self, wanted: Mapping[Key, str]) -> None:
        """Move records to outdated.jsonl where their key now stands for another request.

        Left in place, they would hold until they are asked again, beside those of the new model.
        """
        if outdated := self.outdated_by(wanted):
            moved = _move(self._path, self._outdated_path, lambda one: one.key in outdated)
            for record in moved:
                self._latest.pop(record.key, None)

    def withdraw(self, requests: Collection[str], aside: Path) -> int:
        """Move every record of these requests to a file that no run reads. Returns how many."""

        def is_withdrawn(record: Record) -> bool:
            return record.request in requests or any(key in requests for key in record.replies())

        moved = _move(self._outdated_path, aside, is_withdrawn)
        moved += _move(self._path, aside, is_withdrawn)
        vars(self).pop("_outdated", None)
        self._latest, self._answered = {}, {}
        for record in read_records(self._path):
            self._index(record)
        return len({record.key for record in moved})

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
        self._answered |= record.replies()

    @cached_property
    def _outdated(self) -> dict[str, Reply]:
        """They hold again when a setting is changed back."""
        records = read_records(self._outdated_path)
        return {key: reply for record in records for key, reply in record.replies().items()}


def _move(source: Path, target: Path, is_moved: Callable[[Record], bool]) -> list[Record]:
    records = list(read_records(source))
    if moved := list(filter(is_moved, records)):
        create_like(target, source)
        drop_torn_line(target)
        with target.open("a", encoding="utf-8", newline="\n") as file:
            file.writelines(map(_line, moved))
        write_atomically(source, (_line(record) for record in records if not is_moved(record)))
    return moved


def _is_same(stored: Record | None, record: Record) -> bool:
    """Earlier releases stored no details of a grade, and those alone are not worth a new line."""
    if stored is None:
        return False
    if stored == record:  # the usual case, which needs no copy
        return True
    if stored.value is None:
        record = replace(record, value=None, reason=None, category=None, feasible=None)
    if stored.cost is None and stored.turns <= 1:
        record = replace(record, cost=None)  # a report works it out from the run's prices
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
