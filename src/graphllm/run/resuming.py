"""Continuing in a folder that may hold earlier arms and outdated records."""

import logging
from collections.abc import Iterable, Iterator

from graphllm.config.arms import ArmDefinition
from graphllm.config.objects import PYTHON_OBJECT
from graphllm.core.errors import UserError
from graphllm.core.nested import flatten
from graphllm.run.job import Job
from graphllm.run.progress import ArmProgress, plan_arm
from graphllm.store.records import Key

log = logging.getLogger(__name__)


def bring_folder_up_to_date(job: Job, named: dict[str, ArmProgress]) -> dict[str, ArmProgress]:
    """Write all that is known without asking. Returns the arms to report, earlier ones first."""
    folder, definitions = job.folder, job.earlier_arms()
    _warn_of_replaced_arms(job, definitions)
    earlier = dict(_plan_earlier_arms(job, definitions))
    every = [*earlier.values(), *named.values()]

    folder.discard_metrics()
    folder.records.retire(_wanted(every))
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


def only_finishes(job: Job, named: dict[str, ArmProgress]) -> bool:
    """Whether what is pending is the rest of an earlier command, or meets no stored reply."""
    records, earlier = job.folder.records, job.earlier_arms()
    reuses = any(record.replies() for arm in named.values() for record in arm.records)
    if not reuses and not any(records.has_replies_of(name) for name in earlier.keys() - named):
        return True
    is_same = all(name in earlier for name, arm in named.items() if arm.pending)
    is_same &= job.folder.stored_config().get("clarify", False) == job.settings.clarify
    return is_same and not records.outdated_by(_wanted(named.values()))


def _wanted(arms: Iterable[ArmProgress]) -> dict[Key, str]:
    wanted: dict[Key, str] = {}
    for plan, queries in (pending for arm in arms for pending in arm.pending):
        wanted |= plan.requests_by_record(queries)
    return wanted


def _warn_of_replaced_arms(job: Job, earlier: dict[str, ArmDefinition]) -> None:
    for name in earlier.keys() & job.arms.keys():
        before, now = flatten(earlier[name].settings), flatten(job.arms[name].settings)
        if changed := [key for key in before if key in now and before[key] != now[key]]:
            log.warning(
                f"The folder's arm {name} had another {changed[0]}, and is replaced; to compare "
                "the two, add one as +arms.NAME."
            )


def _plan_earlier_arms(
    job: Job, earlier: dict[str, ArmDefinition]
) -> Iterator[tuple[str, ArmProgress]]:
    """The folder's other arms, as they stand under this run's prompts and weights."""
    for name, definition in earlier.items():
        if name in job.arms or not job.folder.records.has_arm(name):
            continue
        try:
            yield name, plan_arm(job, name, job.checked_method(name, definition))
        except UserError as error:
            # Trying one object after another in a notebook is no cause for a warning.
            level = logging.INFO if definition.settings.get(PYTHON_OBJECT) else logging.WARNING
            log.log(level, f"The folder's arm {name} is left out: {error}")
