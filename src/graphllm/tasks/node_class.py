"""Node classification on a sample of a larger graph."""

from random import Random
from typing import ClassVar

from graphllm.data.source import Sample
from graphllm.errors import UserError
from graphllm.tasks.base import AnswerType, Question, Task


class NodeClass(Task):
    """Which class does the sample's root have, given the visible classes of the other nodes?"""

    answer_type: ClassVar[AnswerType] = "option"

    def pose(self, sample: Sample, rng: Random, turn: int) -> Question:
        if sample.root is None or sample.root_class is None:
            raise UserError(
                "task=node_class needs nodes with classes, and this data has none; "
                "use data=karate, cora, citeseer, pubmed or arxiv, or another task."
            )
        return Question(
            query=[sample.root],
            gold=sample.root_class,
            options=sample.class_names,
            visible_classes=sample.visible_classes,
        )
