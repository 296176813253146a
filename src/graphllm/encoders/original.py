"""`encoder=original`: the text that a given question came with."""

from __future__ import annotations

from collections.abc import Set
from typing import TYPE_CHECKING, ClassVar

from graphllm.core.aspects import Aspect
from graphllm.core.errors import UserError
from graphllm.encoders.base import Encoder
from graphllm.encoders.wording import Wording

if TYPE_CHECKING:
    from torch_geometric.data import Data


class OriginalText(Encoder):
    """That text holds both the graph and the question, so `methods.original` builds the prompt."""

    shows: ClassVar[Set[Aspect]] = frozenset(["direction", "order", "weights"])

    def write(self, graph: Data, wording: Wording) -> str:
        raise UserError(
            "encoder=original repeats a benchmark's own text, and cannot write a graph; use it "
            "with experiment=nlgraph, or choose another encoder."
        )
