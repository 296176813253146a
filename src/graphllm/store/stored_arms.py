"""How each arm of a stored run reads a reply, rebuilt from the package's own classes alone."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from hydra.utils import get_object

from graphllm.core.errors import UserError
from graphllm.core.nested import flatten
from graphllm.core.presets import build
from graphllm.data.graphs import as_shown, shown_names
from graphllm.data.sampling import NO_CLASS
from graphllm.encoders.base import Encoder
from graphllm.encoders.wording import Wording
from graphllm.llm.base import Reply
from graphllm.methods.answers import Answers
from graphllm.methods.baselines.naming import only_class_named
from graphllm.store.records import Record
from graphllm.tasks.base import Task, kind_of
from graphllm.tasks.grading import Grade, grade_answer, grade_reply
from graphllm.tasks.instance import Instance

Grader = Callable[[Reply, Task, Instance], Grade]

_SHIPPED_ENCODERS = "graphllm.encoders."
_SHIPPED_BASELINES = "graphllm.methods.baselines."


class StoredArm:
    """An entry of `arm_definitions` in `config`, the content of a run's config.yaml."""

    def __init__(self, definition: Mapping[str, Any], config: Mapping[str, Any]) -> None:
        self._config = config
        self._baseline = str((definition.get("baseline") or {}).get("_target_"))
        settings = definition.get("encoder") or {}
        self._is_prompted, self._is_solver = bool(settings), "solver" in definition
        own = settings.get("prompt")
        words = flatten(config.get("prompt") or {}) | flatten(own if isinstance(own, dict) else {})
        self._wording = Wording({key: self._resolved(entry) for key, entry in words.items()})
        self._encoder = self._shipped_encoder(settings)

    def names(self, instance: Instance) -> list[str] | None:
        """What the prompt called the nodes, or None if only outside code knows."""
        if self._encoder is None:
            return None
        return self._encoder.name_nodes(as_shown(instance.graph), self._wording)

    def grader(self, record: Record, task: Task) -> Grader | None:
        """None where the record has no text to read, or only outside code can read it."""
        if record.reply is None or record.decoding == "score" or record.computed:
            return None
        if self._is_solver:
            return (
                None if kind_of(task).rewrites_graph else partial(_grade_under, record.node_names)
            )
        if self._baseline.startswith(_SHIPPED_BASELINES):
            return _grade_graphtext if record.decoding else _grade_named_class
        if not self._is_prompted or record.decoding != "generate":
            return None
        kind = kind_of(task)
        if self._encoder is None:
            return None if kind.names_nodes or kind.rewrites_graph else _grade_plainly
        # A record has a rewrite if its prompt showed the whole graph in a known format.
        format = self._encoder.rewrite_format if record.rewrite else None
        if kind.rewrites_graph and format is None:
            return None
        return Answers(self._encoder, self._wording, format).grade

    def _shipped_encoder(self, settings: Mapping[str, Any]) -> Encoder | None:
        """With the settings that decide its names and its format, and no others."""
        target = str(settings.get("_target_"))
        if not target.startswith(_SHIPPED_ENCODERS) or target.endswith(".OriginalText"):
            return None
        chosen = {
            key: self._resolved(settings[key])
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

    def _resolved(self, value: Any) -> Any:
        """A plain reference, such as `${hops}`, gives way to that entry of the config."""
        if not (isinstance(value, str) and value.startswith("${") and value.endswith("}")):
            return value
        found: Any = self._config
        for key in value[2:-1].split("."):
            if not isinstance(found, Mapping) or key not in found:
                return value
            found = found[key]
        return found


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
