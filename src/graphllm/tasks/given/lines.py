"""Checking one given question, and making a `Line` of it. It imports no torch."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, get_args

from graphllm.core.errors import UserError, suggest
from graphllm.data.settings import Split
from graphllm.tasks.given.fields import (
    as_number,
    is_absent,
    read_flag,
    read_graph,
    read_word,
    read_words,
    shown,
)
from graphllm.tasks.given.free_answers import may_name_nodes, read_free_answer, read_question
from graphllm.tasks.line import Line

FREE_PREFIX = "free_"
_COMMON = {"edges", "nodes", "directed", "query", "answer", "family", "split", "original"}
_OF_TASK = {"task", "depth", "options", "classes"}
_OF_QUESTION = {"question", "options", "answer_type", "keep_names"}
_FIELDS = _COMMON | _OF_TASK | _OF_QUESTION
_TASK_THAT_TAKES = {"depth": "nodes_at_depth", "options": "node_class", "classes": "node_class"}


@contextmanager
def errors_at(place: str) -> Iterator[None]:
    """Put the file and the line before the message of a `UserError`."""
    try:
        yield
    except UserError as error:
        raise UserError(f"{place}: {error}") from None


def read_line(row: Any, place: str) -> Line:
    with errors_at(place):
        given = _given_fields(row)
        directed = read_flag("directed", given.get("directed", False))
        nodes, edges, weights = read_graph(given["edges"], given.get("nodes"), directed)
        query = _indices("query", read_words("query", given.get("query", [])), nodes)
        own = (
            _free_fields(given, nodes, query) if "task" not in given else _task_fields(given, nodes)
        )
        keys: tuple[str, ...] = ("family", "split", "original")
        words = {key: read_word(key, given[key]) for key in keys if key in given}
        if words.get("split", "test") not in get_args(Split):
            raise UserError(f"split is {shown(given['split'])}; write train, val or test.")
        graph = {"nodes": nodes, "edges": edges, "weights": weights, "directed": directed}
        fields: dict[str, Any] = {**own, **graph, **words}
        return Line(place=place, query=query, **fields)


def _given_fields(row: Any) -> dict[str, Any]:
    if not isinstance(row, Mapping):
        raise UserError(f'It holds {shown(row)}; write an object, such as {{"edges": ...}}.')
    given = {name: value for name, value in row.items() if not is_absent(value)}
    for name in sorted(map(str, given.keys() - _FIELDS)):
        raise UserError(f"There is no field {name!r}; {suggest(name, _FIELDS)}")
    if "edges" not in given:
        raise UserError("It has no edges; give them, as in [[0, 1], [1, 2]].")
    if ("task" in given) == ("question" in given):
        raise UserError("It needs either task with query, or question with answer; give one pair.")
    kind, own = ("task", _OF_TASK) if "task" in given else ("question", _OF_QUESTION)
    for name in sorted(given.keys() - _COMMON - own):
        raise UserError(f"{name} does not go with {kind}; remove it.")
    return given


def _task_fields(given: dict[str, Any], nodes: tuple[str, ...]) -> dict[str, Any]:
    task = read_word("task", given["task"])
    if task.startswith(FREE_PREFIX):
        raise UserError(f"{task} is for free questions; give question and answer in place of task.")
    for name, owner in _TASK_THAT_TAKES.items():
        if name in given and task != owner:
            raise UserError(f"{name} goes with the task {owner}, not {task}; remove it.")
    fields = {"task": task, "answer": _canonical(given.get("answer"))}
    if "depth" in given:
        fields["depth"] = depth = as_number(given["depth"])
        if not isinstance(depth, int) or depth < 1:
            raise UserError(f"depth is {shown(given['depth'])}; write a whole number from 1.")
    return fields | _class_fields(given, nodes) if task == "node_class" else fields


def _class_fields(given: dict[str, Any], nodes: tuple[str, ...]) -> dict[str, Any]:
    if not ({"options", "answer"} <= given.keys() and isinstance(given.get("classes"), Mapping)):
        raise UserError(
            'node_class needs options, answer and the known classes, as in "classes": {"1": "red"}.'
        )
    options, answer = read_words("options", given["options"]), read_word("answer", given["answer"])
    known = {read_word("classes", n): read_word("classes", c) for n, c in given["classes"].items()}
    _indices("classes", tuple(known), nodes)
    for name in sorted({answer, *known.values()}.difference(options)):
        raise UserError(f"The class {name!r} is not among the options; add it to them.")
    return {"options": options, "answer": answer, "classes": tuple(map(known.get, nodes))}


def _free_fields(
    given: dict[str, Any], nodes: tuple[str, ...], query: tuple[int, ...]
) -> dict[str, Any]:
    if "answer" not in given:
        raise UserError("The question has no answer; give the right one as answer.")
    question = read_question(given["question"], len(query))
    options = read_words("options", given["options"]) if "options" in given else None
    kind, answer = read_free_answer(given["answer"], options, given.get("answer_type"))
    if isinstance(answer, list):
        _indices("answer", tuple(answer), nodes)
    if "keep_names" in given:
        keep_names = read_flag("keep_names", given["keep_names"])
    else:
        keep_names = may_name_nodes(nodes, question, options, answer)
    fields = {"question": question, "options": options, "keep_names": keep_names}
    return fields | {"task": FREE_PREFIX + kind, "answer": answer}


def _indices(field: str, names: tuple[str, ...], nodes: tuple[str, ...]) -> tuple[int, ...]:
    index = {name: node for node, name in enumerate(nodes)} if names else {}
    for name in names:
        if name not in index:
            raise UserError(
                f"{field} has the unknown node {name!r}; name one of the graph's, or list a node "
                "with no edge in nodes."
            )
    return tuple(index[name] for name in names)


def _canonical(answer: Any) -> Any:
    """Numbers as text, since only the task can tell a number from a node's name."""
    if isinstance(answer, list):
        return [_canonical(one) for one in answer]
    return answer if answer is None or isinstance(answer, bool) else read_word("answer", answer)
