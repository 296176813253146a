"""The answers to an encoder's prompts: grading a model's, and writing a right one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import cast

from torch_geometric.data import Data

from graphllm.data.graphs import as_shown, per_graph
from graphllm.encoders.base import Encoder
from graphllm.encoders.formats.base import Format
from graphllm.encoders.formats.text import REWRITE_FORMATS, can_hold
from graphllm.encoders.plain import graph_text, named_graph
from graphllm.encoders.wording import Wording
from graphllm.llm.base import Reply
from graphllm.tasks.base import Answer, Task, kind_of
from graphllm.tasks.grading import Grade, Reading, grade_reading, read_reply
from graphllm.tasks.instance import Instance
from graphllm.tasks.kinds import Choice


@dataclass(frozen=True)
class Answers:
    """`format` is that of the graph in the prompts, if a rewrite can be compared with it."""

    encoder: Encoder
    wording: Wording
    format: Format | None

    def grade(self, reply: Reply, task: Task, instance: Instance) -> Grade:
        return grade_reading(self.read(reply, task, instance), task, instance)

    def read(self, reply: Reply, task: Task, instance: Instance) -> Reading:
        if reply.text is None:
            return Reading(None)
        if reply.scores is not None:
            return Reading(self.choices(instance)[reply.text])
        return read_reply(
            reply.text,
            task,
            instance,
            names=self.options(task, instance),
            graph_text=self.graph_text(instance),
            cut=reply.finish_reason == "length",
        )

    def options(self, task: Task, instance: Instance) -> Sequence[str] | None:
        """The words that an answer is made of: class names, or node names."""
        return self.node_names(instance) if kind_of(task).names_nodes else instance.options

    def choices(self, instance: Instance) -> dict[str, Answer]:
        """The text of each option to score, and the answer that it stands for."""
        return instance.kind.choices(instance.options or (), self.wording)

    def graph_text(self, instance: Instance) -> str | None:
        return graph_text(instance.graph, self.format) if self.format else None

    def lead(self, instance: Instance) -> str:
        """An answer's line up to its value."""
        if instance.options is None or isinstance(instance.kind, Choice):
            return self.wording("answer.lead")
        names = self.node_names(instance)
        return self.wording("answer.option.lead", node=",".join(names[v] for v in instance.query))

    def solution(self, task: Task, instance: Instance, rewrite: Format | None = None) -> str:
        """A right reply. With `rewrite`, it first puts the graph in that format."""
        kind, wording = kind_of(task), self.wording
        if kind.rewrites_graph:
            format = instance.target or rewrite or self.other_formats(instance)[0]
            return self._block(instance, cast(Format, format))
        value = kind.write(instance.gold, self.options(task, instance) or (), wording)
        answer = f"{self.lead(instance)}{value}{wording.optional('answer.end')}"
        if rewrite is None:
            return answer
        return wording("rewrite.trace", block=self._block(instance, rewrite), answer=answer)

    def other_formats(self, instance: Instance) -> list[Format]:
        """The formats, apart from the prompt's, that the graph could be rewritten in."""
        graph = named_graph(instance.graph)
        others = [f for f in REWRITE_FORMATS if f != self.format and can_hold(graph, f)]
        return others or ["graphml"]

    def _block(self, instance: Instance, format: Format) -> str:
        return self.wording("rewrite.block", graph=graph_text(instance.graph, format))

    def node_names(self, instance: Instance) -> list[str]:
        return (
            self._names_of_shared(instance.graph)
            if instance.shares_graph
            else self._names(instance.graph)
        )

    def _names(self, graph: Data) -> list[str]:
        return self.encoder.name_nodes(as_shown(graph), self.wording)

    @cached_property
    def _names_of_shared(self) -> Callable[[Data], list[str]]:
        return per_graph(self._names)
