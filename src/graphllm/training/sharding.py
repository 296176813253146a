"""Under FSDP: gathering the weights once for a rollout, and saving them once in a checkpoint."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from peft import PeftModel
from torch.distributed.fsdp import FSDPModule
from transformers import TrainerCallback

# Layouts of saved weights. With the first, the trainer writes them to a checkpoint twice.
WHOLE, SHARDS = "FULL_STATE_DICT", "SHARDED_STATE_DICT"
_FILES = {WHOLE: "pytorch_model_fsdp.bin", SHARDS: "pytorch_model_fsdp_0"}


def prepare(trainer: Any, checkpoint: Path | None) -> None:
    """Call it before `trainer.train`, with the checkpoint that will be resumed."""
    if checkpoint and (layout := layout_of(checkpoint)):
        use_layout(trainer.accelerator, layout)
    trainer.add_callback(_OnceSharded(trainer.accelerator))


def layout_of(checkpoint: Path) -> str | None:
    """None if it was saved without FSDP."""
    return next((layout for layout, name in _FILES.items() if (checkpoint / name).exists()), None)


def use_layout(accelerator: Any, layout: str) -> None:
    plugin = accelerator.state.fsdp_plugin
    plugin.state_dict_config = plugin.optim_state_dict_config = None  # or the old layout's stay
    plugin.set_state_dict_type(layout)


class _OnceSharded(TrainerCallback):
    """The trainer shards the model, and loads the checkpoint, just before training begins."""

    def __init__(self, accelerator: Any) -> None:
        self._accelerator = accelerator

    def on_train_begin(self, args: Any, state: Any, control: Any, model: Any, **_: Any) -> None:
        # peft cannot load an adapter's shards, and an adapter is small.
        use_layout(self._accelerator, WHOLE if isinstance(model, PeftModel) else SHARDS)
        head = model.get_output_embeddings()
        if isinstance(model, PeftModel) and isinstance(head, FSDPModule):
            # peft frees the head after the KL term's pass, and torch 2.11 does not notice.
            model.register_forward_pre_hook(lambda *_: head.unshard())
        if self._accelerator.state.fsdp_plugin.reshard_after_forward is True:
            model.generate = partial(_generate_with_one_gather, model, model.generate)

    def on_save(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        if state.is_world_process_zero:
            checkpoint = Path(args.output_dir, f"checkpoint-{state.global_step}")
            (checkpoint / "adapter_model.safetensors").unlink(missing_ok=True)  # the second copy


def _generate_with_one_gather(model: Any, generate: Callable[..., Any], **inputs: Any) -> Any:
    """FSDP frees a layer's weights after each use, so it would gather them for every token."""
    model.set_reshard_after_forward(False)
    try:
        # After the first token no process needs another, so each may stop when it is done.
        return generate(**inputs, synced_gpus=False)
    finally:
        model.set_reshard_after_forward(True)
        for module in model.modules():
            if isinstance(module, FSDPModule):
                module.reshard()
