"""A whole training run: a supervised warm-up, then GRPO, in one process or under torchrun."""

import logging
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar, cast

import torch
from accelerate import PartialState

from graphllm.config.training import TrainSettings, num_processes
from graphllm.core.devices import free_memory
from graphllm.core.errors import UserError
from graphllm.hashing import digest
from graphllm.llm.checkpoint import Checkpoint
from graphllm.llm.local import LocalModel
from graphllm.run.experiment import Experiment
from graphllm.store.folder import RunFolder
from graphllm.store.tracking import Tracker
from graphllm.store.upgrade.training import rows_format_of, upgraded_basis
from graphllm.training.base_model import BASE, base_model, keep_scratch_model
from graphllm.training.checkpoints import read_marker
from graphllm.training.diagnosis import CUT_OFF, NO_VARIANCE, WINDOW, mean_of
from graphllm.training.fit import Footprint, check_disk, check_memory
from graphllm.training.hardware import Hardware
from graphllm.training.memory import StageSize
from graphllm.training.recipe import plan_stages
from graphllm.training.shape import ModelShape
from graphllm.training.splits import TrainingData, training_data
from graphllm.training.stage import Stage
from graphllm.training.trial import run_trial

log = logging.getLogger(__name__)

# Since format 2, rows are kept apart from the test split, and hold only rewrites that are paid.
ROWS_FORMAT = 2

Result = TypeVar("Result")
# By stage, its figures.
Summary = dict[str, dict[str, Any]]


@dataclass(frozen=True)
class Trained:
    """The outcome of a run.

    Attributes:
        models: by name, the base model, the one after a warm-up, and the result. None stands for
            `llm.model`.
        summary: the stages of training.json.
    """

    models: dict[str, Path | None]
    summary: Summary

    @property
    def result(self) -> Path:
        return cast(Path, [*self.models.values()][-1])


def train_model(experiment: Experiment, folder: RunFolder) -> Trained:
    """Train or resume."""
    return _within_memory(experiment, folder, _train)


def try_training(experiment: Experiment, folder: RunFolder) -> Summary:
    """Take a few steps of each stage, to measure time and memory. Nothing is saved."""
    return _within_memory(experiment, folder, _try_out)


def estimate_memory(
    experiment: Experiment, folder: RunFolder, hardware: Hardware
) -> tuple[Footprint, list[StageSize]]:
    """From the recipe's limits, so it needs neither the GPUs nor, for a given model, the data."""
    train = _recipe(experiment)
    with base_model(experiment, folder.path, lambda: training_data(experiment)) as model:
        steps = {"warmup": train.warmup.steps, "grpo": train.grpo.steps}
        lengths = train.max_prompt_tokens, model.settings.max_new_tokens
        sizes = [StageSize(key, n or sys.maxsize, *lengths) for key, n in steps.items() if n != 0]
        return _checked_footprint(train, model, hardware, sizes), sizes


def is_first_process() -> bool:
    return os.environ.get("RANK", "0") == "0"


def _recipe(experiment: Experiment) -> TrainSettings:
    assert experiment.settings.train is not None  # the settings' check has seen to it
    return experiment.settings.train


def _rows_format(folder: RunFolder) -> int:
    """A run keeps the rules that it began under."""
    return rows_format_of(folder.stored_config()) or ROWS_FORMAT


def _within_memory(
    experiment: Experiment,
    folder: RunFolder,
    work: Callable[[Experiment, RunFolder, TrainSettings, LocalModel, TrainingData], Result],
) -> Result:
    """Do `work`, and start it again with smaller batches whenever memory runs out."""
    train = _recipe(experiment)
    data = cache(lambda: training_data(experiment, as_in_first_release=_rows_format(folder) == 1))
    with base_model(experiment, folder.path, data) as model:
        while True:
            try:
                with closing(experiment.sandbox):
                    return work(experiment, folder, train, model, data())
            except torch.OutOfMemoryError:
                # One process of several cannot tell the others to start again.
                smaller = train.with_smaller_batches() if num_processes() == 1 else None
                if smaller is None:
                    raise UserError(
                        f"{model.device} ran out of memory; halve batch_size and double "
                        "accumulation, or set train.activation_checkpointing=true or "
                        "train.lora_rank=16."
                    ) from None
            log.warning(
                f"{model.device} ran out of memory; going on with batches of half the size."
            )
            train = smaller
            free_memory()


