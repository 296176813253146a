"""Which questions a run trains on, checks its warm-up on, and is judged on."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, get_args

from graphllm.analysis.sections import check_reference
from graphllm.config.training import TrainSettings
from graphllm.core.errors import UserError
from graphllm.core.presets import load_preset
from graphllm.data.source import Source
from graphllm.data.synthetic import SyntheticGraphs
from graphllm.encoders.formats.base import Format
from graphllm.run.arms import encoder_solvers
from graphllm.run.evaluation import check_arms
from graphllm.run.experiment import Experiment
from graphllm.store.wording_mark import without_wording
from graphllm.tasks.given.source import Questions
from graphllm.tasks.link import Link
from graphllm.tasks.variants import variant
from graphllm.tasks.workload import Workload
from graphllm.training import checks
from graphllm.training.episodes.playing import SolverData
from graphllm.training.examples import Example, examples_of
from graphllm.training.leakage import apart_from, with_instances, without_test_classes
from graphllm.training.reward_functions import Reward

log = logging.getLogger(__name__)

_VALIDATION_PROMPTS = 128


@dataclass(frozen=True)
class TrainingData:
    """What the stages are made from.

    Attributes:
        questions: each instance of `workload` in each encoding that is not held out.
        validation: those on which the warm-up is checked, if it has a rule for stopping.
        formats: what a warm-up trace may rewrite its graph in. Without any, it only answers.
        solvers: if the run trains on episodes. It then has no `questions`.
    """

    workload: Workload
    questions: Sequence[Example]
    validation: Sequence[Example]
    reward: Reward
    formats: Sequence[Format]
    solvers: SolverData | None = None


def training_data(experiment: Experiment, as_in_first_release: bool = False) -> TrainingData:
    """Refuses what cannot be trained on or judged. It needs no model.

    Args:
        as_in_first_release: give a run that began then the very rows that it began with, in which
            every trace holds a rewrite and nothing is checked against the test split.
    """
    train = experiment.settings.train
    assert train is not None  # the settings' check has seen to it
    held_out = _held_out_arms(experiment, train)
    arms = experiment.arms.items()
    if names := [name for name, spec in arms if spec.kind == "solver" and name not in held_out]:
        return _for_solvers(experiment, train, names)
    solvers = {
        name: one for name, one in encoder_solvers(experiment).items() if name not in held_out
    }
    reward = Reward(train, experiment.objects.get("train.reward"))
    checks.check_encoders(solvers, train)

    workload = experiment.workload
    if not as_in_first_release:
        workload = _without_sizes(without_test_questions(experiment), train)
    formats = list(get_args(Format))
    heldout = heldout_experiment(experiment) if train.is_judged or train.holdout.encoders else None
    if heldout:
        unseen = {
            one.format
            for name, one in encoder_solvers(heldout).items()
            if name in _held_out_arms(heldout, train)
        }
        unseen -= {one.format for one in solvers.values()}
        formats = [format for format in formats if format not in unseen]

    questions = examples_of(workload, [*solvers.values()])
    questions = [one for one in questions if one.instance.target in (None, *formats)]
    checks.check_questions(questions, train, reward)
    if heldout and train.is_judged:
        _check_heldout(heldout, train, experiment.settings.report.against)
    if not (as_in_first_release or reward.pays_for_rewrites(questions[0])):
        formats = []
    validation = []
    if train.warmup.steps and train.warmup.stop_at_reward is not None:
        validation = examples_of(
            _validation(experiment, workload, len(solvers)), [*solvers.values()]
        )
    return TrainingData(workload, questions, validation, reward, formats)


def _for_solvers(experiment: Experiment, train: TrainSettings, names: list[str]) -> TrainingData:
    checks.check_solvers(train)
    if encoders := encoder_solvers(experiment):
        log.info(f"Training is on {', '.join(names)}, and not on {', '.join(encoders)}.")
    workload = _without_sizes(without_test_questions(experiment), train)
    if train.is_judged:
        _check_heldout(heldout_experiment(experiment), train, experiment.settings.report.against)
    validation = None
    if train.warmup.steps and train.warmup.stop_at_reward is not None:
        validation = _validation(experiment, workload, len(names))
    reward = Reward(train, experiment.objects.get("train.reward"))
    return TrainingData(
        workload, [], [], reward, [], SolverData(experiment, names, workload, validation)
    )


def _held_out_arms(experiment: Experiment, train: TrainSettings) -> list[str]:
    """Under `wordings`, an encoder is an arm in each of them."""
    config = {"wordings": experiment.settings.wordings}
    return [
        name for name in experiment.arms if without_wording(name, config) in train.holdout.encoders
    ]


def without_test_questions(experiment: Experiment) -> Workload:
    """The experiment's workload, less all that would give a question of the test split away."""
    whole = experiment.workload
    test = _of_split(experiment, "test", limit=None, variants=None).workload
    train = experiment.settings.train
    # An example is of a size that its workload lacks, which must not be a held-out one.
    with_examples = (
        _of_heldout_split(experiment).workload if train and train.holdout.sizes else test
    )
    examples = (
        one
        for task in whole.tasks
        for one in with_examples.examples(task, experiment.settings.shots)
    )
    unseen = with_instances(test, [*test.all_instances(), *examples])
    workload = without_test_classes(apart_from(whole, unseen), with_examples)
    for task, instances in workload.instances.items():
        if not instances:
            raise UserError(
                f"{task} has no training split in {experiment.source.name}, since the test split "
                f"has each of its graphs or targets too; {_how_to_vary(experiment.source)}."
            )
    if dropped := len(whole.all_instances()) - len(workload.all_instances()):
        log.info(f"{dropped:,} training questions are left out, as test prompts have them too.")
    return workload


