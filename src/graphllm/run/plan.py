"""What one arm has to ask on one task, and turning the replies into records."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from graphllm.llm.base import TOO_LONG, Backend, Reply, Request
from graphllm.methods.base import Asker, Baseline
from graphllm.methods.prompting import decoding_for
from graphllm.store.clarifying import (
    clarifying_request,
    continued,
    graded_with_clarification,
    needs_clarifying,
    with_clarification,
)
from graphllm.store.records import Key, Record, grade_fields, outcome_of
from graphllm.tasks.grading import Grade, grade_answer
from graphllm.tasks.instance import Instance
from graphllm.tasks.workload import Workload

Lookup = Callable[[str], Reply | None]


@dataclass
class PromptLength:
    """A prompt's length, counted when first needed. The repeats of a prompt share it."""

    backend: Backend
    request: Request
    _fits: bool | None = None

    def fits(self, known: Reply | None = None) -> bool:
        """A `known` reply may spare the backend the counting."""
        if self._fits is None and known:
            self._fits = self.backend.still_fits(self.request, known)
        if self._fits is None:
            self._fits = self.backend.fits(self.request, self.tokens)
        return self._fits

    @cached_property
    def tokens(self) -> int:
        return self.backend.count_tokens(self.request)


@dataclass(frozen=True, slots=True)
class Query:
    """A request, the instance that it is about, and the hash that its reply is stored under.

    `clarifies` is set for a second request: it is the record of the unparsed first reply.
    """

    instance: Instance
    request: Request
    key: str
    length: PromptLength
    clarifies: Record | None = None

    @property
    def prompt_tokens(self) -> int:
        return self.length.tokens

    @property
    def fits(self) -> bool:
        return self.length.fits()


class Plan:
    """The queries of one arm on one task. Making it loads no weights and sends nothing."""

    def __init__(
        self,
        arm: str,
        prompter: Asker,
        task: str,
        workload: Workload,
        backend: Backend,
        repeats: int,
        clarify: bool = False,
    ) -> None:
        self.arm = arm
        self.task = task
        self.decoding = decoding_for(task, workload.tasks[task], backend)
        self._prompter = prompter
        self._workload = workload
        self._backend = backend
        self._model = backend.settings.label
        asks_again = clarify and self.decoding == "generate"
        self._question = prompter.clarifying_question(workload.tasks[task]) if asks_again else None
        self.queries: list[Query] = []
        requests = prompter.requests(workload, task, self.decoding)
        for instance, first in zip(prompter.instances(workload, task), requests, strict=True):
            length = PromptLength(backend, first)
            count = 1 if instance.variant_of else repeats
            for request in (replace(first, repeat=repeat) for repeat in range(count)):
                self.queries.append(Query(instance, request, backend.key(request), length))

    def split_known_and_pending(
        self, lookup: Lookup, queries: list[Query]
    ) -> tuple[list[Record], list[Query]]:
        """The records that are known without asking, and the queries that are left.

        An unparsed record is among the first even while its second request is among the others.
        """
        known, pending = self._look_up(lookup, queries)
        clarified, unclear = self._look_up(lookup, self.follow_ups(known))
        latest = {record.key: record for record in known + clarified}
        return list(latest.values()), pending + unclear

    def follow_ups(self, records: Iterable[Record]) -> list[Query]:
        """Under `clarify=true`, a second request for each of this plan's unparsed `records`."""
        if self._question is None:
            return []
        instances, queries = {query.instance.id: query.instance for query in self.queries}, []
        for record in filter(needs_clarifying, records):
            if record.arm == self.arm and record.instance in instances:
                request = clarifying_request(record, self._question)
                key, length = self._backend.key(request), PromptLength(self._backend, request)
                queries.append(Query(instances[record.instance], request, key, length, record))
        return queries

    def unanswered(self, queries: list[Query], records: Mapping[Key, Record]) -> list[Query]:
        """Those of `queries` that have no record, and the second requests that `records` need."""
        first = [query for query in queries if self._key_of(query) not in records]
        return first + self.follow_ups(records.values())

    def blank_follow_up(self, query: Query) -> Request | None:
        """The second request that may follow `query`, less the first reply's text."""
        if self._question is None or query.clarifies:
            return None
        return Request(continued(query.request.messages, "", self._question))

    def longest_follow_up(self, query: Query) -> int | None:
        """The most prompt tokens of a second request after `query`, or None if none can follow."""
        if (request := self.blank_follow_up(query)) is None:
            return None
        return self._backend.count_tokens(request) + self._backend.settings.max_new_tokens

    def _look_up(self, lookup: Lookup, queries: list[Query]) -> tuple[list[Record], list[Query]]:
        known, pending = [], []
        for query in queries:
            reply = lookup(query.key)
            if not query.length.fits(reply):
                reply = Reply(None, TOO_LONG, query.prompt_tokens)
            if reply is None:
                pending.append(query)
            else:
                known.append(self.record(query, reply))
        return known, pending

    def requests_by_record(self, queries: list[Query]) -> dict[Key, str]:
        """The request that each query's record must answer."""
        return {self._key_of(query): query.key for query in queries if not query.clarifies}

    def _key_of(self, query: Query) -> Key:
        return query.instance.id, self.arm, self._model, query.request.repeat

    def ungraded_record(self, query: Query, reply: Reply) -> Record:
        """Holds a reply whose grading raised, until a rerun grades it with no new request."""
        if query.clarifies:
            return with_clarification(query.clarifies, query.request, query.key, reply)
        record = self._graded_record(query, reply, Grade(correct=False))
        return replace(record, outcome="error", value=None)

    def record(self, query: Query, reply: Reply) -> Record:
        def grade_reply(reply: Reply) -> Grade:
            return self._prompter.grade(reply, self._workload.tasks[self.task], query.instance)

        if query.clarifies:
            counted = replace(reply, prompt_tokens=reply.prompt_tokens or query.prompt_tokens)
            both = with_clarification(query.clarifies, query.request, query.key, counted)
            return graded_with_clarification(both, grade_reply)
        return self._graded_record(query, reply, grade_reply(reply))

    def _graded_record(self, query: Query, reply: Reply, grade: Grade) -> Record:
        return Record(
            instance=query.instance.id,
            arm=self.arm,
            model=self._model,
            repeat=query.request.repeat,
            prompt=query.request.messages,
            reply=reply.text,
            **grade_fields(grade, scored=reply.answered),
            outcome=outcome_of(reply, grade),
            prompt_tokens=reply.prompt_tokens or query.prompt_tokens,
            completion_tokens=reply.completion_tokens,
            decoding=self.decoding,
            request=query.key,
            finish_reason=reply.finish_reason,
            scores=reply.scores,
            error=reply.error,
            rewrite=grade.rewrite.to_dict() if grade.rewrite else None,
        )


def baseline_records(arm: str, baseline: Baseline, task: str, workload: Workload) -> list[Record]:
    instances, predictions = workload.instances[task], baseline.predict(workload, task)
    replies: Sequence[str | None]
    replies = baseline.written_replies(workload, task) or [None for _ in instances]
    records = []
    for instance, prediction, reply in zip(instances, predictions, replies, strict=True):
        grade = grade_answer(workload.tasks[task], instance, prediction)
        outcome = "correct" if grade.correct else "wrong"
        if prediction is None and reply is not None:
            outcome = "unparsed"
        fields = grade_fields(grade)
        records.append(
            Record(instance=instance.id, arm=arm, prompt=[], reply=reply, outcome=outcome, **fields)
        )
    return records
