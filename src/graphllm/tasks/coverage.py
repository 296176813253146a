"""Whether a retrieved part of a graph holds the answer."""

from typing import Any

from graphllm.data.edge_table import Part
from graphllm.data.source import Sample
from graphllm.tasks.base import PredictionTask, Task, kind_of
from graphllm.tasks.given.free import FreeQuestion
from graphllm.tasks.grading import grade_answer
from graphllm.tasks.instance import Instance
from graphllm.tasks.kinds.collection import Collection
from graphllm.tasks.relations import RelationTask


def is_covered(task: Task, instance: Instance, part: Part) -> bool | None:
    """None where nothing tells, as for a class, or a number in the user's own question.

    A task that can solve its question does so on the part, and its verifier judges that answer on
    the whole graph. For any other, the part must have the nodes of one right answer.
    """
    kind = kind_of(task)
    if isinstance(task, PredictionTask):
        return None
    if part.graph is instance.graph:
        return True
    if (answer := _answer_on(part, task, instance)) is not None:
        return grade_answer(task, instance, kind.renumber(kind.to_json(answer), part.nodes)).correct
    if isinstance(kind, Collection) and isinstance(instance.gold, list):
        shown = set(part.nodes)
        return any(shown.issuperset(kind.nodes_in(gold)) for gold in instance.golds)
    return None if instance.query or isinstance(task, FreeQuestion) else False


def _answer_on(part: Part, task: Task, instance: Instance) -> Any:
    sample = Sample(graph=part.graph, split="test", size=len(part.nodes), index=0)
    query, params = part.places_of(instance.query), instance.params or {}
    if isinstance(task, RelationTask):
        return task.solve(sample.as_networkx(), query, params)
    if not query or type(task).pose_about is Task.pose_about:
        return None
    own = {key: value for key, value in params.items() if key in type(task).model_fields}
    return task.model_copy(update=own).pose_about(sample, query).gold
