"""The instances of a run, and held-out ones for examples and controls."""

import logging
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import replace
from itertools import count, zip_longest
from statistics import fmean
from typing import Self

from torch_geometric.data import Data

from graphllm.data.graphs import (
    check_weights,
    indices_of,
    without_weights,
    written_edges,
    written_weights,
)
from graphllm.data.settings import Split
from graphllm.data.source import Sample, Skip, Source
from graphllm.errors import UserError
from graphllm.hashing import digest, seeded
from graphllm.limits import check_questions
from graphllm.tasks.base import Question, Task, check_task, kind_of
from graphllm.tasks.instance import Instance
from graphllm.tasks.variants import variant

log = logging.getLogger(__name__)

_ID_LENGTH = 16
_SMALLEST_EXAMPLE = 5
_HELD_OUT_DRAWS = 200
# The work that a control may spend beyond the run's own, as nodes x (nodes + edges) over all its
# graphs. It pays for all of those draws on graphs of a few dozen nodes, and for none on large ones.
_HELD_OUT_WORK = 5_000_000
# The most nodes and edges in all the graphs that examples are chosen from.
_EXAMPLES_SIZE = 10_000_000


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
        self.source = source
        self.tasks = tasks
        check_questions(source.graph_count(), source.nodes_and_edges(), len(tasks), limit, variants)
        if any(_needs_weights(one) and not one.weights_are_optional for one in tasks.values()):
            source.check_weights()
        self.draws = list(source.draw(source.split, source.sizes, source.per_size))
        # Only now is the size of sampled and of whole graphs known.
        self._samples = [draw for draw in self.draws if isinstance(draw, Sample)]
        total_size = sum(_size_of(sample.graph) for sample in self._samples)
        check_questions(len(self._samples), total_size, len(tasks), limit, variants)
        self._unweighted: dict[int, Data] = {}
        self.instances: dict[str, list[Instance]] = {}
        self._evaluated = self.instances  # a shard keeps those of the whole run here
        self.skipped: dict[str, Counter[str]] = {}
        self._examples: dict[str, list[Instance]] = {}
        self._other_draws: dict[tuple, list[Sample | Skip]] = {}
        for task in tasks:
            posed = [self._about(task, query)] if query else list(self._pose(task, self.draws))
            instances = [item for item in posed if isinstance(item, Instance)]
            self.skipped[task] = Counter(item.reason for item in posed if isinstance(item, Skip))
            if not instances:
                raise UserError(
                    f"No graph gives a {task} question ({', '.join(self.skipped[task])}); raise "
                    "data.sizes or data.per_size, or loosen that setting."
                )
            kept = instances if limit is None else _subset(instances, limit)
            numbers = range(1, (variants or 0) + 1)
            self.instances[task] = kept + [variant(one, n) for one in kept for n in numbers]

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

    def all_instances(self) -> list[Instance]:
        return [instance for instances in self.instances.values() for instance in instances]

    def held_out(self, task: str) -> list[Instance]:
        """Instances like the evaluated ones, from another split.

        They come from as many graphs as the run draws, or from more where graphs are small.
        """
        source = self.source
        work = self._per_round(lambda graph: graph.num_nodes * _size_of(graph))
        affordable = int(_HELD_OUT_WORK / work)
        per_size = max(source.per_size, min(_HELD_OUT_DRAWS // len(source.sizes), affordable))
        found = self._from_other_split(task, source.sizes, per_size)
        if not found:
            log.warning(f"No held-out graph gives another {task} question for a control to count.")
        return found

    def examples(
        self, task: str, shots: int, usable: Callable[[Instance], bool] | None = None
    ) -> list[Instance]:
        """Held-out instances of a size that is not evaluated, so none can share a graph."""
        if shots == 0:
            return []
        if task not in self._examples:
            sizes = self.source.sizes
            start = max(_SMALLEST_EXAMPLE, min(sizes) - 1)
            size = next(size for size in count(start) if size not in sizes)
            affordable = int(_EXAMPLES_SIZE / self._per_round(_size_of)) + shots
            draws = min(_HELD_OUT_DRAWS, affordable)
            instances = self._from_other_split(task, [size], draws)
            self._examples[task] = _in_turns(instances, lambda instance: str(instance.gold))
        found = list(filter(usable, self._examples[task]))
        if len(found) < shots:
            raise UserError(
                f"shots={shots}, but the held-out graphs give {len(found)} {task} examples; "
                f"lower shots or {self.source.more_examples}."
            )
        return found[:shots]

    def _per_round(self, cost: Callable[[Data], int]) -> float:
        """The cost of one graph of each family and size, going by those that the run drew."""
        cells = {(sample.family, sample.size) for sample in self._samples}
        return max(1, len(cells) * fmean(cost(sample.graph) for sample in self._samples))

    def _from_other_split(self, task: str, sizes: Sequence[int], per_size: int) -> list[Instance]:
        split: Split = "val" if self.source.split == "train" else "train"
        if (key := (*sizes, per_size)) not in self._other_draws:  # all tasks ask about the same
            self._other_draws[key] = list(self.source.draw(split, sizes, per_size))
        posed = self._pose(task, self._other_draws[key])
        # Where all samples are one whole graph, another split can ask the very same question.
        asked = {(id(item.graph), *sorted(item.query)) for item in self._evaluated[task]}
        found = (item for item in posed if isinstance(item, Instance))
        return [item for item in found if (id(item.graph), *sorted(item.query)) not in asked]

    def _pose(self, task: str, draws: Iterable[Sample | Skip]) -> Iterator[Instance | Skip]:
        posed: Counter[tuple[str | None, int]] = Counter()
        seen: set[str] = set()
        for sample in draws:
            if isinstance(sample, Skip):
                yield sample
                continue
            sample = self._as_task_sees(task, sample)
            cell = (sample.family, sample.size)
            stream = (task, self.source.name, self.source.seed, sample.split, *cell)
            # Cells start on different turns, so that odd counts do not all favour one answer.
            turn = posed[cell] + int(digest(*stream), 16) % 2
            rng = seeded(*stream, sample.index, *filter(None, [sample.repeat]))
            question = self.tasks[task].pose(sample, rng, turn)
            if isinstance(question, Skip):
                yield question
                continue
            posed[cell] += 1
            for one in question if isinstance(question, list) else [question]:
                instance = self._instance(task, sample, one)
                is_repeated = sample.repeat and instance.id in seen
                yield Skip("the same question again") if is_repeated else instance
                seen.add(instance.id)

    def _as_task_sees(self, task: str, sample: Sample) -> Sample:
        """The sample with checked weights if the task needs them, and otherwise with none."""
        graph = sample.graph
        if _needs_weights(self.tasks[task]):
            if "edge_weight" in graph or not self.tasks[task].weights_are_optional:
                check_weights(graph)
        elif "edge_weight" in graph:
            # Samples that share a graph still do: `_from_other_split` goes by that.
            if id(graph) not in self._unweighted:
                self._unweighted[id(graph)] = without_weights(graph)
            return replace(sample, graph=self._unweighted[id(graph)])
        return sample

    def _about(self, task: str, query: Sequence[str]) -> Instance | Skip:
        """The question about the named nodes of the first graph."""
        size = self.tasks[task].query_size
        if len(set(query)) != size or len(query) != size:
            raise UserError(f"{task} asks about {size} different nodes; mend the query.")
        if not self._samples:
            return Skip("no graph")
        sample = self._as_task_sees(task, self._samples[0])
        nodes = indices_of(sample.graph, query)
        return self._instance(task, sample, self.tasks[task].pose_about(sample, nodes))

    def _instance(self, task: str, sample: Sample, question: Question) -> Instance:
        draw = (self.source.name, sample.split, sample.family, sample.size, sample.index)
        content = [sample.graph.num_nodes, written_edges(sample.graph), sample.source_nodes]
        if (weights := written_weights(sample.graph)) is not None:
            content.append(weights)
        graph_id = digest(draw, content)[:_ID_LENGTH]
        extras = [question.target, question.params]
        # The gold stays out of the id, which methods can see.
        asked = (task, question.query, question.visible_classes, *filter(None, extras))
        gold = kind_of(self.tasks[task]).to_json(question.gold)
        return Instance(
            id=digest(graph_id, *asked)[:_ID_LENGTH],
            task=task,
            dataset=self.source.name,
            graph_id=graph_id,
            graph=sample.graph,
            size=sample.size,
            split=sample.split,
            family=sample.family,
            root=sample.root,
            source_nodes=sample.source_nodes,
            posed_by=self.tasks[task],
            **vars(question) | {"gold": gold, "params": question.params or None},
        )


def _needs_weights(task: Task) -> bool:
    return "weights" in task.needs


def _size_of(graph: Data) -> int:
    return graph.num_nodes + graph.edge_index.size(1) // (1 if graph.directed else 2)


def _subset(instances: list[Instance], limit: int) -> list[Instance]:
    """The first `limit` instances when every family, size and target gives one in turn."""
    in_turns = _in_turns(instances, lambda item: (item.family, item.size, item.target))
    chosen = {instance.id for instance in in_turns[:limit]}
    return [instance for instance in instances if instance.id in chosen]


def _in_turns(instances: list[Instance], key: Callable[[Instance], Hashable]) -> list[Instance]:
    """Reorder so that the groups of equal `key` take turns."""
    groups = defaultdict(list)
    for instance in instances:
        groups[key(instance)].append(instance)
    return [item for row in zip_longest(*groups.values()) for item in row if item is not None]
