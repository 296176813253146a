"""ReGraph's rewards, as functions that TRL's GRPOTrainer takes.

Each takes the `completions`, as strings or chat messages, and these columns of the data set:

    task: the task's name in conf/task/, or a `Task`. By default the one that `instance` names.
    instance: a row of instances.jsonl, or its JSON text, for the task to judge the answer by.
    graph: the graph as the prompt has it.
    options: optional; the class or node names that an answer is made of.
    cut: optional; whether the completion stopped at the token limit.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from graphllm.core.errors import UserError
from graphllm.encoders.formats.similarity import CopyRule
from graphllm.llm.base import Message
from graphllm.tasks.answer import Grade
from graphllm.tasks.base import as_task
from graphllm.tasks.grading import grade_reply, task_of
from graphllm.tasks.instance import as_instance

Completion = str | list[Message]

# What a graded completion earns, for each value of train.reward.
REWARDS: dict[str, Callable[[Grade], float]] = {
    "regraph": lambda one: one.value * one.rewrite.score if one.rewrite else 0.0,
    "correct": lambda one: float(one.correct),
    "value": lambda one: one.value,
    "accuracy": lambda one: one.value,
}


def regraph_reward(
    completions: Sequence[Completion], graph: Sequence[str], **columns: Any
) -> list[float]:
    """The answer's value times its rewrite's `reformulation_score` (equation 2)."""
    return list(map(REWARDS["regraph"], grade_all(completions, graph=graph, **columns)))


def accuracy_reward(completions: Sequence[Completion], **columns: Any) -> list[float]:
    """The answer's value, with or without a rewrite: 1 if it is right, else its partial credit."""
    return list(map(REWARDS["accuracy"], grade_all(completions, **columns)))


def grade_all(
    completions: Sequence[Completion],
    *,
    task: Sequence[Any] | None = None,
    instance: Sequence[Any] | None = None,
    graph: Sequence[str] | None = None,
    options: Sequence[Sequence[str] | None] | None = None,
    cut: Sequence[bool] | None = None,
    copies: CopyRule = "format",
    **_: Any,
) -> Iterator[Grade]:
    if instance is None:
        raise UserError("A reward needs the column `instance`; make the rows with make_dataset().")
    for index, text in enumerate(map(_text, completions)):
        asked = as_instance(instance[index])
        yield grade_reply(
            text,
            as_task(task[index]) if task else task_of(asked),
            asked,
            names=options[index] if options else None,
            graph_text=graph[index] if graph else None,
            cut=bool(cut and cut[index]),
            copies=copies,
        )


def _text(completion: Completion) -> str:
    if isinstance(completion, str):
        return completion
    # TRL may have moved the thinking, and the rewrite with it, to a field of its own.
    parts = []
    for message in completion:
        if thinking := message.get("reasoning_content"):
            parts.append(f"<think>{thinking}</think>")
        parts.append(message.get("content") or "")
    return "".join(parts)
