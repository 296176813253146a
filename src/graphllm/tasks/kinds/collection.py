"""What lists of nodes, sets of edges and assignments share. A list is read whole or not at all."""

import re
from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from typing import Any, ClassVar

from graphllm.encoders.wording import Wording
from graphllm.tasks.answer import NO_SOLUTION, Answer, Grade
from graphllm.tasks.kinds.base import AnswerKind, Words
from graphllm.tasks.kinds.naming import NODE, Naming, naming
from graphllm.tasks.replies.decoration import undecorate
from graphllm.tasks.replies.marked import TAGGED_ANSWER

Namer = Callable[[int], str]

_NODES_IF_UNNAMED = 100
_MOST_SHOWN = 5
# A longer line below a list is a sentence about it, and no entry.
_ENTRY_WORDS = 4

_LATEX_BRACKETS = re.compile(r"\\(?:left|right)\b|\\(?=[{}])")
_EMPTY_BRACKETS = re.compile(r"\[ ?\]|(?<![a-z])\{ ?\}|\bset\(\)|∅|\\(?:emptyset|varnothing)\b")
# These would be stripped as decoration, which would make the node C of "C#" or "C<T>".
_SYMBOL_OF_A_NAME = re.compile(r"(?<=\w)(?:#|<(?!ANSWER|BR|EOS)[A-Z]\w*+>)")
_BULLET = re.compile(r"^[ \t]*+[-*•][ \t]++")
_UP_TO_MARKER = re.compile(r"^.*answer(?: is)?[»>\]*: ]*+", re.IGNORECASE)

_THERE_IS = r"(?:there (?:is|are) |it is |the |an? )?"
_EMPTY = re.compile(rf"{_THERE_IS}empty(?: set| list)?", re.IGNORECASE)
_NONE = re.compile(rf"{_THERE_IS}\(?(?:none|no (?:such )?(?:nodes?|edges?))\)?", re.IGNORECASE)
_IMPOSSIBLE = re.compile(
    rf"{_THERE_IS}(?:impossible|not possible|no (?:such |valid )?"
    r"(?:solution|path|route|tour|cycle|order|ordering|colou?ring)(?: exists)?)",
    re.IGNORECASE,
)

_NUMBERED_STEPS = re.compile(r"\W*1[.)] .* 2[.)] ")
_SENTENCE_END = re.compile(r"[.!](?:\s|$)")
_REMARK = re.compile(
    r" \((?!(?:and|plus|maybe|possibly|perhaps) )(?=[^()]*[a-z]{3})(?=[^()]*[ :=][^(), :=]*+\))"
    r"[^()]*+\)$"
    # A number follows the word, or else the list's last number is the total, as in "7 total".
    r"|[,;]? (?:with\b|(?:total|length|cost|weight)\b(?=\D{0,40}\d)).*"
)
_LEAD = re.compile(r"(.*?)(?::|\b(?:is|are)\b:?)")
# A lead such as this introduces something other than the list, or is a part of the list.
_NOT_A_LEAD = re.compile(
    r"\b(?:length|cost|weight|size|number|count|not|none|no|if|except|excluding)\b"
    rf"|{NODE} ?[,→-]>? ?{NODE} ?(?:[,→-]|$)",
    re.IGNORECASE,
)
# After such a lead, a lone number is an amount and no node.
_LEADS_TO_AMOUNT = re.compile(
    r"(?:(?!node|vert|neighbo)\w++\W++){0,4}?"
    r"(?:distance|degree|total|sum|hops|steps|depth|diameter|time|price|value)\b(?! \d)",
    re.IGNORECASE,
)
_ENTRY_NOTE = re.compile(r" \((?:[a-z][^(),]*+|[\d.]++)\)(?=[,.]?$)")


