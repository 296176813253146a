"""Choosing a torch device, and what can run on it."""

import gc
import os
import shutil
import sysconfig
from contextlib import AbstractContextManager
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel

from graphllm.core.errors import UserError


def pick_device(name: str, setting: str) -> torch.device:
    """The device called `name`; for "auto", the GPU if there is one. Errors cite `setting`."""
    if name == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    try:
        return torch.empty(0, device=name).device
    except (RuntimeError, AssertionError, ImportError):
        raise UserError(
            f"{setting}={name} is not a device of this machine; use {setting}=auto."
        ) from None


def free_memory() -> None:
    """Call it outside the `except` block, whose traceback holds the tensors that did not fit."""
    gc.collect()
    torch.cuda.empty_cache()


@cache
def runs_triton(device: torch.device) -> bool:
    """Triton comes with torch's CUDA builds for Linux, and needs Ampere, gcc and Python.h."""
    if device.type != "cuda" or torch.cuda.get_device_capability(device) < (8, 0):
        return False
    compiler = os.environ.get("CC") or shutil.which("gcc") or shutil.which("clang")
    headers = Path(sysconfig.get_path("include"), "Python.h")
    return bool(find_spec("triton") and compiler and headers.is_file())


def launching_on(device: torch.device) -> AbstractContextManager[object]:
    """Triton launches on the current GPU, wherever its tensors are."""
    return torch.cuda.device(device if device.type == "cuda" else -1)


def without_cudnn_attention() -> AbstractContextManager[object]:
    """Torch prefers it on an H100, but it plans anew for each shape, and so for each token."""
    fused = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.OVERRIDEABLE]
    return sdpa_kernel([*fused, SDPBackend.MATH])
