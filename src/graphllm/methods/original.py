"""The arm of `encoder=original`: our answer line, then the question's own text, unchanged."""

import re
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from dataclasses import replace

from graphllm.core.errors import UserError
from graphllm.data.graphs import hides_names
from graphllm.data.source import Source
from graphllm.llm.base import Reply
from graphllm.methods.prompting import EncoderSolver
from graphllm.tasks.base import Task, kind_of
from graphllm.tasks.grading import Reading
from graphllm.tasks.instance import Instance


class OriginalSolver(EncoderSolver):
    def read(self, reply: Reply, task: Task, instance: Instance) -> Reading:
        if reply.text and (sides := _sides_of(instance)):
            reply = replace(reply, text=_with_node_names(reply.text, sides))
        return super().read(reply, task, instance)

    def _as_shown(self, instances: Iterable[Instance]) -> list[Instance]:
        return list(map(_under_own_names, instances))

    def _refuse_unanswerable(self, name: str, task: Task, instances: Sequence[Instance]) -> None:
        if self._settings.hops is not None or any(one.variant_of for one in instances):
            raise UserError(
                "encoder=original is fixed text, which cannot be cut or renumbered; set hops=null "
                "and variants=null, or choose other encoders."
            )
        super()._refuse_unanswerable(name, task, instances)

    def _context(self, task: Task, instance: Instance, decoding: str, is_part: bool) -> str:
        instruction = kind_of(task).instruction(self._wording, decoding)
        if sides := _sides_of(instance):
            return f"{instruction}\nWrite each pair as ({sides[0]}, {sides[1]}), by their numbers."
        return instruction

    def _scenes(self, source: Source, instances: Sequence[Instance]) -> Iterator[str]:
        for line in (instance.line for instance in instances):
            if line is None or line.original is None:
                raise UserError(
                    f"encoder=original needs a question's own text, and "
                    f"{line.place if line else source.name} has none; use experiment=nlgraph, or "
                    "give each line of data=questions the field original."
                )
            yield line.original


def _under_own_names(instance: Instance) -> Instance:
    """The question's own text names the nodes, so the answer line must too."""
    if not hides_names(instance.graph):
        return instance
    graph = copy(instance.graph)
    del graph.hides_names
    return replace(instance, graph=graph)


def _sides_of(instance: Instance) -> tuple[str, str] | None:
    return instance.line.sides if instance.line else None


def _with_node_names(reply: str, sides: tuple[str, str]) -> str:
    """Both sides count from 0, so "(0, 1)" and "applicant 0: job 1" become "(A0, J1)"."""
    first, second = (rf"{re.escape(side)} ?(\d+)" for side in sides)
    left, right = (side[0].upper() for side in sides)
    between = r" ?(?:[,:\u2192]|->?) ?"
    for pair, ends in [
        (rf"\( ?{second}{between}{first} ?\)", (2, 1)),
        (rf"\(?{first}{between}{second}\)?", (1, 2)),
        (r"[(\[] ?(\d+) ?, ?(\d+) ?[)\]]", (1, 2)),
        (r"\b(\d+) ?(?:\u2192|->?) ?(\d+)\b", (1, 2)),
    ]:
        named = rf"({left}\g<{ends[0]}>, {right}\g<{ends[1]}>)"
        reply = re.sub(pair, named, reply, flags=re.IGNORECASE)
    return reply
