"""GraphText as an arm, and its pseudo-label alone as a control."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from typing import Self

import numpy as np
import torch
from pydantic import Field, NonNegativeInt, PositiveInt, model_validator
from scipy.cluster.vq import kmeans
from torch import Tensor
from torch.nn.functional import normalize

from graphllm.core.errors import UserError
from graphllm.core.presets import Configured
from graphllm.data.sampling import SampledSource
from graphllm.encoders.wording import Wording
from graphllm.llm.base import Reply, Request
from graphllm.methods.base import ArmInputs, Baseline
from graphllm.methods.baselines.base import NodeMethod, class_names, source_of
from graphllm.methods.baselines.graphtext.propagation import Propagation
from graphllm.methods.baselines.graphtext.relations import RELATION
from graphllm.methods.baselines.graphtext.tree import ATTRIBUTE, TreeWriter, class_letters
from graphllm.methods.baselines.resources import Origin, first_origin, kind_of
from graphllm.methods.baselines.views import sample_view, training_nodes, whole_graph
from graphllm.methods.solver import PromptSolver
from graphllm.tasks.base import Task
from graphllm.tasks.grading import Reading, read_reply
from graphllm.tasks.instance import Instance
from graphllm.tasks.replies.reasoning import after_thinking
from graphllm.tasks.workload import Workload

_LETTER = r"[\s*\[('\"]*+([A-Z]+)(?=[ *\])'\"]*+(?:[<:.,\n(]|\Z))"


class TreeShape(Configured):
    """The branches and leaves of the syntax tree."""

    attributes: tuple[str, ...] = Field(min_length=1)
    relations: tuple[str, ...] = Field(min_length=1)

    @model_validator(mode="after")
    def _check(self) -> Self:
        for names, pattern, known in [
            (self.attributes, ATTRIBUTE, "choice, text, and aKy_t or aKx_t with K from 0 to 4"),
            (self.relations, RELATION, "ppr, spd0 to spd3, and a0x_sim to a4x_sim"),
        ]:
            if unknown := [name for name in names if not pattern.fullmatch(name)]:
                raise UserError(f"GraphText's tree has no part {unknown[0]}; choose from {known}.")
        return self

    @property
    def needs_features(self) -> bool:
        return any("x_" in name for name in self.attributes + self.relations)


class GraphText(NodeMethod, PromptSolver):
    """Shows a node as a tree of propagated labels, after a solved example for each class.

    Attributes:
        trees: by data set, with "default" for the others.
        list_size: the most nodes in a leaf.
        demonstrations: show examples for this many classes, the first. Default: for all.
    """

    trees: dict[str, TreeShape]
    list_size: PositiveInt = 5
    demonstrations: NonNegativeInt | None = None

    def check_workload(self, workload: Workload) -> None:
        super().check_workload(workload)
        source = source_of(workload)
        self._origin(source)
        if "text" in self._shape(source).attributes and source.node_texts is None:
            raise UserError("GraphText's attribute text needs node text; give data.text=FILE.")

    def describe_given(self, workload: Workload, task: str) -> ArmInputs:
        source = source_of(workload)
        origin = self._origin(source)
        inputs = [kind_of(source, origin)] if origin else []
        inputs += ["text"] * ("text" in self._shape(source).attributes)
        return replace(
            super().describe_given(workload, task), inputs=", ".join(sorted({*inputs})) or "none"
        )

    @property
    def wording(self) -> Wording:
        return self._resources.wording

    def writer(self, workload: Workload, task: str, decoding: str) -> Callable[[Instance], Request]:
        ids = (instance.id for instance in workload.instances[task])
        requests = dict(zip(ids, self._requests(workload, task, decoding), strict=True))
        return lambda instance: requests[instance.id]

    def _requests(self, workload: Workload, task: str, decoding: str) -> Iterator[Request]:
        source, wording = source_of(workload), self._resources.wording
        features, num_classes = self._features(source), len(source.class_names)
        whole = Propagation(whole_graph(source, training_nodes(source)), num_classes, features)
        writer = self._tree_writer(source, whole)
        options = ", ".join(map("{}: {}".format, writer.letters, source.class_names))

        shared = [wording("graphtext.role", options=options)]
        if examples := list(self._examples(source, whole, writer, features)):
            shared += [wording("graphtext.examples"), *examples, wording("graphtext.transition")]
        for view in self._views(workload, task):
            graph = whole if self.context == "graph" else Propagation(view, num_classes, features)
            for centre in view.targets.tolist():
                query = wording(
                    "graphtext.query", tree=writer.write(graph, centre), options=options
                )
                messages = [{"role": "user", "content": "\n\n".join([*shared, query])}]
                if decoding == "score":
                    lead = {"role": "assistant", "content": wording("graphtext.lead")}
                    yield Request([*messages, lead], tuple(writer.letters))
                else:
                    yield Request(messages)

    def read(self, reply: Reply, task: Task, instance: Instance) -> Reading:
        """The letter after the last `<answer>`, or a bare one; failing that, a class by name."""
        options, text = instance.options or (), after_thinking(reply.text or "")
        by_letter = dict(zip(class_letters(len(options)), options, strict=True))
        cut = reply.finish_reason == "length"
        match = re.match(_LETTER, text.rpartition("<answer>")[2] + "?" * cut)
        if match and match[1] in by_letter:
            return Reading(by_letter[match[1]])
        return read_reply(text, task, instance, cut=cut)

    def answer_line(self, task: Task) -> str:
        return "<answer>letter</answer>"

    def node_names(self, instance: Instance) -> list[str]:
        return instance.graph.node_names

    def _examples(
        self, source: SampledSource, whole: Propagation, writer: TreeWriter, features: Tensor | None
    ) -> Iterator[str]:
        """For each class, its training node of the highest degree."""
        degree = torch.from_numpy(np.diff(whole.view.adjacency.indptr))
        for index, letter in enumerate(writer.letters[: self.demonstrations]):
            members = (whole.view.labels == index).nonzero().view(-1)
            if len(members) == 0:
                continue
            graph, centre = whole, int(members[degree[members].argmax()])
            if self.context == "sample":
                view = sample_view(source, source.example_around(centre, max(source.sizes)))
                graph, centre = Propagation(view, len(writer.letters), features), int(view.targets)
            yield writer.wording(
                "graphtext.example", tree=writer.write(graph, centre), answer=letter
            )

    def _tree_writer(self, source: SampledSource, whole: Propagation) -> TreeWriter:
        shape, num_classes = self._shape(source), len(source.class_names)

        @cache
        def centroids(steps: int) -> np.ndarray:
            return kmeans(whole.features(steps), num_classes, seed=0)[0]

        return TreeWriter(
            shape.attributes,
            shape.relations,
            self.list_size,
            class_letters(num_classes),
            self._resources.wording,
            centroids,
            source.node_texts,
        )

    def _shape(self, source: SampledSource) -> TreeShape:
        if shape := self.trees.get(source.name) or self.trees.get("default"):
            return shape
        raise UserError(f"GraphText has no tree for {source.name}; add trees.default.")

    def _origin(self, source: SampledSource) -> Origin | None:
        if not self._shape(source).needs_features:
            return None
        return first_origin(source, ("file", "own", "text"), "GraphText")

    def _features(self, source: SampledSource) -> Tensor | None:
        if (origin := self._origin(source)) is None:
            return None
        values, kind = self._resources.vectors(source, origin)
        return normalize(values, p=1) if kind == "bow" else values


class PseudoLabel(NodeMethod, Baseline):
    """The target's own `aKy_t`, which GraphText's prompt shows: the answer with no model."""

    steps: PositiveInt

    def predict(self, workload: Workload, task: str) -> list[str | None]:
        source = source_of(workload)
        classes = [
            Propagation(view, len(source.class_names)).pseudo_labels(self.steps)[view.targets]
            for view in self._views(workload, task)
        ]
        return class_names(source, torch.cat(classes))
