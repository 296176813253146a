"""Node classification on a sample of a larger graph."""

from random import Random
from typing import ClassVar

from graphllm.core.errors import UserError
from graphllm.data.source import Sample
from graphllm.tasks.base import PredictionTask, Question


class NodeClass(PredictionTask):
    """Which class does the sample's root have, given the visible classes of the other nodes?"""

    answer_type = "option"
    query_size = 1
    ignores_direction: ClassVar[bool] = True

    def pose(self, sample: Sample, rng: Random, turn: int) -> Question:
        if sample.root is None or sample.root_class is None:
            raise UserError(
                "task=node_class needs nodes with classes, and this data has none; "
                "use data=cora, or for a file set data.class_attribute or data.class_file."
            )
        return Question(
            query=[sample.root],
            gold=sample.root_class,
            options=sample.class_names,
            visible_classes=sample.visible_classes,
        )

    def pose_about(self, sample: Sample, query: list[int]) -> Question:
        if query != [sample.root]:
            raise UserError("node_class asks about a sample's root; leave the query out.")
        return self.pose(sample, Random(0), 0)
