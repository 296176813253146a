"""One evaluation, from its job to its results. The command line and the library both run this."""

from collections.abc import Callable

from graphllm.analysis.results import Results
from graphllm.analysis.sections import check_reference
from graphllm.core.errors import UserError
from graphllm.run.asking import ask_pending
from graphllm.run.in_memory import run_in_memory, tracking_rows
from graphllm.run.job import Job
from graphllm.run.progress import ArmProgress, plan_arm, plan_arms
from graphllm.run.resuming import bring_folder_up_to_date, only_finishes
from graphllm.store.records import Record
from graphllm.store.spending import Spending
from graphllm.store.tracking import Tracker
from graphllm.store.wording_mark import without_wording


def run_evaluation(job: Job, publish: Callable[[Results], None]) -> Results:
    """Put every arm to the instances.

    `publish` gets the results while the folder is still locked. If the run is stopped, it gets what
    there is so far, marked as unfinished.
    """
    arms = plan_evaluation(job)
    if meets_other_weights(job, arms):
        arms = {
            name: plan_arm(job, name, arm.method) if arm.asks_model else arm
            for name, arm in arms.items()
        }
    return finish_evaluation(job, arms, publish, Spending(job.settings.llm))


def finish_evaluation(
    job: Job, arms: dict[str, ArmProgress], publish: Callable[[Results], None], spending: Spending
) -> Results:
    """`spending` holds what the job has spent before."""
    with job.folder.locked():
        arms = bring_folder_up_to_date(job, arms)
        with job.tracking() as tracker:
            try:
                ask_pending(job, arms, spending)
            finally:
                results = publish_results(job, arms, spending, publish, tracker)
            _refuse_only_errors([record for arm in arms.values() for record in arm.records])
    assert results is not None  # nothing is missing, or asking would have raised
    return results


def plan_evaluation(job: Job) -> dict[str, ArmProgress]:
    """Find every mistake that shows without asking the model. No run folder is written yet."""
    job.join_sweep()
    wordings = {"wordings": job.settings.wordings}
    names = (without_wording(name, wordings) for name in job.earlier_arms() | job.arms)
    check_reference(job.settings.report.against, list(dict.fromkeys(names)))
    arms = plan_arms(job)
    if any(arm.pending for arm in arms.values()):
        job.backend.prepare()
    return arms


def meets_other_weights(job: Job, arms: dict[str, ArmProgress]) -> bool:
    """The arms were planned for the weights that wrote the folder's replies."""
    is_pending = any(arm.pending for arm in arms.values())
    return is_pending and job.confirm_weights(only_finishes(job, arms))


def publish_results(
    job: Job,
    arms: dict[str, ArmProgress],
    spending: Spending,
    publish: Callable[[Results], None],
    tracker: Tracker | None = None,
) -> Results | None:
    """Write metrics.json and call `publish`, unless the model's first reply is still to come."""
    records = [record for arm in arms.values() for record in arm.records]
    missing = sum(arm.num_pending for arm in arms.values())
    if missing and not any(record.decoding for record in records):
        return None
    results = _results(job, arms, records, missing, spending)
    metrics = results.metrics
    job.folder.write_summary("metrics", metrics)
    publish(results)
    if tracker is not None:
        by_task = {name: task["arms"] for name, task in metrics["tasks"].items()}
        tracker.log(by_task, tracking_rows(results.runs[0]))
    return results


def _results(
    job: Job, arms: dict[str, ArmProgress], records: list[Record], missing: int, spending: Spending
) -> Results:
    run = run_in_memory(
        job.folder.path,
        job.folder.stored_config(),
        job.workload,
        {name: arm.method for name, arm in arms.items()},
        records,
        missing=missing,
        spent=spending.to_dict(),
        whole=job.whole_workload,
    )
    return Results.of_run(run)


def _refuse_only_errors(records: list[Record]) -> None:
    asked = [record for record in records if record.decoding]
    if asked and all(record.outcome == "error" for record in asked):
        raise UserError(f"Every request failed ({asked[0].error}); mend that, and rerun.")
