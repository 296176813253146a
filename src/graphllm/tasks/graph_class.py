"""Classification of whole graphs."""

from random import Random

from graphllm.core.errors import UserError
from graphllm.data.source import Sample
from graphllm.tasks.base import PredictionTask, Question


class GraphClass(PredictionTask):
    """Which class does the graph have?"""

    answer_type = "choice"
    wording = "Predict the class of the whole graph. The classes are: {options}."

    def pose(self, sample: Sample, rng: Random, turn: int) -> Question:
        if sample.graph_class is None:
            raise UserError(
                "task=graph_class needs graphs with classes, and this data has none; use data=tu, "
                "or from Python give graphs that each have a y."
            )
        return Question(query=[], gold=sample.graph_class, options=sample.class_names)
