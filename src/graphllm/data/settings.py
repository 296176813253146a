"""The settings that data sources share. Checking them does not import torch."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, PositiveInt, model_validator

from graphllm.core.affects import Affects
from graphllm.core.errors import UserError
from graphllm.core.limits import MAX_DRAWN_NODES, MAX_GRAPHS, at_most, check_draw
from graphllm.core.presets import Configured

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


Sizes = Annotated[
    tuple[Annotated[PositiveInt, at_most(MAX_DRAWN_NODES, "A size in data.sizes")], ...],
    Field(min_length=1),
    distinct("data.sizes={} repeats a size; raise data.per_size instead."),
    Affects.SAMPLE,
]
PerSize = Annotated[PositiveInt, at_most(MAX_GRAPHS, "data.per_size"), Affects.SAMPLE]


class DrawSettings(Configured):
    """How many graphs of which sizes to draw."""

    name: str
    sizes: Sizes
    per_size: PerSize
    seed: Annotated[int, Affects.SAMPLE] = 0
    split: Split = "test"
    root: Annotated[str | None, Affects.NOTHING] = None

    @model_validator(mode="after")
    def _check_limits(self) -> Self:
        check_draw(self.requested_graph_count(), self.nodes_and_edges())
        return self

    def requested_graph_count(self) -> int:
        """How many graphs these settings ask for."""
        return len(self.sizes) * self.per_size

    def nodes_and_edges(self) -> float:
        """An estimate of the total size of those graphs, here as if they were trees."""
        return 2 * sum(self.sizes) * self.per_size