def _train(
    experiment: Experiment,
    folder: RunFolder,
    train: TrainSettings,
    model: LocalModel,
    data: TrainingData,
) -> Trained:
    checkpoints = folder.path / "checkpoints"
    stages = list(plan_stages(train, data, model, checkpoints))
    basis = _basis(experiment, folder, model, stages, data)
    results = {s.name: folder.path / ("model" if s is stages[-1] else s.name) for s in stages}
    if pending := [stage.size for stage in stages if not read_marker(results[stage.name])]:
        footprint = _checked_footprint(train, model, Hardware.of(model.device), pending)
        check_disk(footprint, checkpoints)
    start = model.weights_folder()
    with _as_writer(experiment, folder, model, data, basis) as tracker:
        PartialState().wait_for_everyone()
        logs = {}
        for stage in stages:
            result = results[stage.name]
            done = read_marker(result)
            logs[stage.name] = done["log"] if done else stage.run(start, result, tracker)
            start = result
        summary = {}
        if is_first_process():
            summary = {name: _summary(steps) for name, steps in logs.items()}
            folder.write_summary("training", {"reward": train.reward, "stages": summary})
    *earlier, last = results
    base = folder.path / BASE if experiment.settings.starts_from_scratch else None
    models = {BASE: base, **{name: results[name] for name in earlier}, "trained": results[last]}
    return Trained(models, summary)


def _try_out(
    experiment: Experiment,
    folder: RunFolder,
    train: TrainSettings,
    model: LocalModel,
    data: TrainingData,
) -> Summary:
    with TemporaryDirectory() as scratch:
        stages = list(plan_stages(train, data, model, Path(scratch)))
        sizes = [stage.size for stage in stages]
        footprint = _checked_footprint(train, model, Hardware.of(model.device), sizes)
        report = run_trial(stages, model.weights_folder())
    estimates = {size.name: footprint.estimate(size).peak for size in sizes}
    return {
        name: stage | {"estimated_bytes": estimates[name], "hardware": footprint.hardware.kind}
        for name, stage in report.items()
    }


def _checked_footprint(
    train: TrainSettings, model: LocalModel, hardware: Hardware, stages: Sequence[StageSize]
) -> Footprint:
    name = str(model.settings.model)
    shape = ModelShape.read(Checkpoint(name, model.settings.revision).folder, name)
    footprint = Footprint(shape, train, hardware, stages)
    if is_first_process():
        log.info(footprint)
    check_memory(footprint)
    return footprint


def _basis(
    experiment: Experiment,
    folder: RunFolder,
    model: LocalModel,
    stages: Sequence[Stage],
    data: TrainingData,
) -> dict[str, Any]:
    """What a resumed run must share with its start, and its settings do not show."""
    basis = {
        "base model": model.describe()["fingerprint"],
        "wording": digest([[_prompt_and_gold(row) for row in stage.rows] for stage in stages]),
        "number of processes": num_processes(),
    }
    if fingerprint := data.reward.fingerprint:
        basis["reward function"] = fingerprint
    before = folder.stored_config().get("training_basis", basis)
    before = upgraded_basis(before, data.reward.own, fingerprint)
    if changed := [key for key in basis if basis[key] != before.get(key)]:
        raise UserError(
            f"{folder.path} was trained with another {changed[0]}; go back to that, or "
            "choose another run_dir."
        )
    return basis


def _prompt_and_gold(row: dict[str, Any]) -> dict[str, Any]:
    # The instance follows from the settings.
    return {column: value for column, value in row.items() if column != "instance"}


@contextmanager
def _as_writer(
    experiment: Experiment,
    folder: RunFolder,
    model: LocalModel,
    data: TrainingData,
    basis: dict[str, Any],
) -> Iterator[Tracker]:
    """The first process locks the folder, describes the run and opens wandb."""
    if not is_first_process():
        yield Tracker()
        return
    with folder.locked():
        own: dict[str, Any] = {"model": model.describe(), "training_basis": basis}
        own["training_format"] = _rows_format(folder)
        folder.write_config(experiment.description(experiment.arms) | own)
        folder.write_instances(data.workload.all_instances())
        keep_scratch_model(experiment, folder.path, model)
        folder.join_sweep()
        with folder.tracking(experiment.settings.wandb) as tracker:
            yield tracker


def _summary(steps: list[dict[str, float]]) -> dict[str, Any]:
    key = "reward" if "reward" in steps[0] else "loss"
    return {
        "steps": len(steps),
        "seconds": sum(step["seconds"] for step in steps),
        "objective": key,
        "first": mean_of(key, steps[:WINDOW]),
        "last": mean_of(key, steps[-WINDOW:]),
        "groups_without_variance": mean_of(NO_VARIANCE, steps),
        "cut_off": mean_of(CUT_OFF, steps),
        "log": steps,
    }
