"""The settings that data sources share. Checking them does not import torch."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field, PositiveInt

from graphllm.errors import UserError
from graphllm.presets import Configured

Split = Literal["train", "val", "test"]
VisibleLabels = Literal["all", "train"]
Targets = Literal["sample", "all"]


def _distinct(sizes: tuple[int, ...]) -> tuple[int, ...]:
    if len(set(sizes)) < len(sizes):
        raise UserError(f"data.sizes={list(sizes)} repeats a size; raise data.per_size instead.")
    return sizes


class DrawSettings(Configured):
    """How many graphs of which sizes to draw."""

    name: str
    sizes: Annotated[tuple[PositiveInt, ...], Field(min_length=1), AfterValidator(_distinct)]
    per_size: PositiveInt
    seed: int = 0
    split: Split = "test"
    root: str | None = None
