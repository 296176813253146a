"""Writing a run's pending requests to files, for a batch API or another engine."""

import logging
from collections.abc import Callable
from pathlib import Path

from graphllm.analysis.results import Results
from graphllm.llm.batch_requests import write_requests
from graphllm.run.batches import (
    Arms,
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
from graphllm.run.runner import affordable_queries
from graphllm.store.spending import Spending

log = logging.getLogger(__name__)


def export_requests(job: Job, publish: Callable[[Results], None]) -> tuple[int, list[Path]]:
    """Returns the number of requests and their files. `publish` gets the results so far, if any."""
    model = api_model(job)
    arms = plan_evaluation(job)
    with job.folder.locked():
        arms = bring_folder_up_to_date(job, arms)
        # Another job may have stored replies since the plan was made.
        record_replies(job, arms, job.folder.records.reply_to)
        tag, pending = run_tag(job), _affordable(job, arms)
        bodies = ((f"{tag}-{key}", model.body_of(query.request)) for key, query in pending.items())
        files = write_requests(job.folder.path, bodies)
        settle_records(job, arms)
        publish_results(job, arms, Spending(job.settings.llm), publish)
    return len(pending), files


def _affordable(job: Job, arms: Arms) -> dict[str, Query]:
    pending = [part for arm in arms.values() for part in arm.pending]
    chosen = {query.key: query for query in affordable_queries(job.model, pending)}
    if left := len(pending_queries(arms)) - len(chosen):
        log.warning(
            f"{left:,} more requests could pass llm.max_cost; export again after the import, or "
            "raise that limit."
        )
    return chosen
