"""What a reply earns in training: one of the shipped rewards, or the user's function."""

import inspect
import math
import pkgutil
from collections.abc import Callable
from numbers import Real

from graphllm.config.training import TrainSettings
from graphllm.core.errors import UserError, first_line
from graphllm.store.function_hash import function_hash
from graphllm.tasks.answer import Grade
from graphllm.tasks.instance import Instance
from graphllm.training.examples import Example
from graphllm.training.rewards import REWARDS

RewardFunction = Callable[[str, Instance, Grade], float]


class Reward:
    """`train.reward`. `given` is the function itself, where it came from Python."""

    def __init__(self, train: TrainSettings, given: RewardFunction | None = None) -> None:
        self._setting, self._copies = train.reward, train.copies
        self.name = train.reward.rpartition(".")[2]
        self.own = None if train.reward in REWARDS else given or _imported(train.reward)
        if self.own is not None:
            try:
                inspect.signature(self.own).bind("reply", "instance", "grade")
            except (TypeError, ValueError):
                raise UserError(
                    f"train.reward={train.reward} cannot be called with a reply; write it as "
                    "def reward(reply, instance, grade)."
                ) from None

    def __call__(self, example: Example, reply: str, cut: bool = False) -> tuple[float, Grade]:
        grade = example.grade(reply, cut, self._copies)
        return self.of(reply, example.instance, grade), grade

    def of(self, reply: str, instance: Instance, grade: Grade) -> float:
        if self.own is None:
            return REWARDS[self._setting](grade)
        earned = self.own(reply, instance, grade)
        earned = earned.item() if getattr(earned, "ndim", None) == 0 else earned  # type: ignore[attr-defined]
        if not (isinstance(earned, Real) and math.isfinite(earned)):
            raise UserError(
                f"train.reward={self._setting} returned {earned!r}; return a finite number for "
                "every reply, also for one with no answer."
            )
        return float(earned)

    def pays_for_rewrites(self, example: Example) -> bool:
        """Whether a right reply earns more with a rewrite than without."""
        if self.own is None:
            return self._setting == "regraph"
        if example.solver.format is None:
            return False
        return self(example, example.trace(0))[0] > self(example, example.trace(0, ()))[0]

    @property
    def fingerprint(self) -> str | None:
        """A hash of what the user's function does."""
        return None if self.own is None else function_hash(self.own)


def _imported(path: str) -> RewardFunction:
    try:
        return pkgutil.resolve_name(path)
    except (ImportError, AttributeError, ValueError) as error:
        raise UserError(
            f"Cannot import train.reward={path} ({first_line(error)}); check the name, and put "
            "its module on PYTHONPATH."
        ) from None
