"""`prompt`: the messages for one question whose answer nobody knows yet."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from torch_geometric.data import Data

from graphllm.core.errors import UserError, suggest
from graphllm.data.graphs import check_weights, is_multigraph, without_weights
from graphllm.data.multigraphs import as_multigraph, simplified
from graphllm.encoders.api import query_indices
from graphllm.encoders.base import Encoder
from graphllm.llm.base import Message, Reply
from graphllm.methods.prompting import EncoderSolver
from graphllm.run.arms import build_arm
from graphllm.run.from_python import experiment_from_python
from graphllm.tasks.base import Task, check_task, kind_of
from graphllm.tasks.given.free import free_params
from graphllm.tasks.given.free_answers import FREE_KINDS, may_name_nodes, read_question
from graphllm.tasks.given.lines import FREE_PREFIX
from graphllm.tasks.instance import Instance
from graphllm.tasks.named_values import with_names


@dataclass(frozen=True)
class Prompt:
    """The chat `messages` to send, and a way to read the reply to them."""

    messages: list[Message]
    _read: Callable[[Reply], Any] = field(repr=False)

    def read(self, reply: str | Reply) -> Any:
        """The answer that a reply gives, with nodes under the graph's own names, or None."""
        if not isinstance(reply, str | Reply):
            raise UserError(f"The reply is a {type(reply).__name__}; give the model's text.")
        return self._read(Reply(reply, "stop") if isinstance(reply, str) else reply)


def prompt(
    graph: Any,
    task: str | Task | None = None,
    *,
    query: Sequence[Hashable] | int | str | None = None,
    question: str | None = None,
    answer_type: str | None = None,
    options: Sequence[str] | None = None,
    classes: Mapping[Hashable, str] | None = None,
    params: Mapping[str, Any] | None = None,
    encoder: str | Path | Encoder = "composed",
    settings: Mapping[str, Any] | None = None,
    config_dir: str | Path | None = None,
) -> Prompt:
    """The prompt that a run would send for this graph and question. No answer is computed.

    >>> asked = prompt([("Ada", "Bo"), ("Bo", "Hal")], "route", query=["Ada", "Hal"])
    >>> asked.read("«ANSWER» Ada, Bo, Hal")
    ['Ada', 'Bo', 'Hal']

    Args:
        graph: a networkx or PyG graph, an adjacency matrix, or a list of edges or of triples.
        task: a task, or its name; or else give `question`.
        query: the nodes that the question is about.
        question: your own words, in which `{query[0]}` stands for that node.
        answer_type: for a `question`: "text" (the default), "boolean", "number", "decimal", "nodes"
            (in order) or "node_set".
        options: the answers to choose from, for a `question` or for node_class.
        classes: for node_class, the classes that are known, by node.
        params: the task's own values, such as `{"depth": 2}` for nodes_at_depth.
        encoder, settings, config_dir: as for `evaluate`.
    """
    if (task is None) == (question is None):
        raise UserError("prompt() needs a task or a question; give one of the two.")
    shown = as_multigraph(graph)
    nodes = query_indices(graph, shown, query)
    if question is not None:
        question, task = read_question(question, len(nodes)), _free_task(answer_type, options)
        shown.keeps_names = may_name_nodes(shown.node_names, question, options, [])
        params = free_params(question, options)
    groups = {"task": [task], "encoder": [encoder], "baseline": []}
    experiment = experiment_from_python(groups, settings, config_dir)
    [(name, described)], arm = experiment.settings.task.items(), next(iter(experiment.arms))
    posed_by: Task = experiment.build(f"task.{name}", described)
    params = dict(params or {})
    _check(name, posed_by, nodes if question is None else None, options, params)
    if experiment.prompt_settings(arm, experiment.arms[arm]).shots:
        raise UserError("prompt() has no solved graphs to take examples from; leave shots out.")

    known = {query_indices(graph, shown, [node])[0]: one for node, one in (classes or {}).items()}
    instance = Instance(
        id="",
        dataset="",
        graph_id="",
        task=name,
        graph=_as_task_sees(shown, posed_by),
        size=shown.num_nodes,
        split="test",
        query=nodes,
        gold=None,
        options=options,
        visible_classes=None if classes is None else list(map(known.get, range(shown.num_nodes))),
        params=params or None,
        posed_by=posed_by,
    )
    solver = build_arm(experiment, arm)
    assert isinstance(solver, EncoderSolver)

    def read(reply: Reply) -> Any:
        answer = solver.read(reply, posed_by, instance).prediction
        return with_names(answer, kind_of(posed_by), shown.node_names)

    return Prompt(solver.lone_request(experiment.source, posed_by, instance).messages, read)


def _free_task(answer_type: str | None, options: Sequence[str] | None) -> str:
    kind = answer_type or ("text" if options is None else "choice")
    if kind not in FREE_KINDS:
        raise UserError(f"answer_type is {kind!r}; {suggest(kind, FREE_KINDS)}")
    return FREE_PREFIX + kind


def _check(
    name: str,
    task: Task,
    query: Sequence[int] | None,
    options: Sequence[str] | None,
    params: Mapping[str, Any],
) -> None:
    """`query` is None for a question in the user's words, which takes any number of nodes."""
    check_task(task)
    kind = kind_of(task)
    if kind.rewrites_graph:
        raise UserError(f"{name} asks for the graph in another format; use encode() for that.")
    if query is not None and task.query_size and len(set(query)) != task.query_size:
        raise UserError(f"{name} asks about {task.query_size} different nodes; give them as query.")
    if (kind.name in ("option", "choice")) != (options is not None):
        fix = "give them as options" if options is None else "leave options out"
        raise UserError(f"{name} takes {'options' if options is None else 'no options'}; {fix}.")
    if hasattr(task, "depth") and "depth" not in params:
        raise UserError(f'{name} needs a depth; give one, as in params={{"depth": 2}}.')


def _as_task_sees(graph: Data, task: Task) -> Data:
    if is_multigraph(graph) and not task.takes_multigraph:
        graph = simplified(graph)
    if "weights" not in task.needs:
        return without_weights(graph)
    if "edge_weight" in graph or not task.weights_are_optional:
        check_weights(graph)
    return graph
