"""The arm that asks a model: context, examples, graph and query in one prompt."""

from collections.abc import Iterator, Sequence

from graphllm.data.graphs import indices_of, without_weights
from graphllm.data.source import Sample, Source
from graphllm.encoders.base import Encoder
from graphllm.encoders.scene import write_scene
from graphllm.encoders.wording import Wording
from graphllm.errors import UserError
from graphllm.llm.base import Backend, Message, Reply, Request
from graphllm.methods.answers import Answers
from graphllm.methods.base import Asker, Given, mean_visible
from graphllm.methods.labeler import Labeler
from graphllm.methods.settings import PromptSettings
from graphllm.presets import load_preset
from graphllm.tasks.base import Answer, Task
from graphllm.tasks.grading import Grade
from graphllm.tasks.instance import Instance
from graphllm.tasks.workload import Workload


def decoding_for(name: str, task: Task, backend: Backend) -> str:
    """The mode, "score" or "generate", that `llm.decoding` picks for this task and model."""
    settings = backend.settings
    if not backend.can_score:
        obstacle = f"{settings.label} is behind an API and cannot score options"
    elif task.answer_type not in ("boolean", "option"):
        obstacle = f"{name} has no options to score"
    elif settings.thinking:
        obstacle = "scoring would skip the thinking that llm.thinking=true asks for"
    else:
        return "generate" if settings.decoding == "generate" else "score"
    if settings.decoding == "score":
        raise UserError(f"llm.decoding=score, but {obstacle}; use llm.decoding=generate.")
    return "generate"


def clarifying_question(wording: Wording, form: str) -> str:
    """The request for one line in `form`. A wording without `clarify` gets the shipped words."""
    if not wording.has("clarify"):
        wording = Wording(load_preset("prompt", "default"))
    if not (question := wording("clarify", form=form)):
        raise UserError("clarify=true needs words, but prompt.clarify is empty; write some there.")
    return question


class Prompter(Asker):
    """Builds an encoder's prompts. All that instances have in common comes first, to be shared."""

    def __init__(self, encoder: Encoder, settings: PromptSettings, labeler: Labeler) -> None:
        self._encoder = encoder
        self._settings = settings
        self._wording = Wording(settings.prompt)
        self._labeler = labeler
        self.format = encoder.rewrite_format if settings.hops is None else None
        self.answers = Answers(encoder, self._wording, self.format)

    def describe_given(self, workload: Workload, task: str) -> Given:
        hops = self._settings.hops
        structure = "sample" if hops is None else f"{hops} hop{'s' * (hops != 1)}"
        if self._encoder.uses_wl and self._settings.wl.scope == "graph":
            structure += ", WL of graph"
        labels = mean_visible(workload.instances[task], hops)
        return Given(structure, labels, inputs="text" if self._settings.show_text else "none")

    def instances(self, workload: Workload, task: str) -> list[Instance]:
        """The task's instances, less those that ask for the format that the prompt has."""
        self._refuse_unanswerable(task, workload.tasks[task])
        return list(filter(self._asks, workload.instances[task]))

    def requests(self, workload: Workload, task: str, decoding: str) -> Iterator[Request]:
        """One request for each of `instances`, in their order."""
        instances, opening = self.instances(workload, task), self._opening()
        examples = self._examples(workload, task)
        contexts: dict[tuple[object, ...], str] = {}
        for instance, scene in zip(
            instances, self._scenes(workload.source, instances), strict=True
        ):
            graph = instance.graph
            kind = (graph.directed, "edge_weight" in graph, *(instance.options or ()))
            if kind not in contexts:
                contexts[kind] = self._context(workload.tasks[task], instance, decoding)
            text = "\n\n".join([contexts[kind], *examples, scene])
            messages = [*opening, {"role": "user", "content": text}]
            if decoding == "score":
                messages.append({"role": "assistant", "content": self.answers.lead(instance)})
                yield Request(messages, tuple(self.answers.choices(instance)))
            else:
                yield Request(messages)

    def free_request(self, sample: Sample, question: str, query: Sequence[str] = ()) -> Request:
        """A question in the user's own words, after the graph."""
        wording, graph = self._wording, without_weights(sample.graph)
        labels = self._labeler.of_sample(sample) if self._encoder.uses_wl else None
        nodes, hops = indices_of(graph, query), self._settings.hops
        scene = write_scene(self._encoder, wording, graph, nodes, hops=hops, labels=labels)
        legend = self._encoder.legend_for(graph, wording)
        text = "\n\n".join(filter(None, [legend, scene, question]))
        return Request([*self._opening(), {"role": "user", "content": text}])

    def _opening(self) -> list[Message]:
        system = self._wording("system")
        return [{"role": "system", "content": system}] if system else []

    def read(self, reply: Reply, task: Task, instance: Instance) -> Answer | None:
        """The answer that `reply` gives."""
        return self.answers.grade(reply, task, instance).prediction

    def grade(self, reply: Reply, task: Task, instance: Instance) -> Grade:
        if type(self).read is Prompter.read:
            return self.answers.grade(reply, task, instance)
        prediction = self.read(reply, task, instance)  # a subclass reads replies its own way
        return Grade(prediction, prediction == instance.gold)

    def clarifying_question(self, task: Task) -> str | None:
        if task.answer_type == "graph":
            return None  # asking for a graph again would be a second try at the task
        return clarifying_question(self._wording, self._wording(f"answer.{task.answer_type}.form"))

    def _asks(self, instance: Instance) -> bool:
        return instance.target is None or instance.target != self.format

    def _refuse_unanswerable(self, name: str, task: Task) -> None:
        fix = "use encoder=edge_list, adjacency_list, ascii_tree or graphml"
        if task.answer_type == "graph" and self.format is None:
            raise UserError(f"{name} needs the whole graph in a known format; {fix}, with no hops.")
        if task.needs_direction and not self._encoder.keeps_direction:
            raise UserError(
                f"{name} needs the direction and order of the edges, which this encoder drops; "
                f"{fix}."
            )

    def _context(self, task: Task, instance: Instance, decoding: str) -> str:
        wording, hops = self._wording, self._settings.hops
        options = wording("between_options").join(instance.options or ())
        parts = [
            wording(f"tasks.{instance.task}", options=options),
            self._encoder.legend_for(instance.graph, wording),
            wording("texts.legend") if self._settings.show_text else "",
            wording("classes.legend") if instance.visible_classes is not None else "",
            wording("hops", hops=hops) if hops is not None else "",
            self._instruction(task, decoding),
        ]
        return "\n".join(filter(None, parts))

    def _instruction(self, task: Task, decoding: str) -> str:
        if task.answer_type == "graph":
            return self._wording("instruction.rewrite")
        form = self._wording(f"answer.{task.answer_type}.form")
        return self._wording(f"instruction.{decoding}", form=form)

    def _examples(self, workload: Workload, task: str) -> list[str]:
        examples = workload.examples(task, self._settings.shots, self._asks)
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
            )
            if instance.target is not None:
                scene += f"\n\n{self._wording(f'formats.{instance.target}.request')}"
            yield scene

    def _texts(self, source: Source, instance: Instance) -> list[str | None]:
        texts = getattr(source, "node_texts", None)
        if texts is None:
            raise UserError("show_text needs node text; give data.text=FILE, or set it to null.")
        shown = (
            range(instance.graph.num_nodes) if self._settings.show_text == "all" else instance.query
        )
        return [
            " ".join(texts[node].split()[: self._settings.text_words])
            if place in shown and texts[node]
            else None
            for place, node in enumerate(instance.source_nodes or ())
        ]
