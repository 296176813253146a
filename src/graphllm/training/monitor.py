"""What the user sees of a stage: a progress bar, curves, sample completions and warnings."""

import logging
import math
import time
from typing import Any

from tqdm import tqdm
from transformers import TrainerCallback

from graphllm.core.errors import UserError
from graphllm.store.tracking import Tracker
from graphllm.training.diagnosis import WINDOW, diagnose
from graphllm.training.episodes.rollouts import EpisodeRollouts
from graphllm.training.rollouts import RolloutScorer

log = logging.getLogger(__name__)

Scorer = RolloutScorer | EpisodeRollouts


class Monitor(TrainerCallback):
    """Adds each step's `seconds` to the trainer's log, which checkpoints carry."""

    def __init__(self, stage: str, tracker: Tracker, scorer: Scorer | None) -> None:
        self._stage = stage
        self._tracker = tracker
        self._scorer = scorer
        self._warned: set[str] = set()
        self._progress = tqdm(disable=True)

    def on_train_begin(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self._progress = tqdm(
            desc=self._stage,
            total=state.max_steps,
            initial=state.global_step,
            unit=" steps",
            mininterval=1,
            disable=not state.is_world_process_zero,
        )

    def on_step_begin(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self._started = time.perf_counter()

    def on_log(self, args: Any, state: Any, control: Any, logs: dict[str, Any], **_: Any) -> None:
        if not math.isfinite(logs.get("grad_norm", 0)):
            raise UserError(
                f"The gradient is not finite at step {state.global_step}; lower "
                f"train.{self._stage}.learning_rate, or set train.dtype=float32."
            )
        if "loss" not in logs or not state.is_world_process_zero:
            return
        entry, step = state.log_history[-1], state.global_step
        for key in [key for key, value in entry.items() if not math.isfinite(value or 0)]:
            del entry[key]  # the deviation of a single value, which JSON cannot hold
        entry["seconds"] = time.perf_counter() - self._started
        shown = "reward" if self._scorer else "loss"
        self._progress.set_postfix({shown: f"{entry[shown]:.3f}"}, refresh=False)
        self._progress.update()

        at_checkpoint = step % args.save_steps == 0 or step in (1, state.max_steps)
        samples = self._scorer.latest if self._scorer and at_checkpoint else []
        self._tracker.log_step(self._stage, entry, samples)
        if step >= min(WINDOW, state.max_steps):
            for problem, advice in diagnose(state.log_history[-WINDOW:]):
                if problem not in self._warned:
                    self._warned.add(problem)
                    log.warning(f"\nwarning: {advice}")

    def close(self) -> None:
        self._progress.close()
