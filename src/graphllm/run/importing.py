"""Grading an engine's output files into a run and the reply cache. Nothing is sent."""

import logging
from collections.abc import Callable, Iterable
from pathlib import Path

from graphllm.analysis.results import Results
from graphllm.core.errors import UserError
from graphllm.llm.api import OtherModelError
from graphllm.llm.base import ERROR, TOO_LONG, Reply
from graphllm.llm.batch_replies import Line, find_files, read_lines
from graphllm.llm.completion import Completion
from graphllm.run.batches import (
    Arms,
    answered_requests,
    api_model,
    pending_queries,
    record_replies,
    run_tag,
    settle_records,
)
from graphllm.run.job import Job
from graphllm.run.plan import Query
from graphllm.run.resuming import bring_folder_up_to_date
from graphllm.run.run import plan_evaluation, publish_results
from graphllm.store.imported import read_imported, write_imported
from graphllm.store.spending import Spending

log = logging.getLogger(__name__)

_MOST_CAUSES_SHOWN = 5
_OTHER_RUN = "it answers a request of another run; import it with the settings of its export"
_OUTDATED = (
    "its prompt is outdated, or this command lacks the export's arms or clarify=true; repeat the "
    "export's settings, or export again"
)
_ANOTHER_REPLY = (
    "its request has another reply already, which holds; to replace that, first run this command "
    "with command=unimport"
)


def import_replies(job: Job, publish: Callable[[Results], None]) -> int:
    """Returns how many requests are still pending.

    Raises:
        UserError: for a line that is no reply to this run, once the other lines are stored.
    """
    files = find_files(job.settings.reply_files)
    importer = _Importer(job)
    arms = plan_evaluation(job)
    importer.refuse_unrelated(files, arms)
    with job.folder.locked():
        arms = bring_folder_up_to_date(job, arms)
        # Another job may have stored replies since the plan was made.
        record_replies(job, arms, job.folder.records.reply_to)
        importer.take(files, arms)
        settle_records(job, arms)
        with job.tracking() as tracker:
            publish_results(job, arms, Spending(job.settings.llm), publish, tracker)
    importer.refuse_bad_lines()
    return len(pending_queries(arms))


def withdraw_replies(job: Job) -> tuple[int, Path]:
    """Undo every import, or remove the replies to the requests that `replies` answers.

    Returns how many records were moved, and where to.
    """
    folder, files = job.folder, find_files(job.settings.reply_files)
    api_model(job)
    if not folder.stored_config():
        raise UserError(f"{folder.path} holds no run; repeat the settings of the import.")
    with folder.locked():
        imported = read_imported(folder.path)
        requests = set(map(_request_of, read_lines(files))) if files else imported
        aside = folder.path / "unimported.jsonl"
        for request in requests:
            job.any_cache.remove(request)
        if not (count := folder.records.withdraw(requests, aside)):
            raise UserError(
                f"{folder.path} holds no such imported reply; name the files that were imported, "
                "as in replies=FILE."
            )
        folder.discard_metrics()
        write_imported(folder.path, imported - requests)
    return count, aside


class _Faults:
    """Lines that gave no reply, grouped by file and cause."""

    def __init__(self) -> None:
        self._numbers: dict[tuple[Path, str], list[int]] = {}

    def add(self, file: Path, number: int, cause: str) -> None:
        self._numbers.setdefault((file, cause), []).append(number)

    def messages(self) -> list[str]:
        messages = []
        for (file, cause), numbers in list(self._numbers.items())[:_MOST_CAUSES_SHOWN]:
            more = f" (and {len(numbers) - 1:,} more)" if len(numbers) > 1 else ""
            messages.append(f"{file}, line {numbers[0]}{more}: {cause.rstrip('.')}.")
        if rest := sum(map(len, list(self._numbers.values())[_MOST_CAUSES_SHOWN:])):
            messages.append(f"{rest:,} more lines gave no reply.")
        return messages


