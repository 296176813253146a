"""What exporting requests and importing replies have in common."""

from collections.abc import Iterator

from graphllm.core.errors import UserError
from graphllm.hashing import digest
from graphllm.llm.api import OpenAIModel
from graphllm.run.job import Job
from graphllm.run.plan import Lookup, Query
from graphllm.run.progress import ArmProgress
from graphllm.store.records import Record

Arms = dict[str, ArmProgress]

_LOCAL_MODEL = "graphllm.llm.local.LocalModel"


def api_model(job: Job) -> OpenAIModel:
    """The job's backend. Only an API model has request bodies and reads chat completions."""
    llm = job.settings.llm
    # Making a local model's backend would start its download.
    if llm.target != _LOCAL_MODEL and isinstance(job.model, OpenAIModel):
        return job.model
    overrides = f"llm=server llm.model={llm.model}"
    if llm.thinking is not None:
        overrides += f" llm.thinking={str(llm.thinking).lower()}"
    if llm.decoding == "score":
        overrides += " llm.decoding=generate"
    raise UserError(
        f"command={job.settings.command} is for the requests of a chat API, and {llm.label} is set "
        f"to run in this process; use {overrides}, which needs no running server."
    )


def run_tag(job: Job) -> str:
    """A `custom_id` is this tag, a hyphen and the request's hash.

    The hash alone matches a reply to its request. The tag explains a reply that matches none.
    """
    return digest(job.folder.identity, job.settings.shard.model_dump())[:8]


def pending_queries(arms: Arms) -> dict[str, Query]:
    """One query for each distinct request that has no reply yet, by the request's hash."""
    parts = (queries for arm in arms.values() for _, queries in arm.pending)
    return {query.key: query for queries in parts for query in queries}


def answered_requests(arms: Arms) -> Iterator[str]:
    """The hashes of the requests that the arms' records answer."""
    for record in (record for arm in arms.values() for record in arm.records):
        if record.request:
            yield record.request
        if record.clarification:
            yield record.clarification["request"]


def record_replies(job: Job, arms: Arms, lookup: Lookup) -> None:
    """Grade and store the replies that `lookup` has for pending requests."""
    for arm in arms.values():
        for plan, queries in arm.pending:
            known, _ = plan.split_known_and_pending(lookup, queries)
            arm.add(*known)
            for record in known:
                job.folder.records.add(record)
        arm.update_pending()


def settle_records(job: Job, arms: Arms) -> None:
    """Make the records independent of the order in which their replies were imported."""
    # An engine's refusal of a long prompt holds until an import brings an answer.
    if refusals := job.folder.records.too_long_replies():
        record_replies(job, arms, refusals.get)
    arm_ranks = {name: rank for rank, name in enumerate(arms)}
    ranks = {instance.id: rank for rank, instance in enumerate(job.workload.all_instances())}

    def place(record: Record) -> tuple[int, int, int]:
        return arm_ranks.get(record.arm, -1), ranks.get(record.instance, -1), record.repeat

    job.folder.records.sort(place)
    for arm in arms.values():
        arm.sort(place)
