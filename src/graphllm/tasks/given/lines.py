"""Checking one given question, and making a `Line` of it. It imports no torch."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from difflib import get_close_matches
from typing import Any, get_args

from pydantic_core import to_jsonable_python

from graphllm.core.errors import UserError
from graphllm.data.settings import Split
from graphllm.tasks.given.fields import (
    as_number,
    is_absent,
    read_flag,
    read_graph,
    read_triples,
    read_word,
    read_words,
    shown,
)
from graphllm.tasks.given.free_answers import (
    may_name_nodes,
    names_a_node,
    read_free_answers,
    read_question,
)
from graphllm.tasks.given.names import NodeIndex, marked_names, nearest_names, node_named
from graphllm.tasks.line import Line

FREE_PREFIX = "free_"
_OF_GRAPH = {"edges", "triples", "nodes", "directed"}
_COMMON = _OF_GRAPH | {"query", "answer", "family", "split", "original", "id", "metadata"}
_OF_TASK = {"task", "depth", "options", "classes"}
_OF_QUESTION = {"question", "options", "answer_type", "keep_names"}
FIELDS = _COMMON | _OF_TASK | _OF_QUESTION
# Taken for columns of the user's own, these would silently not count.
_MISPLACED = {"weight": "edges", "weights": "edges", "graph": "edges", "relations": "triples"}
_TASK_THAT_TAKES = {"depth": "nodes_at_depth", "options": "node_class", "classes": "node_class"}


@contextmanager
def errors_at(place: str) -> Iterator[None]:
    """Put the file and the line before the message of a `UserError`."""
    try:
        yield
    except UserError as error:
        raise UserError(f"{place}: {error}") from None


def read_line(
    row: Any, place: str, shared: NodeIndex | None = None, answer_type: str | None = None
) -> Line:
    """`shared` has the names of `data.graph`, and `answer_type` is `data.answer_type`."""
    with errors_at(place):
        given, metadata = _given_fields(row)
        graph = _graph_fields(given, is_shared=shared is not None)
        index = shared or {name: node for node, name in enumerate(graph["nodes"])}
        has_entities = shared is not None or "triples" in given
        if has_entities and "query" not in given and isinstance(given.get("question"), str):
            given["query"] = marked_names(given["question"])
        query = _indices("query", read_words("query", given.get("query", [])), index)
        if "task" in given:
            own = _task_fields(given, index)
        else:
            default = {} if "options" in given else {"answer_type": answer_type}
            own = _free_fields(default | given, index, query, has_entities, shared is not None)
        keys: tuple[str, ...] = ("family", "split", "original")
        words = {key: read_word(key, given[key]) for key in keys if key in given}
        if words.get("split", "test") not in get_args(Split):
            raise UserError(f"split is {shown(given['split'])}; write train, val or test.")
        fields: dict[str, Any] = {**own, **graph, **words}
        if "id" in given:
            is_kept = type(given["id"]) is int
            fields["own_id"] = given["id"] if is_kept else read_word("id", given["id"])
        return Line(place=place, query=query, metadata=metadata or None, **fields)


def _given_fields(row: Any) -> tuple[dict[str, Any], dict[str, Any]]:
    """The fields that we know, and the user's own."""
    if not isinstance(row, Mapping):
        raise UserError(f'It holds {shown(row)}; write an object, such as {{"edges": ...}}.')
    present = {name: value for name, value in row.items() if not is_absent(value)}
    given = {name: value for name, value in present.items() if name in FIELDS}
    others = {str(name): value for name, value in present.items() if name not in FIELDS}
    for name in others:
        lacking = FIELDS - row.keys() - {"id"}
        if meant := get_close_matches(name.lower(), lacking, 1, 0.8) or _MISPLACED.get(name):
            field = meant if isinstance(meant, str) else meant[0]
            raise UserError(
                f"There is no field {name!r}; did you mean {field}? Or put it under metadata."
            )
    if not isinstance(metadata := given.get("metadata", {}), Mapping):
        raise UserError(
            f'metadata is {shown(metadata)}; write an object, such as {{"year": 2020}}.'
        )
    if ("task" in given) == ("question" in given):
        raise UserError("It needs either task with query, or question with answer; give one pair.")
    kind, own = ("task", _OF_TASK) if "task" in given else ("question", _OF_QUESTION)
    for name in sorted(given.keys() - _COMMON - own):
        raise UserError(f"{name} does not go with {kind}; remove it.")
    return given, to_jsonable_python(others | dict(metadata), inf_nan_mode="null", fallback=str)