def _how_to_vary(source: Source, split: str = "train") -> str:
    if isinstance(source, Questions):
        return source.how_to_split.format(split=split)
    if getattr(source, "whole", False):
        return "ask about samples of the graph, with data.whole=false data.sizes=[6]"
    if isinstance(source, SyntheticGraphs):
        return "draw graphs that vary, with data.families=[er] data.sizes=[12]"
    return "draw fewer or larger graphs, with data.per_size and data.sizes"


def heldout_experiment(experiment: Experiment) -> Experiment:
    """The evaluation of the base model on held-out graphs, in every encoding and size."""
    heldout, train = _of_heldout_split(experiment), experiment.settings.train
    assert train is not None
    if train.holdout.split == "val" and train.is_judged:
        return heldout.with_workload(
            _never_trained_on(heldout, _without_sizes(experiment.workload, train))
        )
    return heldout


def _never_trained_on(heldout: Experiment, training: Workload) -> Workload:
    """Here the judged questions give way, so that one training serves both val and test."""
    drawn = heldout.whole_workload
    if any(isinstance(task, Link) for task in drawn.tasks.values()):
        raise UserError(
            "Training prompts for link show the edges of the val split; set "
            "train.holdout.split=test."
        )
    unseen = apart_from(heldout.changed({"limit": None, "variants": None}).whole_workload, training)
    first_choice = {one.id for one in drawn.all_instances()}
    numbers = range(1, (heldout.settings.variants or 0) + 1)
    chosen = []
    for task, instances in unseen.instances.items():
        if not instances:
            raise UserError(
                f"Training has each {task} question of the val split too; set "
                f"train.holdout.split=test, or {_how_to_vary(heldout.source, 'val')}."
            )
        ranked = sorted(instances, key=lambda one: one.id not in first_choice)
        ids = {one.id for one in ranked[: heldout.settings.limit]}
        kept = [one for one in instances if one.id in ids]
        chosen += kept + [variant(one, number) for one in kept for number in numbers]
    return with_instances(drawn, chosen)


def _of_heldout_split(experiment: Experiment) -> Experiment:
    settings = experiment.settings
    assert settings.train is not None
    holdout, sizes = settings.train.holdout, settings.data.sizes
    changes: dict[str, Any] = {
        "limit": min(filter(None, [holdout.limit, settings.limit]), default=None)
    }
    if settings.llm.decoding == "auto":
        changes["llm.decoding"] = "generate"  # as in training; scoring would skip the reply
    draws_sizes = {instance.size for instance in experiment.workload.all_instances()} <= set(sizes)
    if draws_sizes and set(holdout.sizes).difference(sizes):
        changes["data.sizes"] = sorted({*sizes, *holdout.sizes})
    for name in holdout.encoders:
        if name not in settings.encoder and not settings.arms.get(name):
            changes[f"encoder.{name}"] = next(
                iter(load_preset("encoder", name, experiment.composer).values())
            )
    return _of_split(experiment, holdout.split, **changes)


def _of_split(experiment: Experiment, split: str, **changes: Any) -> Experiment:
    evaluation = {"command": "evaluate", "train": None, "run_dir": None, "data.split": split}
    return experiment.changed(evaluation | changes)


def _check_heldout(heldout: Experiment, train: TrainSettings, against: str | None) -> None:
    """Nothing that the evaluation would refuse may come to light only after the training."""
    warmup = ["warmup"] if train.warmup.steps and train.grpo.steps != 0 else []
    check_reference(against, ["base", *warmup, "trained", *heldout.arms])
    workload = heldout.workload
    sizes = {instance.size for instance in workload.all_instances()}
    if absent := sorted(set(train.holdout.sizes) - sizes):
        raise UserError(
            f"No judged question is of the held-out size {absent[0]}; choose train.holdout.sizes "
            f"from {sorted(sizes)}, or raise train.holdout.limit."
        )
    check_arms(heldout)
    for name, solver in encoder_solvers(heldout).items():
        try:
            examples_of(workload, [solver])
        except UserError as error:
            if name not in _held_out_arms(heldout, train):
                raise
            cause = str(error).rpartition("; ")[0]
            raise UserError(
                f"{name} cannot be judged ({cause}); take it out of train.holdout.encoders."
            ) from None


def _without_sizes(workload: Workload, train: TrainSettings) -> Workload:
    instances = (one for one in workload.all_instances() if one.size not in train.holdout.sizes)
    kept = with_instances(workload, instances)
    if not all(kept.instances.values()):
        raise UserError(
            f"train.holdout.sizes={list(train.holdout.sizes)} leaves a task no graph to train on; "
            "hold out a size that is not in data.sizes."
        )
    return kept


def _validation(experiment: Experiment, training: Workload, num_arms: int) -> Workload:
    train = experiment.settings.train
    assert train is not None
    drawn = without_test_questions(_of_split(experiment, "val", limit=None, variants=None))
    unseen = apart_from(_without_sizes(drawn, train), training)
    each = max(1, _VALIDATION_PROMPTS // (num_arms * len(unseen.tasks)))
    spread = (own[:: max(1, len(own) // each)][:each] for own in unseen.instances.values())
    chosen = with_instances(unseen, (v for own in spread for v in own))
    if not chosen.all_instances():
        raise UserError(
            "The warm-up stops by its reward on validation graphs, and training has them all; set "
            "train.warmup.stop_at_reward=null."
        )
    return chosen
