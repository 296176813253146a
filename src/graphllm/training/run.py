"""A whole training run: a supervised warm-up, then GRPO, in one process or under torchrun."""

import logging
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

import torch
from accelerate import PartialState

from graphllm.config.training import TrainSettings, num_processes
from graphllm.devices import free_memory
from graphllm.errors import UserError
from graphllm.hashing import digest
from graphllm.job import Job
from graphllm.llm.checkpoint import Checkpoint
from graphllm.llm.local import LocalModel
from graphllm.methods.prompting import Prompter
from graphllm.runs.tracking import Tracker
from graphllm.training.checkpoints import read_seal
from graphllm.training.diagnosis import CUT_OFF, NO_VARIANCE, WINDOW, mean_of
from graphllm.training.fit import Footprint, check_disk, check_memory
from graphllm.training.hardware import Hardware
from graphllm.training.memory import StageSize
from graphllm.training.recipe import plan_stages
from graphllm.training.shape import ModelShape
from graphllm.training.stage import Stage
from graphllm.training.trial import run_trial

log = logging.getLogger(__name__)

Result = TypeVar("Result")
# By stage, its figures.
Summary = dict[str, dict[str, Any]]


def train_model(job: Job) -> tuple[Path, Summary]:
    """Train or resume. Returns the trained model's folder, and the stages of training.json."""
    return _within_memory(job, _train)


def try_training(job: Job) -> Summary:
    """Take a few steps of each stage, to measure time and memory. Nothing is saved."""
    return _within_memory(job, _try_out)


def estimate_memory(job: Job, hardware: Hardware) -> tuple[Footprint, list[StageSize]]:
    """From the recipe's limits, so it needs neither the data nor the GPUs."""
    train, model = _recipe_and_model(job)
    steps = {"warmup": train.warmup.steps, "grpo": train.grpo.steps}
    lengths = train.max_prompt_tokens, model.settings.max_new_tokens
    stages = [StageSize(name, n or sys.maxsize, *lengths) for name, n in steps.items() if n != 0]
    return _checked_footprint(train, model, hardware, stages), stages


def is_first_process() -> bool:
    return os.environ.get("RANK", "0") == "0"


def _recipe_and_model(job: Job) -> tuple[TrainSettings, LocalModel]:
    train, model = job.settings.train, job.backend
    assert train is not None  # the settings' check has seen to it
    if not isinstance(model, LocalModel):
        raise UserError(f"{model.settings.label} is behind an API; train a local model.")
    return train, model


def _within_memory(
    job: Job, work: Callable[[Job, TrainSettings, LocalModel, list[Prompter]], Result]
) -> Result:
    """Do `work`, and start it again with smaller batches whenever memory runs out."""
    train, model = _recipe_and_model(job)
    methods = (job.method(name, definition) for name, definition in job.arms.items())
    prompters = [method for method in methods if isinstance(method, Prompter)]
    while True:
        try:
            return work(job, train, model, prompters)
        except torch.OutOfMemoryError:
            # One process of several cannot tell the others to start again.
            smaller = train.with_smaller_batches() if num_processes() == 1 else None
            if smaller is None:
                raise UserError(
                    f"{model.device} ran out of memory; halve batch_size and double accumulation, "
                    "or set train.activation_checkpointing=true or train.lora_rank=16."
                ) from None
        log.warning(f"{model.device} ran out of memory; going on with batches of half the size.")
        train = smaller
        free_memory()


def _train(
    job: Job, train: TrainSettings, model: LocalModel, prompters: list[Prompter]
) -> tuple[Path, Summary]:
    folder, checkpoints = job.folder, job.folder.path / "checkpoints"
    stages = list(plan_stages(train, job.workload, prompters, model, checkpoints))
    basis = _basis(job, model, stages)
    results = {s.name: folder.path / ("model" if s is stages[-1] else s.name) for s in stages}
    if pending := [stage.size for stage in stages if not read_seal(results[stage.name])]:
        footprint = _checked_footprint(train, model, Hardware.of(model.device), pending)
        check_disk(footprint, checkpoints)
    start = model.weights_folder()
    with _as_writer(job, basis) as tracker:
        PartialState().wait_for_everyone()
        logs = {}
        for stage in stages:
            result = results[stage.name]
            done = read_seal(result)
            logs[stage.name] = done["log"] if done else stage.run(start, result, tracker)
            start = result
        summary = {}
        if is_first_process():
            summary = {name: _summary(steps) for name, steps in logs.items()}
            folder.write_summary("training", {"reward": train.reward, "stages": summary})
    return start, summary


def _try_out(
    job: Job, train: TrainSettings, model: LocalModel, prompters: list[Prompter]
) -> Summary:
    with TemporaryDirectory() as scratch:
        stages = list(plan_stages(train, job.workload, prompters, model, Path(scratch)))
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


def _basis(job: Job, model: LocalModel, stages: Sequence[Stage]) -> dict[str, Any]:
    """What a resumed run must share with its start, and its settings do not show."""
    basis = {
        "base model": model.describe()["fingerprint"],
        "wording": digest([[_prompt_and_gold(row) for row in stage.rows] for stage in stages]),
        "number of processes": num_processes(),
    }
    before = job.folder.stored_config().get("training_basis", basis)
    if changed := [key for key in basis if basis[key] != before[key]]:
        raise UserError(
            f"{job.folder.path} was trained with another {changed[0]}; go back to that, or "
            "choose another run_dir."
        )
    return basis


def _prompt_and_gold(row: dict[str, Any]) -> dict[str, Any]:
    # The instance follows from the settings, and the checkpoints of 0.1.0 were hashed without it.
    return {column: value for column, value in row.items() if column != "instance"}


@contextmanager
def _as_writer(job: Job, basis: dict[str, Any]) -> Iterator[Tracker]:
    """The first process locks the folder, describes the run and opens wandb."""
    if not is_first_process():
        yield Tracker()
        return
    folder = job.folder
    with folder.locked():
        description = job.description(job.arms, with_model=True) | {"training_basis": basis}
        folder.write_config(description)
        job.write_instances()
        job.join_sweep()
        with job.tracking() as tracker:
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
