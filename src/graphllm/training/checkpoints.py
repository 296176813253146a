"""Telling a whole checkpoint from one whose save was cut short."""

import json
import shutil
from pathlib import Path
from typing import Any

from accelerate import PartialState
from transformers import TrainerCallback

from graphllm.core.errors import UserError
from graphllm.core.files import write_atomically

FORMAT = 1
KEPT = 2  # so that a kill during a save leaves a whole checkpoint
_MARKER = "graphllm.json"


class CheckpointMarker(TrainerCallback):
    """Marks a checkpoint once every process has written its part."""

    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        if state.global_step >= state.max_steps:
            control.should_save = False  # the stage's result is saved next

    def on_save(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        PartialState().wait_for_everyone()
        # From the last step's checkpoint, the trainer would resume with one step too many.
        if state.is_world_process_zero and state.global_step < state.max_steps:
            mark_complete(
                Path(args.output_dir, f"checkpoint-{state.global_step}"), step=state.global_step
            )


def mark_complete(folder: Path, **facts: Any) -> None:
    write_atomically(folder / _MARKER, [json.dumps({"format": FORMAT, **facts}, indent=1), "\n"])


def read_marker(folder: Path) -> dict[str, Any] | None:
    """The facts that `folder` was marked complete with, or None if its save was cut short."""
    if not (folder / _MARKER).is_file():
        return None
    facts = json.loads((folder / _MARKER).read_bytes())
    if facts["format"] > FORMAT:
        raise UserError(
            f"{folder} has format {facts['format']}, and this graphllm reads up to {FORMAT}; "
            "upgrade graphllm, or choose another run_dir."
        )
    return facts


def last_checkpoint(folder: Path) -> Path | None:
    complete = {
        facts["step"]: path for path in folder.glob("checkpoint-*") if (facts := read_marker(path))
    }
    return complete[max(complete)] if complete else None


def drop_incomplete(folder: Path) -> None:
    """The trainer keeps the newest checkpoints, and would count these among them."""
    for path in folder.glob("checkpoint-*"):
        if read_marker(path) is None:
            shutil.rmtree(path)
