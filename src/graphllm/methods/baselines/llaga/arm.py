"""LLaGA as an arm: a projector that is trained through the run's model, or a released one."""

import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from math import ceil
from pathlib import Path
from typing import Any, ClassVar, Literal

import torch
from pydantic import PositiveFloat, PositiveInt
from torch import Tensor, nn
from torch.nn.functional import normalize
from tqdm import tqdm

from graphllm.core.errors import UserError
from graphllm.data.sampling import SampledSource
from graphllm.data.tensor_files import read_matrix
from graphllm.hashing import seeded
from graphllm.llm.local import LocalModel
from graphllm.methods.base import ArmInputs
from graphllm.methods.baselines.base import Outputs, TrainedBaseline, Weights, source_of
from graphllm.methods.baselines.llaga import templates
from graphllm.methods.baselines.llaga.frozen import FrozenReader
from graphllm.methods.baselines.llaga.projector import Kind, make_projector, read_released
from graphllm.methods.baselines.llaga.templates import DETAIL_SLOTS, OVERVIEW_HOPS, Layout
from graphllm.methods.baselines.resources import Origin
from graphllm.methods.baselines.store import tensor_digest
from graphllm.methods.baselines.views import View, training_nodes, whole_graph
from graphllm.tasks.workload import Workload

log = logging.getLogger(__name__)

_POSITIONS = "positions"
_WARMUP_SHARE = 0.03
_GRAPHS_AT_ONCE = 128


