"""ReGraph's rewards, as functions that TRL's GRPOTrainer takes. They do not import torch.

Each takes the `completions`, as strings or chat messages, and these columns of the data set:

    task: the task's name in conf/task/, or a `Task`.
    gold: the right answer, as JSON, since one column must hold numbers and lists.
    graph: the graph as the prompt has it.
    options: optional; the class or node names that an answer is made of.
    cut: optional; whether the completion stopped at the token limit.
"""

import json
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from graphllm.encoders.formats.similarity import CopyRule
from graphllm.llm.base import Message
from graphllm.tasks.grading import Grade, grade

Completion = str | list[Message]

# What a graded completion earns, for each value of train.reward.
REWARDS: dict[str, Callable[[Grade], float]] = {
    "regraph": lambda one: one.rewrite.score if one.correct and one.rewrite else 0.0,
    "accuracy": lambda one: float(one.correct),
}


def regraph_reward(
    completions: Sequence[Completion], graph: Sequence[str], **columns: Any
) -> list[float]:
    """A right answer earns its rewrite's `reformulation_score`, and a wrong one 0 (equation 2)."""
    return list(map(REWARDS["regraph"], grade_all(completions, graph=graph, **columns)))


def accuracy_reward(completions: Sequence[Completion], **columns: Any) -> list[float]:
    """A right answer earns 1, with or without a rewrite."""
    return list(map(REWARDS["accuracy"], grade_all(completions, **columns)))


def grade_all(
    completions: Sequence[Completion],
    *,
    task: Sequence[Any],
    gold: Sequence[str],
    graph: Sequence[str] | None = None,
    options: Sequence[Sequence[str] | None] | None = None,
    cut: Sequence[bool] | None = None,
    copies: CopyRule = "format",
    **_: Any,
) -> Iterator[Grade]:
    for index, completion in enumerate(completions):
        yield grade(
            _text(completion),
            task[index],
            json.loads(gold[index]),
            options=options[index] if options else None,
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