def _graph_fields(given: dict[str, Any], is_shared: bool) -> dict[str, Any]:
    if is_shared:
        for name in sorted(given.keys() & _OF_GRAPH):
            raise UserError(f"It has {name}, but the graph is data.graph; remove one of the two.")
        return {"nodes": (), "edges": (), "weights": None, "directed": False, "is_shared": True}
    if ("edges" in given) == ("triples" in given):
        cause = "both edges and triples" if "edges" in given else "no edges"
        raise UserError(
            f"It has {cause}; give edges, as in [[0, 1], [1, 2]], or triples, or data.graph=FILE."
        )
    directed = read_flag("directed", given.get("directed", "triples" in given))
    if "edges" in given:
        nodes, edges, weights = read_graph(given["edges"], given.get("nodes"), directed)
        return {"nodes": nodes, "edges": edges, "weights": weights, "directed": directed}
    if not directed:
        raise UserError("A triple reads from its head to its tail; leave directed out.")
    nodes, edges, names = read_triples(given["triples"], given.get("nodes"))
    return {"nodes": nodes, "edges": edges, "weights": None, "directed": True, "relations": names}


def _task_fields(given: dict[str, Any], nodes: NodeIndex) -> dict[str, Any]:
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


def _class_fields(given: dict[str, Any], nodes: NodeIndex) -> dict[str, Any]:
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
    given: dict[str, Any],
    nodes: NodeIndex,
    query: tuple[int, ...],
    has_entities: bool,
    is_shared: bool,
) -> dict[str, Any]:
    if "answer" not in given:
        raise UserError("The question has no answer; give the right one as answer.")
    question, value = read_question(given["question"], len(query)), given["answer"]
    options = read_words("options", given["options"]) if "options" in given else None
    kind = given.get("answer_type")
    if has_entities and kind is None and options is None and names_a_node(value, question, nodes):
        kind = "node_set"
    if kind in (None, "node_set") and has_entities and value in ("none", "None"):
        kind, value = "node_set", [value] * (value in nodes)
    kind, (answer, *others) = read_free_answers(value, options, kind)
    if isinstance(answer, list):
        answer, *others = (
            [node_named(nodes, "answer", v) for v in one] for one in (answer, *others)
        )
    if "keep_names" in given:
        keep_names = read_flag("keep_names", given["keep_names"])
    else:
        said = "\n".join([answer, *others]) if kind == "text" else answer
        keep_names = is_shared or may_name_nodes(nodes, question, options, said)
    fields = {"question": question, "options": options, "keep_names": keep_names}
    return fields | {
        "task": FREE_PREFIX + kind,
        "answer": answer,
        "also_right": tuple(others) or None,
    }


def refuse_misspelt_node(line: Line, nodes: NodeIndex, others_are_nodes: bool) -> None:
    """For an answer that was taken for text only because the graph has no such name."""
    nearest = ", ".join(
        map(repr, nearest_names(nodes, line.answer, 0.6 if others_are_nodes else 0.8))
    )
    if nearest or others_are_nodes:
        fix = f"the nearest names are {nearest}" if nearest else "name one of the graph's"
        raise UserError(
            f"{line.place}: answer has the unknown node {line.answer!r}; {fix}. If it is text, "
            "give the answer_type text."
        )


def _indices(field: str, names: tuple[str, ...], nodes: NodeIndex) -> tuple[int, ...]:
    return tuple(nodes[node_named(nodes, field, name)] for name in names)


def _canonical(answer: Any) -> Any:
    """Numbers as text, since only the task can tell a number from a node's name."""
    if isinstance(answer, list):
        return [_canonical(one) for one in answer]
    return answer if answer is None or isinstance(answer, bool) else read_word("answer", answer)