class LLaGA(TrainedBaseline):
    """A frozen language model reads projected node vectors, and names the class.

    Attributes:
        template: "ho", the hop overview, or "nd", the neighbourhood detail.
        rescale: give each projected vector the mean length of the token embeddings. Default: for
            a projector that is trained here.
        max_steps: stop here, even if the passes over the training nodes are not done.
        checkpoint: a released mm_projector.bin, to use in place of training.
        positions: with a released "nd" projector, the position matrix that it was trained with.
    """

    origins: ClassVar[tuple[Origin, ...]] = ("file", "text", "own")

    template: Literal["ho", "nd"] = "ho"
    projector: Kind = "linear"
    rescale: bool | None = None
    learning_rate: PositiveFloat = 1e-2
    batch_size: PositiveInt = 16
    passes: PositiveInt = 6
    max_steps: PositiveInt | None = None
    checkpoint: str | None = None
    positions: str | None = None

    def fetch_models(self) -> None:
        self._llm().prepare()

    def check_workload(self, workload: Workload) -> None:
        super().check_workload(workload)
        source, llm = source_of(workload), self._llm()
        if llm.chat.begins_by_reasoning and not self.checkpoint:
            raise UserError(
                f"LLaGA trains a model to name the class at once, and {llm.settings.label} begins "
                "each reply by thinking; use a model that does not, or leave llaga out."
            )
        slots = DETAIL_SLOTS if self.template == "nd" else OVERVIEW_HOPS + 1
        length = (
            self._reader(source).length(slots) + self._generates() * llm.settings.max_new_tokens
        )
        if llm.context_window and length > llm.context_window:
            raise UserError(
                f"LLaGA needs {length} tokens, and the context has {llm.context_window}; use "
                "template=ho, or lower llm.max_new_tokens."
            )
        # Vectors from text take the sentence encoder, which a preview must not load.
        if self.checkpoint and (self._resources.may_train or self._origin(source) != "text"):
            self._released(source)

    def describe_given(self, workload: Workload, task: str) -> ArmInputs:
        given = replace(super().describe_given(workload, task), decoding=self._decoding())
        return replace(given, training_labels=None) if self.checkpoint else given

    def predict(self, workload: Workload, task: str) -> Sequence[str | None]:
        if self.checkpoint:
            log.warning("A released projector may have been trained on this split's nodes.")
        try:
            return super().predict(workload, task)
        except torch.OutOfMemoryError:
            raise UserError(
                f"{self._llm().device} ran out of memory while LLaGA trained; lower "
                "baseline.llaga.batch_size, and rerun."
            ) from None

    def training_order(self, source: SampledSource) -> Tensor:
        nodes, rng = training_nodes(source).tolist(), seeded("llaga", self._resources.seed)
        passes = 0 if self.checkpoint else self.passes
        order = [node for _ in range(passes) for node in rng.sample(nodes, len(nodes))]
        limit = self.max_steps and self.max_steps * self.batch_size
        return torch.tensor(order[:limit], dtype=torch.long)

    def learns_from(self, source: SampledSource) -> Any:
        llm = self._llm()
        released = self._released(source).values() if self.checkpoint else ()
        prompt = llm.chat.render([{"role": "user", "content": self._question(source)}])
        basis = llm.describe(), prompt, [tensor_digest(tensor) for tensor in released]
        end = llm.chat.end_of_turn
        return basis if end == llm.chat.tokenizer.eos_token_id else (*basis, end)

    def fit(self, source: SampledSource) -> Weights:
        if self.checkpoint:
            return self._released(source)
        order, reader, features = (
            self.training_order(source),
            self._reader(source),
            self._inputs(source),
        )
        positions = {_POSITIONS: templates.laplacian_positions()} if self.template == "nd" else {}
        projector = self._new_projector(features)
        optimizer = torch.optim.AdamW(projector.parameters(), self.learning_rate, weight_decay=0)
        steps = ceil(len(order) / self.batch_size)
        schedule = _cosine_schedule(optimizer, steps)

        layouts = self._layouts(whole_graph(source, order), features, positions)
        progress = tqdm(source.graph.y[order].split(self.batch_size), "llaga", unit=" steps")
        for classes in progress:
            graphs = self._project(projector, list(islice(layouts, len(classes))), reader)
            loss = reader.loss(graphs, classes.tolist())
            if not loss.isfinite():
                raise UserError("LLaGA's loss is not finite; try llm.dtype=float32.")
            optimizer.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(projector.parameters(), 1.0)
            optimizer.step()
            schedule.step()
            progress.set_postfix(loss=f"{loss.item():.3f}", refresh=False)
        return projector.state_dict() | positions

    def classify(self, weights: Weights, source: SampledSource, views: Iterator[View]) -> Outputs:
        reader, features = self._reader(source), self._inputs(source)
        projector = self._new_projector(features)
        projector.load_state_dict({k: v for k, v in weights.items() if k != _POSITIONS})
        layouts = (one for view in views for one in self._layouts(view, features, weights))
        classes: list[int] = []
        replies: list[str] = []
        while batch := list(islice(layouts, _GRAPHS_AT_ONCE)):
            graphs = self._project(projector, batch, reader)
            if self._generates():
                rngs = (
                    seeded(self._resources.seed, tensor_digest(vectors)) for vectors, _ in batch
                )
                replies += reader.write(graphs, [rng.getrandbits(60) for rng in rngs])
            else:
                scores = reader.score(graphs)
                if not scores.isfinite().all():
                    raise UserError("LLaGA's scores are not finite; try llm.dtype=float32.")
                classes += scores.argmax(1).tolist()
        return replies if self._generates() else torch.tensor(classes)

    def _decides_by(self) -> Any:
        sampling = {"max_new_tokens", "temperature", "top_p", "top_k"}
        return self._llm().settings.model_dump(include=sampling) if self._generates() else None

    def _generates(self) -> bool:
        """A released projector generates by default, since it knows its own spellings alone."""
        decoding = self._llm().settings.decoding
        return decoding == "generate" or (decoding == "auto" and self.checkpoint is not None)

    def _decoding(self) -> str:
        return "generate" if self._generates() else "score"

    def _llm(self) -> LocalModel:
        llm = self._resources.backend()
        if not isinstance(llm, LocalModel):
            raise UserError(
                f"LLaGA feeds vectors into a model's hidden states, and {llm.settings.label} is "
                "behind an API; use a local model, or leave llaga out."
            )
        return llm

    def _question(self, source: SampledSource) -> str:
        wording, names = self._resources.wording, source.class_names
        options = wording("between_options").join(names)
        return wording("llaga.question", count=len(names), options=options)

    def _reader(self, source: SampledSource) -> FrozenReader:
        return FrozenReader(self._llm(), self._question(source), source.class_names)

    def _inputs(self, source: SampledSource) -> Tensor:
        values = self._vectors(source).values
        return normalize(values) if self._origin(source) == "own" else values

    def _layouts(self, view: View, features: Tensor, weights: Weights) -> Iterator[Layout]:
        if self.template == "ho":
            return templates.hop_overview(view, features)
        positions, seed = weights[_POSITIONS], self._resources.seed
        return (
            templates.neighborhood_detail(view, target, features, positions, seed)
            for target in view.targets.tolist()
        )

    def _shape(self, features: Tensor) -> tuple[Kind, int, int]:
        num_inputs = features.size(1) + DETAIL_SLOTS * (self.template == "nd")
        return self.projector, num_inputs, self._llm().hidden_size

    def _new_projector(self, features: Tensor) -> nn.Module:
        return make_projector(*self._shape(features)).to(self._llm().device)

    def _project(self, projector: Callable, layouts: list[Layout], reader: FrozenReader) -> Tensor:
        """[graphs, slots, width]. Padding is zeros, and stays in the sequence."""
        vectors, real = (
            torch.stack(part).to(self._llm().device) for part in zip(*layouts, strict=True)
        )
        projected = projector(vectors)
        if self.checkpoint is None if self.rescale is None else self.rescale:
            projected = normalize(projected, dim=-1) * reader.token_norm
        return projected * real[..., None]

    def _released(self, source: SampledSource) -> Weights:
        if self._origin(source) == "own":
            raise UserError(
                f"A released projector was not trained on {source.name}'s own features; give the "
                "vectors that it was trained on as data.features=FILE, or data.text=FILE."
            )
        path = Path(str(self.checkpoint)).expanduser()
        weights = read_released(path, *self._shape(self._inputs(source)))
        if self.template == "ho":
            return weights
        if self.positions is None:
            raise UserError(
                "A released nd projector needs the position matrix that it was trained with; set "
                "positions to its laplacian_2_10.pt."
            )
        matrix = read_matrix(Path(self.positions).expanduser(), "positions", DETAIL_SLOTS, "slot")
        if matrix.size(1) != DETAIL_SLOTS:
            raise UserError(f"positions={self.positions} is not square; give laplacian_2_10.pt.")
        return weights | {_POSITIONS: matrix}


def _cosine_schedule(optimizer: torch.optim.Optimizer, steps: int) -> Any:
    from transformers import get_cosine_schedule_with_warmup

    return get_cosine_schedule_with_warmup(optimizer, int(_WARMUP_SHARE * steps), steps)
