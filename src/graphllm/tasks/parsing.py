"""Finding the answer in a chat model's reply."""

import re
from collections.abc import Callable, Sequence
from functools import cache, partial

from hydra.utils import get_object

from graphllm.errors import UserError
from graphllm.presets import load_preset
from graphllm.tasks.base import Answer, AnswerType, Task
from graphllm.tasks.values import read_boolean, read_number, read_option, undecorate

# Reads one line. The flag says whether a marker introduced it.
Reader = Callable[[str, bool], Answer | None]

_THINKING = r"(?:think|thinking|reasoning)"
_THINKING_ENDS = re.compile(rf"</{_THINKING}>", re.IGNORECASE)
_THINKING_STARTS = re.compile(rf"<{_THINKING}>", re.IGNORECASE)

# The marker that prompts ask for, then the phrases that models write in its place.
_MARKERS = [
    re.compile(
        r"(?i:[«<\[\u2039\u300a\u27ea]{1,2}[ *_]{0,3}(?:final[ _])?answer[ *_]{0,3}"
        r"[»>\]\u203a\u300b\u27eb]{1,2})|(?<![A-Za-z/])ANSWER(?![A-Za-z])"
    ),
    re.compile(
        r"(?<![a-z/])answer[*_ ]{0,3}(?:[:=]|is\b|(?=\n))|(?=\\(?:boxed|fbox)\{)", re.IGNORECASE
    ),
]
_NEW_QUESTION = re.compile(
    r"^[ \t*#>]*(?:«(?:GRAPH|TARGET_\w+)»|(?:Question|Q|User|Human|Example)(?: \d+)?\**:)",
    re.MULTILINE,
)
_ALTERNATIVE = re.compile(r"\bor\W{0,4}$")
_HAS_WORDS = re.compile(r"[^\W_]")
# An answer follows its marker closely. The bound keeps a reply full of markers cheap to read.
_REACH = 500


def parse_answer(
    reply: str, task: str | Task, *, options: Sequence[str] | None = None
) -> Answer | None:
    """Read the answer that a reply gives, or None if it gives none or several.

    Reasoning blocks are dropped, and so is a further question that the model invents. Of the
    marked answers that remain the last counts. Without a marker, only a reply that is plainly
    one answer is read.

    Args:
        reply: the model's text.
        task: a task, or its name in conf/task/.
        options: the class names, for `node_class`.

    Returns:
        A value like the task's gold: a bool, an int, "inf" or one of `options`.
    """
    read = _reader(task.answer_type if isinstance(task, Task) else _answer_type(task), options)
    text = _without_thinking(reply)
    for marker in _MARKERS:
        answers = _marked_answers(text, marker, read)
        if answers:
            return answers[-1]
    return _unmarked_answer(text, read)


def parse_cut_answer(
    reply: str, task: Task, *, options: Sequence[str] | None = None
) -> Answer | None:
    """As `parse_answer`, for a reply cut at the token limit. Only a whole, marked answer counts."""
    whole_lines = reply.rpartition("\n")[0]
    if not any(marker.search(_without_thinking(whole_lines)) for marker in _MARKERS):
        return None
    return parse_answer(whole_lines, task, options=options)


def is_still_thinking(reply: str) -> bool:
    """Whether the reply ends inside a reasoning block."""
    return bool(_THINKING_STARTS.search(_THINKING_ENDS.split(reply)[-1]))


@cache
def _answer_type(task: str) -> AnswerType:
    return get_object(load_preset("task", task)[task]["_target_"]).answer_type


def _reader(answer_type: AnswerType, options: Sequence[str] | None) -> Reader:
    if answer_type != "option":
        return read_boolean if answer_type == "boolean" else read_number
    if not options:
        raise UserError("This task's answer is one of a list; pass the list as options=[...].")
    return partial(read_option, options=tuple(options))


def _without_thinking(reply: str) -> str:
    # The opening tag is optional, since a chat template may have written it.
    return _THINKING_STARTS.split(_THINKING_ENDS.split(reply)[-1])[0]


def _marked_answers(text: str, marker: re.Pattern[str], read: Reader) -> list[Answer | None]:
    """The answers in order. None stands for an attempt that cannot be read."""
    answers: list[Answer | None] = []
    end = len(text)
    settled = False
    for match in marker.finditer(text):
        if match.start() >= end:
            break
        lines = map(undecorate, text[match.end() : match.end() + _REACH].splitlines())
        line = next(filter(None, lines), "")
        before = text[max(0, match.start() - _REACH) : match.start()].rpartition("\n")[2]
        opens_line = not _HAS_WORDS.search(before)
        if _ALTERNATIVE.search(before) and answers:
            answers.append(None)
            continue
        answer = read(line, True)
        # Within a sentence, a marker with no value is only being mentioned.
        if answer is not None or (opens_line and line):
            answers.append(answer)
        if answer is not None and opens_line and not settled:
            settled = True
            if run_on := _NEW_QUESTION.search(text, match.end()):
                end = run_on.start()
    return answers


def _unmarked_answer(text: str, read: Reader) -> Answer | None:
    lines = [undecorate(line[:_REACH]) for line in _NEW_QUESTION.split(text)[0].splitlines()]
    lines = [line for line in lines if line]
    if not lines:
        return None
    answers = {read(line, False) for line in (lines[0], lines[-1])} - {None}
    if len(answers) == 1:
        return answers.pop()
    # One plain sentence, such as "The shortest path has length 3."
    sentence = re.fullmatch(r"[^.!?]*\b(?:is|equals|has length) ([^!?]+)", lines[0])
    if len(lines) == 1 and sentence and read(lines[0], True) is not None:
        return read(sentence[1], False)
    return None
