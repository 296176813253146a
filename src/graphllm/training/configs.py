"""From the settings of a run to TRL's configs. Making one loads no weights."""

import logging
from math import ceil
from pathlib import Path
from typing import Any, TypeVar

import torch
from trl import GRPOConfig, SFTConfig

from graphllm.config.training import StageSettings, TrainSettings
from graphllm.core.errors import UserError, first_line
from graphllm.llm.settings import LLMSettings
from graphllm.training.checkpoints import KEPT
from graphllm.training.hardware import Hardware

log = logging.getLogger(__name__)

Config = TypeVar("Config", GRPOConfig, SFTConfig)

# transformers renamed this field within the versions that are supported.
_CHECKPOINTING = next(
    name
    for name in ("activation_checkpointing", "gradient_checkpointing")
    if name in SFTConfig.__dataclass_fields__
)


def warmup_config(train: TrainSettings, device: torch.device, seed: int, folder: Path) -> SFTConfig:
    own: dict[str, Any] = {
        "max_steps": train.warmup.steps,
        "warmup_steps": train.warmup.steps // 30,
        "max_length": None,  # TRL would cut a long trace short
        "completion_only_loss": True,
    }
    if train.warmup.stop_at_reward is not None:
        own["lr_scheduler_type"] = "constant_with_warmup"  # it has no known end to decay towards
    return _config(
        SFTConfig, "warmup", _common(train, train.warmup, device, seed, folder) | own, train
    )


def grpo_config(
    train: TrainSettings, llm: LLMSettings, device: torch.device, seed: int, folder: Path
) -> GRPOConfig:
    grpo, common = train.grpo, _common(train, train.grpo, device, seed, folder)
    # Each process would otherwise spread the KL term's model over every GPU.
    kl_model: dict[str, Any] = {"device_map": None}
    if common.get("fsdp") and common["bf16"]:
        kl_model["dtype"] = "bfloat16"  # FSDP would round its weights to this for every use
    own = {
        "max_steps": -1 if grpo.steps is None else grpo.steps,
        "num_train_epochs": grpo.epochs,
        "num_generations": grpo.group_size,
        "max_completion_length": llm.max_new_tokens,
        # The objective of Shao et al. (2024), which is not TRL's default.
        "loss_type": "grpo",
        "scale_rewards": "group",
        "epsilon": 0.2,
        "beta": grpo.beta,
        "model_init_kwargs": kl_model,
        # Samples from a truncated distribution would bias the gradient.
        "temperature": grpo.temperature,
        "top_p": 1.0,
        "top_k": 0,
        "repetition_penalty": 1.0,
        "chat_template_kwargs": {} if llm.thinking is None else {"enable_thinking": llm.thinking},
        "use_vllm": grpo.vllm,
        "vllm_enable_sleep_mode": grpo.vllm,  # its memory is free for the backward pass
        "vllm_max_model_length": train.max_prompt_tokens + llm.max_new_tokens,
        # The default multiplies the ratios of all tokens, which shrinks long replies' gradients.
        "vllm_importance_sampling_mode": "token_truncate",
    }
    return _config(GRPOConfig, "grpo", common | own, train)


def steps_of(config: GRPOConfig, train: TrainSettings, num_questions: int) -> int:
    per_epoch = num_questions // train.grpo.prompts_per_step
    return config.max_steps if config.max_steps > 0 else ceil(per_epoch * config.num_train_epochs)


def _common(
    train: TrainSettings, stage: StageSettings, device: torch.device, seed: int, folder: Path
) -> dict[str, Any]:
    on_gpu = device.type == "cuda"
    if on_gpu and device.index:
        raise UserError(
            f"The trainer cannot be pointed to {device}; set CUDA_VISIBLE_DEVICES={device.index}, "
            "and llm.device=cuda."
        )
    hardware = Hardware.of(device)
    if train.fsdp is True and not hardware.can_shard:
        raise UserError("train.fsdp=true needs GPUs and torchrun; use both, or set it to false.")
    memory: dict[str, Any] = {_CHECKPOINTING: train.activation_checkpointing}
    if hardware.shards(train):
        memory = {
            "fsdp": True,
            # FSDP's own checkpointing saves a gather in the backward pass.
            _CHECKPOINTING: False,
            "fsdp_config": {"activation_checkpointing": train.activation_checkpointing},
            # Or each GPU would hold whole gradients between the batches of a step.
            "accelerator_config": {"gradient_accumulation_kwargs": {"sync_each_batch": True}},
        }
    return memory | {
        "output_dir": str(folder),
        "seed": seed % 2**32,
        "per_device_train_batch_size": stage.batch_size,
        "gradient_accumulation_steps": stage.accumulation,
        "learning_rate": stage.learning_rate,
        "lr_scheduler_type": "linear",
        "optim": train.optimizer,
        "use_cpu": device.type == "cpu",
        "bf16": hardware.bfloat16,
        "dataloader_pin_memory": on_gpu,
        "save_steps": train.save_steps,
        "save_total_limit": KEPT,
        "logging_steps": 1,
        "report_to": "none",
        "disable_tqdm": True,
        "ddp_find_unused_parameters": False,
    }


def _config(kind: type[Config], stage: str, fields: dict[str, Any], train: TrainSettings) -> Config:
    fields |= getattr(train, stage).trainer
    try:
        config = kind(**fields)
    except (TypeError, ValueError) as error:
        raise UserError(
            f"TRL refuses the settings of train.{stage} ({first_line(error)}); mend "
            f"train.optimizer or train.{stage}.trainer."
        ) from None
    if config.n_gpu > 1:
        # The trainer would use nn.DataParallel, which TRL refuses.
        log.warning(f"The {stage} uses one of {config.n_gpu} GPUs; torchrun would use them all.")
        config._n_gpu = 1
    return config
