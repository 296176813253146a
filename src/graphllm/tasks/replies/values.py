"""Reading a yes, a no or a task's phrase from one line of a reply, as the model wrote it.

A line that follows an answer marker (`marked`) may be a whole sentence. Any other line must be
the bare value.
"""

import re
from collections.abc import Mapping

from graphllm.tasks.answer import Answer
from graphllm.tasks.replies.decoration import undecorate

DOUBT = re.compile(
    r"\b(?:no|not|cannot|never|neither|either|or|if|whether|maybe|perhaps|might|could|unless|"
    r"unknown|unclear|unsure|least|most(?! likely)|than|marker|tag)\b|n['\u2019]t\b|\?"
)
SENTENCE_END = re.compile(r"[.!;](?:\s|$)|\b(?:because|since)\b")

_BOOLEAN = re.compile(r"\(?(yes|no|true|false)(?![\w-])(.*)")
_OTHER_BOOLEAN = re.compile(
    r"\s*(?:[/|?]|[,;.( ]*(?:(?:or|and|maybe|perhaps|possibly) ){1,2}not?\W*$"
    r"|(?:,|[,;.( ]*(?:(?:or|and|maybe|perhaps|possibly) ?){1,2}|→|-+) ?"
    r"(?:yes|no|true|false)\b(?! [a-z]))"
)
_POLITENESS = re.compile(r"\W*(?:i|let|sure|of course|certainly)\b")
_NOT_A_NO = re.compile(
    r" (?:idea|answer|clue|one|way to|way of|information|doubt|matter|problem|comment|question)\b"
    r"| is (?:wrong|incorrect|not)\b"
)

NODE_MENTION = re.compile(
    r"\b(?:(?:between|from|nodes|vertices) (?:node )?\d+ (?:and|to) (?:node )?\d+"
    r"|(?:node|vertex) \d+)"
)

# What may come before one of a task's answer phrases, as in "Node 3 is not on a cycle".
_SUBJECT = re.compile(
    r"(?:(?:there|it|they|(?:the )?(?:\w+ )?(?:nodes?|pair)(?: \w+){0,4}?|\d+(?: \w+){0,3}?) )?"
    r"(?:is|are|does|do|exists) |(?:it|they|(?:the )?(?:\w+ )?nodes?(?: \d+| and)*) "
)
# "A path" is an answer if all that follows says where it is, and not in "A path would need 3".
_WHERE = re.compile(
    r"(?: (?:\d+|exists|from|to|between|and|via|through|the|two|them|it|nodes?|that"
    r"|(?:join|connect|contain)(?:s|ing)))* "
)


def read_boolean(line: str, marked: bool) -> bool | None:
    match = _BOOLEAN.fullmatch(undecorate(line).lower())
    if not match:
        return None
    word, rest = match.groups()
    if _OTHER_BOOLEAN.match(rest) or _NOT_A_NO.match(rest):
        return None
    # Unmarked, "No," opens an answer, but "No edge joins them" may open the reasoning.
    if not marked and (_POLITENESS.match(rest) or (word != "yes" and re.match(r" \w", rest))):
        return None
    return word in ("yes", "true")


def read_phrase(line: str, phrases: Mapping[str, Answer]) -> Answer | None:
    """The answer that the line's first statement stands for, such as "no path" for infinity.

    A phrase that stands for True stands for False after "not" or "no".
    """
    if not phrases:
        return None
    sentence = SENTENCE_END.split(undecorate(line).lower())[0]
    words = " ".join(re.findall(r"[^\W_]+|\?", re.sub(r"n['\u2019]t\b", " not", sentence))) + " "
    subject = _SUBJECT.match(words)
    for statement in (words, words[subject.end() :] if subject else ""):
        for phrase, answer in phrases.items():
            denials = (f"not {phrase} ", f"no {phrase.removeprefix('a ')} ")
            if answer is True and statement.startswith(denials):
                return None if "?" in statement else False
            if statement.startswith(f"{phrase} "):
                rest = statement[len(phrase) :]
                if "?" in rest or (answer is True and DOUBT.search(rest)):
                    return None
                return None if phrase.startswith("a ") and not _WHERE.fullmatch(rest) else answer
    return None
