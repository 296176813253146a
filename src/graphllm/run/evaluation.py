"""One evaluation, from its experiment to its results. The command line and the library run this."""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from tqdm import tqdm

from graphllm.analysis.breakdowns import check_breakdown
from graphllm.analysis.results import Results
from graphllm.analysis.sections import check_reference
from graphllm.config.arms import NO_ARM_APPLIES
from graphllm.config.objects import PYTHON_OBJECT
from graphllm.core.errors import UserError
from graphllm.core.nested import flatten
from graphllm.llm.budget import CostLimitReached
from graphllm.methods.base import Arm, Baseline
from graphllm.methods.baselines.base import NodeMethod
from graphllm.methods.solver import Solver
from graphllm.run.arms import baseline_episodes, build_arm, solver_episodes, tasks_for
from graphllm.run.early_stopping import Blocks
from graphllm.run.episode import Episode
from graphllm.run.experiment import Experiment
from graphllm.run.growing import check_growth, keep_earlier_looks
from graphllm.run.in_memory import run_in_memory, tracking_rows
from graphllm.run.runner import Runner
from graphllm.run.session import Session
from graphllm.store.arm_spec import ArmSpec, arms_in
from graphllm.store.looks import look_in, merged, write_looks
from graphllm.store.records import Key, Record
from graphllm.store.tracking import Tracker
from graphllm.store.wording_mark import without_wording

log = logging.getLogger(__name__)

Publish = Callable[[Results], None]


@dataclass(frozen=True)
class PlannedArm:
    arm: Arm
    episodes: list[Episode]

    @property
    def num_pending(self) -> int:
        return sum(episode.record is None for episode in self.episodes)


