"""What the node classifiers share: their context, their checks, and saving what they learn."""

import logging
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any, ClassVar, Self

import torch
from pydantic import PrivateAttr
from torch import Tensor

from graphllm.core.errors import UserError
from graphllm.core.presets import Configured
from graphllm.data.sampling import NO_CLASS, SampledSource
from graphllm.hashing import digest
from graphllm.methods.base import Arm, ArmInputs, Baseline, mean_visible
from graphllm.methods.baselines.naming import only_class_named
from graphllm.methods.baselines.resources import Origin, Resources, Vectors, first_origin, kind_of
from graphllm.methods.baselines.store import tensor_digest
from graphllm.methods.baselines.views import Context, View, training_nodes, views_of
from graphllm.tasks.base import Task
from graphllm.tasks.node_class import NodeClass
from graphllm.tasks.workload import Workload

log = logging.getLogger(__name__)

Weights = dict[str, Tensor]
Outputs = Tensor | list[str]


class NodeMethod(Arm, Configured):
    """A method for `task=node_class`.

    Attributes:
        context: "sample" sees what the prompts see. "graph" sees the whole graph, and the classes
            of the training split alone.
    """

    context: Context = "sample"
    _resources: Resources = PrivateAttr()

    def using(self, resources: Resources) -> Self:
        bound = self.model_copy()
        bound._resources = resources
        return bound

    def applies_to(self, task: Task) -> bool:
        return isinstance(task, NodeClass)

    def check_workload(self, workload: Workload) -> None:
        source, name = source_of(workload), type(self).__name__
        if not source.mask("train").any():
            raise UserError(f"{name} needs a training split, and {source.name} has none; add one.")
        if source.split == "train":
            raise UserError(
                f"{name} may use the training split's classes, so it cannot be tested on them; "
                "use data.split=val or test."
            )

    def describe_given(self, workload: Workload, task: str) -> ArmInputs:
        """That of a method which reads the visible classes, and learns nothing."""
        if self.context == "graph":
            return ArmInputs("graph", shown_labels=len(training_nodes(source_of(workload))))
        return ArmInputs("sample", shown_labels=mean_visible(workload.instances[task]))

    def _views(self, workload: Workload, task: str) -> Iterator[View]:
        return views_of(source_of(workload), workload.instances[task], self.context)


class TrainedBaseline(NodeMethod, Baseline):
    """Trains on the whole graph with the training split's classes, under either context.

    There is no early stopping, so the classes of the other splits are never read.
    """

    # Where its node vectors come from, in order of preference.
    origins: ClassVar[tuple[Origin, ...]]

    @abstractmethod
    def fit(self, source: SampledSource) -> Weights:
        """Train. Torch's generator has been seeded."""

    @abstractmethod
    def classify(self, weights: Weights, source: SampledSource, views: Iterator[View]) -> Outputs:
        """For each of the views' targets its class or `NO_CLASS`, or else a model's reply."""

    def training_order(self, source: SampledSource) -> Tensor:
        """The nodes that it learns from, as often and in the order that it does."""
        return training_nodes(source)

    def learns_from(self, source: SampledSource) -> Any:
        """As JSON, whatever changes its weights besides its settings, the seed and the data."""
        return None

    def check_workload(self, workload: Workload) -> None:
        super().check_workload(workload)
        self._origin(source_of(workload))

    def describe_given(self, workload: Workload, task: str) -> ArmInputs:
        source = source_of(workload)
        labels = len(self.training_order(source).unique())
        return ArmInputs(self.context, 0, labels, kind_of(source, self._origin(source)))

    def predict(self, workload: Workload, task: str) -> Sequence[str | None]:
        source, outputs = source_of(workload), self._outputs(workload, task)
        if not isinstance(outputs, Tensor):
            outputs = torch.tensor([only_class_named(text, source.class_names) for text in outputs])
        return class_names(source, outputs)

    def written_replies(self, workload: Workload, task: str) -> Sequence[str] | None:
        outputs = self._outputs(workload, task)
        return None if isinstance(outputs, Tensor) else outputs

    def _outputs(self, workload: Workload, task: str) -> Outputs:
        source, store = source_of(workload), self._resources.store
        name, key = type(self).__name__.lower(), self._weights_key(source)

        def fit() -> Weights:
            if not self._resources.may_train:
                raise UserError(
                    "no saved weights fit this device and these settings; name it in the command "
                    "to train it again."
                )
            log.info(f"Training {name}; its weights go to {store.path(name, key) or 'memory'}.")
            with torch.random.fork_rng(devices=range(torch.cuda.device_count())):
                torch.manual_seed(self._resources.seed)
                weights = {part: value.cpu() for part, value in self.fit(source).items()}
            _refuse_divergence(name, *weights.values())
            return weights

        def classify() -> Outputs:
            weights = store.get_or_make(name, key, fit)
            with torch.no_grad():
                outputs = self.classify(weights, source, self._views(workload, task))
            return outputs.cpu() if isinstance(outputs, Tensor) else outputs

        asked = [instance.id for instance in workload.instances[task]]
        predictions_key = digest(key, self.context, self._decides_by(), asked)
        return store.get_or_make("predictions", predictions_key, classify)

    def _decides_by(self) -> Any:
        """As JSON, whatever changes its predictions but not its weights."""
        return None

    def _origin(self, source: SampledSource) -> Origin:
        return first_origin(source, self.origins, type(self).__name__)

    def _vectors(self, source: SampledSource) -> Vectors:
        return self._resources.vectors(source, self._origin(source))

    def _weights_key(self, source: SampledSource) -> str:
        nodes, vectors = training_nodes(source), self._vectors(source)
        data = (source.graph.edge_index, vectors.values, nodes, source.graph.y[nodes])
        return digest(
            f"{type(self).__module__}.{type(self).__name__}",
            self.model_dump(mode="json", exclude={"context"}),
            (self._resources.seed, source.class_names, vectors.kind, self.learns_from(source)),
            [tensor_digest(tensor) for tensor in data],
        )


def source_of(workload: Workload) -> SampledSource:
    if not isinstance(workload.source, SampledSource):
        raise UserError(
            f"These baselines need the graph that samples are drawn from, and "
            f"{workload.source.name} has none; use data=cora, or baseline=majority."
        )
    return workload.source


def class_names(source: SampledSource, classes: Tensor) -> list[str | None]:
    return [None if index == NO_CLASS else source.class_names[index] for index in classes.tolist()]


def top_class(method: str, logits: Tensor) -> Tensor:
    """[K] the largest of [K, C] logits. That of NaNs would be class 0, and pass for a result."""
    _refuse_divergence(method, logits)
    return logits.argmax(1)


def _refuse_divergence(method: str, *tensors: Tensor) -> None:
    if not all(tensor.isfinite().all() for tensor in tensors):
        raise UserError(f"The training of {method} diverged; lower its learning_rate.")


def best_class(scores: Tensor) -> Tensor:
    """[K] the first largest of [K, C] scores, or `NO_CLASS` where they are all 0."""
    return scores.argmax(1).masked_fill(~scores.any(1), NO_CLASS)
