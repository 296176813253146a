"""Faster ways for a model's layers to compute the same, in passes that need no gradient."""

import platform
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import rms_norm

Forwards = dict[nn.Module, Callable[[Tensor], Tensor]]

# A model up to this size can spare the memory for a second copy of its weights.
_MOST_BYTES_TO_COPY = 2**31
_TYPICAL_ROWS = 16


def faster_forwards(model: nn.Module, decoding: bool = False) -> Forwards:
    """A new `forward` for each layer that gains from one on its device."""
    reorder = decoding and sum(p.nbytes for p in model.parameters()) <= _MOST_BYTES_TO_COPY
    layers = [module for module in model.modules() if "forward" not in vars(module)]
    linears = {layer: _onednn_linear(layer, reorder) for layer in layers if _suits_onednn(layer)}
    return linears | {layer: partial(_fused_norm, layer) for layer in layers if _can_fuse(layer)}


@contextmanager
def using(forwards: Forwards) -> Iterator[None]:
    for layer, forward in forwards.items():
        vars(layer)["forward"] = forward
    try:
        yield
    finally:
        for layer in forwards:
            del vars(layer)["forward"]


def _onednn_linear(layer: Any, reorder: bool) -> Callable[[Tensor], Tensor]:
    """What torch.compile would call. Torch's default, MKL, takes up to twice as long on AMD."""
    onednn, weight = torch.ops.mkldnn, layer.weight
    if reorder:
        # Or every product reorders it, which for a few rows takes as long as the product.
        weight = onednn._reorder_linear_weight(weight, _TYPICAL_ROWS)
    return lambda values: onednn._linear_pointwise(values, weight, layer.bias, "none", [], "")


def _suits_onednn(layer: Any) -> bool:
    return (
        type(layer) is nn.Linear
        and (layer.weight.device.type, layer.weight.dtype) == ("cpu", torch.float32)
        and torch.backends.mkldnn.is_available()
        and platform.machine() == "x86_64"
    )


def _fused_norm(layer: Any, values: Tensor) -> Tensor:
    """One kernel on a GPU, where transformers' RMS norm takes eight."""
    if values.dtype != layer.weight.dtype:
        return type(layer).forward(layer, values)
    return rms_norm(values, layer.weight.shape, layer.weight, layer.variance_epsilon)


def _can_fuse(layer: Any) -> bool:
    """Tried on a probe, since some norms of this name multiply by 1 + weight."""
    weight = getattr(layer, "weight", None)
    named = type(layer).__name__.endswith("RMSNorm") and hasattr(layer, "variance_epsilon")
    if not named or weight is None or weight.dim() != 1 or not weight.is_cuda:
        return False
    probe = torch.linspace(-1, 3, len(weight)).to(weight)[None, None]
    ours, theirs = _fused_norm(layer, probe), layer(probe)
    rounding = 4 * torch.finfo(weight.dtype).eps
    return ours.dtype == theirs.dtype and torch.allclose(ours, theirs, rtol=rounding)