class Evaluation:
    """Making it finds every mistake that shows without asking the model, and writes nothing.

    Args:
        experiment: the session's, or that with more arms.

    Attributes:
        arms: played as far as the stored replies go.
    """

    def __init__(self, session: Session, experiment: Experiment | None = None) -> None:
        self._session, self._folder = session, session.folder
        self._experiment = experiment = experiment or session.experiment
        self.runner = Runner(session)
        check_growth(experiment, self._folder)
        self._folder.join_sweep()
        self._blocks: Blocks | None = None
        self._earlier = arms_in(self._folder.stored_config())
        wordings = {"wordings": experiment.settings.wordings}
        names = (without_wording(name, wordings) for name in {**self._earlier, **experiment.arms})
        check_reference(experiment.settings.report.against, list(dict.fromkeys(names)))

        check_breakdown(experiment.settings.breakdown, experiment.workload.all_instances())
        if experiment.settings.stop_early:
            self._blocks = Blocks(experiment.workload, partial(without_wording, config=wordings))

        built = {name: checked_arm(session, experiment, name) for name in experiment.arms}
        # Prompts are planned first, so that a mistake in one costs no baseline's training.
        in_order = sorted(built, key=lambda name: isinstance(built[name], Baseline))
        planned = {name: self._plan(name, built[name], experiment.arms[name]) for name in in_order}
        self.arms = {name: planned[name] for name in built}
        if not self.episodes:
            raise UserError(NO_ARM_APPLIES)
        if not all(episode.record for episode in self.episodes):
            session.backend.prepare()

    @property
    def episodes(self) -> list[Episode]:
        """Under `stop_early`, those of the blocks so far."""
        return self._reached(episode for arm in self.arms.values() for episode in arm.episodes)

    def confirm_weights(self) -> bool:
        """Call it before `run`. Returns whether the model is another than the folder's."""
        if self._blocks:
            self._ask_in_blocks(lambda episodes: all(episode.record for episode in episodes))
        if all(episode.record for episode in self.episodes):
            return False
        every = [episode for arm in self.arms.values() for episode in arm.episodes]
        return self.runner.confirm_weights(every, self._only_finishes())

    def run(self, publish: Publish) -> Results:
        """Put every arm to the instances.

        `publish` gets the results while the folder is still locked. If the run is stopped, it gets
        what there is so far, marked as unfinished.
        """
        with self.writing(), self._folder.tracking(self._experiment.settings.wandb) as tracker:
            is_capped = False
            try:
                self._ask_in_blocks(self._ask)
            except CostLimitReached:
                is_capped = not self._blocks  # whose boundary allows for a look between blocks
                raise
            finally:
                results = self.publish(publish, tracker, is_look=is_capped)
        _refuse_only_errors([episode.record for episode in self.episodes if episode.record])
        assert results is not None  # nothing is missing, or asking would have raised
        return results

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Lock the folder, and write all that is known without asking.

        The folder's earlier arms join `arms`, as far as they are up to date.
        """
        folder, experiment = self._folder, self._experiment
        with folder.locked():
            self._earlier = arms_in(stored := folder.stored_config())
            self._warn_of_replaced_arms()
            earlier = dict(self._plan_earlier_arms())
            if self._blocks:
                self._blocks.restart()
            every = [one for arm in (earlier | self.arms).values() for one in arm.episodes]

            keep_earlier_looks(experiment, folder)
            folder.discard_metrics()
            folder.records.retire(_first_requests(every))
            asks_model = any(episode.player.backend for episode in every)
            model = self._session.describe_model() if asks_model else None
            folder.write_config(experiment.description(experiment.arms, model, stored))
            experiment.write_instances(folder)
            self.runner.save(self._reached(every))

            for name, arm in list(earlier.items()):
                if pending := sum(not one.record for one in self._reached(arm.episodes)):
                    log.warning(
                        f"The folder's arm {name} is left out, as {pending} of its replies "
                        "are outdated or missing; name it in the command to redo them."
                    )
                    del earlier[name]
            self.arms = earlier | self.arms
            yield

    def publish(
        self, publish: Publish, tracker: Tracker | None = None, is_look: bool = False
    ) -> Results | None:
        """Write metrics.json and call `publish`, unless the model's first answer is yet to come.

        The verdicts of a finished run count as a look, and with `is_look` those of any.
        """
        episodes = self.episodes
        records = [episode.record for episode in episodes if episode.record]
        if len(records) < len(episodes) and not any(record.decoding for record in records):
            return None
        _warn_of_faults(episodes)
        results = self._results(self._folder.stored_config())
        metrics = results.metrics
        if is_look or len(records) == len(episodes):
            write_looks(self._folder.path, merged(results.runs[0].looks, look_in(metrics)))
        self._folder.write_summary("metrics", metrics)
        publish(results)
        if tracker is not None:
            by_task = {name: task["arms"] for name, task in metrics["tasks"].items()}
            tracker.log(by_task, tracking_rows(results.runs[0]))
        return results

    def _results(self, config: Mapping[str, Any] | None = None) -> Results:
        episodes, experiment = self.episodes, self._experiment
        records = [episode.record for episode in episodes if episode.record]
        run = run_in_memory(
            self._folder.path,
            config or experiment.description(experiment.arms, None, self._folder.stored_config()),
            experiment.workload,
            {name: planned.arm for name, planned in self.arms.items()},
            records,
            missing=len(episodes) - len(records),
            spent=self._session.spent(),
            whole=experiment.whole_workload,
        )
        return Results.of_run(run)

    def _plan(self, name: str, arm: Arm, spec: ArmSpec) -> PlannedArm:
        experiment = self._experiment
        if others := [key for key, t in experiment.workload.tasks.items() if not arm.applies_to(t)]:
            log.info(f"{name} does not apply to {', '.join(others)}.")
        episodes = episodes_of(self._session, experiment, name, arm, spec)
        self.runner.replay(episodes)
        if episodes and all(isinstance(e.fault, UserError) and not e.calls for e in episodes):
            raise UserError(f"{name}: {episodes[0].fault}")
        return PlannedArm(arm, episodes)

    def _reached(self, episodes: Iterable[Episode]) -> list[Episode]:
        return self._blocks.reached(episodes) if self._blocks else list(episodes)

    def _ask_in_blocks(self, finish: Callable[[list[Episode]], bool]) -> None:
        """`finish` says whether the episodes have ended."""
        while finish(self.episodes) and self._blocks:
            if not self._blocks.advance(self._results().sections):
                return

    def _ask(self, episodes: list[Episode]) -> bool:
        if self._blocks:
            self.runner.save(episodes)
        total = sum(episode.record is None for episode in episodes)
        if reused := sum(1 for e in episodes for c in e.calls if c.reply and c.reply.answered):
            log.info(f"Reusing {reused:,} replies; {total:,} to ask for.")
        if total:
            with tqdm(total=total, unit=" answers", mininterval=1, smoothing=0) as progress:
                self.runner.ask(episodes, progress)
        return True

    def _only_finishes(self) -> bool:
        """Whether what is pending is the rest of an earlier command, or meets no stored reply."""
        records, others = self._folder.records, self._earlier.keys() - self.arms
        reuses = any(call.reply for episode in self.episodes for call in episode.calls)
        if not reuses and not any(map(records.has_replies_of, others)):
            return True
        is_same = all(name in self._earlier for name, arm in self.arms.items() if arm.num_pending)
        return is_same and not records.outdated_by(_first_requests(self.episodes))

    def _warn_of_replaced_arms(self) -> None:
        arms = self._experiment.arms
        for name in self._earlier.keys() & arms.keys():
            before, now = _values_of(self._earlier[name]), _values_of(arms[name])
            if changed := [key for key in before if key in now and before[key] != now[key]]:
                log.warning(
                    f"The folder's arm {name} had another {changed[0]}, and is replaced; to "
                    "compare the two, add one as +arms.NAME."
                )

    def _plan_earlier_arms(self) -> Iterator[tuple[str, PlannedArm]]:
        """The folder's other arms, as they stand under this run's prompts and weights."""
        for name, spec in self._earlier.items():
            if name in self._experiment.arms or not self._folder.records.has_arm(name):
                continue
            try:
                arm = checked_arm(self._session, self._experiment, name, spec)
                yield name, self._plan(name, arm, spec)
            except UserError as error:
                # Trying one object after another in a notebook is no cause for a warning.
                level = logging.INFO if spec.settings.get(PYTHON_OBJECT) else logging.WARNING
                log.log(level, f"The folder's arm {name} is left out: {error}")


def evaluate_in(session: Session, publish: Publish) -> Results:
    evaluation = Evaluation(session)
    evaluation.confirm_weights()
    return evaluation.run(publish)


def evaluate_at(path: Path, experiment: Experiment) -> Results:
    """Evaluate in the folder `path`, and write no page there."""
    return evaluate_in(Session(experiment, path), lambda _: None)


def check_arms(experiment: Experiment) -> None:
    """Let each arm refuse the experiment's data and model, long before they are evaluated."""
    session = Session(experiment)
    for name in experiment.arms:
        checked_arm(session, experiment, name)


