"""Refusing an arm whose text does not show all that a task's answer depends on."""

from collections.abc import Iterable

from graphllm.core.aspects import Aspect
from graphllm.core.errors import UserError
from graphllm.encoders.base import Encoder
from graphllm.tasks.base import Task
from graphllm.tasks.instance import Instance

_ASPECTS: tuple[Aspect, ...] = ("direction", "order", "weights")


def refuse_hidden_aspects(
    name: str, task: Task, instances: Iterable[Instance], encoder: Encoder
) -> None:
    shows = encoder.shows
    needs = {aspect for instance in instances for aspect in task.needs_for(instance)}
    hidden = [aspect for aspect in _ASPECTS if aspect in needs and aspect not in shows]
    if not hidden:
        return
    fix = "use encoder=composed with its default layout and order"
    if "weights" not in needs:
        fix = "use encoder=edge_list, adjacency_list, graphml or composed"
    if not type(encoder).__module__.startswith("graphllm."):
        listed = ", ".join(f'"{aspect}"' for aspect in _ASPECTS if aspect in {*needs, *shows})
        fix += f", or if its text does show that, give its class shows = {{{listed}}}"
    raise UserError(
        f"{name} needs the {' and '.join(hidden)} of the edges, which this encoder drops; {fix}."
    )
