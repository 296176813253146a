"""One search, from its job to the results of its winner's test."""

import json
import logging
from collections.abc import Callable
from contextlib import suppress

import numpy as np
from tqdm import tqdm

from graphllm.analysis.results import Results
from graphllm.config.search import WINNER
from graphllm.core.files import write_atomically
from graphllm.run.job import Job
from graphllm.run.run import finish_evaluation, meets_other_weights, plan_evaluation
from graphllm.search.halving import Outcome, halve
from graphllm.search.planning import SearchPlan, plan_search
from graphllm.search.summary import PRESET, preset_text, summarize, verdict_on_winner
from graphllm.search.trials import OtherWeightsError, Trials
from graphllm.store.search_file import write_search
from graphllm.store.spending import Spending

log = logging.getLogger(__name__)


def run_search(job: Job, publish: Callable[[Results], None]) -> Results:
    """Search on validation instances. Then evaluate the job, with the winner as one more arm."""
    job.join_sweep()
    plan, spending = plan_search(job), Spending(job.settings.llm)
    job.claim_folder()
    with suppress(OtherWeightsError):
        return _search_and_test(job, plan, spending, publish)
    return _search_and_test(job, plan, spending, publish)


def _search_and_test(
    job: Job, plan: SearchPlan, spending: Spending, publish: Callable[[Results], None]
) -> Results:
    folder = job.folder
    with folder.locked():
        outcome, requests, failed = _choose(job, plan, spending) if plan.rounds else (None, 0, 0)
        winner = plan.screening.entrants[outcome.ranking[0] if outcome else 0]
        summary = summarize(plan, winner, outcome, requests) | {"failed": failed}
        write_search(folder.path, summary)
        (folder.path / PRESET).parent.mkdir(parents=True, exist_ok=True)
        write_atomically(folder.path / PRESET, [preset_text(job, plan, winner)])

    against = job.settings.report.against
    log.info(f"Testing {winner.candidate.name} against {against} on the test split.")
    job.arms[WINNER] = plan.candidates.definition(winner.candidate)
    job.objects[f"arms.{WINNER}"] = plan.candidates.encoder(winner.candidate)

    def publish_with_verdict(results: Results) -> None:
        write_search(folder.path, summary | {"comparison": verdict_on_winner(results, against)})
        publish(results)

    if meets_other_weights(job, arms := plan_evaluation(job)):
        raise OtherWeightsError
    return finish_evaluation(job, arms, publish_with_verdict, spending)


def _choose(job: Job, plan: SearchPlan, spending: Spending) -> tuple[Outcome, int, int]:
    """Returns also the number of requests that it took, and of those that failed."""
    entrants = plan.screening.entrants
    rows = (json.dumps(one.to_row()) + "\n" for one in plan.instances)
    write_atomically(job.folder.path / "search-instances.jsonl", rows)
    log.info(f"Searching {len(entrants):,} candidates in {len(plan.rounds)} rounds.")
    levels = np.array([entrant.candidate.places for entrant in entrants])
    tokens = np.array([entrant.tokens for entrant in entrants])
    total = sum(one.requests for one in plan.rounds)
    with tqdm(total=total, unit=" replies", mininterval=1, smoothing=0) as progress:
        trials = Trials(job, plan, spending, progress)
        count, seed = len(plan.instances), job.settings.seed
        outcome = halve(levels, tokens, count, plan.rounds, trials.ask, seed)
    trials.finish()
    return outcome, len(trials.requests), trials.num_failed
