"""Link prediction on a sample around two nodes of a larger graph."""

from collections.abc import Sequence
from random import Random
from typing import ClassVar, Self

from graphllm.core.errors import UserError
from graphllm.data.pairs import NodePairs, PairSettings
from graphllm.data.sampling import SampledSource
from graphllm.data.source import Sample, Source
from graphllm.tasks.base import PredictionTask, Question


class Link(PredictionTask, PairSettings):
    """Does the source graph have an edge between the pair? The sample never shows it."""

    answer_type = "boolean"
    wording = (
        "Predict whether an edge joins the two nodes of the «TARGET_PAIR». If there is one, it has "
        "been left out of the graph below. Half of all such pairs have an edge."
    )
    query_size = 2
    ignores_direction: ClassVar[bool] = True

    def pairs_of(self, source: Source) -> NodePairs:
        if not isinstance(source, SampledSource):
            raise UserError(
                f"task=link draws pairs from one large graph, and {source.name} has none; use "
                "data=cora or data=file."
            )
        return NodePairs(source, self)

    def about(self, names: Sequence[str]) -> Self:
        """The task that asks about these nodes of the source graph alone."""
        if len(names) != 2 or names[0] == names[1]:
            raise UserError("link asks about 2 different nodes; mend the query.")
        return self.model_copy(update={"pair": tuple(names)})

    def pose(self, sample: Sample, rng: Random, turn: int) -> Question:
        if sample.pair is None:
            raise UserError("task=link draws its own pairs; use data=cora or data=file.")
        return Question(query=list(sample.pair), gold=sample.is_linked)
