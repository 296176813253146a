"""Lets FSDP run on CPUs over gloo, which both accelerate and graphllm otherwise rule out."""

from dataclasses import replace

from accelerate.state import AcceleratorState, PartialState
from accelerate.utils import DistributedType

from graphllm.training.hardware import Hardware


def allow_fsdp_on_cpu(patch, bfloat16):
    """`patch` is a `pytest.MonkeyPatch`. With `bfloat16`, training computes as on an H100."""
    set_up, detect = AcceleratorState.__init__, Hardware.of

    def set_up_with_fsdp(state, *args, fsdp_plugin=None, **kwargs):
        set_up(state, *args, fsdp_plugin=fsdp_plugin, **kwargs)
        if fsdp_plugin is not None:
            state.distributed_type = PartialState().distributed_type = DistributedType.FSDP
            state.fsdp_plugin = fsdp_plugin
            if state.mixed_precision != "no":
                fsdp_plugin.set_mixed_precision(state.mixed_precision)

    patch.setattr(AcceleratorState, "__init__", set_up_with_fsdp)
    patch.setenv("ACCELERATE_USE_FSDP", "false")  # accelerate sets it, and it must not last
    patch.setattr(
        Hardware, "of", lambda device: replace(detect(device), bfloat16=bfloat16, can_shard=True)
    )
