"""The words of a prompt that state the question."""

import re
from collections.abc import Iterator

from graphllm.data.graphs import keeps_names
from graphllm.encoders.base import Encoder
from graphllm.encoders.formats.base import in_quotes
from graphllm.encoders.wording import Wording, is_shipped_statement
from graphllm.errors import UserError
from graphllm.plug_ins import is_shipped
from graphllm.tasks.base import Task
from graphllm.tasks.declarations import wording_of
from graphllm.tasks.given.free import FreeQuestion
from graphllm.tasks.given.free_answers import QUERY_NODE
from graphllm.tasks.instance import Instance


def task_statement(task: Task, instance: Instance, wording: Wording) -> str:
    """The task's entry under `prompt.tasks`, or else its own `wording`.

    Either may use `{options}`, and the task's settings by name.
    """
    key, own = f"tasks.{instance.task}", wording_of(task)
    values = dict(task) | {"options": wording("between_options").join(instance.options or ())}
    try:
        entry = wording.entry(key)
    except UserError:
        if own is None:
            raise UserError(
                f'The task {instance.task} has no wording; set wording = "..." on its class, or '
                f"add prompt.{key}."
            ) from None
    else:
        # A user's task may bear the name of a shipped one, whose question is not its own.
        if own is None or is_shipped(type(task)) or not is_shipped_statement(instance.task, entry):
            return wording(key, **values)
    # Any other brace is the user's text, as in "a set such as {1, 2}".
    return re.sub(r"\{(\w+)\}", lambda name: str(values.get(name[1], name[0])), own or "")


def question_details(instance: Instance, encoder: Encoder, wording: Wording) -> Iterator[str]:
    """What follows the graph and the target: the question's own values, and a format to write."""
    for name, value in (instance.params or {}).items():
        if name == "question" and isinstance(instance.posed_by, FreeQuestion):
            value = _free_question(value, instance, encoder, wording)
        try:
            wording.entry(f"params.{name}")
        except UserError:
            yield f"\n«{name.upper()}» {value}"
        else:
            yield f"\n{wording(f'params.{name}', value=value)}"
    if instance.target is not None:
        yield f"\n\n{wording(f'formats.{instance.target}.request')}"


def _free_question(text: str, instance: Instance, encoder: Encoder, wording: Wording) -> str:
    """The question, with the query's nodes under the names that this prompt gives them."""
    names, own = encoder.name_nodes(instance.graph, wording), instance.graph.node_names
    pairs = zip(names, own, strict=True)
    if keeps_names(instance.graph) and any(new not in (old, in_quotes(old)) for new, old in pairs):
        raise UserError(
            f"The question {text!r} may name nodes, and {type(encoder).__name__} renames them; "
            'refer to them as {query[0]}, or add "keep_names": false if it names none.'
        )
    return QUERY_NODE.sub(
        lambda one: encoder.mention_after_graph(names[instance.query[int(one[1])]]), text
    )
