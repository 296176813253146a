"""The schema of conf/train/; small.yaml there explains each key. Checking it loads no torch."""

import os
from typing import Annotated, Any, Literal, Self

from pydantic import (
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

from graphllm.core.affects import Affects
from graphllm.core.errors import UserError
from graphllm.core.limits import MAX_DRAWN_NODES, at_most
from graphllm.core.presets import Configured
from graphllm.data.settings import distinct
from graphllm.encoders.formats.similarity import CopyRule

# The rewards that pay for the answer alone. "accuracy" is another name for "value".
ANSWER_REWARDS = ("correct", "value", "accuracy")
# As `llm.model`, this stands for random weights in the shape that `train.scratch` gives.
SCRATCH = "scratch"
# As `train.warmup.expert`, this stands for the model's own right episodes.
OWN = "own"

# The run's checks and its monitor rely on these fields of TRL's configs.
_OWN_FIELDS = {
    *("output_dir", "logging_steps", "logging_strategy", "max_steps", "save_steps"),
    *("per_device_train_batch_size", "gradient_accumulation_steps"),
    *("num_generations", "use_vllm", "eval_strategy"),
}


def num_processes() -> int:
    """How many processes torchrun started."""
    return int(os.environ.get("WORLD_SIZE", "1"))


class StageSettings(Configured):
    """`trainer` holds any further fields of TRL's config."""

    batch_size: PositiveInt
    accumulation: PositiveInt = 1
    learning_rate: PositiveFloat
    trainer: dict[str, Any] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _check_trainer(self) -> Self:
        if taken := sorted(_OWN_FIELDS & self.trainer.keys()):
            raise UserError(
                f"A stage's trainer.{taken[0]} is set by the run itself; remove it, and see the "
                "other keys of train."
            )
        return self

    @property
    def sequences_per_step(self) -> int:
        return self.batch_size * self.accumulation * num_processes()


class WarmupSettings(StageSettings):
    steps: NonNegativeInt
    rewrite_share: float = Field(0.5, ge=0, le=1)
    stop_at_reward: float | None = Field(None, allow_inf_nan=False)
    check_steps: Annotated[PositiveInt, Affects.ONLY_IF_CHANGED] = 100
    # For solvers.
    expert: str | None = None
    max_turns: PositiveInt | None = None


class GRPOSettings(StageSettings):
    steps: NonNegativeInt | None = None
    epochs: PositiveFloat = 1
    group_size: int = Field(ge=2)
    temperature: PositiveFloat = 1.0
    beta: NonNegativeFloat = 0.0
    vllm: Annotated[bool, Affects.NOTHING] = False

    @property
    def prompts_per_step(self) -> int:
        return self.sequences_per_step // self.group_size

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.steps != 0 and self.sequences_per_step % self.group_size:
            raise UserError(
                f"A step has {self.sequences_per_step} completions (train.grpo.batch_size "
                f"{self.batch_size} x accumulation {self.accumulation} x {num_processes()} "
                f"processes); make that a multiple of train.grpo.group_size={self.group_size}."
            )
        return self


class ScratchSettings(Configured):
    """The shape of a model that starts from random weights."""

    hidden_size: int = Field(ge=8, le=2048)
    layers: int = Field(ge=1, le=48)
    heads: PositiveInt

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.hidden_size % (2 * self.heads):
            raise UserError(
                f"train.scratch.hidden_size={self.hidden_size} cannot be split over {self.heads} "
                f"heads; make it a multiple of {2 * self.heads}."
            )
        return self


class HoldoutSettings(Configured):
    """What the models are judged on. `run_identity` counts the part that changes training."""

    encoders: Annotated[
        tuple[str, ...], distinct("train.holdout.encoders={} repeats a name; give each once.")
    ] = ()
    sizes: Annotated[
        tuple[Annotated[PositiveInt, at_most(MAX_DRAWN_NODES, "A held-out size")], ...],
        distinct("train.holdout.sizes={} repeats a size; give each once."),
    ] = ()
    limit: PositiveInt | None = None
    split: Literal["test", "val"] = "test"


class TrainSettings(Configured):
    reward: str = "regraph"
    turn_price: PositiveFloat | None = None
    token_price: PositiveFloat | None = None
    judge: Annotated[bool | None, Affects.NOTHING] = None
    holdout: Annotated[HoldoutSettings, Affects.NOTHING] = HoldoutSettings()
    scratch: ScratchSettings | None = None
    copies: CopyRule = "format"
    lora_rank: PositiveInt | None = None
    dtype: Literal["float32", "bfloat16"] = "float32"
    optimizer: str = "adamw_torch_fused"
    activation_checkpointing: Annotated[bool, Affects.NOTHING] = False
    max_prompt_tokens: Annotated[PositiveInt, Affects.NOTHING] = 1024
    save_steps: Annotated[PositiveInt, Affects.NOTHING] = 50
    trial: Annotated[bool, Affects.NOTHING] = False
    estimate_gpus: Annotated[PositiveInt | None, Affects.NOTHING] = None
    check_fit: Annotated[bool, Affects.NOTHING] = True
    fsdp: Annotated[bool | Literal["auto"], Affects.NOTHING] = False
    warmup: WarmupSettings
    grpo: GRPOSettings

    @property
    def is_judged(self) -> bool:
        return (
            bool(self.holdout.encoders or self.holdout.sizes) if self.judge is None else self.judge
        )

    @property
    def uses_bitsandbytes(self) -> bool:
        return "8bit" in self.optimizer and "torch" not in self.optimizer

    def with_smaller_batches(self) -> Self | None:
        """The same steps in batches of half the size, or None if no batch can be halved."""
        stages = {
            name: stage.model_copy(
                update={"batch_size": stage.batch_size // 2, "accumulation": 2 * stage.accumulation}
            )
            for name, stage in [("warmup", self.warmup), ("grpo", self.grpo)]
            if stage.batch_size % 2 == 0
        }
        return self.model_copy(update=stages) if stages else None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.warmup.steps == 0 and self.grpo.steps == 0:
            raise UserError("There is nothing to train; raise train.warmup.steps or grpo.steps.")
        if self.warmup.stop_at_reward is not None and self.warmup.steps and num_processes() > 1:
            raise UserError(
                "The warm-up can check its reward only in one process; set "
                "train.warmup.stop_at_reward=null, or run without torchrun."
            )
        if self.reward not in ("regraph", *ANSWER_REWARDS) and "." not in self.reward:
            raise UserError(
                f"There is no train.reward={self.reward}; give correct, value, regraph, or the "
                "dotted path of your own function."
            )
        return self
