"""Judging a written reply. Evaluation and the training rewards both go through here."""

from collections.abc import Sequence
from dataclasses import dataclass

from graphllm.encoders.formats.similarity import CopyRule, Rewrite, compare_rewrite
from graphllm.encoders.formats.text import REWRITE_FORMATS, graph_block
from graphllm.tasks.base import Answer, Task
from graphllm.tasks.parsing import (
    parse_answer,
    parse_cut_answer,
    rewritten_graph,
    task_class,
)


@dataclass(frozen=True, slots=True)
class Grade:
    """The answer that a reply gives, whether it is right, and what it made of the graph."""

    prediction: Answer | None
    correct: bool
    rewrite: Rewrite | None = None


def grade(
    reply: str,
    task: str | Task,
    gold: Answer | None,
    *,
    options: Sequence[str] | None = None,
    graph_text: str | None = None,
    cut: bool = False,
    copies: CopyRule = "format",
) -> Grade:
    """Grade `reply`.

    Args:
        reply: the model's text.
        task: a task, or its name in conf/task/.
        gold: the right answer. For a graph that is its format, or None if the model may choose.
        options: as for `parse_answer`.
        graph_text: the graph as the prompt had it, to compare a rewrite with.
        cut: whether the reply stopped at the token limit.
        copies: as for `reformulation_score`.
    """
    if task_class(task).answer_type == "graph" and graph_text is not None:
        rewrite = compare_rewrite(graph_text, rewritten_graph(reply, cut), copies)
        wanted = REWRITE_FORMATS if gold is None else [gold]
        prediction = rewrite.format if rewrite.readable else None
        return Grade(prediction, rewrite.exact and prediction in wanted, rewrite)

    answer = (parse_cut_answer if cut else parse_answer)(reply, task, options=options)
    if graph_text is None:
        return Grade(answer, answer == gold)
    return Grade(answer, answer == gold, compare_rewrite(graph_text, graph_block(reply), copies))
