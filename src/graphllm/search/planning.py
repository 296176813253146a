"""All of a search that is known before its first request."""

import logging
from dataclasses import dataclass

from graphllm.config.search import WINNER, SearchSettings
from graphllm.core.errors import UserError
from graphllm.llm.base import Backend
from graphllm.methods.prompting import EncoderSolver, decoding_for
from graphllm.run.arms import build_arm, solver_episodes, tasks_for
from graphllm.run.evaluation import check_arms
from graphllm.run.experiment import Experiment
from graphllm.search.halving import Round, plan_rounds, smallest_budget
from graphllm.search.screening import Screening
from graphllm.search.space import Candidates
from graphllm.search.validation import validation_instances
from graphllm.tasks.instance import Instance

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class SearchPlan:
    """`instances` are the validation instances, in the order in which they are used."""

    settings: SearchSettings
    candidates: Candidates
    instances: list[Instance]
    screening: Screening
    rounds: list[Round]


def plan_search(experiment: Experiment, backend: Backend) -> SearchPlan:
    """Find every mistake that shows without asking the model, also in the test that will follow."""
    search = experiment.settings.search
    assert search is not None
    candidates = Candidates(experiment, search.space)
    check_arms(experiment)
    _check_test_arms(experiment, backend)
    instances = validation_instances(experiment.workload, search.split, experiment.settings.shots)
    log.info(f"Checking the prompts of {search.space.size:,} candidates.")
    screening = Screening(experiment, backend, candidates, instances, search.max_prompt_tokens)
    if (count := len(screening.admitted)) == 1:
        return SearchPlan(search, candidates, instances, screening, [])

    episodes = solver_episodes(experiment, WINNER, screening.admitted[0].solver, backend)
    each = max(episode.player.most_requests or 1 for episode in episodes)
    if search.budget < (needed := each * smallest_budget(count)):
        raise UserError(
            f"search.budget={search.budget} is too small for {count:,} candidates; raise it to "
            f"{needed} or more, or shorten the lists under search.space."
        )
    rounds = plan_rounds(count, len(instances), search.budget // each)
    return SearchPlan(search, candidates, instances, screening, rounds)


def _check_test_arms(experiment: Experiment, backend: Backend) -> None:
    workload = experiment.workload
    for name in experiment.arms:
        arm = build_arm(experiment, name)
        if name == experiment.settings.report.against and not tasks_for(arm, workload):
            raise UserError(f"{name} does not apply to these tasks; choose another report.against.")
        if not isinstance(arm, EncoderSolver):
            continue
        try:
            for task in tasks_for(arm, workload):
                arm.refuse_too_long(workload.instances[task][0], backend)
                decoding = decoding_for(task, workload.tasks[task], backend)
                list(arm.requests(workload, task, decoding))
        except UserError as error:
            # The user may not have named this arm, and would take it for a candidate.
            raise UserError(f"The winner cannot be tested beside {name}: {error}") from None
