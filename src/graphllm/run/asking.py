"""Sending the pending requests of all arms in one stream, and saving each reply as it comes."""

import logging

from tqdm import tqdm

from graphllm.run.job import Job
from graphllm.run.progress import ArmProgress
from graphllm.run.runner import Runner
from graphllm.store.records import Record
from graphllm.store.spending import Spending

log = logging.getLogger(__name__)


def ask_pending(job: Job, arms: dict[str, ArmProgress], spending: Spending) -> None:
    """However it ends, it leaves as pending what is still to ask."""
    total = sum(arm.num_pending for arm in arms.values())
    known = (record for arm in arms.values() for record in arm.records)
    if reused := sum(1 for record in known if record.decoding and record.scored):
        log.info(f"Reusing {reused:,} replies; {total:,} to ask for.")
    if not total:
        return
    pending = [part for arm in arms.values() for part in arm.pending]

    def keep(record: Record) -> None:
        job.folder.records.add(record)
        arms[record.arm].add(record)
        progress.update(progress.n < total and record.clarification is None)

    try:
        with tqdm(total=total, unit=" replies", mininterval=1, smoothing=0) as progress:
            Runner(job.model, job.cache, spending).ask(pending, job.known_reply, keep)
    finally:
        for arm in arms.values():
            arm.update_pending()
