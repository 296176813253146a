"""Two steps of each stage, to learn what the whole run would take."""

import resource
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch

from graphllm.store.tracking import Tracker
from graphllm.training.diagnosis import CUT_OFF, mean_of
from graphllm.training.stage import Stage

STEPS = 2


def run_trial(stages: Sequence[Stage], start: Path) -> dict[str, dict[str, Any]]:
    """Each stage starts from the model in `start`, and saves nothing."""
    report = {}
    for stage in stages:
        stage.config.max_steps, stage.config.save_strategy = STEPS, "no"
        device = stage.config.device
        if device.type == "cuda":
            torch.cuda.reset_peak_memory_stats(device)
        log = stage.run(start, None, Tracker())
        if not stage.config.should_log:
            continue
        # The first step also pays for allocations and for choosing kernels.
        seconds = log[-1]["seconds"]
        report[stage.name] = {
            "steps": stage.size.steps,
            "seconds_per_step": seconds,
            "expected_seconds": seconds * stage.size.steps,
            "peak_bytes": _peak_bytes(device),
            "cut_off": mean_of(CUT_OFF, log),
        }
    return report


def _peak_bytes(device: torch.device) -> int:
    """Of this process. For RAM that is the peak since it started."""
    if device.type == "cuda":
        return torch.cuda.max_memory_reserved(device)
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit
