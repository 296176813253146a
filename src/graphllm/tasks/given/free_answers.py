"""Reading a free question: the kind of its answer, and whether it depends on the nodes' names."""

import math
import re
from collections.abc import Iterable, Sequence
from typing import Any

from graphllm.core.errors import UserError, suggest
from graphllm.tasks.answer import INFINITY
from graphllm.tasks.given.fields import as_number, as_truth, read_flag, read_word, shown
from graphllm.tasks.given.names import NodeIndex, spelling_in

# How a question refers to a node of its query, whatever the prompt calls that node.
QUERY_NODE = re.compile(r"\{query\[(\d{1,9})\]\}")

FREE_KINDS = ("boolean", "number", "decimal", "choice", "node", "nodes", "node_set", "text")
_MOST_QUERY_NODES = 3
_ASKS_FOR_AMOUNT = re.compile(r"\bhow (?:many|much|long|far)\b", re.IGNORECASE)

_ASKS_FOR_ENTITY = re.compile(r"\b(?:which|who|whom|whose)\b", re.IGNORECASE)


def read_question(value: Any, query_size: int) -> str:
    if not isinstance(value, str) or not value.strip():
        raise UserError(f"question is {shown(value)}; write it as text.")
    if query_size > _MOST_QUERY_NODES:
        raise UserError(f"query has {query_size} nodes; give at most {_MOST_QUERY_NODES}.")
    for reference in QUERY_NODE.finditer(value):
        if int(reference[1]) >= query_size:
            raise UserError(
                f"The question has {reference[0]}, but query has {query_size} nodes; count from 0."
            )
    return value.strip()


def names_a_node(value: Any, question: str, nodes: NodeIndex) -> bool:
    """Whether a single answer is an entity, though a year, an id or "No" may name one too."""
    if isinstance(value, bool | list) or spelling_in(nodes, read_word("answer", value)) is None:
        return False
    if as_truth(value) is not None:
        return bool(_ASKS_FOR_ENTITY.search(question) or re.search("what", question, re.IGNORECASE))
    if as_number(value) is None:
        return True
    has_numbered_nodes = next(iter(nodes)).isdecimal()
    is_amount = _ASKS_FOR_AMOUNT.search(question) or re.search("number of|count", question, re.I)
    return not is_amount and (not has_numbered_nodes or bool(_ASKS_FOR_ENTITY.search(question)))


def read_free_answers(
    value: Any, options: Sequence[str] | None, kind: Any
) -> tuple[str, list[Any]]:
    """The name of the answer's kind, and all right answers. "text" and "node" may have several."""
    several = value if kind in ("text", "node") and isinstance(value, list) else [value]
    if not several:
        raise UserError("The answer is an empty list; give at least one right answer.")
    found = [_read_free_answer(one, options, kind) for one in several]
    return found[0][0], [answer for _, answer in found]


def _read_free_answer(value: Any, options: Sequence[str] | None, kind: Any) -> tuple[str, Any]:
    """The name of the answer's kind, and the answer. With `kind` None, the value tells it."""
    if kind is None:
        kind = "choice" if options is not None else _kind_of(value)
    if kind not in FREE_KINDS:
        raise UserError(f"answer_type is {shown(kind)}; {suggest(str(kind), FREE_KINDS)}")
    if (kind == "choice") != (options is not None):
        raise UserError("options and the answer_type choice go together; give both or neither.")
    if options is not None:
        return kind, _read_choice(value, options)
    if kind == "boolean":
        return kind, read_flag("answer", value)
    if kind == "text":
        return kind, _read_text(value)
    if kind == "node":
        return kind, [read_word("answer", value)]
    if kind in ("nodes", "node_set"):
        nodes = [read_word("answer", v) for v in (value if isinstance(value, list) else [value])]
        if kind == "nodes" and not nodes:
            raise UserError("The answer is an empty order of nodes; use the answer_type node_set.")
        return kind, nodes if kind == "nodes" else sorted(set(nodes))
    number = INFINITY if value in (INFINITY, math.inf) else as_number(value)
    if number is None:
        raise UserError(f"answer is {shown(value)}, which is no number; mend it or answer_type.")
    return "decimal" if isinstance(number, float) else kind, number


def may_name_nodes(
    nodes: Iterable[str], question: str, options: Sequence[str] | None, answer: Any
) -> bool:
    """Whether a node's name stands in the question, in an option, or as a plain answer.

    It errs towards yes: keeping the names costs a comparison, and changing them a wrong gold.
    """
    texts = [QUERY_NODE.sub(" ", question), *(options or ())]
    is_amount = not isinstance(answer, str) and _ASKS_FOR_AMOUNT.search(question)
    if not (isinstance(answer, bool | list) or is_amount):
        texts.append(str(answer))
    text = "\n".join(texts).casefold()
    return any(_stands_in(name, text) for name in map(str.casefold, nodes) if name in text)


def _stands_in(name: str, text: str) -> bool:
    """The name 3 stands in "v3" but not in "13", and "ann" in "ann's" but not in "cannot"."""
    before, after = (r"\d" if end.isdecimal() else "[a-z]" for end in (name[0], name[-1]))
    return bool(re.search(rf"(?<!{before}){re.escape(name)}(?!{after})", text))


def _kind_of(value: Any) -> str:
    if isinstance(value, list):
        return "node_set"
    if as_truth(value) is not None:
        return "boolean"
    return "number" if as_number(value) is not None or value in (INFINITY, math.inf) else "text"


def _read_choice(value: Any, options: Sequence[str]) -> str:
    if len(options) < 2:
        raise UserError("options has fewer than two entries; list all that can be chosen.")
    if any(QUERY_NODE.search(option) for option in options):
        raise UserError("An option refers to the query; name the node there, or answer with nodes.")
    if (answer := read_word("answer", value)) not in options:
        raise UserError(f"The answer {answer!r} is not among the options; write one of them.")
    return answer


def _read_text(value: Any) -> str:
    text = read_word("answer", value).strip()
    if "\n" in text or len(text) > 100:
        raise UserError("The answer is not short text; write one line of at most 100 characters.")
    return text
