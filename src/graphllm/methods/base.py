"""What every arm has, and the arm that answers by itself. For the other kind, see `Solver`."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from graphllm.core.presets import Configured
from graphllm.encoders.scene import within
from graphllm.tasks.base import Answer, Task
from graphllm.tasks.instance import Instance
from graphllm.tasks.workload import Workload


@dataclass(frozen=True)
class ArmInputs:
    """What an arm has to go on when it classifies a node.

    Attributes:
        structure: the part of the graph that it sees.
        shown_labels: the mean number of other nodes whose class it sees with an instance.
        training_labels: the number of nodes whose class it learned from beforehand, if known.
        inputs: "text", "bow", "features" or "none".
        decoding: for a baseline that runs a language model by itself, how it reads the answer.
    """

    structure: str
    shown_labels: float = 0
    training_labels: int | None = 0
    inputs: str = "none"
    decoding: str | None = None


class Arm:
    """What every arm can be asked before it runs."""

    def applies_to(self, task: Task) -> bool:
        return True

    def instances(self, workload: Workload, task: str) -> list[Instance]:
        """Those of the task's instances that it answers."""
        return workload.instances[task]

    def check_workload(self, workload: Workload) -> None:
        """Refuse what cannot work. A run checks all its arms before any of them trains."""

    def fetch_models(self) -> None:
        """Fetch whatever it would otherwise download, apart from the run's model and data."""

    def describe_given(self, workload: Workload, task: str) -> ArmInputs | None:
        return None


class Baseline(Arm, Configured):
    """Subclass it and name the class as `_target_` in a file of conf/baseline/."""

    @abstractmethod
    def predict(self, workload: Workload, task: str) -> Sequence[Answer | None]:
        """An answer for each of the task's instances. None abstains, and counts as wrong."""

    def written_replies(self, workload: Workload, task: str) -> Sequence[str] | None:
        """The texts that the answers were read from, if a model wrote any."""
        return None


def mean_visible(instances: Sequence[Instance], hops: int | None = None) -> float:
    """How many classes a sample shows, or shows within `hops` of its target."""

    def count(instance: Instance) -> int:
        classes = instance.visible_classes or []
        near = range(len(classes)) if hops is None else within(instance.graph, instance.query, hops)
        return sum(classes[node] is not None for node in near)

    return fmean(map(count, instances))
