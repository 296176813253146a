"""The settings that data sources share. Checking them does not import torch."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field, PositiveInt

from graphllm.affects import Affects
from graphllm.errors import UserError
from graphllm.presets import Configured

Split = Literal["train", "val", "test"]
VisibleLabels = Literal["all", "train"]
Targets = Literal["sample", "all"]


def distinct(complaint: str) -> AfterValidator:
    """Refuse a list that holds a value twice. `{}` in the complaint stands for the list."""

    def check(values: tuple[object, ...]) -> tuple[object, ...]:
        if len(set(values)) < len(values):
            raise UserError(complaint.format(list(values)))
        return values

    return AfterValidator(check)


class DrawSettings(Configured):
    """How many graphs of which sizes to draw."""

    name: str
    sizes: Annotated[
        tuple[PositiveInt, ...],
        Field(min_length=1),
        distinct("data.sizes={} repeats a size; raise data.per_size instead."),
        Affects.SAMPLE,
    ]
    per_size: Annotated[PositiveInt, Affects.SAMPLE]
    seed: Annotated[int, Affects.SAMPLE] = 0
    split: Split = "test"
    root: Annotated[str | None, Affects.NOTHING] = None
