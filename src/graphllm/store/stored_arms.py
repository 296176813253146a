"""How each arm of a stored run reads a reply, rebuilt from the package's own classes alone."""

from collections.abc import Callable, Mapping
from functools import cache, partial
from typing import Any

from hydra.utils import get_object

from graphllm.core.errors import UserError
from graphllm.core.presets import build
from graphllm.data.graphs import shown_names
from graphllm.data.sampling import NO_CLASS
from graphllm.encoders.base import Encoder
from graphllm.encoders.wording import Wording
from graphllm.llm.base import Reply
from graphllm.methods.answers import Answers
from graphllm.methods.baselines.naming import only_class_named
from graphllm.store.arm_spec import ArmSpec
from graphllm.store.records import Record
from graphllm.tasks.base import Task, kind_of
from graphllm.tasks.grading import Grade, grade_answer, grade_reply
from graphllm.tasks.instance import Instance

Grader = Callable[[Reply, Task, Instance], Grade]

_SHIPPED_ENCODERS = "graphllm.encoders."
_SHIPPED_BASELINES = "graphllm.methods.baselines."


class StoredArm:
    """An arm of the run whose config.yaml holds `config`."""

    def __init__(self, spec: ArmSpec, config: Mapping[str, Any]) -> None:
        self._spec = spec
        self.wording = Wording(spec.wording(config))
        self._encoder = self._shipped_encoder(spec.settings) if spec.kind == "encoder" else None
        # Kept, since each remembers its names for a shared graph.
        self._answers = cache(partial(Answers, self._encoder, self.wording))  # type: ignore[arg-type]

    def names(self, instance: Instance, record: Record) -> list[str] | None:
        """What the prompt called the nodes, or None if only outside code knows."""
        if self._spec.kind == "solver":
            return record.node_names
        if self._encoder is None:
            return None
        return self._answers(None).node_names(instance)

    def grader(self, record: Record, task: Task) -> Grader | None:
        """None where the record has no text to read, or only outside code can read it."""
        if record.reply is None or record.decoding == "score" or record.computed:
            return None
        if self._spec.kind == "solver":
            return (
                None if kind_of(task).rewrites_graph else partial(_grade_under, record.node_names)
            )
        if self._spec.target.startswith(_SHIPPED_BASELINES):
            return _grade_graphtext if record.decoding else _grade_named_class
        if not self._spec.has_prompts or record.decoding != "generate":
            return None
        kind = kind_of(task)
        if self._encoder is None:
            return None if kind.names_nodes or kind.rewrites_graph else _grade_plainly
        # A record has a rewrite if its prompt showed the whole graph in a known format.
        format = self._encoder.rewrite_format if record.rewrite else None
        if kind.rewrites_graph and format is None:
            return None
        return self._answers(format).grade

    def _shipped_encoder(self, settings: Mapping[str, Any]) -> Encoder | None:
        """With the settings that decide its names and its format, and no others."""
        target = str(settings.get("_target_"))
        if not target.startswith(_SHIPPED_ENCODERS) or target.endswith(".OriginalText"):
            return None
        chosen = {
            key: settings[key]
            for key in ("nodes", "layout", "order", "direction", "quotes")
            if key in settings
        }
        if not isinstance(chosen.get("nodes", ""), str):
            return None
        # A layout or an order of the user's changes no name, and its records have no rewrite.
        named = {key: value for key, value in chosen.items() if isinstance(value, str)}
        try:
            found = get_object(target)
            if isinstance(found, type) and issubclass(found, Encoder):
                return build("encoder", named | {"_target_": target})
        except (ImportError, UserError):
            pass
        return None


def _grade_under(names: list[str] | None, reply: Reply, task: Task, instance: Instance) -> Grade:
    names, cut = names or shown_names(instance.graph), reply.finish_reason == "length"
    return grade_reply(reply.text or "", task, instance, names=names, cut=cut)


def _grade_plainly(reply: Reply, task: Task, instance: Instance) -> Grade:
    return grade_reply(reply.text or "", task, instance, cut=reply.finish_reason == "length")


def _grade_graphtext(reply: Reply, task: Task, instance: Instance) -> Grade:
    # Imported here, since few runs have this arm and scipy is slow to load.
    from graphllm.methods.baselines.graphtext.arm import GraphText

    return GraphText.model_construct().grade(reply, task, instance)


def _grade_named_class(reply: Reply, task: Task, instance: Instance) -> Grade:
    """As the trained baselines that write their answer are graded."""
    classes = instance.options or ()
    named = only_class_named(reply.text or "", classes)
    return grade_answer(task, instance, None if named == NO_CLASS else classes[named])
