"""Sending the pending requests of all arms in one stream, and saving each reply as it comes."""

import logging
from collections.abc import Iterator

from tqdm import tqdm

from graphllm.evaluation.progress import ArmProgress
from graphllm.job import Job
from graphllm.runs.plan import Plan, Query, ask_together
from graphllm.runs.records import Record
from graphllm.runs.spending import Spending

log = logging.getLogger(__name__)


def ask_pending(job: Job, arms: dict[str, ArmProgress], spending: Spending) -> None:
    total = sum(arm.num_pending for arm in arms.values())
    known = (record for arm in arms.values() for record in arm.records)
    if reused := sum(1 for record in known if record.decoding and record.scored):
        log.info(f"Reusing {reused:,} replies; {total:,} to ask for.")
    if total:
        _ask_once(job, arms, spending)
    if job.settings.clarify and (unparsed := sum(arm.num_pending for arm in arms.values())):
        log.info(f"Asking again after {unparsed:,} replies with no readable answer.")
        _ask_once(job, arms, spending)


def _ask_once(job: Job, arms: dict[str, ArmProgress], spending: Spending) -> None:
    """However it ends, it leaves as pending what is still to ask."""
    pending = [part for arm in arms.values() for part in arm.pending]
    total = sum(len(queries) for _, queries in pending)
    try:
        with tqdm(total=total, unit=" replies", mininterval=1, smoothing=0) as progress:
            for record in _answers(job, pending, spending):
                job.folder.records.add(record)
                arms[record.arm].add(record)
                progress.update()
    finally:
        for arm in arms.values():
            arm.update_pending()


def _answers(
    job: Job, pending: list[tuple[Plan, list[Query]]], spending: Spending
) -> Iterator[Record]:
    to_ask = []
    for plan, queries in pending:
        # Another job may have asked the same since the plan was made.
        known, unknown = plan.split_known_and_pending(job.known_reply, queries)
        yield from known
        to_ask.append((plan, unknown))
    for key, reply, records in ask_together(job.backend, to_ask, job.folder.records.add):
        spending.add(reply)
        yield from records
        if job.cache:
            job.cache.put(key, reply)
