"""The lines of an engine's output files, matched with a run's requests."""

import logging
from collections import defaultdict
from collections.abc import Collection, Mapping
from pathlib import Path

from graphllm.core.errors import UserError
from graphllm.llm.api import OpenAIModel, OtherModelError
from graphllm.llm.base import ERROR, TOO_LONG, Reply
from graphllm.llm.batch_replies import Line, read_lines
from graphllm.llm.completion import Completion
from graphllm.run.episode import Call

log = logging.getLogger(__name__)

_MOST_CAUSES_SHOWN = 5
_OTHER_RUN = "it answers a request of another run; import it with the settings of its export"
_OUTDATED = (
    "its prompt is outdated, or this command lacks the export's arms or settings; repeat the "
    "export's settings, or export again"
)
_ANOTHER_REPLY = (
    "its request has another reply already, which holds; to replace that, first run this command "
    "with command=unimport"
)


class ReplyFiles:
    """`tag` begins the `custom_id` of the run's own requests.

    Attributes:
        taken: the hashes of the requests that it has answered.
    """

    def __init__(self, files: list[Path], model: OpenAIModel, tag: str) -> None:
        self._files, self._model, self._tag = files, model, tag
        self._lines = list(read_lines(files))
        self._by_request: dict[str, list[Line]] = defaultdict(list)
        for line in self._lines:
            self._by_request[request_of(line)].append(line)
        self._failures: dict[str, tuple[Line, str]] = {}
        self._bad_lines = _Faults()
        self.taken: set[str] = set()

    @property
    def requests(self) -> Collection[str]:
        return self._by_request.keys() - {""}

    def refuse_unrelated(self, own: Collection[str]) -> None:
        """Refuse, before anything is written, another model's files and those of another run."""
        faults, is_related = _Faults(), False
        for line in self._lines:
            if not (request_of(line) in own or self._has_own_tag(line)):
                faults.add(line, self._why_unusable(line))
                continue
            try:
                self._model.check_author(line.response())
            except OtherModelError as error:
                raise UserError(f"{line.file}, line {line.number}: {error}") from None
            if request_of(line) in own:
                is_related = True
            else:
                faults.add(line, _OUTDATED)
        if not is_related:
            empty = f"{self._files[0]} is empty; give the engine's output file."
            _refuse(faults.messages() or [empty])

    def reply_to(self, call: Call) -> Reply | None:
        """The first answer to the request, or else a refusal of its length."""
        refusal = None
        for line in self._by_request.get(call.key, ()):
            try:
                reply = self._model.reply_from(line.response(), call.request)
            except UserError as error:
                # It would stop a direct run, but here the other replies are already paid for.
                reply = Reply(None, ERROR, error=str(error))
            if reply.answered:
                self.taken.add(call.key)
                return reply
            if reply.finish_reason == TOO_LONG:
                refusal = reply
            else:
                self._failures[call.key] = line, str(reply.error)
        return refusal

    def report(self, replies: Mapping[str, Reply | None]) -> None:
        """Say what became of the lines. `replies` has all of the run's requests so far."""
        for line in self._lines:
            if (key := request_of(line)) not in replies:
                self._bad_lines.add(line, self._why_unusable(line))
            elif (stored := replies[key]) and stored.answered and _differs(line, stored):
                self._bad_lines.add(line, _ANOTHER_REPLY)
        log.info(f"Imported {len(self.taken):,} new replies.")
        failed = _Faults()
        for key, (line, cause) in sorted(self._failures.items(), key=_place_in_files):
            if replies.get(key) is None:
                failed.add(line, f"the request failed, and stays pending: {cause}")
        for message in failed.messages():
            log.warning(message)

    def refuse_bad_lines(self) -> None:
        if messages := self._bad_lines.messages():
            _refuse([f"{messages[0]} The good lines are imported.", *messages[1:]])

    def _has_own_tag(self, line: Line) -> bool:
        return str(line.row.get("custom_id", "")).startswith(f"{self._tag}-")

    def _why_unusable(self, line: Line) -> str:
        return line.fault or (_OUTDATED if self._has_own_tag(line) else _OTHER_RUN)


class _Faults:
    """Lines that gave no reply, grouped by file and cause."""

    def __init__(self) -> None:
        self._numbers: dict[tuple[Path, str], list[int]] = defaultdict(list)

    def add(self, line: Line, cause: str) -> None:
        self._numbers[line.file, cause].append(line.number)

    def messages(self) -> list[str]:
        messages = []
        for (file, cause), numbers in list(self._numbers.items())[:_MOST_CAUSES_SHOWN]:
            more = f" (and {len(numbers) - 1:,} more)" if len(numbers) > 1 else ""
            messages.append(f"{file}, line {min(numbers)}{more}: {cause.rstrip('.')}.")
        if rest := sum(map(len, list(self._numbers.values())[_MOST_CAUSES_SHOWN:])):
            messages.append(f"{rest:,} more lines gave no reply.")
        return messages


def request_of(line: Line) -> str:
    return str(line.row.get("custom_id", "")).partition("-")[2]


def _place_in_files(failure: tuple[str, tuple[Line, str]]) -> tuple[Path, int]:
    _, (line, _) = failure
    return line.file, line.number


def _differs(line: Line, stored: Reply) -> bool:
    response = line.response()
    if not isinstance(response, Completion) or response.ending not in ("stop", "length"):
        return False
    return bool(response.text) and not (stored.text or "").endswith(str(response.text))


def _refuse(messages: list[str]) -> None:
    """The first message is the error, and the others are warnings."""
    for message in messages[1:]:
        log.warning(message)
    raise UserError(messages[0])
