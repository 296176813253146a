"""The graphs of a run: drawing them once, within the limits on size and work."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import count
from statistics import fmean

from torch_geometric.data import Data

from graphllm.core.limits import check_limit, check_questions
from graphllm.data.settings import Split
from graphllm.data.source import Sample, Skip, Source
from graphllm.tasks.base import Task
from graphllm.tasks.link import Link
from graphllm.tasks.structural import StructuralTask
from graphllm.tasks.suited import SuitedGraphs

_SMALLEST_EXAMPLE = 5
_HELD_OUT_DRAWS = 200
# The work that a control may spend beyond the run's own, as nodes x (nodes + edges) over all its
# graphs. It pays for all of those draws on graphs of a few dozen nodes, and for none on large ones.
_HELD_OUT_WORK = 5_000_000
# The most nodes and edges in all the graphs that examples are chosen from.
_EXAMPLES_SIZE = 10_000_000


class GraphSampler:
    """All tasks share a source's graphs, unless it suits them to each task or one draws pairs."""

    def __init__(self, source: Source, tasks: Mapping[str, Task]) -> None:
        self._source = source
        self._tasks = tasks
        self._drawn: dict[tuple, list[Sample | Skip]] = {}

    def check_limits(self, limit: int | None, variants: int | None) -> None:
        """Refuse what the settings show, then draw, and refuse what only the graphs show."""
        source, tasks = self._source, self._tasks
        check_questions(
            source.requested_graph_count(), source.nodes_and_edges(), len(tasks), limit, variants
        )
        for name in () if getattr(source, "whole", False) or not source.sizes else tasks:
            self._check_size(name, max(source.sizes), "use smaller graphs, as with data.sizes=[12]")
        weighted = (one for one in tasks.values() if "weights" in one.needs)
        if not all(one.weights_are_optional for one in weighted):
            source.check_weights()
        for name in tasks:
            graphs = [sample.graph for sample in self.samples(name)]
            own = (_size_of(one.graph) for one in self.samples(name) if not one.is_shared)
            check_questions(len(graphs), sum(own), len(tasks), limit, variants)
            largest = max((graph.num_nodes for graph in graphs), default=0)
            self._check_size(name, largest, "ask about samples: data.whole=false data.sizes=[12]")

    def evaluated(self, task: str) -> list[Sample | Skip]:
        return self._draw(task, self._source.split, self._source.sizes, self._source.per_size)

    def all_evaluated(self) -> list[Sample | Skip]:
        distinct = {id(draws): draws for draws in map(self.evaluated, self._tasks)}
        return [draw for draws in distinct.values() for draw in draws]

    def samples(self, task: str) -> list[Sample]:
        return [draw for draw in self.evaluated(task) if isinstance(draw, Sample)]

    def held_out(self, task: str, split: Split | None = None) -> list[Sample | Skip]:
        """As many graphs of another split as the run draws, or more where that costs little."""
        source = self._source
        work = self._cost_of_one_each(task, lambda graph: graph.num_nodes * _size_of(graph))
        affordable = 0 if self._largest_size(task) else int(_HELD_OUT_WORK / work)
        per_size = max(
            source.per_size, min(_HELD_OUT_DRAWS // (len(source.sizes) or 1), affordable)
        )
        return self._draw(task, split or self._other_split, source.sizes, per_size)

    def for_examples(self, task: str, shots: int) -> list[Sample | Skip]:
        """Graphs of another split and of a size that is not evaluated, so none can be asked too."""
        if not (sizes := self._source.sizes):
            return []
        start = max(_SMALLEST_EXAMPLE, min(sizes) - 1)
        size = next(size for size in count(start) if size not in sizes)
        self._check_size(task, size, "its examples need a size that is not in data.sizes")
        affordable = int(_EXAMPLES_SIZE / self._cost_of_one_each(task, _size_of)) + shots
        return self._draw(task, self._other_split, [size], min(_HELD_OUT_DRAWS, affordable))

    @property
    def _other_split(self) -> Split:
        return "val" if self._source.split == "train" else "train"

    def _draw(
        self, task: str, split: Split, sizes: Sequence[int], per_size: int
    ) -> list[Sample | Skip]:
        source, task_object = self._source, self._tasks[task]
        owner = task if isinstance(source, SuitedGraphs) or isinstance(task_object, Link) else None
        if (key := (owner, split, *sizes, per_size)) not in self._drawn:
            if isinstance(task_object, Link):
                draw: Callable[..., Iterable[Sample | Skip]] = task_object.pairs_of(source).draw
            elif isinstance(source, SuitedGraphs):
                draw = source.for_task(task, task_object).draw
            else:
                draw = source.draw
            self._drawn[key] = list(draw(split, sizes, per_size))
        return self._drawn[key]

    def _cost_of_one_each(self, task: str, cost: Callable[[Data], int]) -> float:
        """The cost of one graph of each family and size, going by those that the run drew."""
        samples = self.samples(task)
        cells = {(sample.family, sample.size) for sample in samples}
        return max(1, len(cells) * fmean(cost(sample.graph) for sample in samples))

    def _largest_size(self, name: str) -> int | None:
        task = self._tasks[name]
        return task.largest_size if isinstance(task, StructuralTask) else None

    def _check_size(self, task: str, size: int, fix: str) -> None:
        if largest := self._largest_size(task):
            check_limit(size, largest, f"{task} is NP-hard, a graph has {{}} nodes", fix)


def _size_of(graph: Data) -> int:
    return graph.num_nodes + graph.edge_index.size(1) // (1 if graph.directed else 2)
