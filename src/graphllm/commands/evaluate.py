"""`command=evaluate`: put every arm to the instances, and report."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from tqdm import tqdm

from graphllm.analysis.results import Results
from graphllm.analysis.sections import check_reference
from graphllm.commands.results import print_run
from graphllm.config.arms import NO_ARM_APPLIES, ArmDefinition
from graphllm.errors import UserError
from graphllm.job import Job
from graphllm.methods.base import Asker, Baseline
from graphllm.nested import flatten
from graphllm.report.run_files import write_run_files
from graphllm.runs.in_memory import run_in_memory, tracking_rows
from graphllm.runs.plan import Plan, Query, ask_together, baseline_records
from graphllm.runs.records import Key, Record
from graphllm.runs.spending import Spending

log = logging.getLogger(__name__)


@dataclass
class _Arm:
    """The records that an arm has so far, and what it has yet to ask."""

    method: Asker | Baseline
    records: list[Record] = field(default_factory=list)
    pending: list[tuple[Plan, list[Query]]] = field(default_factory=list)

    @property
    def asks_model(self) -> bool:
        return bool(self.pending) or any(record.decoding for record in self.records)

    @property
    def num_pending(self) -> int:
        return sum(len(queries) for _, queries in self.pending)


def run(job: Job) -> None:
    # Mistakes that show without asking the model are found before the folder is touched.
    folder = job.folder
    job.join_sweep()
    earlier = job.earlier_arms()
    check_reference(job.settings.report.against, [*earlier | job.arms])
    methods = {name: job.checked_method(name, arm) for name, arm in job.arms.items()}
    # Prompts are planned first, so that a mistake in one costs no baseline's training.
    in_order = sorted(methods, key=lambda name: isinstance(methods[name], Baseline))
    stock = {name: _take_stock(job, name, methods[name]) for name in in_order}
    arms = {name: stock[name] for name in methods}
    if not any(arm.records or arm.pending for arm in arms.values()):
        raise UserError(NO_ARM_APPLIES)

    if any(arm.pending for arm in arms.values()):
        job.backend.prepare()

    with folder.locked():
        arms = _bring_folder_up_to_date(job, arms)
        with job.tracking() as tracker:
            expected = sum(len(arm.records) + arm.num_pending for arm in arms.values())
            spending = Spending(job.settings.llm)
            try:
                _ask(job, arms, spending)
            finally:
                # A run that was stopped still reports what it has, marked as unfinished.
                records = [record for arm in arms.values() for record in arm.records]
                if len(records) == expected or any(record.decoding for record in records):
                    methods = {name: arm.method for name, arm in arms.items()}
                    ended = run_in_memory(
                        folder.path,
                        folder.stored_config(),
                        job.workload,
                        methods,
                        records,
                        missing=expected - len(records),
                        spent=spending.to_dict(),
                        whole=job.whole_workload,
                    )
                    results = Results.of_run(ended)
                    folder.write_summary("metrics", results.metrics)
                    write_run_files(results)
                    print_run(results)
                    by_task = {k: task["arms"] for k, task in results.metrics["tasks"].items()}
                    tracker.log(by_task, tracking_rows(ended))
            _refuse_only_errors(records)


def _bring_folder_up_to_date(job: Job, named: dict[str, _Arm]) -> dict[str, _Arm]:
    """Write all that is known without asking. Returns the arms to report, earlier ones first."""
    folder, stored = job.folder, job.folder.stored_config()
    _warn_of_a_new_address(job, stored)
    definitions = job.earlier_arms()
    _warn_of_replaced_arms(job, definitions)
    earlier = dict(_earlier_arms(job, definitions))
    every = [*earlier.values(), *named.values()]

    folder.discard_metrics()
    wanted: dict[Key, str] = {}
    for plan, queries in (pending for arm in every for pending in arm.pending):
        wanted |= plan.requests_by_record(queries)
    folder.records.retire(wanted)
    with_model = any(arm.asks_model for arm in every)
    folder.write_config(job.description(definitions | job.arms, with_model))
    job.write_instances()
    for record in (record for arm in every for record in arm.records):
        folder.records.add(record)

    for name, arm in earlier.items():
        if arm.pending:
            log.warning(
                f"The folder's arm {name} is left out, as {arm.num_pending} of its replies are "
                "outdated or missing; name it in the command to redo them."
            )
    return {name: arm for name, arm in earlier.items() if not arm.pending} | named


def _warn_of_a_new_address(job: Job, stored: dict[str, Any]) -> None:
    # A server that restarts elsewhere must resume, yet another could use the same model name.
    before, now = stored.get("llm", {}).get("base_url"), job.settings.llm.base_url
    if stored.get("model") and before != now:
        log.warning(
            f"This folder's replies came from {before}, and are kept. If {now} serves other "
            "weights under the same name, rerun with llm.revision set to any new text."
        )


def _warn_of_replaced_arms(job: Job, earlier: dict[str, ArmDefinition]) -> None:
    for name in earlier.keys() & job.arms.keys():
        before, now = flatten(earlier[name].to_stored()), flatten(job.arms[name].to_stored())
        if changed := [key for key in before if key in now and before[key] != now[key]]:
            log.warning(
                f"The folder's arm {name} had another {changed[0].partition('.')[2]}, and is "
                "replaced; to compare the two, add one as +arms.NAME."
            )


def _refuse_only_errors(records: list[Record]) -> None:
    asked = [record for record in records if record.decoding]
    if asked and all(record.outcome == "error" for record in asked):
        raise UserError(f"Every request failed ({asked[0].error}); mend that, and rerun.")


def _take_stock(job: Job, name: str, method: Asker | Baseline) -> _Arm:
    arm, tasks = _Arm(method), job.tasks_for(method)
    if others := [key for key, task in job.workload.tasks.items() if not method.applies_to(task)]:
        log.info(f"{name} does not apply to {', '.join(others)}.")
    if isinstance(method, Baseline):
        for task in tasks:
            arm.records += baseline_records(name, method, task, job.workload)
        return arm
    for plan in job.plans(name, method):
        known, pending = plan.sort_out(job.known_reply, plan.queries)
        arm.records += known
        if pending:
            arm.pending.append((plan, pending))
    return arm


def _earlier_arms(job: Job, earlier: dict[str, ArmDefinition]) -> Iterator[tuple[str, _Arm]]:
    """The folder's other arms, as they stand under this run's prompts and weights."""
    for name, definition in earlier.items():
        if name not in job.arms and job.folder.records.has_arm(name):
            try:
                yield name, _take_stock(job, name, job.checked_method(name, definition))
            except UserError as error:
                log.warning(f"The folder's arm {name} is left out: {error}")


def _ask(job: Job, arms: dict[str, _Arm], spending: Spending) -> None:
    total = sum(arm.num_pending for arm in arms.values())
    known = (record for arm in arms.values() for record in arm.records)
    if reused := sum(1 for record in known if record.decoding and record.scored):
        log.info(f"Reusing {reused:,} replies; {total:,} to ask for.")
    if not total:
        return
    pending = [part for arm in arms.values() for part in arm.pending]
    with tqdm(total=total, unit=" replies", mininterval=1, smoothing=0) as progress:
        for record in _answers(job, pending, spending):
            job.folder.records.add(record)
            arms[record.arm].records.append(record)
            progress.update()


def _answers(
    job: Job, pending: list[tuple[Plan, list[Query]]], spending: Spending
) -> Iterator[Record]:
    to_ask = []
    for plan, queries in pending:
        # Another job may have asked the same since the plan was made.
        known, unknown = plan.sort_out(job.known_reply, queries)
        yield from known
        to_ask.append((plan, unknown))
    for key, reply, records in ask_together(job.backend, to_ask):
        spending.add(reply)
        yield from records
        if job.cache:
            job.cache.put(key, reply)
