"""OFA as an arm: a supervised graph network over frozen sentence embeddings."""

from collections.abc import Iterator
from itertools import islice, zip_longest
from typing import Any, ClassVar, Self

import torch
from pydantic import Field, PositiveFloat, PositiveInt, model_validator
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, normalize, one_hot
from torch_geometric.data import Batch, Data
from tqdm import tqdm

from graphllm.core.errors import UserError, suggest
from graphllm.core.presets import Configured
from graphllm.data.sampling import SampledSource
from graphllm.hashing import seeded
from graphllm.methods.baselines.base import TrainedBaseline, Weights, source_of, top_class
from graphllm.methods.baselines.ofa.network import OFANetwork, Readout
from graphllm.methods.baselines.ofa.prompted_graph import prompted_graph
from graphllm.methods.baselines.resources import Origin, Vectors
from graphllm.methods.baselines.views import View, training_nodes, whole_graph
from graphllm.tasks.workload import Workload

_HALVE_RATE_EVERY = 15


class Recipe(Configured):
    """An epoch draws `draws_per_node` targets for each training node, and at most `max_draws`."""

    width: PositiveInt
    layers: PositiveInt
    readout: Readout
    dropout: float = Field(0, ge=0, lt=1)
    learning_rate: PositiveFloat
    batch_size: PositiveInt
    epochs: PositiveInt
    draws_per_node: PositiveInt
    max_draws: PositiveInt | None = None


class OFA(TrainedBaseline):
    """`recipe` names one of `recipes`. "auto" is "cpu" on a CPU, and else "maintainer"."""

    origins: ClassVar[tuple[Origin, ...]] = ("text", "file", "own")

    recipe: str = "auto"
    recipes: dict[str, Recipe]

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.recipe not in ("auto", *self.recipes):
            fix = suggest(self.recipe, ["auto", *self.recipes])
            raise UserError(f"OFA has no recipe '{self.recipe}'; {fix}")
        if self.recipe == "auto" and not {"cpu", "maintainer"} <= self.recipes.keys():
            raise UserError("OFA's recipe=auto needs the recipes cpu and maintainer; name one.")
        return self

    def fetch_models(self) -> None:
        self._resources.embed.prepare()

    def check_workload(self, workload: Workload) -> None:
        super().check_workload(workload)
        if self._resources.may_train:  # loads the sentence encoder, which a preview must not
            self._prompts(source_of(workload))

    def training_order(self, source: SampledSource) -> Tensor:
        recipe, nodes = self._recipe(), training_nodes(source).tolist()
        draws = recipe.draws_per_node * len(nodes)
        count = recipe.epochs * min(draws, recipe.max_draws or draws)
        return torch.tensor(seeded("ofa", self._resources.seed).choices(nodes, k=count))

    def learns_from(self, source: SampledSource) -> Any:
        encoder = self._resources.embed.fingerprint
        return self._recipe().model_dump(), self._prompt_texts(source), encoder

    def fit(self, source: SampledSource) -> Weights:
        recipe, num_classes = self._recipe(), len(source.class_names)
        x, network = self._inputs_and_network(source)
        optimizer = torch.optim.Adam(network.parameters(), recipe.learning_rate)
        schedule = torch.optim.lr_scheduler.StepLR(optimizer, _HALVE_RATE_EVERY, gamma=0.5)
        order, rng = self.training_order(source), seeded("ofa hops", self._resources.seed)
        view = whole_graph(source, order)
        for epoch in tqdm(order.view(recipe.epochs, -1), "ofa", unit=" epochs"):
            for targets in epoch.split(recipe.batch_size):
                graphs = [prompted_graph(view, node, num_classes, rng) for node in targets.tolist()]
                logits = self._logits(network, x, graphs)
                wanted = one_hot(view.labels[targets], num_classes).to(logits)
                optimizer.zero_grad()
                binary_cross_entropy_with_logits(logits, wanted).backward()
                optimizer.step()
            schedule.step()
        return network.state_dict()

    def classify(self, weights: Weights, source: SampledSource, views: Iterator[View]) -> Tensor:
        x, network = self._inputs_and_network(source)
        network.eval().load_state_dict(weights)
        seed, num_classes = self._resources.seed, len(source.class_names)
        graphs = (
            prompted_graph(view, target, num_classes, seeded(seed, int(view.nodes[target])))
            for view in views
            for target in view.targets.tolist()
        )
        classes = []
        while batch := list(islice(graphs, self._recipe().batch_size)):
            classes.append(top_class("ofa", self._logits(network, x, batch)))
        return torch.cat(classes)

    def _recipe(self) -> Recipe:
        if self.recipe != "auto":
            return self.recipes[self.recipe]
        return self.recipes["cpu" if self._resources.device.type == "cpu" else "maintainer"]

    def _vectors(self, source: SampledSource) -> Vectors:
        if self._origin(source) != "text":
            values, kind = super()._vectors(source)
            return Vectors(normalize(values), kind)
        wording = self._resources.wording
        texts = [text and wording("ofa.node", text=text) for text in source.node_texts or ()]
        return Vectors(self._resources.embed(texts), "text")

    def _prompt_texts(self, source: SampledSource) -> list[str]:
        wording = self._resources.wording
        described = zip_longest(source.class_names, source.class_descriptions or (), fillvalue="")
        return [
            *(wording(f"ofa.{part}") for part in ("link", "prompt_edge", "task")),
            *(wording("ofa.class", name=n, description=d).strip() for n, d in described if n),
        ]

    def _prompts(self, source: SampledSource) -> Tensor:
        return self._resources.embed(self._prompt_texts(source))

    def _inputs_and_network(self, source: SampledSource) -> tuple[Tensor, OFANetwork]:
        recipe, device, (x, kind) = self._recipe(), self._resources.device, self._vectors(source)
        network = OFANetwork(
            self._prompts(source).clone(),
            None if kind == "text" else x.size(1),
            recipe.width,
            recipe.layers,
            recipe.readout,
            recipe.dropout,
        )
        return x.to(device), network.to(device)

    def _logits(self, network: OFANetwork, x: Tensor, graphs: list[Data]) -> Tensor:
        batch = Batch.from_data_list(graphs).to(x.device)
        return network(x[batch.source_node], batch)
