"""One search, from its experiment to the results of its winner's test."""

import logging
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from graphllm.analysis.results import Results
from graphllm.config.search import WINNER
from graphllm.core.files import write_atomically
from graphllm.run.evaluation import Evaluation, Publish
from graphllm.run.experiment import Experiment
from graphllm.run.runner import Runner
from graphllm.search.halving import Outcome, halve
from graphllm.search.planning import SearchPlan, plan_search
from graphllm.search.space import Candidate
from graphllm.search.summary import preset_text, summarize, verdict_on_winner
from graphllm.search.trials import OtherWeightsError, Trials
from graphllm.store.folder import RunFolder
from graphllm.store.instance_files import write_instances
from graphllm.store.search_file import write_search

log = logging.getLogger(__name__)


def run_search(
    experiment: Experiment,
    folder: RunFolder,
    runner: Runner,
    plan_test: Callable[[Experiment], Evaluation],
    publish: Publish,
) -> Results:
    """Search on validation instances. Then evaluate the experiment, with the winner as an arm."""
    folder.join_sweep()
    plan, against = plan_search(experiment, runner.backend), experiment.settings.report.against
    experiment.start_folder(folder)

    def search_and_test() -> Results:
        with folder.locked():
            winner, summary = _search(experiment, plan, runner, folder.path)
        log.info(f"Testing {winner.name} against {against} on the test split.")
        spec, arm = plan.candidates.definition(winner), plan.candidates.arm(winner)
        test = plan_test(experiment.with_arm(WINNER, spec, arm))
        if test.confirm_weights():
            raise OtherWeightsError

        def publish_with_verdict(results: Results) -> None:
            write_search(folder.path, summary | {"comparison": verdict_on_winner(results, against)})
            publish(results)

        return test.run(publish_with_verdict)

    with suppress(OtherWeightsError):
        return search_and_test()
    return search_and_test()


def _search(
    experiment: Experiment, plan: SearchPlan, runner: Runner, folder: Path
) -> tuple[Candidate, dict[str, Any]]:
    """Write search.json and the winner's preset. Returns the winner and that file's content."""
    chosen = _choose(experiment, plan, runner, folder) if plan.rounds else (None, 0, 0)
    outcome, requests, failed = chosen
    winner = plan.screening.admitted[outcome.ranking[0] if outcome else 0]
    summary = summarize(plan, winner, outcome, requests) | {"failed": failed}
    write_search(folder, summary)
    (preset := folder / str(summary["preset"])).parent.mkdir(parents=True, exist_ok=True)
    write_atomically(preset, [preset_text(experiment, plan, winner)])
    return winner.candidate, summary


def _choose(
    experiment: Experiment, plan: SearchPlan, runner: Runner, folder: Path
) -> tuple[Outcome, int, int]:
    """Returns also the number of requests that it took, and of those that failed."""
    admitted = plan.screening.admitted
    write_instances(folder / "search-instances.jsonl", plan.instances)
    log.info(f"Searching {len(admitted):,} candidates in {len(plan.rounds)} rounds.")
    levels = np.array([entry.candidate.places for entry in admitted])
    tokens = np.array([entry.tokens for entry in admitted])
    total = sum(one.requests for one in plan.rounds)
    with tqdm(total=total, unit=" replies", mininterval=1, smoothing=0) as progress:
        trials = Trials(experiment, plan, runner, folder, progress)
        count, seed = len(plan.instances), experiment.settings.seed
        outcome = halve(levels, tokens, count, plan.rounds, trials.ask, seed)
    trials.finish()
    return outcome, len(trials.requests), trials.num_failed
