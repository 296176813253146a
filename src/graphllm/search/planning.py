"""All of a search that is known before its first request."""

import logging
from dataclasses import dataclass

from graphllm.core.errors import UserError
from graphllm.methods.base import Asker
from graphllm.methods.prompting import decoding_for
from graphllm.run.job import Job
from graphllm.search.halving import Round, plan_rounds, smallest_budget
from graphllm.search.screening import Screening
from graphllm.search.space import Candidates
from graphllm.search.validation import validation_instances
from graphllm.tasks.instance import Instance

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class SearchPlan:
    """`instances` are the validation instances, in the order in which they are used."""

    candidates: Candidates
    instances: list[Instance]
    screening: Screening
    rounds: list[Round]


def plan_search(job: Job) -> SearchPlan:
    """Find every mistake that shows without asking the model, also in the test that will follow."""
    search = job.settings.search
    assert search is not None
    candidates = Candidates(job, search.space)
    _check_test_arms(job)
    instances = validation_instances(job.workload, search.split, job.settings.shots)
    log.info(f"Checking the prompts of {search.space.size:,} candidates.")
    screening = Screening(job, candidates, instances, search.max_prompt_tokens)

    count, each = len(screening.entrants), _most_requests_for_an_answer(job)
    if count == 1:
        return SearchPlan(candidates, instances, screening, [])
    if search.budget < (needed := each * smallest_budget(count)):
        raise UserError(
            f"search.budget={search.budget} is too small for {count:,} candidates; raise it to "
            f"{needed} or more, or shorten the lists under search.space."
        )
    rounds = plan_rounds(count, len(instances), search.budget // each)
    return SearchPlan(candidates, instances, screening, rounds)


def _check_test_arms(job: Job) -> None:
    for name, definition in job.arms.items():
        method = job.checked_method(name, definition)
        if name == job.settings.report.against and not job.tasks_for(method):
            raise UserError(f"{name} does not apply to these tasks; choose another report.against.")
        if isinstance(method, Asker):
            try:
                job.plans(name, method)
            except UserError as error:
                # The user may not have named this arm, and would take it for a candidate.
                raise UserError(f"The winner cannot be tested beside {name}: {error}") from None


def _most_requests_for_an_answer(job: Job) -> int:
    modes = {decoding_for(name, task, job.backend) for name, task in job.workload.tasks.items()}
    return 2 if job.settings.clarify and "generate" in modes else 1
