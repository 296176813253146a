"""What a run trains on."""

import os
from dataclasses import dataclass
from typing import Self

import torch

from graphllm.config.training import TrainSettings, num_processes


@dataclass(frozen=True)
class Hardware:
    """The devices of a run, as one of its processes sees them.

    Attributes:
        kind: which memory the model is in, "GPU" or "RAM".
        memory: how many bytes of it one process has.
        bfloat16: whether the trainer computes in bfloat16.
        can_shard: whether FSDP can run, which takes GPUs and torchrun.
    """

    kind: str
    memory: int
    processes: int
    bfloat16: bool
    can_shard: bool

    @classmethod
    def of(cls, device: torch.device) -> Self:
        if device.type == "cuda":
            memory = torch.cuda.get_device_properties(device).total_memory
            bfloat16 = torch.cuda.is_bf16_supported(including_emulation=False)
            return cls("GPU", memory, num_processes(), bfloat16, "LOCAL_RANK" in os.environ)
        ram = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
        share = ram // int(os.environ.get("LOCAL_WORLD_SIZE", "1"))
        # Most CPUs emulate bfloat16, ten times slower than they run float32.
        return cls("RAM", share, num_processes(), bfloat16=False, can_shard=False)

    @classmethod
    def h100s(cls, count: int) -> Self:
        return cls("GPU", 80 * 10**9, count, bfloat16=True, can_shard=True)

    def shards(self, train: TrainSettings) -> bool:
        """Whether `train` runs under FSDP here."""
        return self.can_shard and train.fsdp is not False
