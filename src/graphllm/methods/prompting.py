"""The arm that asks a model: context, examples, graph and query in one prompt."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any

from graphllm.core.errors import UserError
from graphllm.data.graphs import indices_of, shown_names, without_weights
from graphllm.data.source import Sample, Source
from graphllm.data.type_names import EDGE_TYPES, NODE_TYPES
from graphllm.encoders.base import Encoder
from graphllm.encoders.composed import ComposedEncoder
from graphllm.encoders.scene import annotation_values, write_scene
from graphllm.encoders.wording import Wording
from graphllm.llm.base import Backend, Message, Reply, Request
from graphllm.methods.answers import Answers
from graphllm.methods.base import ArmInputs, mean_visible
from graphllm.methods.labeler import Labeler
from graphllm.methods.needs import refuse_hidden_aspects
from graphllm.methods.questions import question_details, task_statement
from graphllm.methods.settings import PromptSettings
from graphllm.methods.solver import PromptSolver
from graphllm.tasks.base import Task, kind_of
from graphllm.tasks.grading import Reading
from graphllm.tasks.instance import Instance
from graphllm.tasks.workload import Workload

# From the text of a graph and its query, and whether it `is_part`, to the whole request.
Compose = Callable[..., Request]


def decoding_for(name: str, task: Task, backend: Backend) -> str:
    """The mode, "score" or "generate", that `llm.decoding` picks for this task and model."""
    settings = backend.settings
    if not backend.can_score:
        obstacle = f"{settings.label} is behind an API and cannot score options"
    elif not kind_of(task).has_classes:
        obstacle = f"{name} has no options to score"
    elif settings.thinking:
        obstacle = "scoring would skip the thinking that llm.thinking=true asks for"
    else:
        return "generate" if settings.decoding == "generate" else "score"
    if settings.decoding == "score":
        raise UserError(f"llm.decoding=score, but {obstacle}; use llm.decoding=generate.")
    return "generate"


class EncoderSolver(PromptSolver):
    """Builds an encoder's prompts. All that instances have in common comes first, to be shared."""

    def __init__(self, encoder: Encoder, settings: PromptSettings, labeler: Labeler) -> None:
        self._encoder = encoder
        self._settings = settings
        self._wording = Wording(settings.prompt)
        self._labeler = labeler
        self._annotated: dict[str, dict[str, Sequence[Any]]] = {}
        self.format = encoder.rewrite_format if settings.hops is None else None
        self.answers = Answers(encoder, self._wording, self.format)

    def describe_given(self, workload: Workload, task: str) -> ArmInputs:
        hops = self._settings.hops
        structure = "sample" if hops is None else f"{hops} hop{'s' * (hops != 1)}"
        if self._encoder.uses_wl and self._settings.wl.scope == "graph":
            structure += ", WL of graph"
        labels = mean_visible(workload.instances[task], hops)
        return ArmInputs(structure, labels, inputs="text" if self._settings.show_text else "none")

    def instances(self, workload: Workload, task: str) -> list[Instance]:
        """The task's instances, less those that ask for the format that the prompt has."""
        self._refuse_unanswerable(task, workload.tasks[task], workload.instances[task])
        return self._as_shown(filter(self._asks, workload.instances[task]))

    @property
    def wording(self) -> Wording:
        return self._wording

    def writer(self, workload: Workload, task: str, decoding: str) -> Callable[[Instance], Request]:
        examples = self._examples(workload, task)
        self._prepare(workload.instances[task])
        return self._writer(workload.source, workload.tasks[task], decoding, examples)

    def fewest_tokens(self, instance: Instance) -> int:
        """Only for a shared graph, since the record of any other keeps its prompt."""
        is_whole = self._settings.hops is None and type(self._encoder) is ComposedEncoder
        if not (instance.shares_graph and is_whole):
            return 0
        return max(instance.graph.num_nodes, instance.graph.edge_index.size(1))

    def _prepare(self, instances: Sequence[Instance]) -> None:
        """Label in large batches. A shared graph waits until a prompt shows it."""
        if self._encoder.uses_wl:
            self._labeler([one for one in instances if not one.shares_graph])

    def lone_request(self, source: Source, task: Task, instance: Instance) -> Request:
        """For an instance that belongs to no run, and so has no examples."""
        self._refuse_unanswerable(instance.task, task, [instance])
        return self._writer(source, task, "generate", [])(instance)

    def _writer(
        self, source: Source, task: Task, decoding: str, examples: Sequence[str]
    ) -> Callable[[Instance], Request]:
        opening = self._opening()
        contexts: dict[tuple[object, ...], str] = {}

        def compose(instance: Instance, scene: str, is_part: bool = False) -> Request:
            keys = ("edge_weight", NODE_TYPES, EDGE_TYPES, "multigraph")
            present = instance.graph.keys()  # once, as `in` would list them for each key
            explained = (key in present for key in keys)
            kind = (is_part, instance.graph.directed, *explained, *(instance.options or ()))
            if kind not in contexts:
                contexts[kind] = self._context(task, instance, decoding, is_part)
            text = "\n\n".join([contexts[kind], *examples, scene])
            messages = [*map(dict, opening), {"role": "user", "content": text}]
            if decoding != "score":
                return Request(messages)
            messages.append({"role": "assistant", "content": self.answers.lead(instance)})
            return Request(messages, tuple(self.answers.choices(instance)))

        return lambda instance: self._request(source, instance, partial(compose, instance))

    def _request(self, source: Source, instance: Instance, compose: Compose) -> Request:
        return compose(*self._scenes(source, [instance]))

    def free_request(self, sample: Sample, question: str, query: Sequence[str] = ()) -> Request:
        """A question in the user's own words, after the graph."""
        wording, graph = self._wording, without_weights(sample.graph)
        labels = self._labeler.of_sample(sample) if self._encoder.uses_wl else None
        nodes, hops = indices_of(graph, query), self._settings.hops
        scene = write_scene(self._encoder, wording, graph, nodes, hops=hops, labels=labels)
        legend = self._encoder.legend_for(graph, wording)
        text = "\n\n".join(filter(None, [legend, scene, question]))
        return Request([*self._opening(), {"role": "user", "content": text}])

    def graph_text(self, instance: Instance) -> str:
        """The legend and the graph, under the graph's own names and with no question."""
        wording, hops = self._wording, self._settings.hops
        labels = self._labeler([instance])[0] if self._encoder.uses_wl else None
        names, query = shown_names(instance.graph), instance.query
        scene = write_scene(
            self._encoder, wording, instance.graph, query, names=names, hops=hops, labels=labels
        )
        cut = "" if hops is None else wording("hops", hops=hops)
        return "\n".join(
            filter(None, [self._encoder.legend_for(instance.graph, wording), cut, scene])
        )

    def facts_of(self, source: Source, instance: Instance, node: int) -> dict[str, Any]:
        """What its settings add to one node: its text, and the encoder's annotations."""
        facts: dict[str, Any] = {}
        if self._settings.show_text and (text := self._texts(source, instance, [node])[0]):
            facts["text"] = text
        if isinstance(self._encoder, ComposedEncoder) and self._encoder.annotations:
            if instance.graph_id not in self._annotated:
                labels = self._labeler([instance])[0] if self._encoder.uses_wl else None
                self._annotated[instance.graph_id] = annotation_values(
                    self._encoder, instance.graph, labels
                )
            facts |= {
                name: values[node] for name, values in self._annotated[instance.graph_id].items()
            }
        return facts

    def _opening(self) -> list[Message]:
        system = self._wording("system")
        return [{"role": "system", "content": system}] if system else []

    def read(self, reply: Reply, task: Task, instance: Instance) -> Reading:
        return self.answers.read(reply, task, instance)

    def answer_line(self, task: Task) -> str:
        return kind_of(task).answer_line(self._wording)

    def node_names(self, instance: Instance) -> list[str]:
        return self.answers.node_names(instance)

    def _as_shown(self, instances: Iterable[Instance]) -> list[Instance]:
        return list(instances)

    def _asks(self, instance: Instance) -> bool:
        return instance.target is None or instance.target != self.format

    def _refuse_unanswerable(self, name: str, task: Task, instances: Sequence[Instance]) -> None:
        if kind_of(task).rewrites_graph and self.format is None:
            raise UserError(
                f"{name} needs the whole graph in a known format; use encoder=edge_list, "
                "adjacency_list, ascii_tree or graphml, with no hops."
            )
        refuse_hidden_aspects(name, task, instances, self._encoder)

    def _context(self, task: Task, instance: Instance, decoding: str, is_part: bool) -> str:
        wording, hops = self._wording, self._settings.hops
        parts = [
            task_statement(task, instance, wording),
            self._encoder.legend_for(instance.graph, wording),
            wording("ignore_direction") if self._legend_contradicts(task, instance) else "",
            wording("texts.legend") if self._settings.show_text else "",
            wording("classes.legend") if instance.visible_classes is not None else "",
            wording("hops", hops=hops) if hops is not None else "",
            wording("part") if is_part else "",
            kind_of(task).instruction(wording, decoding),
        ]
        return "\n".join(filter(None, parts))

    def _legend_contradicts(self, task: Task, instance: Instance) -> bool:
        """Whether the legend explains a direction that the task's gold ignores."""
        is_shown = instance.graph.directed and "direction" in self._encoder.shows
        is_ignored = getattr(task, "ignores_direction", False)
        return (
            is_shown
            and is_ignored
            and bool(self._encoder.legend_for_aspect("direction", self._wording))
        )

    def _examples(self, workload: Workload, task: str) -> list[str]:
        def usable(example: Instance) -> bool:
            shown = workload.tasks[task].needs_for(example) <= set(self._encoder.shows)
            return shown and self._asks(example)

        examples = self._as_shown(workload.examples(task, self._settings.shots, usable))
        answers = (self.answers.solution(workload.tasks[task], example) for example in examples)
        texts = [
            self._wording("examples.item", scene=scene, answer=answer)
            for scene, answer in zip(self._scenes(workload.source, examples), answers, strict=True)
        ]
        return [*texts, self._wording("examples.end")] if texts else []

    def _scenes(self, source: Source, instances: Sequence[Instance]) -> Iterator[str]:
        labels = self._labeler(instances) if self._encoder.uses_wl else None
        for index, instance in enumerate(instances):
            scene = write_scene(
                self._encoder,
                self._wording,
                instance.graph,
                instance.query,
                hops=self._settings.hops,
                labels=labels[index] if labels else None,
                classes=instance.visible_classes,
                texts=self._texts(source, instance) if self._settings.show_text else None,
                unordered_blocks=self._settings.unordered_blocks,
            )
            yield scene + "".join(question_details(instance, self._encoder, self._wording))

    def _texts(
        self, source: Source, instance: Instance, nodes: Sequence[int] | None = None
    ) -> list[str | None]:
        texts = getattr(source, "node_texts", None)
        if texts is None:
            raise UserError("show_text needs node text; give data.text=FILE, or set it to null.")
        in_source, shows_all = instance.source_nodes or (), self._settings.show_text == "all"
        return [
            " ".join(text.split()[: self._settings.text_words])
            if (text := texts[in_source[node]]) and (shows_all or node in instance.query)
            else None
            for node in (range(len(in_source)) if nodes is None else nodes)
        ]