class Collection(AnswerKind):
    """An answer made of nodes. It is a list, or `NO_SOLUTION`."""

    names_nodes = True
    gold_form = 'the indices of nodes of the graph, or "impossible"'
    # One entry, as it looks on a line of its own.
    entry: ClassVar[re.Pattern[str]]
    # What "none" means, and the word for a list with no entries.
    none: ClassVar[Any] = []
    empty_word: ClassVar[str] = "none"
    # The list itself, further on in a reply that opens with its length or size.
    later_list: ClassVar[re.Pattern[str] | None] = None

    @abstractmethod
    def read_entries(self, text: str, names: Naming, count: int) -> list[Any] | None:
        """The list that all of `text` is, in a graph of `count` nodes (0 if that is unknown)."""

    @abstractmethod
    def write_entries(self, answer: list[Any], name: Namer) -> Iterator[str]:
        """Each entry as text, with node `v` called `name(v)`."""

    @abstractmethod
    def nodes_in(self, answer: list[Any]) -> Sequence[Any]:
        """The node indices that the answer uses."""

    def with_names(self, answer: list[Any], names: Words) -> list[Any]:
        """The answer with each node's name in place of its index."""
        return [names[node] for node in answer]

    def prepare(self, text: str, words: Words) -> str:
        names = naming(words)
        text = _SYMBOL_OF_A_NAME.sub("?", names.protect(text))
        text = self._join_lines(self.tidy(text), names, len(words))
        return TAGGED_ANSWER.sub(lambda match: " ".join(match[0].split()), text)

    def tidy(self, text: str) -> str:
        """Keep what brackets say, since they are later stripped as decoration."""
        return _EMPTY_BRACKETS.sub(" empty ", _LATEX_BRACKETS.sub("", text))

    def reach(self, words: Words) -> int:
        return 2 * (sum(map(len, words)) + 12 * (len(words) or _NODES_IF_UNNAMED))

    def read(self, line: str, marked: bool, words: Words) -> Answer | None:
        if _NUMBERED_STEPS.match(line):
            return None
        names, plain = naming(words), undecorate(line)
        sentence, following, *_ = *map(str.strip, _SENTENCE_END.split(plain, maxsplit=2)), ""
        if following != sentence and self._is_list(following, names, len(words)):
            return None
        for text in _readings(sentence) if marked else [sentence]:
            if _EMPTY.fullmatch(text):
                return []
            if _NONE.fullmatch(text):
                return self.to_json(self.none)
            if _IMPOSSIBLE.fullmatch(text):
                return NO_SOLUTION
            if entries := self.read_entries(names.join_invented(text), names, len(words)):
                return None if self._is_length(text, line) else self.to_json(entries)
        return None

    def write(self, answer: Any, words: Words, wording: Wording) -> str:
        if answer == NO_SOLUTION:
            return NO_SOLUTION
        entries = self.write_entries(answer, naming(words).write)
        return wording("between_nodes").join(entries) or self.empty_word

    def describe(self, answer: Any, names: Words) -> str:
        if not isinstance(answer, list):
            return str(answer)
        shown = self.write_entries(answer, lambda v: names[v] if _is_node(v, len(names)) else "?")
        return ", ".join(shown) or self.empty_word

    def can_be_read(self, gold: Any, options: Words | None, num_nodes: int) -> bool:
        if not isinstance(gold, list):
            return gold == NO_SOLUTION
        return all(_is_node(node, num_nodes) for node in self.nodes_in(gold))

    def screen(self, answer: Any, gold: Any, names: Words) -> Grade | None:
        if answer == NO_SOLUTION:
            if gold in (NO_SOLUTION, []):
                return Grade(answer, True)
            return Grade(answer, False, reason="there is a solution", category="broken_rule")
        if not isinstance(answer, list):
            return Grade(answer, False, reason="it is no list", category="broken_rule")
        if not all(_is_node(node, len(names)) for node in self.nodes_in(answer)):
            reason = "it names a node that does not exist"
            return Grade(answer, False, reason=reason, category="no_such_node")
        return None

    def compare_sets(self, answer: list[Any], gold: Any, names: Words) -> Grade:
        """The grade of a set, whose value is its F1."""
        if gold == NO_SOLUTION or answer == gold:
            return AnswerKind.compare(self, answer, gold, names)
        given, wanted = ({str(entry): entry for entry in side} for side in (answer, gold))
        faults = []
        for fault, own, other in [("misses", wanted, given), ("wrongly has", given, wanted)]:
            if entries := [entry for key, entry in own.items() if key not in other]:
                more = ", ..." if len(entries) > _MOST_SHOWN else ""
                faults.append(f"{fault} {self.describe(entries[:_MOST_SHOWN], names)}{more}")
        f1 = 2 * len(given.keys() & wanted.keys()) / (len(given) + len(wanted))
        reason = f"it {' and '.join(faults)}" if faults else None
        return Grade(answer, not faults, value=f1, reason=reason)

    def _is_length(self, value: str, text: str) -> bool:
        """Whether `value` is a lone number, and `text` has the list that it may measure."""
        later = self.later_list
        return bool(value.isdecimal() and later and later.search(undecorate(text)))

    def _join_lines(self, text: str, names: Naming, count: int) -> str:
        """Put a list on one line where it has a line for each entry, or breaks after a comma."""
        groups: list[list[str]] = []
        in_list = after_comma = False
        last = ""
        for line in text.split("\n"):
            # A bullet holds one entry, so what follows in brackets is a note, such as its weight.
            if _BULLET.match(line):
                line = _ENTRY_NOTE.sub("", line)
            bare = _BULLET.sub("", line).replace("</answer>", "").strip()
            is_entry = self._is_entry(bare, names, count)
            if in_list and not is_entry and _BULLET.match(line):
                # An invented name is told from prose only beside a known one.
                is_entry = self._is_list(f"{last}, {bare}", names, count)
            if (in_list and is_entry) or (after_comma and self._is_list(bare, names, count)):
                groups[-1].append(_BULLET.sub("", line))
            else:
                is_item = in_list and (len(groups[-1]) > 1 or _BULLET.match(line))
                has_bad_entry = is_item and len(bare.split()) <= _ENTRY_WORDS and names.opens(bare)
                if last and bare and self._is_length(_after_marker(last).strip("*. "), bare):
                    groups[-1][-1] = f"{groups[-1][-1].rstrip('*. ')} ?"
                elif has_bad_entry or (last and bare and self._runs_on(last, bare, names, count)):
                    groups[-1].append("?")  # the lines so far must not pass for the whole list
                groups.append([_BULLET.sub("", line) if is_entry else line])
                is_entry = is_entry or self._is_entry(_after_marker(bare[:200]), names, count)
            in_list, after_comma = is_entry, bare.endswith((",", "->", "→"))
            last = bare
        return "\n".join(map(" ".join, groups))

    def _runs_on(self, line: str, following: str, names: Naming, count: int) -> bool:
        """Whether both lines are parts of lists, in a way that cannot be joined for certain."""
        first, second = (
            _ENTRY_NOTE.sub("", text) for text in (_after_marker(line), following.lstrip("->→ "))
        )
        return first != second and all(self._is_list(t, names, count) for t in (first, second))

    def _is_entry(self, text: str, names: Naming, count: int) -> bool:
        return bool(self.entry.fullmatch(text.strip("*, "))) and self._is_list(text, names, count)

    def _is_list(self, text: str, names: Naming, count: int) -> bool:
        entries = undecorate(text).rstrip(",.->→ ")
        return bool(entries and self.read_entries(names.join_invented(entries), names, count))


def _after_marker(line: str) -> str:
    head = _UP_TO_MARKER.match(line[:200])
    return line[head.end() :] if head else line


def _readings(sentence: str) -> Iterator[str]:
    """The sentence, then without a closing remark, then also without words that lead in."""
    yield sentence
    yield (text := _REMARK.sub("", sentence))
    for _ in range(2):
        lead = _LEAD.match(text)
        if not lead or _NOT_A_LEAD.search(lead[1].strip()):
            return
        text = text[lead.end() :].strip()
        if text.isdecimal() and _LEADS_TO_AMOUNT.match(lead[1]):
            return
        yield text


def _is_node(node: Any, count: int) -> bool:
    return isinstance(node, int) and 0 <= node < count
