"""Finding the answer in a chat model's reply."""

import re
from collections.abc import Sequence

from graphllm.encoders.formats.text import graph_block
from graphllm.tasks.base import Answer, Task, as_task, kind_of
from graphllm.tasks.replies.marked import REACH, marked_answers
from graphllm.tasks.replies.reasoning import after_thinking, is_still_thinking
from graphllm.tasks.replies.unmarked import unmarked_answer
from graphllm.tasks.values import read_phrase

_PROGRAM = re.compile(r"```(?:python|py|cpp|c\+\+|java|javascript|js)\n.*?(?:```|\Z)", re.DOTALL)
_GRAPH_BLOCK = re.compile(r"<graph>(?:[^<]|<(?!/?graph>))*+</graph>")
_FENCE = re.compile(r"```\w*\n")
_SPECIAL_TOKEN = re.compile(r"<[|\uff5c][\w\u2581]{1,30}[|\uff5c]>")


def parse_answer(
    reply: str, task: str | Task, *, options: Sequence[str] | None = None
) -> Answer | None:
    """Read the answer that a reply gives, or None if it gives none or several.

    Reasoning blocks and programs are dropped, and so is a further question that the model
    invents. Of the marked answers that remain the last counts. Without a marker, only a reply
    that plainly opens or ends with one answer is read.

    Args:
        reply: the model's text.
        task: a task, or its name in conf/task/.
        options: the class names, for `node_class`. For an answer made of nodes, their names, if
            they are not the numbers from 0.

    Returns:
        A value like the task's gold: a bool, a number, "inf", one of `options`, a list made of
        node indices, or for a rewriting task the name of the format that was written.
    """
    return _parse(reply, as_task(task), options or (), cut=False)


def parse_cut_answer(
    reply: str, task: str | Task, *, options: Sequence[str] | None = None
) -> Answer | None:
    """As `parse_answer`, for a reply cut at the token limit. Only a whole, marked answer counts."""
    return _parse(reply, as_task(task), options or (), cut=True)


def rewritten_graph(reply: str, cut: bool = False) -> str | None:
    """The graph that a reply gives as its answer: a `<graph>` block, or else the whole reply."""
    if is_still_thinking(reply):
        return None
    text = after_thinking(reply)
    block = graph_block(text)
    if block is None and not cut and text.strip():
        return text.rpartition("<graph>")[2]
    return block


def _parse(reply: str, task: Task, words: Sequence[str], cut: bool) -> Answer | None:
    kind = kind_of(task)
    if kind.rewrites_graph:
        return kind.read(rewritten_graph(reply, cut) or "", True, words)
    if not cut and (answer := kind.read_verbatim(reply, words)) is not None:
        return answer

    def read(line: str, marked: bool) -> Answer | None:
        value = kind.read(line, marked, words)
        return read_phrase(line, task.answer_phrases) if value is None and marked else value

    text, reach = kind.prepare(_prose(reply), words), REACH + kind.reach(words)
    if cut:
        whole_lines, _, last = text.rpartition("\n")
        text = f"{whole_lines}\n{''.join(last.rpartition('</answer>')[:2])}"
    answers = marked_answers(text, read, reach)
    if answers:
        return answers[-1]
    return None if cut else unmarked_answer(text, read, reach)


def _prose(reply: str) -> str:
    """The reply without its reasoning blocks, programs, rewritten graphs and special tokens."""
    text = _GRAPH_BLOCK.sub("\n", after_thinking(reply))
    if "<|" in text or "<\uff5c" in text:
        # GLM's box tokens say what LaTeX's box does.
        text = text.replace("<|begin_of_box|>", r"\boxed{").replace("<|end_of_box|>", "}")
        text = _SPECIAL_TOKEN.sub("\n", text)
    return _FENCE.sub("\n", _PROGRAM.sub("", text))
