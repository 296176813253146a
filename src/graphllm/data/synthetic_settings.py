"""The settings of `data=synthetic`, and how large its graphs get. This imports no torch."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, NonNegativeInt, PositiveInt, model_validator

from graphllm.core.errors import UserError
from graphllm.core.limits import MAX_DRAWN_EDGES, MAX_WEIGHT, at_most, check_limit
from graphllm.data.settings import DrawSettings, distinct

Family = Literal["er", "ba", "path", "ws", "sbm", "grid", "tree", "dag", "bipartite", "complete"]
Probability = Annotated[float, Field(ge=0, le=1)]
Weight = Annotated[NonNegativeInt, at_most(MAX_WEIGHT, "A bound of data.weights")]


class SyntheticSettings(DrawSettings):
    """conf/data/synthetic.yaml explains each setting. A null stands for the default given here."""

    families: Annotated[
        tuple[Family, ...],
        Field(min_length=1),
        distinct("data.families={} repeats a family; name each once."),
    ]
    edge_probability: Probability
    min_attachment: PositiveInt
    min_diameter: PositiveInt | None = None
    shuffle: bool = True
    directed: bool = False
    weights: tuple[Weight, ...] | None = None
    ring_neighbors: PositiveInt = 4
    rewiring: Probability = 0.2
    blocks: PositiveInt = 2
    within_probability: Probability = 0.6
    between_probability: Probability = 0.05

    @model_validator(mode="before")
    @classmethod
    def _drop_nulls(cls, settings: dict[str, Any]) -> dict[str, Any]:
        defaulted = {name for name, field in cls.model_fields.items() if not field.is_required()}
        return {k: v for k, v in settings.items() if v is not None or k not in defaulted}

    @model_validator(mode="after")
    def _check_families(self) -> Self:
        if self.weights is not None and (
            len(self.weights) != 2 or self.weights[0] > self.weights[1]
        ):
            raise UserError(
                f"data.weights={list(self.weights)} is no range; give the lowest and the highest "
                "weight, as in [1,10]."
            )
        if self.ring_neighbors % 2:
            raise UserError(
                f"data.ring_neighbors={self.ring_neighbors} is odd; give an even number, of "
                "which half lie on each side."
            )
        size = max(self.sizes)
        for family in self.families:
            what = f"A graph of the family {family} with {size:,} nodes has about {{}} edges"
            fix = "lower data.sizes, or choose a sparser family or probability"
            check_limit(self._mean_edges(family, size), MAX_DRAWN_EDGES, what, fix)
        return self

    def requested_graph_count(self) -> int:
        return len(self.families) * super().requested_graph_count()

    def nodes_and_edges(self) -> float:
        each = (n + self._mean_edges(family, n) for family in self.families for n in self.sizes)
        return sum(each) * self.per_size

    def _mean_edges(self, family: Family, size: int) -> float:
        pairs = size * (size - 1) / 2
        within = 1 / min(self.blocks, size)
        in_blocks = within * self.within_probability + (1 - within) * self.between_probability
        return {
            "er": pairs * self.edge_probability,
            "dag": pairs * self.edge_probability,
            "bipartite": pairs * self.edge_probability / 2,
            "ba": pairs / 3,  # the mean of m (n - m)
            "sbm": pairs * in_blocks,
            "complete": pairs,
            "ws": size * min(self.ring_neighbors, size) / 2,
            "grid": 2 * size,
            "path": size - 1,
            "tree": size - 1,
        }[family]
