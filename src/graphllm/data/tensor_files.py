"""Reading a user's tensors, without running any code from the file."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from graphllm.core.errors import UserError


def read_tensors(path: Path, setting: str) -> Any:
    """What `numpy.save` or `torch.save` wrote. Errors cite `setting`."""
    if not path.is_file():
        raise UserError(f"{setting}={path} is not a file; check the path.")
    try:
        if path.suffix == ".npy":
            return torch.from_numpy(np.load(path, allow_pickle=False))
        return torch.load(path, map_location="cpu", weights_only=True)
    except Exception:  # the unpickler raises whatever the damage leads to
        raise UserError(
            f"{setting}={path} holds something other than plain tensors, or is damaged; save "
            "tensors alone with torch.save, or an array as .npy."
        ) from None


def read_matrix(path: Path, setting: str, num_rows: int, row: str) -> Tensor:
    """[num_rows, F] finite float32 values, one for each `row`."""
    matrix = read_tensors(path, setting)
    if not isinstance(matrix, Tensor) or matrix.dim() != 2 or len(matrix) != num_rows:
        found = f"shape {list(matrix.shape)}" if isinstance(matrix, Tensor) else "no single tensor"
        raise UserError(
            f"{setting}={path} has {found}; give a matrix with a row for each of the "
            f"{num_rows:,} {row}s, in their order."
        )
    matrix = matrix.detach().to_dense().float()
    if not (matrix.numel() and matrix.isfinite().all()):
        raise UserError(f"{setting}={path} is empty or holds NaN or inf; give finite values.")
    return matrix