def bound_arm(
    session: Session, experiment: Experiment, name: str, spec: ArmSpec | None = None
) -> Arm:
    """As `build_arm`, with what a baseline needs of the session."""
    arm = build_arm(experiment, name, spec)
    if not isinstance(arm, NodeMethod):
        return arm
    # An arm that only the folder remembers must not start hours of training unasked.
    may_train = name in experiment.arms and experiment.settings.command != "preview"
    shared = session.resources  # with its one sentence encoder
    return arm.using(shared if may_train else replace(shared, may_train=False))


def checked_arm(
    session: Session, experiment: Experiment, name: str, spec: ArmSpec | None = None
) -> Arm:
    """As `bound_arm`, once it has had its chance to refuse this run's data and model."""
    arm = bound_arm(session, experiment, name, spec)
    if tasks_for(arm, experiment.workload):
        arm.check_workload(experiment.workload)
    return arm


def episodes_of(
    session: Session, experiment: Experiment, name: str, arm: Arm, spec: ArmSpec
) -> list[Episode]:
    if isinstance(arm, Baseline):
        return baseline_episodes(name, arm, experiment.workload)
    assert isinstance(arm, Solver)
    if not tasks_for(arm, experiment.workload):
        return []
    return solver_episodes(experiment, name, arm, session.backend, spec=spec)


def _values_of(spec: ArmSpec) -> dict[str, object]:
    return flatten(spec.settings | spec.prompting | {"prompt": spec.words})


def _first_requests(episodes: list[Episode]) -> dict[Key, str]:
    """Of those that have yet to end."""
    return {episode.key: episode.calls[0].key for episode in episodes if not episode.record}


def _warn_of_faults(episodes: list[Episode]) -> None:
    faults: dict[str, list[Episode]] = {}
    for episode in episodes:
        if episode.fault is not None:
            faults.setdefault(episode.player.arm, []).append(episode)
    for arm, (first, *others) in faults.items():
        assert first.record is not None
        log.warning(
            f"The solver {arm} failed on {len(others) + 1:,} instances, which count as errors "
            f"({first.record.error}).",
            exc_info=None if isinstance(first.fault, UserError) else first.fault,
        )


def _refuse_only_errors(records: list[Record]) -> None:
    asked = [record for record in records if record.decoding]
    if asked and all(record.outcome == "error" for record in asked):
        raise UserError(f"Every request failed ({asked[0].error}); mend that, and rerun.")
