"""What a run lends to its baselines."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple, cast

import torch
from torch import Tensor

from graphllm.core.errors import UserError
from graphllm.data.sampling import SampledSource
from graphllm.encoders.wording import Wording
from graphllm.llm.base import Backend
from graphllm.methods.baselines.sentences import SentenceEncoder
from graphllm.methods.baselines.store import Store

# data.features, data.text, or the vectors that come with the data set.
Origin = Literal["file", "text", "own"]


class Vectors(NamedTuple):
    """[N, F] a vector for each node, and "text", "bow" or "features" for what they are."""

    values: Tensor
    kind: str


@dataclass(frozen=True)
class Resources:
    """`backend` makes the run's model, which only some baselines need."""

    seed: int
    device: torch.device
    wording: Wording
    store: Store
    text_encoder: str
    backend: Callable[[], Backend]
    may_train: bool = True

    @cached_property
    def embed(self) -> SentenceEncoder:
        return SentenceEncoder(self.text_encoder, self.store, self.device)

    def vectors(self, source: SampledSource, origin: Origin) -> Vectors:
        if origin == "text":
            return Vectors(self.embed(source.node_texts or ()), "text")
        values = cast(Tensor, source.file_features if origin == "file" else source.graph.x)
        return Vectors(values, kind_of(source, origin))


def first_origin(source: SampledSource, preferred: tuple[Origin, ...], method: str) -> Origin:
    """The first of the `preferred` origins that the data has."""
    present = {
        "file": source.file_features is not None,
        "text": source.node_texts is not None,
        "own": "x" in source.graph,
    }
    origin = next((origin for origin in preferred if present[origin]), None)
    if origin is None:
        raise UserError(
            f"{method} needs node features or text, and {source.name} has none; give "
            "data.text=FILE or data.features=FILE, or use data=cora."
        )
    return origin


def kind_of(source: SampledSource, origin: Origin) -> str:
    return {"file": "features", "text": "text", "own": source.feature_kind}[origin]
