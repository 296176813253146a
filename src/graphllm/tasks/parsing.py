"""Finding the answer in a chat model's reply."""

import re
from collections.abc import Sequence
from functools import cache, partial

from hydra.utils import get_object

from graphllm.encoders.formats.text import graph_block, read_graph_text
from graphllm.errors import UserError
from graphllm.presets import load_preset
from graphllm.tasks.base import Answer, Task
from graphllm.tasks.replies.classes import read_option
from graphllm.tasks.replies.marked import REACH, TAGGED_ANSWER, Reader, marked_answers
from graphllm.tasks.replies.node_lists import read_nodes
from graphllm.tasks.replies.reasoning import after_thinking, is_still_thinking
from graphllm.tasks.replies.unmarked import unmarked_answer
from graphllm.tasks.replies.verbatim import verbatim_class, verbatim_nodes
from graphllm.tasks.values import read_boolean, read_number, read_phrase

_PROGRAM = re.compile(r"```(?:python|py|cpp|c\+\+|java|javascript|js)\n.*?(?:```|\Z)", re.DOTALL)
_GRAPH_BLOCK = re.compile(r"<graph>(?:[^<]|<(?!/?graph>))*+</graph>")
_FENCE = re.compile(r"```\w*\n")
_SPECIAL_TOKEN = re.compile(r"<[|\uff5c][\w\u2581]{1,30}[|\uff5c]>")
_NODES_IF_UNNAMED = 100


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
        options: the class names, for `node_class`. For a traversal, the node names, if they are
            not the numbers from 0.

    Returns:
        A value like the task's gold: a bool, an int, "inf", one of `options`, a list of node
        indices, or for a rewriting task the name of the format that was written.
    """
    return _parse(reply, task_class(task), options, cut=False)


def parse_cut_answer(
    reply: str, task: str | Task, *, options: Sequence[str] | None = None
) -> Answer | None:
    """As `parse_answer`, for a reply cut at the token limit. Only a whole, marked answer counts."""
    return _parse(reply, task_class(task), options, cut=True)


def rewritten_graph(reply: str, cut: bool = False) -> str | None:
    """The graph that a reply gives as its answer: a `<graph>` block, or else the whole reply."""
    if is_still_thinking(reply):
        return None
    text = after_thinking(reply)
    block = graph_block(text)
    if block is None and not cut and text.strip():
        return text.rpartition("<graph>")[2]
    return block


def task_class(task: str | Task) -> type[Task]:
    return type(task) if isinstance(task, Task) else _shipped_task_class(task)


@cache
def _shipped_task_class(task: str) -> type[Task]:
    return get_object(load_preset("task", task)[task]["_target_"])


def _parse(reply: str, task: type[Task], options: Sequence[str] | None, cut: bool) -> Answer | None:
    if task.answer_type == "graph":
        written = read_graph_text(rewritten_graph(reply, cut) or "")
        return written.format if written else None
    read, reach = _reader(task, options), REACH
    if options and not cut and task.answer_type in ("option", "nodes"):
        verbatim = verbatim_class if task.answer_type == "option" else verbatim_nodes
        if (answer := verbatim(reply, options)) is not None:
            return answer
    text = _prose(reply)
    if cut:
        whole_lines, _, last = text.rpartition("\n")
        text = f"{whole_lines}\n{''.join(last.rpartition('</answer>')[:2])}"
    if task.answer_type == "nodes":
        text = TAGGED_ANSWER.sub(lambda match: " ".join(match[0].splitlines()), text)
        reach += sum(len(f"{name} -> ") for name in options or range(_NODES_IF_UNNAMED))
    answers = marked_answers(text, read, reach)
    if answers:
        return answers[-1]
    return None if cut else unmarked_answer(text, read, reach)


def _reader(task: type[Task], options: Sequence[str] | None) -> Reader:
    if task.answer_type == "option":
        if not options:
            raise UserError("This task's answer is one of a list; pass the list as options=[...].")
        return partial(read_option, options=tuple(options))
    if task.answer_type == "nodes":
        return partial(read_nodes, names=options)
    read_value = read_boolean if task.answer_type == "boolean" else read_number

    def read(line: str, marked: bool) -> Answer | None:
        value = read_value(line, marked)
        return read_phrase(line, task.answer_phrases) if value is None and marked else value

    return read


def _prose(reply: str) -> str:
    """The reply without its reasoning blocks, programs, rewritten graphs and special tokens."""
    text = _GRAPH_BLOCK.sub("\n", after_thinking(reply))
    if "<|" in text or "<\uff5c" in text:
        # GLM's box tokens say what LaTeX's box does.
        text = text.replace("<|begin_of_box|>", r"\boxed{").replace("<|end_of_box|>", "}")
        text = _SPECIAL_TOKEN.sub("\n", text)
    return _FENCE.sub("\n", _PROGRAM.sub("", text))
