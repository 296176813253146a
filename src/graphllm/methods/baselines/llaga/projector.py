"""The projector from node vectors to a language model's embeddings, and released ones."""

from pathlib import Path
from typing import Literal

from torch import Tensor, nn

from graphllm.core.errors import UserError
from graphllm.data.tensor_files import read_tensors

Kind = Literal["linear", "mlp"]

_RELEASED_PREFIX = "model.mm_projector."


def make_projector(kind: Kind, num_inputs: int, width: int) -> nn.Module:
    if kind == "linear":
        return nn.Linear(num_inputs, width)
    return nn.Sequential(nn.Linear(num_inputs, width), nn.GELU(), nn.Linear(width, width))


def read_released(path: Path, kind: Kind, num_inputs: int, width: int) -> dict[str, Tensor]:
    """The weights in an `mm_projector.bin`, if every key and shape is what this projector has."""
    content = read_tensors(path, "LLaGA's checkpoint")
    expected = make_projector(kind, num_inputs, width).state_dict()
    keys = sorted(map(str, content)) if isinstance(content, dict) else []
    if keys != sorted(_RELEASED_PREFIX + key for key in expected):
        raise UserError(
            f"{path} has the keys {keys[:5]}, not those of a {kind} projector; give an "
            "mm_projector.bin, and set projector to linear or mlp to match it."
        )
    weights = {key: content[_RELEASED_PREFIX + key] for key in expected}
    if not all(isinstance(value, Tensor) and value.isfinite().all() for value in weights.values()):
        raise UserError(f"{path} holds values that are not finite tensors; download it again.")

    first = weights[next(iter(expected))]
    if first.dim() == 2 and len(first) != width:
        raise UserError(
            f"{path} was trained for a model of width {len(first)}, and this one has {width}; use "
            "its own base model as llm.model."
        )
    if first.dim() == 2 and first.size(1) != num_inputs:
        raise UserError(
            f"{path} takes vectors of {first.size(1)} values, and these have {num_inputs}; match "
            "its template, and give the vectors that it was trained on as data.features=FILE."
        )
    for key, value in expected.items():
        if weights[key].shape != value.shape:
            raise UserError(
                f"{path} has {key} of shape {list(weights[key].shape)}, not {list(value.shape)}; "
                "download it again."
            )
    return {key: value.float() for key, value in weights.items()}
