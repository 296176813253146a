"""`solver=retrieve`: the prompt of any encoder, on the part of the graph that fits a budget."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, ClassVar

import numpy as np
from hydra.utils import get_method
from pydantic import PositiveInt, field_validator

from graphllm.core.devices import pick_device
from graphllm.core.errors import UserError, first_line, suggest
from graphllm.core.presets import Configured
from graphllm.data.edge_table import Part, cut_part, edge_table
from graphllm.data.source import Source
from graphllm.encoders.base import Encoder
from graphllm.encoders.scene import write_scene
from graphllm.llm.base import Backend, Request
from graphllm.methods.base import ArmInputs
from graphllm.methods.labeler import Labeler
from graphllm.methods.problem import Problem
from graphllm.methods.prompting import Compose, EncoderSolver
from graphllm.methods.questions import question_details, question_in_words
from graphllm.methods.retrieval.fitting import rows_that_fit
from graphllm.methods.retrieval.selectors import SELECTORS, ByFunction, Query, Ranking, Selector
from graphllm.methods.settings import PromptSettings
from graphllm.methods.solver import PromptTooLong, Solver, Steps
from graphllm.tasks.instance import Instance
from graphllm.tasks.workload import Workload

_MOST_QUESTIONS_AT_ONCE = 32
_MOST_SCORES_AT_ONCE = 2**22


class Retrieve(Configured, Solver):
    """Attributes:
    encoder: writes the part: a preset's name, an `Encoder`, or an arm's settings.
    select: "bfs", "pagerank", "paths" or "similar". Or a function, or its dotted path, from
        (networkx graph, the query's names, the question) to node names, the best first.
    max_tokens: the longest prompt.
    """

    shares_samples: ClassVar[bool] = True

    encoder: Any = "composed"
    select: Any = "bfs"
    max_tokens: PositiveInt = 2000

    @property
    def most_requests(self) -> int:
        return 1

    def solve(self, problem: Problem) -> Steps:
        return (yield problem.request(self))

    def describe_given(self, workload: Workload, task: str) -> ArmInputs:
        return ArmInputs("retrieved part")

    @field_validator("select")
    @classmethod
    def _check_select(cls, value: Any) -> Any:
        if not (
            callable(value) or (isinstance(value, str) and (value in SELECTORS or "." in value))
        ):
            raise UserError(f"select cannot be '{value}'; {suggest(str(value), SELECTORS)}")
        return value


class RetrievingSolver(EncoderSolver):
    """Nodes keep the names that the encoder gives them in the whole graph."""

    def __init__(
        self,
        retrieve: Retrieve,
        encoder: Encoder,
        settings: PromptSettings,
        labeler: Labeler,
        backend: Backend,
    ) -> None:
        if settings.hops is not None:
            raise UserError("solver=retrieve chooses its own part of the graph; give it hops=null.")
        super().__init__(encoder, settings, labeler)
        self.format = None
        self._budget, self._backend = retrieve.max_tokens, backend
        self._new_selector = _selector_for(retrieve.select)
        self._selectors: dict[str, Selector] = {}
        self._unranked: dict[str, dict[str, Instance]] = defaultdict(dict)
        self._rankings: dict[str, Ranking] = {}
        # By instance, the rows that its prompt shows, or None for the whole graph.
        self._rows: dict[str, np.ndarray | None] = {}

    def fewest_tokens(self, instance: Instance) -> int:
        return 0

    def shown_part(self, instance: Instance) -> Part:
        graph, rows = instance.graph, self._rows[instance.id]
        if rows is None:
            return Part(graph, list(range(graph.num_nodes)), list(range(len(edge_table(graph)))))
        return cut_part(graph, rows, instance.query)

    def _prepare(self, instances: Sequence[Instance]) -> None:
        for one in instances:
            if one.id not in self._rows:
                self._unranked[one.graph_id][one.id] = one

    def _request(self, source: Source, instance: Instance, compose: Compose) -> Request:
        names = self.node_names(instance)
        details = "".join(question_details(instance, self._encoder, self._wording, names))

        def request_for(rows: np.ndarray | None) -> Request:
            if rows is None:
                return EncoderSolver._request(self, source, instance, compose)
            part = cut_part(instance.graph, rows, instance.query)
            return compose(self._scene_of(part, source, instance, names) + details, is_part=True)

        if instance.id not in self._rows:
            self._rows[instance.id] = self._fit(
                instance, lambda rows: self._backend.count_tokens(request_for(rows))
            )
        return request_for(self._rows[instance.id])

    def _fit(
        self, instance: Instance, length: Callable[[np.ndarray | None], int]
    ) -> np.ndarray | None:
        graph, edges = instance.graph, edge_table(instance.graph)
        if max(graph.num_nodes, 2 * len(edges)) <= self._budget and length(None) <= self._budget:
            self._unranked[instance.graph_id].pop(instance.id, None)
            return None
        rows = rows_that_fit(edges, instance.query, self._ranking(instance), length, self._budget)
        if rows is None:
            raise PromptTooLong(f"max_tokens={self._budget} leaves no room for a graph; raise it.")
        return rows

    def _ranking(self, instance: Instance) -> Ranking:
        """The next questions on the same graph are ranked along with it."""
        if instance.id not in self._rankings:
            graph, waiting = instance.graph, self._unranked[instance.graph_id]
            if instance.graph_id not in self._selectors:
                device = pick_device(self._settings.wl.device, "wl.device")
                self._selectors = {instance.graph_id: self._new_selector(graph, device)}
            waiting.pop(instance.id, None)
            room = min(_MOST_QUESTIONS_AT_ONCE, _MOST_SCORES_AT_ONCE // graph.num_nodes)
            batch = [instance, *map(waiting.pop, list(waiting)[: max(0, room - 1)])]
            queries = [Query(one.query, question_in_words(one)) for one in batch]
            rankings = self._selectors[instance.graph_id].rank(queries)
            self._rankings |= zip((one.id for one in batch), rankings, strict=True)
        return self._rankings.pop(instance.id)

    def _scene_of(self, part: Part, source: Source, instance: Instance, names: list[str]) -> str:
        classes, has_texts = instance.visible_classes, self._settings.show_text
        return write_scene(
            self._encoder,
            self._wording,
            part.graph,
            part.places_of(instance.query),
            names=[names[node] for node in part.nodes],
            labels=self._labeler.of_part(instance, part) if self._encoder.uses_wl else None,
            classes=classes and [classes[node] for node in part.nodes],
            texts=self._texts(source, instance, part.nodes) if has_texts else None,
        )


def _selector_for(select: Any) -> Callable[..., Selector]:
    if isinstance(select, str) and select in SELECTORS:
        return SELECTORS[select]
    try:
        return partial(ByFunction, select if callable(select) else get_method(select))
    except (ImportError, ValueError) as error:
        raise UserError(
            f"Cannot import select={select} ({first_line(error)}); put it on PYTHONPATH."
        ) from None
