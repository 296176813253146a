"""The words of a prompt that state the question."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from torch_geometric.data import Data

from graphllm.core.errors import UserError
from graphllm.core.plug_ins import is_shipped
from graphllm.data.graphs import as_shown, keeps_names, shown_names
from graphllm.encoders.base import Encoder
from graphllm.encoders.formats.base import in_quotes
from graphllm.encoders.scene import target_line
from graphllm.encoders.wording import Wording, is_shipped_statement
from graphllm.tasks.base import Task
from graphllm.tasks.given.free import FreeQuestion
from graphllm.tasks.given.free_answers import QUERY_NODE
from graphllm.tasks.instance import Instance
from graphllm.tasks.named_nodes import refuse_renaming


class NoGraph(Encoder):
    """Writes nothing. It stands in for an encoder where a solver shows the graph in another way."""

    def write(self, graph: Data, wording: Wording) -> str:
        return ""


def question_text(task: Task, instance: Instance, wording: Wording) -> str:
    """The task, its target and its values, with no graph."""
    names, lines = shown_names(instance.graph), [task_statement(task, instance, wording)]
    if instance.query:
        # With no graph beside it, "120,979" would read as one number.
        lines.append(target_line([names[node] for node in instance.query], wording, " and "))
    return "\n".join(lines) + "".join(question_details(instance, NoGraph(), wording))


def question_in_words(instance: Instance) -> str:
    """What is particular to this question: its own values, and the names of its query."""
    names = shown_names(instance.graph)
    query = [names[node] for node in instance.query]
    params = [str(value) for value in _with_query(dict(instance.params or {}), query).values()]
    text = " ".join(params)
    return " ".join([*params, *(name for name in query if name not in text)])


def task_statement(task: Task, instance: Instance, wording: Wording) -> str:
    """The task's entry under `prompt.tasks`, or else its own `wording`.

    Either may use `{options}`, and the task's settings by name.
    """
    key, own = f"tasks.{instance.task}", task.wording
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


def question_details(
    instance: Instance, encoder: Encoder, wording: Wording, names: list[str] | None = None
) -> Iterator[str]:
    """What follows the graph and the target: the question's own values, and a format to write."""
    for name, value in _params(instance, encoder, wording, names).items():
        try:
            wording.entry(f"params.{name}")
        except UserError:
            yield f"\n«{name.upper()}» {value}"
        else:
            yield f"\n{wording(f'params.{name}', value=value)}"
    if instance.target is not None:
        yield f"\n\n{wording(f'formats.{instance.target}.request')}"


def _params(
    instance: Instance, encoder: Encoder, wording: Wording, names: list[str] | None
) -> dict[str, Any]:
    """The question's values, with its nodes under the names that this prompt gives them."""
    params, task = dict(instance.params or {}), instance.posed_by
    is_free = isinstance(task, FreeQuestion)
    if is_shipped(type(task)) and not is_free:
        return params
    names = names or encoder.name_nodes(as_shown(instance.graph), wording)
    own = instance.graph.node_names
    pairs = zip(names, own, strict=True)
    kept = (
        [True] * len(own)
        if names == own
        else [new == old or new == in_quotes(old) for new, old in pairs]
    )
    refuse_renaming(instance, kept, "an encoder of this run")
    if is_free and keeps_names(instance.graph) and not all(kept):
        raise UserError(
            f"The question {params['question']!r} may name nodes, and "
            f"{type(encoder).__name__} renames them; refer to them as {{query[0]}}, or add "
            '"keep_names": false if it names none.'
        )
    query = [encoder.mention_after_graph(names[node]) for node in instance.query]
    return {key: _with_query(value, query) for key, value in params.items()}


def _with_query(value: Any, query: Sequence[str]) -> Any:
    if isinstance(value, list):
        return [_with_query(one, query) for one in value]
    if isinstance(value, dict):
        return {_with_query(key, query): _with_query(one, query) for key, one in value.items()}
    if not isinstance(value, str):
        return value
    if any(int(place) >= len(query) for place in QUERY_NODE.findall(value)):
        raise UserError(
            f"params has {value!r}, but the query has {len(query)} nodes; count from 0."
        )
    return QUERY_NODE.sub(lambda one: query[int(one[1])], value)
