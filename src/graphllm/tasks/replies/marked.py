"""Finding the answers that a reply marks as such."""

import json
import re
from collections.abc import Callable, Iterator
from itertools import pairwise

from graphllm.tasks.answer import Answer
from graphllm.tasks.replies.decoration import CLASS_OF_NODE, undecorate

# Reads one line, as it was written. The flag says whether a marker introduced it.
Reader = Callable[[str, bool], Answer | None]

# An answer follows its marker closely. The bound keeps a reply full of markers cheap to read.
REACH = 500
# Of more markers than twice this, only the first and the last are read, for the same reason.
_MARKERS_READ = 25
# Only a few lines of decoration can stand between a marker and its value.
_LINES_READ = 8

# The marker that prompts ask for, or a JSON field; then the phrases that models write instead.
_MARKER = re.compile(
    r"(?=[«<\[\u2039\u300a\u27ea\"A])(?:"
    r"(?i:[«<\[\u2039\u300a\u27ea]{1,2}[ *_]{0,3}(?:final[ _])?answer[ *_]{0,3}"
    r"[»>\]\u203a\u300b\u27eb]{1,2}|(?P<field>\"(?:final[ _]?)?answer\" ?:))"
    r"|(?<![A-Za-z/])ANSWER(?![A-Za-z]))"
)
_PHRASE = re.compile(
    r"(?<![a-z/])answer[*_' ]{0,3}(?:[:=]|is\b|(?=\n))|(?=\\(?:boxed|fbox)\{)", re.IGNORECASE
)
TAGGED_ANSWER = re.compile(r"<answer>((?:[^<]++|<(?!/?answer>))*+)</answer>", re.IGNORECASE)
NEW_QUESTION = re.compile(
    r"^[ \t*#>]*(?:«(?:GRAPH|TARGET_\w+)»|(?:Question|Q|User|Human|Example)(?: \d+)?\**:)",
    re.MULTILINE,
)
CORRECTION = re.compile(r"\b(?:correction|actually|wait|mistake|sorry)\b", re.IGNORECASE)

# These are matched against a marker's sentence, up to the marker.
_NOT_ASSERTED = re.compile(r"\b(?:if|otherwise|unless|would|suppose|example)\b", re.IGNORECASE)
_ALTERNATIVE = re.compile(r"\bor\W{0,4}$")
_HAS_WORDS = re.compile(r"[^\W_]")

_NUMBERED_STEPS = re.compile(r"[ *:]*\n\W*1[.)] +\W*\w|\W*1[.)] .*\n(?:.*\n)*?\W*2[.)](?!\d)")
# The start of the form that the prompt asked for, with the value left to the next line.
_ECHOED_FORM = re.compile(rf"{CLASS_OF_NODE} ?:?|(?:number|class) ?:", re.IGNORECASE)
_CORRECTS_TO = re.compile(
    rf"(?:{CORRECTION.pattern}|\bI mean\b|(?:(?<=\w[.,] )|(?<=\w [-\u2013\u2014] ))no,)"
    r"(?:[\s,:.!]|\b(?:no,|it is|it's|make that))*+",
    re.IGNORECASE,
)
_JSON = json.JSONDecoder()


def marked_answers(text: str, read: Reader, reach: int) -> list[Answer | None]:
    """The answers in order. None stands for an attempt that cannot be read."""
    marked = list(_answers_after(_MARKER, text, read, reach))
    if marked:
        # What follows the marker is chatter, unless it takes the answer back.
        tail = NEW_QUESTION.split(text[marked[-1][0] :])[0]
        correction = CORRECTION.search(tail)
        text = tail[correction.end() :] if correction else ""
    return [answer for _, answer in [*marked, *_answers_after(_PHRASE, text, read, reach)]]


def _answers_after(
    marker: re.Pattern[str], text: str, read: Reader, reach: int
) -> Iterator[tuple[int, Answer | None]]:
    """Each answer that `marker` introduces, with the place where its marker ends."""
    end, previous, previous_end = len(text), None, 0
    matches = list(marker.finditer(text))
    del matches[_MARKERS_READ:-_MARKERS_READ]
    for match in matches:
        if match.start() >= end:
            return
        before = text[max(0, match.start() - REACH) : match.start()]
        line_so_far = before.rpartition("\n")[2]
        sentence = re.split(r"[.!?]\s", line_so_far)[-1]
        after = _enclosed_value(match, reach)
        if after is None:
            after = text[match.end() : match.end() + reach]
            # A class may be named "Answer": the end of an answer's line opens no new answer.
            ends_answer = previous is not None and match.start() - len(line_so_far) < previous_end
            if _NOT_ASSERTED.search(sentence) or (ends_answer and after.startswith("\n")):
                continue
        has_text, answer = _first_value(after, read)
        # "Answer:" right after a question of the model's own answers that question.
        to_own_question = marker is _PHRASE and before.rstrip(" \n*-").endswith("?")
        if previous is not None and (
            _ALTERNATIVE.search(sentence) or (to_own_question and answer != previous)
        ):
            yield match.end(), None
        elif answer is not None:
            if previous is None and (run_on := NEW_QUESTION.search(text, match.end())):
                end = run_on.start()
            previous, previous_end = answer, match.end()
            yield match.end(), answer
        # Within a sentence, a marker with no value is only being mentioned.
        elif has_text and not _HAS_WORDS.search(line_so_far):
            yield match.end(), None


def _enclosed_value(marker: re.Match[str], reach: int) -> str | None:
    """The text of a closed `<answer>` tag or of a JSON field, whose end leaves no doubt."""
    text, limit = marker.string, marker.end() + reach
    if marker.lastgroup != "field":
        tagged = TAGGED_ANSWER.match(text, marker.start(), limit)
        return tagged[1] if tagged else None
    try:
        value, _ = _JSON.raw_decode(text[marker.end() : limit].lstrip())
        return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    except (ValueError, RecursionError):
        return None


def _first_value(after: str, read: Reader) -> tuple[bool, Answer | None]:
    """Whether any text follows a marker, and the value on the first line of that text."""
    if _NUMBERED_STEPS.match(after):
        return True, None
    lines = [line for line in after.splitlines() if line.strip()][:_LINES_READ]
    for line, following in pairwise([*lines, ""]):
        answer, plain = read(line, True), undecorate(line)
        if answer is not None:
            if is_corrected(line, answer, read):
                return True, None
            # Below a marker, a column of values is a list of something else.
            below = not after.lstrip(" \t").startswith(line.lstrip(" \t"))
            return True, None if below and read(following, False) not in (None, answer) else answer
        if plain and not _ECHOED_FORM.fullmatch(plain):
            return True, None
    return False, None


def is_corrected(line: str, answer: Answer, read: Reader) -> bool:
    """Whether the line goes on to another value, as in "4. Wait, it is 3"."""
    corrections = list(_CORRECTS_TO.finditer(line))
    if not corrections:
        return False
    if read(line[: corrections[0].start()].rstrip(" ,(-\u2013\u2014"), True) != answer:
        return False
    return read(line[corrections[-1].end() :].rstrip(" .)}$\\"), False) not in (None, answer)
