"""Finding the answer in a chat model's reply."""

import re
from collections.abc import Sequence

from graphllm.core.limits import MAX_REPLY_CHARACTERS
from graphllm.encoders.formats.text import graph_block
from graphllm.tasks.answer import Answer
from graphllm.tasks.base import Task, as_task, kind_of
from graphllm.tasks.kinds.collection import Collection
from graphllm.tasks.replies.marked import REACH, marked_answers
from graphllm.tasks.replies.own_names import look_like_names, possible_names
from graphllm.tasks.replies.reasoning import after_thinking, is_still_thinking
from graphllm.tasks.replies.unmarked import unmarked_answer
from graphllm.tasks.replies.values import read_phrase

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
    that plainly opens or ends with one answer is read. A reply past `MAX_REPLY_CHARACTERS` is not.

    Args:
        reply: the model's text.
        task: a task, or its name in conf/task/.
        options: the class names, for `node_class`. For an answer made of nodes, the names of
            all the graph's nodes.

    Returns:
        A value like the task's gold: a bool, a number, "inf", one of `options`, a list made of
        node indices, or for a rewriting task the name of the format that was written.
        Without `options`, nodes that the reply calls by a name are given by that name.
    """
    task = as_task(task)
    answer = read_answer(reply, task, options or (), cut=False)
    return _read_by_name(reply, task) if answer is None and not options else answer


def parse_cut_answer(
    reply: str, task: str | Task, *, options: Sequence[str] | None = None
) -> Answer | None:
    """As `parse_answer`, for a reply cut at the token limit. Only a whole, marked answer counts."""
    return read_answer(reply, as_task(task), options or (), cut=True)


def rewritten_graph(reply: str, cut: bool = False) -> str | None:
    """The graph that a reply gives as its answer: a `<graph>` block, or else the whole reply."""
    if len(reply) > MAX_REPLY_CHARACTERS or is_still_thinking(reply):
        return None
    text = after_thinking(reply)
    block = graph_block(text)
    if block is None and not cut and text.strip():
        return text.rpartition("<graph>")[2]
    return block


def read_answer(reply: str, task: Task, words: Sequence[str], cut: bool) -> Answer | None:
    """The answer as it is graded, with nodes as indices into `words`."""
    if len(reply) > MAX_REPLY_CHARACTERS:
        return None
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


def _read_by_name(reply: str, task: Task) -> Answer | None:
    """A marked answer made of nodes, under the names that the reply itself uses."""
    kind = kind_of(task)
    if not isinstance(kind, Collection) or len(reply) > MAX_REPLY_CHARACTERS:
        return None
    text = _prose(reply)
    names = possible_names(text)
    answers = marked_answers(
        kind.prepare(text, names),
        lambda line, marked: kind.read(line, marked, names),
        REACH + kind.reach(names),
    )
    answer = answers[-1] if answers else None
    if not isinstance(answer, list) or not kind.can_be_read(answer, None, len(names)):
        return None
    named = kind.with_names(answer, names)
    parts = (part for entry in named for part in (entry if isinstance(entry, list) else [entry]))
    return named if look_like_names({p for p in parts if isinstance(p, str)}, text) else None


def _prose(reply: str) -> str:
    """The reply without its reasoning blocks, programs, rewritten graphs and special tokens."""
    text = _GRAPH_BLOCK.sub("\n", after_thinking(reply))
    if "<|" in text or "<\uff5c" in text:
        # GLM's box tokens say what LaTeX's box does.
        text = text.replace("<|begin_of_box|>", r"\boxed{").replace("<|end_of_box|>", "}")
        text = _SPECIAL_TOKEN.sub("\n", text)
    return _FENCE.sub("\n", _PROGRAM.sub("", text))
