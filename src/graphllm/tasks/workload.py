"""The instances of a run, and held-out ones for examples and controls."""

import logging
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from copy import copy
from itertools import zip_longest
from typing import Self, TypeVar

from graphllm.core.errors import UserError
from graphllm.data.settings import Split
from graphllm.data.source import Sample, Skip, Source
from graphllm.tasks.base import Task, check_task
from graphllm.tasks.drawing import GraphSampler
from graphllm.tasks.given.drawing import LineSampler
from graphllm.tasks.given.posing import LineInstanceBuilder
from graphllm.tasks.given.source import Questions
from graphllm.tasks.instance import Instance
from graphllm.tasks.link import Link
from graphllm.tasks.posing import InstanceBuilder
from graphllm.tasks.same_graphs import on_other_graphs
from graphllm.tasks.variants import variant

log = logging.getLogger(__name__)

Item = TypeVar("Item")


class Workload:
    """Every task's questions on the graphs of one source; with `query`, one about those nodes.

    Attributes:
        instances: by task, with `variants` renumbered copies of each after them.
        skipped: by task, how many graphs gave no question, for each reason.
    """

    def __init__(
        self,
        source: Source,
        tasks: Mapping[str, Task],
        limit: int | None = None,
        variants: int | None = None,
        query: Sequence[str] = (),
    ) -> None:
        for one in tasks.values():
            check_task(one)
        if query:  # a link's sample grows around its query
            tasks = {
                n: one.about(query) if isinstance(one, Link) else one for n, one in tasks.items()
            }
        self.source = source
        self.tasks = tasks
        is_given = isinstance(source, Questions)
        self._builder = (LineInstanceBuilder if is_given else InstanceBuilder)(source, tasks)
        self._sampler = (LineSampler if is_given else GraphSampler)(source, tasks)
        # By task, all given questions, whatever the limit.
        self._given: dict[str, list[Instance]] = {}
        self._sampler.check_limits(limit, variants)
        self.instances: dict[str, list[Instance]] = {}
        self._evaluated = self.instances  # a shard keeps those of the whole run here
        self.skipped: dict[str, Counter[str]] = {}
        self._examples: dict[str, list[Instance]] = {}
        self._external_examples: tuple[Workload, Callable[[Instance], Instance]] | None = None
        for task in tasks:
            if query and not isinstance(tasks[task], Link):
                posed = [self._builder.pose_about(task, self._sampler.samples(task), query)]
            else:
                posed = list(self._builder.pose(task, self._sampler.evaluated(task)))
            instances = [item for item in posed if isinstance(item, Instance)]
            self.skipped[task] = Counter(item.reason for item in posed if isinstance(item, Skip))
            if not instances:
                raise UserError(
                    f"No graph gives a {task} question ({', '.join(self.skipped[task])}); raise "
                    "data.sizes or data.per_size, or loosen that setting."
                )
            if variants and instances[0].shares_graph:
                raise UserError(
                    "variants would copy the one graph that all questions share; set variants=null."
                )
            if is_given:
                self._given[task] = instances
            kept = instances if limit is None else _subset(instances, limit)
            numbers = range(1, (variants or 0) + 1)
            self.instances[task] = kept + [variant(one, n) for one in kept for n in numbers]

    @property
    def draws(self) -> list[Sample | Skip]:
        """The graphs that the questions were posed on, and the draws that gave none."""
        return self._sampler.all_evaluated()

    @property
    def rejected_answers(self) -> Mapping[str, Mapping[str, str]]:
        """By task and by the place of a given line, why the verifier rejects its answer."""
        return self._builder.rejected_answers

    def shard(self, index: int, count: int) -> Self:
        """Every `count`th instance of each task, with its variants."""
        part = copy(self)
        part.instances = {}
        for task, instances in self.instances.items():
            own = set([one.id for one in instances if not one.variant_of][index::count])
            part.instances[task] = [one for one in instances if (one.variant_of or one.id) in own]
        if not any(part.instances.values()):
            raise UserError(f"There are too few instances for {count} shards; lower shard.count.")
        return part

    def with_instances(self, instances: Sequence[Instance]) -> Self:
        """Other instances of the same tasks, whose prompts have the same examples."""
        other = copy(self)
        other.instances = {task: [] for task in self.tasks}
        for instance in instances:
            other.instances[instance.task].append(instance)
        return other

    def with_examples_of(
        self, workload: "Workload", change: Callable[[Instance], Instance]
    ) -> Self:
        """The same instances, with the examples of `workload`, each after `change`."""
        other = copy(self)
        other._external_examples = workload, change
        return other

    def posed_on(self, task: str, split: Split) -> list[Instance]:
        """Instances like the evaluated ones, from `split`. Their graphs may be evaluated too."""
        return self._unasked(task, self._sampler.held_out(task, split))

    def all_instances(self) -> list[Instance]:
        return [instance for instances in self.instances.values() for instance in instances]

    def held_out(self, task: str) -> list[Instance]:
        """Instances like the evaluated ones, from another split.

        Given questions that have no other split stand in for it themselves.
        """
        found = self._unasked(task, self._sampler.held_out(task)) or self._given.get(task, [])
        if not found:
            log.warning(f"No held-out graph gives another {task} question for a control to count.")
        return found

    def examples(
        self, task: str, shots: int, usable: Callable[[Instance], bool] | None = None
    ) -> list[Instance]:
        """Held-out instances, on graphs that no task of the run asks about."""
        if shots == 0:
            return []
        if self._external_examples:
            workload, change = self._external_examples
            return list(map(change, workload.examples(task, shots, usable)))
        if task not in self._examples:
            instances = self._unasked(task, self._sampler.for_examples(task, shots))
            evaluated = (draw for draw in self.draws if isinstance(draw, Sample))
            instances = on_other_graphs(instances, evaluated)
            # Given lines may also differ only in their nodes without an edge.
            asked = {one.cluster for one in self._given.get(task, ())}
            instances = [one for one in instances if one.cluster not in asked]
            self._examples[task] = round_robin(instances, lambda instance: str(instance.gold))
        found = list(filter(usable, self._examples[task]))
        if len(found) < shots:
            is_whole = getattr(self.source, "whole", False)
            fix = "set data.whole=false" if is_whole else self.source.more_examples
            if any(one.shares_graph for one in self.instances[task]):
                raise UserError(
                    "An example would repeat the one graph that is asked about; set shots=0."
                )
            raise UserError(
                f"shots={shots}, but the held-out graphs give {len(found)} {task} examples; "
                f"lower shots or {fix}."
            )
        return found[:shots]

    def _unasked(self, task: str, draws: list[Sample | Skip]) -> list[Instance]:
        posed = self._builder.pose(task, draws)
        # Where all samples are one whole graph, another split can ask the very same question.
        asked = {(id(item.graph), *sorted(item.query)) for item in self._evaluated[task]}
        found = (item for item in posed if isinstance(item, Instance))
        return [item for item in found if (id(item.graph), *sorted(item.query)) not in asked]


def _subset(instances: list[Instance], limit: int) -> list[Instance]:
    """The first `limit` instances when every family, size and target gives one in turn."""
    interleaved = round_robin(instances, lambda item: (item.family, item.size, item.target))
    chosen = {instance.id for instance in interleaved[:limit]}
    return [instance for instance in instances if instance.id in chosen]


def round_robin(items: Iterable[Item], key: Callable[[Item], Hashable]) -> list[Item]:
    """Reorder so that the groups of equal `key` take turns."""
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return [item for row in zip_longest(*groups.values()) for item in row if item is not None]
