"""Asking the model a search's questions, and keeping the replies so that it can resume.

A search keeps no state but its replies. A rerun makes the same choices from them, and so arrives at
the first request that has no reply yet.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict

from tqdm import tqdm

from graphllm.core.errors import UserError
from graphllm.core.files import write_atomically
from graphllm.llm.base import ERROR, TOO_LONG, Reply
from graphllm.run.job import Job
from graphllm.run.plan import Plan
from graphllm.run.runner import Runner
from graphllm.search.planning import SearchPlan
from graphllm.store.records import Key, Record, RecordLog
from graphllm.store.spending import Spending

FAILURES_FORMAT = 2


class OtherWeightsError(Exception):
    """The model is not the one that answered the earlier rounds, so the search starts again."""


class Trials:
    """The folder must be locked while it is used.

    Attributes:
        requests: the hashes of those that the search has needed, whoever paid for them.
        num_failed: how many of them failed, and counted as wrong answers.
    """

    def __init__(self, job: Job, plan: SearchPlan, spending: Spending, progress: tqdm) -> None:
        self._job, self._plan, self._spending, self._progress = job, plan, spending, progress
        self._log = RecordLog(job.folder.path / "search-records.jsonl")
        self._failures_file = job.folder.path / "search-failures.json"
        # Those of finished rounds are not asked again, since that could change a choice.
        self._failures, self._uncounted = self._read_failures()
        self._instance_places = {one.id: place for place, one in enumerate(plan.instances)}
        entrants = enumerate(plan.screening.entrants)
        self._arm_places = {entrant.candidate.name: place for place, entrant in entrants}
        self.requests: set[str] = set()
        self.num_failed = 0

    def ask(self, wanted: Mapping[int, Sequence[int]]) -> dict[tuple[int, int], bool]:
        """One round, as `halve` asks for it.

        A prompt that is too long counts as a wrong answer. So does a request that fails again
        after the rest of the round, by when a server's passing trouble is likely to be over.
        """
        plans = [plan for one, own in wanted.items() for plan in self._plans(one, own)]
        records: dict[Key, Record] = {}
        earlier = set(self._failures)
        self._ask_all(plans, records)
        new = self._failures.keys() - earlier
        if failed := [key for key in new if self._failures[key].finish_reason == ERROR]:
            for key in failed:
                del self._failures[key]
            self._ask_all(plans, records)
        if not any(record.scored for record in records.values()):
            first = next(iter(records.values()))
            raise UserError(
                f"Every request of a round failed ({first.error or 'too long'}); mend that, and "
                "rerun."
            )
        if self._failures.keys() - earlier:
            self._write_failures()
        counted = [one for one in records.values() if one.request not in self._uncounted]
        self.num_failed += sum(one.outcome == ERROR for one in counted)
        return {self._place(one): one.correct for one in counted}

    def finish(self) -> None:
        """Make the file of records independent of the order in which the replies came."""
        self._log.sort(self._place)

    def _plans(self, candidate: int, places: Sequence[int]) -> list[Plan]:
        job, entrant = self._job, self._plan.screening.entrants[candidate]
        workload = job.workload.with_instances([self._plan.instances[place] for place in places])
        name, prompter = entrant.candidate.name, entrant.prompter
        return [
            Plan(name, prompter, task, workload, job.model, 1, job.settings.clarify)
            for task in job.tasks_for(prompter, workload)
        ]

    def _ask_all(self, plans: list[Plan], records: dict[Key, Record]) -> None:
        def keep(record: Record) -> None:
            self._progress.update(record.key not in records)
            self._log.add(record)
            records[record.key] = record
            if record.outcome != TOO_LONG:
                self.requests.add(str(record.request))
            if record.clarification:
                self.requests.add(record.clarification["request"])

        job, refused = self._job, self._over_the_limit(plans)

        def lookup(key: str) -> Reply | None:
            return refused.get(key) or self._known_reply(key)

        pending = []
        for plan in plans:
            known, unknown = plan.split_known_and_pending(lookup, plan.queries)
            for record in known:
                keep(record)
            pending.append((plan, unknown))
        if not any(queries for _, queries in pending):
            return
        if job.confirm_weights(only_finishes=True):
            raise OtherWeightsError
        job.folder.write_config(job.folder.stored_config() | {"model": job.describe_model()})
        runner = Runner(job.model, job.cache, self._spending)
        runner.ask(pending, lookup, keep)
        self._failures |= runner.failures

    def _over_the_limit(self, plans: list[Plan]) -> dict[str, Reply]:
        """Screening counts only some prompts of a large space, so one may still pass the limit."""
        search = self._job.settings.search
        if search is None or (limit := search.max_prompt_tokens) is None:
            return {}
        over = (one for plan in plans for one in plan.queries if one.prompt_tokens > limit)
        return {query.key: Reply(None, TOO_LONG, query.prompt_tokens) for query in over}

    def _known_reply(self, key: str) -> Reply | None:
        return self._failures.get(key) or self._log.reply_to(key) or self._job.known_reply(key)

    def _place(self, record: Record) -> tuple[int, int]:
        return self._arm_places.get(record.arm, -1), self._instance_places.get(record.instance, -1)

    def _read_failures(self) -> tuple[dict[str, Reply], set[str]]:
        """Returns also the requests that count for no candidate, as errors did in format 1."""
        file = self._failures_file
        if not file.is_file():
            return {}, set()
        try:
            stored = json.loads(file.read_bytes())
            replies = {key: Reply(**reply) for key, reply in stored["replies"].items()}
            if stored["format"] == 1:
                return replies, {key for key, one in replies.items() if one.finish_reason == ERROR}
            if stored["format"] == FAILURES_FORMAT:
                return replies, set(stored["uncounted"])
        except (ValueError, TypeError, KeyError, AttributeError):
            pass
        raise UserError(f"{file} is damaged or too new; delete it to ask those requests again.")

    def _write_failures(self) -> None:
        replies = {key: asdict(reply) for key, reply in sorted(self._failures.items())}
        content = {
            "format": FAILURES_FORMAT,
            "replies": replies,
            "uncounted": sorted(self._uncounted),
        }
        write_atomically(self._failures_file, [json.dumps(content, indent=2), "\n"])
