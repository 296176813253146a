"""`command=train`: a supervised warm-up, then GRPO, in one process or under torchrun."""

import json
import logging
import os
import shlex
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch
from accelerate import PartialState

from graphllm.commands.invocation import Invocation
from graphllm.config.identity import refuse_to_restart_earlier_recipe
from graphllm.config.training import TrainSettings, num_processes
from graphllm.devices import free_memory
from graphllm.errors import UserError
from graphllm.hashing import digest
from graphllm.llm.checkpoint import Checkpoint
from graphllm.llm.local import LocalModel
from graphllm.methods.prompting import Prompter
from graphllm.report.tables import MISSING, table
from graphllm.runs.tracking import Tracker
from graphllm.training.checkpoints import read_seal
from graphllm.training.diagnosis import CUT_OFF, NO_VARIANCE, WINDOW, mean_of
from graphllm.training.fit import Footprint, check_disk, check_memory, gigabytes
from graphllm.training.hardware import Hardware
from graphllm.training.memory import StageSize
from graphllm.training.recipe import plan_stages
from graphllm.training.shape import ModelShape
from graphllm.training.stage import Stage
from graphllm.training.trial import run_trial

log = logging.getLogger(__name__)


def run(job: Invocation) -> None:
    train, model = job.settings.train, job.backend
    assert train is not None  # the settings' check has seen to it
    if not isinstance(model, LocalModel):
        raise UserError(f"{model.settings.label} is behind an API; train a local model.")
    if train.estimate_gpus:
        _estimate_only(train, model, Hardware.h100s(train.estimate_gpus))
        return
    methods = (job.method(name, definition) for name, definition in job.arms.items())
    prompters = [method for method in methods if isinstance(method, Prompter)]
    while True:
        try:
            (_try_out if train.trial else _train)(job, train, model, prompters)
            return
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
    job: Invocation, train: TrainSettings, model: LocalModel, prompters: list[Prompter]
) -> None:
    folder, checkpoints = job.folder, job.folder.path / "checkpoints"
    refuse_to_restart_earlier_recipe(job.settings, job.overrides)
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
        if _is_first_process():
            summary = {name: _summary(steps) for name, steps in logs.items()}
            folder.write_summary("training", {"reward": train.reward, "stages": summary})
            _print_summary(job, summary, start)


def _checked_footprint(
    train: TrainSettings, model: LocalModel, hardware: Hardware, stages: Sequence[StageSize]
) -> Footprint:
    name = str(model.settings.model)
    shape = ModelShape.read(Checkpoint(name, model.settings.revision).folder, name)
    footprint = Footprint(shape, train, hardware, stages)
    if _is_first_process():
        log.info(footprint)
    check_memory(footprint)
    return footprint


def _estimate_only(train: TrainSettings, model: LocalModel, hardware: Hardware) -> None:
    """From the recipe's limits, so it needs neither the data nor the GPUs."""
    steps = {"warmup": train.warmup.steps, "grpo": train.grpo.steps}
    lengths = train.max_prompt_tokens, model.settings.max_new_tokens
    stages = [StageSize(name, n or sys.maxsize, *lengths) for name, n in steps.items() if n != 0]
    footprint = _checked_footprint(train, model, hardware, stages)
    rows = [
        {"stage": stage.name, "phase": phase, "estimate for each GPU": gigabytes(size)}
        for stage in stages
        for phase, size in footprint.estimate(stage).phases().items()
    ]
    print(f"\n{table(rows)}\n\nDisk: {gigabytes(footprint.disk)}")


def _basis(job: Invocation, model: LocalModel, stages: Sequence[Stage]) -> dict[str, Any]:
    """What a resumed run must share with its start, and its settings do not show."""
    basis = {
        "base model": model.describe()["fingerprint"],
        "wording": digest([stage.rows for stage in stages]),
        "number of processes": num_processes(),
    }
    before = job.folder.stored_config().get("training_basis", basis)
    if changed := [key for key in basis if basis[key] != before[key]]:
        raise UserError(
            f"{job.folder.path} was trained with another {changed[0]}; go back to that, or "
            "choose another run_dir."
        )
    return basis


@contextmanager
def _as_writer(job: Invocation, basis: dict[str, Any]) -> Iterator[Tracker]:
    """The first process locks the folder, describes the run and opens wandb."""
    if not _is_first_process():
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


def _is_first_process() -> bool:
    return os.environ.get("RANK", "0") == "0"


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


def _print_summary(job: Invocation, summary: dict[str, dict[str, Any]], result: Path) -> None:
    rows = [
        {
            "stage": name,
            "steps": stage["steps"],
            "time": _duration(stage["seconds"]),
            f"first {WINDOW} steps": f"{stage['objective']} {stage['first']:.3f}",
            f"last {WINDOW} steps": f"{stage['objective']} {stage['last']:.3f}",
            "groups with no variance": _share(stage["groups_without_variance"]),
            "cut off": _share(stage["cut_off"]),
        }
        for name, stage in summary.items()
    ]
    print(f"\n{table(rows)}\n\nModel: {result}")
    print(f"Evaluate it: python -m graphllm {shlex.join(_evaluation(job, result))}")


def _evaluation(job: Invocation, model: Path) -> list[str]:
    """Overrides for the test side of the same data, under the same wording and sampling."""
    llm = job.settings.llm
    same = ("data=", "data.", "task=", "encoder=", "prompt=", "prompt.")
    other_side = ("data.split=", "data.per_size=", "data.sizes=")
    return [
        "experiment=regraph_qa",
        *(
            item
            for item in job.overrides
            if item.startswith(same) and not item.startswith(other_side)
        ),
        f"data.sizes=[{','.join(map(str, job.settings.data.sizes))}]",
        f"llm.model={model}",
        "llm.name=trained",
        f"llm.max_new_tokens={llm.max_new_tokens}",
        *(
            f"llm.{key}={json.dumps(value)}"
            for key in ("thinking", "temperature", "top_p", "top_k")
            if (value := getattr(llm, key)) != type(llm).model_fields[key].default
        ),
    ]


def _try_out(
    job: Invocation, train: TrainSettings, model: LocalModel, prompters: list[Prompter]
) -> None:
    with TemporaryDirectory() as scratch:
        stages = list(plan_stages(train, job.workload, prompters, model, Path(scratch)))
        sizes = [stage.size for stage in stages]
        footprint = _checked_footprint(train, model, Hardware.of(model.device), sizes)
        report = run_trial(stages, model.weights_folder())
    if not _is_first_process():
        return
    estimates = {size.name: footprint.estimate(size).peak for size in sizes}
    rows = [
        {
            "stage": name,
            "steps": f"{stage['steps']:,}",
            "seconds a step": f"{stage['seconds_per_step']:.1f}",
            "expected time": _duration(stage["expected_seconds"]),
            "peak memory": f"{gigabytes(stage['peak_bytes'])} {footprint.hardware.kind}",
            "estimate": gigabytes(estimates[name]),
            "cut off": _share(stage["cut_off"]),
        }
        for name, stage in report.items()
    ]
    total = sum(stage["expected_seconds"] for stage in report.values())
    print(f"\n{table(rows)}\n\nExpected time of the full run: {_duration(total)}")
    print("Nothing was saved. Time and peak follow reply length, which training changes.")
    print("The estimate counts tensors alone, and takes the longest replies.")


def _duration(seconds: float) -> str:
    return str(timedelta(seconds=round(seconds)))


def _share(value: float | None) -> str:
    return MISSING if value is None else f"{value:.0%}"
