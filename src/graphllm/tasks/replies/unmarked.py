"""Reading a reply that marks no answer. It must plainly open or close with one."""

import re

from graphllm.tasks.answer import Answer
from graphllm.tasks.replies.decoration import CLASS_OF_NODE, undecorate
from graphllm.tasks.replies.marked import CORRECTION, NEW_QUESTION, Reader, is_corrected

_CONCLUSION_WORD = r"(?:therefore|thus|hence|so|in conclusion)\b"
_CONCLUDES = re.compile(rf"[\s*_#>]*{_CONCLUSION_WORD}[*_,]* ", re.IGNORECASE)
_STATES_A_VALUE = re.compile(r"[^.!?]*\b(?:is|equals|has length)[*_]* ([^!?]+)")
_SENTENCE_BREAK = re.compile(r"(?<=[.!])[*_]* ")
_CLASS_LINE = re.compile(CLASS_OF_NODE, re.IGNORECASE)

_BULLET = re.compile(r"\s*[-*+•] ")
_ITEM_NUMBER = re.compile(r"[\s*#]*(\d{1,9})([.)](?!\d))?")

_TURN = re.compile(rf"\b(?:but|however|though|although|yet|({_CONCLUSION_WORD}))\b", re.IGNORECASE)
# "No, not directly." is a step of the reasoning when more follows it.
_ABOUT_ONE_EDGE = re.compile(r"\b(?:direct(?:ly)?|not (?:adjacent|neighbou?rs))\b")
_NEGATION = re.compile(
    r"\b(?:no|not|cannot|never|none|neither|unreachable|(?:dis|un)connected)\b|n['\u2019]t\b",
    re.IGNORECASE,
)


def unmarked_answer(text: str, read: Reader, reach: int) -> Answer | None:
    """The value that the reply opens or closes with, if the two do not disagree."""
    lines = [line for line in NEW_QUESTION.split(text)[0].splitlines() if line.strip()]
    if len(lines) > 1:
        lines = [line for line in lines if line.isalnum() or undecorate(line[:reach])]
    # Several class lines recite the prompt.
    if not lines or sum(bool(_CLASS_LINE.match(line.lstrip(" *-"))) for line in lines) > 1:
        return None
    opening = read(lines[0][:reach], False)
    if opening is not None and _is_list_item(lines, 0, read, reach):
        opening = None
    if opening is not None and _is_taken_back(opening, lines, read, reach):
        return None
    given = [a for a in (opening, *_closing_values(lines, read, reach)) if a is not None]
    return given[0] if given and all(answer == given[0] for answer in given) else None


def _closing_values(lines: list[str], read: Reader, reach: int) -> list[Answer | None]:
    """What the last line says as a bare value, and as a statement that ends in a value."""
    last = lines[-1][-reach:].rstrip()
    concludes = _CONCLUDES.match(last)
    if not concludes:
        sentence = _SENTENCE_BREAK.split(last)[-1]
        if concludes := _CONCLUDES.match(sentence):
            last = sentence
    if concludes:
        last = last[concludes.end() :]
    elif (
        len(lines[-1]) > reach
        or _is_list_item(lines, len(lines) - 1, read, reach)
        # After a question of the model's own, a bare value may be the answer to that.
        or any("?" in line for line in lines[:-1])
    ):
        return []
    values = [read(last, False)]
    stands_out = len(lines) == 1 or concludes or last.rstrip(". ").endswith("**")
    statement = _STATES_A_VALUE.fullmatch(last)
    if stands_out and statement and read(last, True) is not None:
        values.append(read(statement[1], False))
    return [value for value in values if value is None or not is_corrected(last, value, read)]


def _is_list_item(lines: list[str], place: int, read: Reader, reach: int) -> bool:
    """Whether the first or last line belongs to a list: by its bullet, number or neighbour."""
    if len(lines) == 1:
        return False
    line, neighbor = lines[place][:reach], lines[place - 1 if place else 1][:reach]
    value = read(line, False)
    if _BULLET.match(line) or (value is not None and read(neighbor, False) not in (None, value)):
        return True
    if place and neighbor.rstrip().endswith(","):
        return True
    item = _ITEM_NUMBER.fullmatch(line.rstrip(" *"))
    if not item:
        return False
    number, has_dot = int(item[1]), bool(item[2])
    # A bare number is the next item only right after the one before, or after its indented lines.
    in_a_list = has_dot or neighbor[0].isspace()
    others = map(_ITEM_NUMBER.match, lines if in_a_list else [neighbor])
    numbers = {int(other[1]) for other in others if other and other[2]}
    if place == 0:
        return has_dot and number + 1 in numbers
    return number - 1 in numbers or (has_dot and number == 1)


def _is_taken_back(opening: Answer, lines: list[str], read: Reader, reach: int) -> bool:
    """Whether the text after an opening answer corrects it, or argues its way to the opposite."""
    text = "\n".join(lines)
    if CORRECTION.search(text):
        return True
    if not isinstance(opening, bool):
        return False
    if read(lines[-1][:reach], True) == (not opening):
        return True
    turns = list(_TURN.finditer(text))
    if not turns:
        first_sentence, *more = _SENTENCE_BREAK.split(" ".join(lines).strip(), maxsplit=1)
        return bool(more and _ABOUT_ONE_EDGE.search(first_sentence))
    if turns[-1][1]:
        conclusion = re.split(r"[.!\n]|\b(?:because|since)\b", text[turns[-1].end() :], maxsplit=1)
        return bool(_NEGATION.search(conclusion[0])) == opening
    # "No, they are not neighbours, but ..." answered something narrower than the question.
    return " " in undecorate(lines[0][:reach])
