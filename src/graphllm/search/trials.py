"""Asking the model a search's questions, and keeping the replies so that it can resume.

A search keeps no state but its replies. A rerun makes the same choices from them, and so arrives at
the first request that has no reply yet.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path

from tqdm import tqdm

from graphllm.core.errors import UserError
from graphllm.llm.base import ERROR, TOO_LONG
from graphllm.run.arms import solver_episodes
from graphllm.run.episode import Episode
from graphllm.run.experiment import Experiment
from graphllm.run.runner import Runner
from graphllm.search.planning import SearchPlan
from graphllm.store.records import Record, RecordLog
from graphllm.store.search_file import read_failures, write_failures


class OtherWeightsError(Exception):
    """The model is not the one that answered the earlier rounds, so the search starts again."""


class Trials:
    """The run's `folder` must be locked while it is used.

    Attributes:
        requests: the hashes of those that the search has needed, whoever paid for them.
        num_failed: how many of them failed, and counted as wrong answers.
    """

    def __init__(
        self, experiment: Experiment, plan: SearchPlan, runner: Runner, folder: Path, progress: tqdm
    ) -> None:
        self._experiment, self._plan, self._progress = experiment, plan, progress
        self._folder, self._log = folder, RecordLog(folder / "search-records.jsonl")
        # Those of finished rounds are not asked again, since that could change a choice.
        failures, self._uncounted = read_failures(folder)
        # Screening counts only some prompts of a large space, so one may still pass the limit.
        self._runner = runner.aside(self._log, failures, plan.settings.max_prompt_tokens)
        self._instance_places = {one.id: place for place, one in enumerate(plan.instances)}
        admitted = enumerate(plan.screening.admitted)
        self._arm_places = {one.candidate.name: place for place, one in admitted}
        self.requests: set[str] = set()
        self.num_failed = 0

    def ask(self, wanted: Mapping[int, Sequence[int]]) -> dict[tuple[int, int], bool]:
        """One round, as `halve` asks for it.

        A prompt that is too long counts as a wrong answer. So does a request that fails again
        after the rest of the round, by when a server's passing trouble is likely to be over.
        """
        episodes = [each for one, own in wanted.items() for each in self._episodes(one, own)]
        failures = self._runner.failures
        earlier = set(failures)
        self._play(episodes, self._progress)
        if new := {
            key for key in failures.keys() - earlier if failures[key].finish_reason == ERROR
        }:
            again = [one for one in episodes if any(call.key in new for call in one.calls)]
            for key in new:
                del failures[key]
            for episode in again:
                episode.restart()
            self._play(again, tqdm(disable=True))

        records = [episode.record for episode in episodes if episode.record]
        if not any(record.scored for record in records):
            raise UserError(
                f"Every request of a round failed ({records[0].error or 'too long'}); mend that, "
                "and rerun."
            )
        if failures.keys() - earlier:
            write_failures(self._folder, failures, self._uncounted)
        calls = (call for episode in episodes for call in episode.calls)
        self.requests |= {c.key for c in calls if c.reply and c.reply.finish_reason != TOO_LONG}
        counted = [record for record in records if record.request not in self._uncounted]
        self.num_failed += sum(record.outcome == ERROR for record in counted)
        return {self._place(record): record.correct for record in counted}

    def finish(self) -> None:
        """Make the file of records independent of the order in which the replies came."""
        self._log.sort(self._place)

    def _episodes(self, candidate: int, places: Sequence[int]) -> list[Episode]:
        admitted, experiment = self._plan.screening.admitted[candidate], self._experiment
        workload = experiment.workload.with_instances([self._plan.instances[at] for at in places])
        name, backend = admitted.candidate.name, self._runner.backend
        return solver_episodes(
            experiment, name, admitted.solver, backend, workload=workload, repeats=1
        )

    def _play(self, episodes: list[Episode], progress: tqdm) -> None:
        self._runner.replay(episodes)
        if self._runner.confirm_weights(episodes, only_finishes=True):
            raise OtherWeightsError
        self._runner.save(episodes)
        progress.update(sum(1 for episode in episodes if episode.record))
        self._runner.ask(episodes, progress)

    def _place(self, record: Record) -> tuple[int, int]:
        return self._arm_places.get(record.arm, -1), self._instance_places.get(record.instance, -1)
