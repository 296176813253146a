"""The graphs of a run whose questions are given: each task gets those of its own lines."""

from graphllm.core.limits import check_questions
from graphllm.data.settings import Split
from graphllm.data.source import Sample, Skip
from graphllm.hashing import seeded
from graphllm.tasks.drawing import GraphSampler
from graphllm.tasks.given.lines import errors_at
from graphllm.tasks.given.source import Questions

# The most lines of the other split whose golds are computed for a control or for examples.
_HELD_OUT_LINES = 200
_HELD_OUT_HARD_LINES = 20


class LineSampler(GraphSampler):
    _source: Questions

    def check_limits(self, limit: int | None, variants: int | None) -> None:
        lines = [line for line in self._source.evaluated if line.task in self._tasks]
        size = sum(len(line.nodes) + len(line.edges) for line in lines)
        check_questions(len(lines), size, 1, limit and limit * len(self._tasks), variants)
        for line in lines:
            with errors_at(line.place):
                size = self._source.shared_graph.num_nodes if line.is_shared else len(line.nodes)
                self._check_size(line.task, size, "ask about a smaller graph")

    def evaluated(self, task: str) -> list[Sample | Skip]:
        return self._of_lines(task, self._source.split)

    def held_out(self, task: str, split: Split | None = None) -> list[Sample | Skip]:
        if split is not None:
            return self._of_lines(task, split)
        most = _HELD_OUT_HARD_LINES if self._largest_size(task) else _HELD_OUT_LINES
        return self._of_lines(task, self._other_split, most)

    def for_examples(self, task: str, shots: int) -> list[Sample | Skip]:
        return self.held_out(task)

    def _of_lines(self, task: str, split: Split, most: int | None = None) -> list[Sample | Skip]:
        if (task, split) not in self._drawn:
            lines = [line for line in self._source.lines(split) if line.task == task]
            if most and len(lines) > most:
                # A file may be sorted by its answers or sizes, or take turns among them.
                lines = seeded("held out", self._source.seed).sample(lines, most)
            self._drawn[task, split] = list(self._source.samples(lines, split))
        return self._drawn[task, split]
