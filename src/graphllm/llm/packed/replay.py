"""Decoding through CUDA graphs, since Python takes longer to launch a step than a GPU to run it."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
import torch
from torch import Tensor

from graphllm.llm.drafts import MOST_DRAFTED, REPLAYED_TOKENS
from graphllm.llm.packed.model import PackedModel
from graphllm.llm.packed.step import Span, Step, pack

_ROWS_BETWEEN_GRAPHS = 32


class ReplayedModel:
    """As `PackedModel`, but replays each step of single tokens, with drafts of one length.

    A graph is recorded for a few numbers of rows. Filler rows, which write to `spare_slot`, make
    up the difference.
    """

    def __init__(self, model: PackedModel, most_rows: int, longest: int, spare_slot: int) -> None:
        self._model = model
        self._spare_slot = spare_slot
        self._most_rows = _rounded_up(most_rows)
        size = self._most_rows * (len(pack([self._filler(1 + MOST_DRAFTED)])) + longest)
        self._input = torch.empty(size, dtype=torch.int32, device=model.device)
        self._logits: Tensor | None = None
        self._graphs: dict[tuple[int, int], torch.cuda.CUDAGraph] = {}
        self._memory = torch.cuda.graph_pool_handle()
        self._stream = torch.cuda.Stream(model.device)
        self._can_record = True

    def __call__(self, spans: Sequence[Span]) -> Tensor:
        """The result is valid until the next call."""
        rows, width = shape = _rounded_up(len(spans)), len(spans[0].tokens)
        is_even = all(span.is_decoding and len(span.tokens) == width for span in spans)
        if not (self._can_record and is_even and (width == 1 or rows * width <= REPLAYED_TOKENS)):
            return self._model(spans)
        filled = [*spans, *[self._filler(width)] * (rows - len(spans))]
        packed = torch.from_numpy(pack(filled))
        self._input[: len(packed)] = packed
        with torch.cuda.device(self._model.device):
            if shape not in self._graphs and not self._record(filled):
                self._can_record = False
                return self._model(spans)
            self._graphs[shape].replay()
        assert self._logits is not None
        return self._logits[: len(spans) * width]

    def _filler(self, width: int) -> Span:
        return Span.with_draft(0, [0] * (width - 1), np.full(width, self._spare_slot, np.int32))

    def _record(self, spans: list[Span]) -> bool:
        """False for a model that reads a value back during a step, as some expert routers do."""
        torch.cuda.synchronize()
        # This first run also compiles kernels and sets up the stream, which a recording may not.
        with torch.cuda.stream(self._stream), _noting_waits() as waits:
            logits = self._model.run(Step(spans, self._input))
        torch.cuda.synchronize()
        if waits:
            return False
        if self._logits is None:
            self._logits = logits.new_empty(max(self._most_rows, REPLAYED_TOKENS), logits.size(1))
        graph = self._graphs[len(spans), len(spans[0].tokens)] = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph, self._memory, self._stream):
            self._logits[: len(logits)] = self._model.run(Step(spans, self._input))
        return True


@contextmanager
def _noting_waits() -> Iterator[list[warnings.WarningMessage]]:
    """A list that gains an entry each time the host waits for the GPU."""
    with warnings.catch_warnings(record=True, action="ignore") as waits:
        warnings.filterwarnings("always", "called a synchronizing")
        torch.cuda.set_sync_debug_mode("warn")
        try:
            yield waits
        finally:
            torch.cuda.set_sync_debug_mode("default")


def _rounded_up(rows: int) -> int:
    """A few rows take no longer than one: the time goes to reading the weights."""
    step = 8 if rows <= 8 else _ROWS_BETWEEN_GRAPHS
    return -(-rows // step) * step
