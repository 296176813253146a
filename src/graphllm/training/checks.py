"""Settings that cannot work are refused here, before any weights load."""

from collections.abc import Mapping, Sequence
from importlib.util import find_spec
from pathlib import Path

from transformers import Trainer, TrainingArguments

from graphllm.config.training import OWN, TrainSettings, num_processes
from graphllm.core.errors import UserError, first_line
from graphllm.methods.prompting import EncoderSolver
from graphllm.training.checkpoints import last_checkpoint
from graphllm.training.examples import Example
from graphllm.training.reward_functions import Reward
from graphllm.training.sharding import layout_of


def check_optimizer(config: TrainingArguments, train: TrainSettings) -> None:
    if config.fsdp and train.uses_bitsandbytes:
        raise UserError(
            "FSDP cannot shard bitsandbytes; set train.optimizer=adamw_torch_fused, or "
            "train.fsdp=false."
        )
    try:
        Trainer.get_optimizer_cls_and_kwargs(config)
    except (ImportError, ValueError) as error:
        raise UserError(
            f"train.optimizer={config.optim.value} cannot start ({first_line(error)}); install "
            "its package, or set train.optimizer=adamw_torch_fused."
        ) from None


def check_checkpoint(config: TrainingArguments) -> None:
    """An optimizer's state does not carry over between FSDP and whole weights."""
    checkpoint = last_checkpoint(Path(config.output_dir))
    if checkpoint is None:
        return
    sharded = layout_of(checkpoint) is not None
    if sharded != bool(config.fsdp):
        raise UserError(
            f"{checkpoint} was saved {'with' if sharded else 'without'} FSDP; set "
            f"train.fsdp={str(sharded).lower()} to resume it, or choose another run_dir."
        )


def check_vllm(train: TrainSettings) -> None:
    if train.grpo.vllm and find_spec("vllm") is None:
        raise UserError(
            "train.grpo.vllm=true needs vLLM; run `pip install --editable '.[vllm]'` in graphllm's "
            "folder, or set it to false."
        )


def check_lengths(
    lengths: Sequence[int], train: TrainSettings, max_new_tokens: int, context: int | None
) -> None:
    """A graph is never cut to fit."""
    if too_long := [length for length in lengths if length > train.max_prompt_tokens]:
        raise UserError(
            f"{len(too_long):,} prompts are over train.max_prompt_tokens={train.max_prompt_tokens}"
            f"; raise it to {max(too_long)}, or lower data.sizes."
        )
    if context is not None and max(lengths) + max_new_tokens > context:
        raise UserError(
            f"A prompt of {max(lengths)} tokens and a reply of {max_new_tokens} exceed the model's "
            f"context of {context}; lower llm.max_new_tokens or data.sizes."
        )


def check_encoders(solvers: Mapping[str, EncoderSolver], train: TrainSettings) -> None:
    if not solvers:
        raise UserError(
            "There is no encoder to train on; give one that train.holdout.encoders does not name, "
            "as in encoder=adjacency_list."
        )
    unreadable = [name for name, solver in solvers.items() if solver.format is None]
    if train.reward == "regraph" and unreadable:
        raise UserError(
            f"train.reward=regraph needs the whole graph in a known format, which {unreadable[0]} "
            "does not write; set train.reward=value, or encoder=adjacency_list prompt=regraph "
            "hops=null."
        )


def check_solvers(train: TrainSettings) -> None:
    if train.reward == "regraph":
        raise UserError("A solver rewrites no graph; set train.reward=value.")
    if train.grpo.vllm:
        raise UserError(
            "Episodes are sampled by the trained model itself; set train.grpo.vllm=false."
        )
    if train.warmup.steps and train.warmup.expert == OWN and num_processes() > 1:
        raise UserError("train.warmup.expert=own samples in one process; run without torchrun.")


def check_count(questions: int, train: TrainSettings) -> None:
    needed = 1 if train.grpo.steps == 0 else train.grpo.prompts_per_step
    if questions < needed:
        raise UserError(
            f"A step takes {needed} prompts, and there are {questions}; "
            "raise data.per_size, or lower train.grpo.batch_size."
        )


def check_questions(questions: Sequence[Example], train: TrainSettings, reward: Reward) -> None:
    """There are enough for a step, and each kind can earn the whole reward."""
    check_count(len(questions), train)
    if train.turn_price or train.token_price or train.warmup.expert or train.warmup.max_turns:
        raise UserError(
            "Prices, and the warm-up's expert and max_turns, are for episodes; add solver=tools "
            "or solver=code, or set them to null."
        )
    kinds = {(example.instance.task, example.solver): example for example in questions}
    for example in kinds.values():
        asks_for_rewrite = any("<graph>" in message["content"] for message in example.messages)
        if train.reward == "regraph" and not asks_for_rewrite:
            raise UserError(
                "train.reward=regraph pays for a <graph> block, which the prompt does not mention; "
                "use prompt=regraph."
            )
        trace = example.trace(0) if train.reward == "regraph" else example.trace(0, ())
        right, junk = (reward(example, reply)[0] for reply in (trace, ""))
        if reward.own is None and (right, junk) != (1, 0):
            raise UserError(
                f"A right reply to {example.instance.task} earns {right:g} and junk {junk:g}, "
                "not 1 and 0; mend the task's score or prompt.answer and prompt.rewrite, or use "
                "prompt=regraph."
            )
