"""Tasks whose answer is the graph itself, in another format."""

from random import Random
from typing import Annotated

from pydantic import Field

from graphllm.data.settings import distinct
from graphllm.data.source import Sample, Skip
from graphllm.encoders.formats.base import Format, NamedGraph
from graphllm.encoders.formats.text import REWRITE_FORMATS, can_hold
from graphllm.tasks.base import Question, Task


class Reformulate(Task):
    """Rewrite the graph in a given format. An arm is not asked for the format that it shows."""

    answer_type = "graph"
    targets: Annotated[
        tuple[Format, ...],
        Field(min_length=1),
        distinct("task.reformulate.targets={} repeats a format; name each once."),
    ] = REWRITE_FORMATS

    def pose(self, sample: Sample, rng: Random, turn: int) -> list[Question] | Skip:
        graph = sample.as_networkx()
        edges = tuple((str(u), str(v)) for u, v in graph.edges)
        named = NamedGraph(tuple(map(str, graph)), edges, graph.is_directed())
        possible = [target for target in self.targets if can_hold(named, target)]
        questions = [Question([], target, target=target) for target in possible]
        return questions or Skip("no target format can hold the graph")


class Preference(Task):
    """Rewrite the graph in whichever of ReGraph's three formats the model likes."""

    answer_type = "graph"

    def pose(self, sample: Sample, rng: Random, turn: int) -> Question:
        return Question([], None)
