"""Edge weights as float64, with NaN for each that is not known."""

from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
import torch
from torch import Tensor

from graphllm.core.errors import UserError


def as_weights(values: Any, count: int) -> np.ndarray:
    """`count` values as float64. A float32 0.1 gives 0.1, and not 0.10000000149."""
    if isinstance(values, Tensor):
        values = values.detach().cpu()
        values = (values.float() if values.dtype == torch.bfloat16 else values).numpy()
    if isinstance(values, np.ndarray) and values.dtype.kind in "fiu":
        is_short = values.dtype in (np.float16, np.float32)
        weights = (values.astype(str) if is_short else values).astype(np.float64)
    else:
        weights = np.array([_number(value) for value in np.atleast_1d(np.array(values, object))])
    if weights.shape not in ((count,), (count, 1)):
        raise UserError(
            f"{count:,} edges have {weights.size:,} weights; give one weight for each edge."
        )
    return weights.reshape(count)


def _number(value: Any) -> float:
    if isinstance(value, bool) or not isinstance(value, Real | Decimal):
        return np.nan
    return float(str(value) if isinstance(value, np.floating) else value)
