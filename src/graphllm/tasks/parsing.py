"""Finding the answer in a chat model's reply."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial

from hydra.utils import get_object

from graphllm.encoders.formats.text import graph_block, read_graph_text
from graphllm.errors import UserError
from graphllm.presets import load_preset
from graphllm.tasks.base import Answer, Task
from graphllm.tasks.values import (
    read_boolean,
    read_nodes,
    read_number,
    read_option,
    read_phrase,
    undecorate,
)

# Reads one line. The flag says whether a marker introduced it.
Reader = Callable[[str, bool], Answer | None]

_THINKING_TAG = re.compile(r"<(/?)(?:think|thinking|reasoning)>", re.IGNORECASE)
_PROGRAM = re.compile(r"```(?:python|py|cpp|c\+\+|java|javascript|js)\n.*?(?:```|\Z)", re.DOTALL)
_GRAPH_BLOCK = re.compile(r"<graph>(?:[^<]|<(?!/?graph>))*+</graph>")
_FENCE = re.compile(r"```\w*\n")

# The marker that prompts ask for, and the phrases that models write in its place.
_MARKER = re.compile(
    r"(?i:[«<\[\u2039\u300a\u27ea]{1,2}[ *_]{0,3}(?:final[ _])?answer[ *_]{0,3}"
    r"[»>\]\u203a\u300b\u27eb]{1,2})|(?<![A-Za-z/])ANSWER(?![A-Za-z])"
)
_PHRASE = re.compile(
    r"(?<![a-z/])answer[*_ ]{0,3}(?:[:=]|is\b|(?=\n))|(?=\\(?:boxed|fbox)\{)", re.IGNORECASE
)
_NEW_QUESTION = re.compile(
    r"^[ \t*#>]*(?:«(?:GRAPH|TARGET_\w+)»|(?:Question|Q|User|Human|Example)(?: \d+)?\**:)",
    re.MULTILINE,
)
_CORRECTION = re.compile(r"\b(?:correction|actually|wait|mistake|sorry)\b", re.IGNORECASE)

# These are matched against a marker's sentence, up to the marker.
_NOT_ASSERTED = re.compile(r"\b(?:if|otherwise|unless|would|suppose|example)\b", re.IGNORECASE)
_ALTERNATIVE = re.compile(r"\bor\W{0,4}$")
_HAS_WORDS = re.compile(r"[^\W_]")

_NUMBERED_STEPS = re.compile(r"[ *:]*\n\W*1[.)] +\W*\w|\W*1[.)] .*\n(?:.*\n)*?\W*2[.)] ")
_CLASS_LINE = re.compile(r"class ?\([^)]*\) ?:?", re.IGNORECASE)
_CONCLUDES = re.compile(r"^(?:therefore|thus|hence|so|in conclusion)\b,? ", re.IGNORECASE)
_STATES_A_VALUE = re.compile(r"[^.!?]*\b(?:is|equals|has length) ([^!?]+)")
# An answer follows its marker closely. The bound keeps a reply full of markers cheap to read.
_REACH = 500
# Of more markers than twice this, only the first and the last are read, for the same reason.
_MARKERS_READ = 25
_NODES_IF_UNNAMED = 100
_TAGGED_ANSWER = re.compile(r"<answer>([^<]*+)</answer>", re.IGNORECASE)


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


def is_still_thinking(reply: str) -> bool:
    """Whether the reply ends inside a reasoning block."""
    return _THINKING_TAG.findall(reply)[-1:] == [""]


def task_class(task: str | Task) -> type[Task]:
    return type(task) if isinstance(task, Task) else _shipped_task_class(task)


@cache
def _shipped_task_class(task: str) -> type[Task]:
    return get_object(load_preset("task", task)[task]["_target_"])


def _parse(reply: str, task: type[Task], options: Sequence[str] | None, cut: bool) -> Answer | None:
    if task.answer_type == "graph":
        written = read_graph_text(rewritten_graph(reply, cut) or "")
        return written.format if written else None
    if cut:
        whole_lines, _, last = reply.rpartition("\n")
        reply = f"{whole_lines}\n{''.join(last.rpartition('</answer>')[:2])}"
    read, text, reach = _reader(task, options), _prose(reply), _REACH
    if task.answer_type == "nodes":
        text = _TAGGED_ANSWER.sub(lambda match: " ".join(match[0].split()), text)
        reach += sum(len(f"{name} -> ") for name in options or range(_NODES_IF_UNNAMED))
    answers = _marked_answers(text, read, reach)
    if answers:
        return answers[-1]
    return None if cut else _unmarked_answer(text, read, reach)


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
    """The reply without its reasoning blocks, programs and rewritten graphs."""
    text = _GRAPH_BLOCK.sub("\n", after_thinking(reply))
    return _FENCE.sub("\n", _PROGRAM.sub("", text))


def after_thinking(reply: str) -> str:
    """The reply without its reasoning blocks."""
    first, *rest = _THINKING_TAG.split(reply)
    kept, inside = [first], False
    for closes, text in zip(rest[::2], rest[1::2], strict=True):
        if closes:
            # With no opening tag, the chat template wrote it, and all so far was reasoning.
            if not inside:
                kept.clear()
            kept.append(text)
        inside = not closes
    return "\n".join(kept)


def _marked_answers(text: str, read: Reader, reach: int) -> list[Answer | None]:
    """The answers in order. None stands for an attempt that cannot be read."""
    marked = list(_answers_after(_MARKER, text, read, reach))
    if marked:
        # What follows the marker is chatter, unless it takes the answer back.
        tail = _NEW_QUESTION.split(text[marked[-1][0] :])[0]
        correction = _CORRECTION.search(tail)
        text = tail[correction.end() :] if correction else ""
    return [answer for _, answer in [*marked, *_answers_after(_PHRASE, text, read, reach)]]


def _answers_after(
    marker: re.Pattern[str], text: str, read: Reader, reach: int
) -> Iterator[tuple[int, Answer | None]]:
    end, answered = len(text), False
    matches = list(marker.finditer(text))
    del matches[_MARKERS_READ:-_MARKERS_READ]
    for match in matches:
        if match.start() >= end:
            return
        line_so_far = text[max(0, match.start() - _REACH) : match.start()].rpartition("\n")[2]
        sentence = re.split(r"[.!?]\s", line_so_far)[-1]
        after = text[match.end() : match.end() + reach]
        if tagged := _TAGGED_ANSWER.match(text, match.start(), match.end() + reach):
            after = tagged[1]
        elif _NOT_ASSERTED.search(sentence):
            continue
        lines = (line for line in map(undecorate, after.splitlines()) if line)
        line = next((line for line in lines if not _CLASS_LINE.fullmatch(line)), "")
        answer = None if _NUMBERED_STEPS.match(after) else read(line, True)
        if answered and _ALTERNATIVE.search(sentence):
            yield match.end(), None
        elif answer is not None:
            if not answered and (run_on := _NEW_QUESTION.search(text, match.end())):
                end = run_on.start()
            answered = True
            yield match.end(), answer
        # Within a sentence, a marker with no value is only being mentioned.
        elif line and not _HAS_WORDS.search(line_so_far):
            yield match.end(), None


def _unmarked_answer(text: str, read: Reader, reach: int) -> Answer | None:
    raw = [line[:reach] for line in _NEW_QUESTION.split(text)[0].splitlines()]
    raw = [line for line in raw if undecorate(line)]
    lines = list(map(undecorate, raw))
    # Several class lines recite the prompt.
    if not lines or sum(bool(_CLASS_LINE.match(line)) for line in lines) > 1:
        return None
    last = _CONCLUDES.sub("", lines[-1])
    answers = [read(lines[0], False), read(last, False)]
    stands_out = len(lines) == 1 or last != lines[-1] or raw[-1].rstrip(". ").endswith("**")
    statement = _STATES_A_VALUE.fullmatch(last)
    if stands_out and statement and read(last, True) is not None:
        answers.append(read(statement[1], False))
    given = [answer for answer in answers if answer is not None]
    return given[0] if given and all(answer == given[0] for answer in given) else None
