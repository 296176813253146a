"""Checking the answer that a line of a named task brings, with that task's verifier."""

from typing import Any

from graphllm.core.errors import UserError
from graphllm.data.edge_table import node_index
from graphllm.tasks.answer import INFINITY, NO_SOLUTION, UNKNOWN_NODE
from graphllm.tasks.given.fields import as_number, read_flag, shown
from graphllm.tasks.grading import grade_answer, task_of
from graphllm.tasks.instance import Instance
from graphllm.tasks.kinds import Assignment, Boolean, EdgeSet, Number
from graphllm.tasks.line import Line


def fault_of_answer(line: Line, instance: Instance) -> str | None:
    """Why the verifier rejects the line's answer. None if it accepts it, or there is none."""
    if line.answer is None:
        return None
    grade = grade_answer(task_of(instance), instance, _as_value(line, instance))
    if grade.correct:
        return None
    return f"Its answer is wrong: {grade.reason or f'a right one is {instance.describe_gold()}'}."


def _as_value(line: Line, instance: Instance) -> Any:
    answer, kind = line.answer, instance.kind
    if isinstance(kind, Boolean):
        return read_flag("answer", answer)
    if answer in (INFINITY, NO_SOLUTION):
        return answer
    if isinstance(kind, Number):
        value: Any = as_number(answer)
    elif kind.names_nodes:
        value = _entries(answer if isinstance(answer, list) else [answer], instance, kind)
    else:
        value = answer if isinstance(answer, str) else None
    if value is None:
        raise UserError(
            f"answer is {shown(answer)}, which does not fit {line.task} ({kind.name}); mend or "
            "remove it."
        )
    return value


def _entries(entries: list[Any], instance: Instance, kind: object) -> list[Any] | None:
    """A list of nodes, edges or colours, with nodes as indices. None if it has another shape."""
    index = node_index(instance.graph)

    def nodes(names: Any) -> list[int] | None:
        is_flat = isinstance(names, list) and all(isinstance(name, str) for name in names)
        return [index.get(name, UNKNOWN_NODE) for name in names] if is_flat else None

    if isinstance(kind, Assignment):
        numbers = list(map(as_number, entries))
        return numbers if all(isinstance(number, int) for number in numbers) else None
    if isinstance(kind, EdgeSet):
        edges = list(map(nodes, entries))
        return edges if all(edge and len(edge) == 2 for edge in edges) else None
    return nodes(entries)
