"""The arm that asks a model: context, examples, graph and query in one prompt."""

from collections.abc import Iterator, Sequence

from graphllm.encoders.base import Encoder
from graphllm.encoders.scene import write_scene
from graphllm.encoders.wording import Wording
from graphllm.errors import UserError
from graphllm.llm.base import Backend, Reply, Request
from graphllm.methods.labeler import Labeler
from graphllm.methods.settings import PromptSettings
from graphllm.tasks.base import Answer, Task
from graphllm.tasks.instance import Instance
from graphllm.tasks.parsing import parse_answer, parse_cut_answer
from graphllm.tasks.workload import Workload


def decoding_for(name: str, task: Task, backend: Backend) -> str:
    """The mode, "score" or "generate", that `llm.decoding` picks for this task and model."""
    settings = backend.settings
    if not backend.can_score:
        obstacle = f"{settings.label} is behind an API and cannot score options"
    elif task.answer_type == "number":
        obstacle = f"the answer to {name} is a number, with no options to score"
    elif settings.thinking:
        obstacle = "scoring would skip the thinking that llm.thinking=true asks for"
    else:
        return "generate" if settings.decoding == "generate" else "score"
    if settings.decoding == "score":
        raise UserError(f"llm.decoding=score, but {obstacle}; use llm.decoding=generate.")
    return "generate"


class Prompter:
    """Builds an encoder's prompts. All that instances have in common comes first, to be shared."""

    def __init__(self, encoder: Encoder, settings: PromptSettings, labeler: Labeler) -> None:
        self._encoder = encoder
        self._settings = settings
        self._wording = Wording(settings.prompt)
        self._labeler = labeler

    def requests(self, workload: Workload, task: str, decoding: str) -> Iterator[Request]:
        """One request for each of the task's instances, in their order."""
        wording, instances = self._wording, workload.instances[task]
        system = wording("system")
        opening = [{"role": "system", "content": system}] if system else []
        examples = self._examples(workload, task)
        contexts: dict[tuple[str, ...], str] = {}
        for instance, scene in zip(instances, self._scenes(instances), strict=True):
            classes = tuple(instance.options or ())
            if classes not in contexts:
                contexts[classes] = self._context(workload.tasks[task], instance, decoding)
            text = "\n\n".join([contexts[classes], *examples, scene])
            messages = [*opening, {"role": "user", "content": text}]
            if decoding == "score":
                messages.append({"role": "assistant", "content": self._lead(instance)})
                yield Request(messages, tuple(self._choices(instance)))
            else:
                yield Request(messages)

    def read(self, reply: Reply, task: Task, instance: Instance) -> Answer | None:
        """The answer that `reply` gives."""
        if reply.text is None:
            return None
        if reply.scores is not None:
            return self._choices(instance)[reply.text]
        parse = parse_cut_answer if reply.finish_reason == "length" else parse_answer
        return parse(reply.text, task, options=instance.options)

    def _context(self, task: Task, instance: Instance, decoding: str) -> str:
        wording, hops = self._wording, self._settings.hops
        options = wording("between_options").join(instance.options or ())
        parts = [
            wording(f"tasks.{instance.task}", options=options),
            self._encoder.legend(wording),
            wording("classes.legend") if instance.visible_classes is not None else "",
            wording("hops", hops=hops) if hops is not None else "",
            wording(f"instruction.{decoding}", form=wording(f"answer.{task.answer_type}.form")),
        ]
        return "\n".join(filter(None, parts))

    def _examples(self, workload: Workload, task: str) -> list[str]:
        examples = workload.examples(task, self._settings.shots)
        texts = [
            self._wording("examples.item", scene=scene, answer=self._solution(example))
            for example, scene in zip(examples, self._scenes(examples), strict=True)
        ]
        return [*texts, self._wording("examples.end")] if texts else []

    def _scenes(self, instances: Sequence[Instance]) -> Iterator[str]:
        labels = self._labeler(instances) if self._encoder.uses_wl else None
        for index, instance in enumerate(instances):
            yield write_scene(
                self._encoder,
                self._wording,
                instance.graph,
                instance.query,
                hops=self._settings.hops,
                labels=labels[index] if labels else None,
                classes=instance.visible_classes,
            )

    def _lead(self, instance: Instance) -> str:
        """An answer's line up to its value."""
        if instance.options is None:
            return self._wording("answer.lead")
        names = self._encoder.name_nodes(instance.graph, self._wording)
        return self._wording("answer.option.lead", node=",".join(names[v] for v in instance.query))

    def _solution(self, instance: Instance) -> str:
        gold = instance.gold
        if isinstance(gold, bool):
            gold = self._wording("answer.boolean.positive" if gold else "answer.boolean.negative")
        return f"{self._lead(instance)}{gold}"

    def _choices(self, instance: Instance) -> dict[str, Answer]:
        """Each option's text and the answer that it stands for."""
        if instance.options is not None:
            return {option: option for option in instance.options}
        return {
            self._wording("answer.boolean.positive"): True,
            self._wording("answer.boolean.negative"): False,
        }