class _Importer:
    def __init__(self, job: Job) -> None:
        self._job = job
        self._model = api_model(job)
        self._tag = run_tag(job)
        self._replies: dict[str, Reply] = {}
        self._failures: dict[str, tuple[Path, int, str]] = {}
        self._bad_lines = _Faults()

    def refuse_unrelated(self, files: list[Path], arms: Arms) -> None:
        """Refuse, before anything is written, another model's files and those of another run."""
        own = {*pending_queries(arms), *answered_requests(arms)}
        faults, is_related = _Faults(), False
        for line in read_lines(files):
            if _request_of(line) not in own:
                faults.add(line.file, line.number, self._why_unusable(line))
                continue
            is_related = True
            try:
                self._model.check_author(line.response())
            except OtherModelError as error:
                raise UserError(f"{line.file}, line {line.number}: {error}") from None
        if not is_related:
            _refuse(faults.messages() or [f"{files[0]} is empty; give the engine's output file."])

    def take(self, files: list[Path], arms: Arms) -> None:
        left = self._take_round(read_lines(files), arms)
        if left and self._job.settings.clarify:
            # A second request exists only once the first reply is graded.
            left = self._take_round(left, arms)
        for line in left:
            self._bad_lines.add(line.file, line.number, self._why_unusable(line))
        log.info(f"Imported {sum(one.answered for one in self._replies.values()):,} new replies.")
        failed = _Faults()
        for key, (file, number, cause) in self._failures.items():
            if key not in self._replies:
                failed.add(file, number, f"the request failed, and stays pending: {cause}")
        for message in failed.messages():
            log.warning(message)

    def refuse_bad_lines(self) -> None:
        if messages := self._bad_lines.messages():
            _refuse([f"{messages[0]} The good lines are imported.", *messages[1:]])

    def _take_round(self, lines: Iterable[Line], arms: Arms) -> list[Line]:
        """Store the replies to pending requests. Returns the lines that match no request."""
        pending, answered = pending_queries(arms), set(answered_requests(arms))
        left = []
        for line in lines:
            key = _request_of(line)
            if key in pending:
                self._take_line(line, pending[key])
            elif key not in answered:
                left.append(line)
            elif stored := self._job.known_reply(key):
                self._compare(line, stored)
        # First, so that a kill leaves no reply that cannot be undone.
        path = self._job.folder.path
        write_imported(path, read_imported(path) | self._replies.keys())
        for key, reply in self._replies.items():
            if key in pending and reply.answered:
                self._model.budget.charge(reply.usage)
                if self._job.cache:
                    self._job.cache.put(key, reply)
        record_replies(self._job, arms, self._lookup)
        return left

    def _take_line(self, line: Line, query: Query) -> None:
        if (earlier := self._replies.get(query.key)) and earlier.answered:
            self._compare(line, earlier)
            return
        try:
            reply = self._model.reply_from(line.response(), query.request)
        except UserError as error:
            # It would stop a direct run, but here the other replies are already paid for.
            reply = Reply(None, ERROR, error=str(error))
        if reply.answered or (reply.finish_reason == TOO_LONG and not query.clarifies):
            self._replies[query.key] = reply
        else:
            self._failures[query.key] = line.file, line.number, str(reply.error)

    def _compare(self, line: Line, stored: Reply) -> None:
        response = line.response()
        if not isinstance(response, Completion) or response.ending not in ("stop", "length"):
            return
        if response.text and not (stored.text or "").endswith(response.text):
            self._bad_lines.add(line.file, line.number, _ANOTHER_REPLY)

    def _lookup(self, key: str) -> Reply | None:
        return self._replies.get(key) or self._job.known_reply(key)

    def _why_unusable(self, line: Line) -> str:
        if line.fault:
            return line.fault
        return _OUTDATED if line.row["custom_id"].startswith(f"{self._tag}-") else _OTHER_RUN


def _request_of(line: Line) -> str:
    return str(line.row.get("custom_id", "")).partition("-")[2]


def _refuse(messages: list[str]) -> None:
    """The first message is the error, and the others are warnings."""
    for message in messages[1:]:
        log.warning(message)
    raise UserError(messages[0])
