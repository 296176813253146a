"""Whether a run fits its memory and its disk, and what to change if it does not."""

import logging
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from pathlib import Path
from typing import Any

from graphllm.config.training import TrainSettings
from graphllm.core.errors import UserError
from graphllm.training.checkpoints import KEPT, last_checkpoint
from graphllm.training.hardware import Hardware
from graphllm.training.memory import MemoryEstimate, StageSize
from graphllm.training.shape import ModelShape

log = logging.getLogger(__name__)

# The rest is for CUDA itself, and for the allocator's slack.
_USABLE_SHARE = 0.9


@dataclass(frozen=True)
class Footprint:
    """What the `stages` of a run will take."""

    shape: ModelShape
    train: TrainSettings
    hardware: Hardware
    stages: Sequence[StageSize]

    def estimate(self, stage: StageSize) -> MemoryEstimate:
        return MemoryEstimate(self.shape, self.train, self.hardware, stage)

    @property
    def memory(self) -> float:
        """Bytes of one process, if replies are as long as they may be."""
        return max(self.estimate(stage).peak for stage in self.stages)

    @property
    def least_memory(self) -> float:
        """With the shortest replies, and the batches that a run goes down to by itself."""
        train = self.train
        while self.hardware.processes == 1 and (smaller := train.with_smaller_batches()):
            train = smaller
        stages = [replace(stage, reply_tokens=1) for stage in self.stages]
        return replace(self, train=train, stages=stages).memory

    @property
    def fits(self) -> bool:
        return self.memory <= _USABLE_SHARE * self.hardware.memory

    @property
    def disk(self) -> int:
        """Bytes at the fullest moment. The trainer deletes a checkpoint after it saves one."""
        results = peak = 0
        for stage in self.stages:
            estimate = self.estimate(stage)
            checkpoint = estimate.trained_weights + estimate.optimizer_state
            saves = (stage.steps - 1) // self.train.save_steps
            kept = getattr(self.train, stage.name).trainer.get("save_total_limit", KEPT) or saves
            while_training = results + min(saves, kept + 1) * checkpoint
            results += estimate.whole_model
            peak = max(peak, while_training, results + min(saves, kept) * checkpoint)
        return peak

    def __str__(self) -> str:
        hardware = self.hardware
        memory = f"{gigabytes(self.memory)} of {gigabytes(hardware.memory)}"
        place = "on each GPU" if hardware.kind == "GPU" else "of RAM for each process"
        sharded = f", sharded over {hardware.processes}" if hardware.shards(self.train) else ""
        return f"Estimate: up to {memory} {place}{sharded}, and {gigabytes(self.disk)} of disk."


def gigabytes(size: float) -> str:
    return f"{size / 1e9:,.1f} GB"


def check_memory(footprint: Footprint) -> None:
    """Refuse what cannot fit. Only warn of what may not, as replies may well be short."""
    if footprint.fits:
        return
    has = f"{gigabytes(footprint.hardware.memory)} ({footprint.hardware.kind})"
    if footprint.train.check_fit and footprint.least_memory > footprint.hardware.memory:
        raise UserError(
            f"Training needs at least {gigabytes(footprint.least_memory)} for each process, "
            f"which has {has}; {_advice(footprint)}."
        )
    log.warning(f"warning: long replies may not fit in {has}; {_advice(footprint)}.")


def check_disk(footprint: Footprint, checkpoints: Path) -> None:
    """What is in `checkpoints` already will make way for newer ones."""
    existing = next(
        path for path in (checkpoints, *checkpoints.absolute().parents) if path.exists()
    )
    files = (file for file in checkpoints.rglob("*") if file.is_file())
    room = shutil.disk_usage(existing).free + sum(file.stat().st_size for file in files)
    if footprint.disk <= room or not footprint.train.check_fit:
        return
    advice = f"free {gigabytes(footprint.disk - room)}, or use a run_dir on a larger disk"
    steps = max(stage.steps for stage in footprint.stages)
    unsaved = replace(footprint, train=_changed(footprint.train, {"save_steps": steps}))
    # A resumed stage keeps the save_steps of its checkpoint.
    resumes = any(last_checkpoint(checkpoints / stage.name) for stage in footprint.stages)
    if unsaved.disk <= room and not resumes:
        advice += f", or set train.save_steps={steps} to save no checkpoints"
    raise UserError(
        f"Training needs {gigabytes(footprint.disk)} of disk, and {existing} has room for "
        f"{gigabytes(room)}; {advice}."
    )


def _advice(footprint: Footprint) -> str:
    """Only changes under which the estimate fits."""
    options = []
    for change in _changes(footprint):
        if replace(footprint, train=_changed(footprint.train, change)).fits:
            options.append(f"set {_as_overrides(change)}")
            break
    if footprint.hardware.kind == "GPU":
        sharding = _sharding(footprint.train)
        train = _changed(footprint.train, sharding)
        for count in (footprint.hardware.processes * factor for factor in (2, 4, 8, 16, 32)):
            hardware = replace(footprint.hardware, processes=count, can_shard=True)
            if replace(footprint, train=train, hardware=hardware).fits:
                settings = f" with {_as_overrides(sharding)}" if sharding else ""
                options.append(f"use {count} GPUs under torchrun{settings}")
                break
    return ", or ".join(options) or "choose a smaller llm, or lower llm.max_new_tokens"


def _changes(footprint: Footprint) -> Iterator[dict[str, Any]]:
    """Settings that save memory. Those that leave the result as it is come first."""
    train = footprint.train
    single_rows = {}
    for stage in footprint.stages:
        settings = getattr(train, stage.name)
        single_rows[f"{stage.name}.batch_size"] = 1
        single_rows[f"{stage.name}.accumulation"] = settings.batch_size * settings.accumulation
    harmless: list[dict[str, Any]] = [{"activation_checkpointing": True}, single_rows]
    if footprint.hardware.can_shard:
        harmless.append(_sharding(train))
    lora = {"lora_rank": 16}
    for base in ({}, lora, lora | {"dtype": "bfloat16"}):
        for count in range(len(harmless) + 1):
            for chosen in combinations(harmless, count):
                yield base | {key: value for change in chosen for key, value in change.items()}


def _sharding(train: TrainSettings) -> dict[str, Any]:
    """The settings that FSDP needs and `train` lacks."""
    change: dict[str, Any] = {} if train.fsdp else {"fsdp": True}
    return change | ({"optimizer": "adamw_torch_fused"} if train.uses_bitsandbytes else {})


def _changed(settings: Any, change: dict[str, Any]) -> Any:
    """A copy of `settings` with new values for dotted keys."""
    for key, value in change.items():
        name, _, rest = key.partition(".")
        new = _changed(getattr(settings, name), {rest: value}) if rest else value
        settings = settings.model_copy(update={name: new})
    return settings


def _as_overrides(change: dict[str, Any]) -> str:
    return " ".join(f"train.{key}={str(value).lower()}" for key, value in change.items())
