"""Choosing a torch device, and freeing its memory."""

import gc

import torch

from graphllm.errors import UserError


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
