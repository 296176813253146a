"""Answers that are text: a few words, or the whole graph in another format."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from graphllm.encoders.formats.similarity import Rewrite
from graphllm.encoders.formats.text import REWRITE_FORMATS, read_graph_text
from graphllm.encoders.wording import Wording
from graphllm.tasks.answer import Answer, Grade
from graphllm.tasks.kinds.base import AnswerKind, Graded, Words
from graphllm.tasks.replies.texts import is_same_text, read_text, without_emphasis


@dataclass(frozen=True)
class Text(AnswerKind):
    """A few words on the answer's line. Case, decoration and a final full stop do not count."""

    name = "text"

    def prepare(self, text: str, words: Words) -> str:
        return without_emphasis(text)

    def read(self, line: str, marked: bool, words: Words) -> Answer | None:
        return read_text(line) if marked else None

    def compare(self, answer: Any, gold: Any, names: Words) -> Grade:
        if is_same_text(str(answer), str(gold)):
            return Grade(answer, True)
        return super().compare(answer, gold, names)


@dataclass(frozen=True)
class GraphText(AnswerKind):
    """The graph, rewritten. The gold and the prediction are formats, and a gold of None is any.

    `Task.score` gets the `Rewrite`, which also says whether the text is the same graph.
    """

    name = "graph"
    rewrites_graph = True

    def read(self, line: str, marked: bool, words: Words) -> Answer | None:
        written = read_graph_text(line)
        return written.format if written else None

    def instruction(self, wording: Wording, decoding: str) -> str:
        return wording("instruction.rewrite")

    def compare(self, answer: Any, gold: Any, names: Words) -> Grade:
        format = answer.format if isinstance(answer, Rewrite) else answer
        if format not in (REWRITE_FORMATS if gold is None else [gold]):
            return Grade(format, False, reason=f"the format is {format}")
        if isinstance(answer, Rewrite) and not answer.exact:
            return Grade(format, False, reason="it is another graph")
        return Grade(format, True)

    def metrics(self, golds: Sequence[Any], grades: Sequence[Graded]) -> dict[str, Any]:
        """Where the model may choose, adds the share of each format (ReGraph's Figure 4)."""
        metrics = super().metrics(golds, grades)
        if not golds or golds[0] is not None:
            return metrics
        chosen = [g.prediction if g.prediction in REWRITE_FORMATS else "error" for g in grades]
        shares = {name: chosen.count(name) / len(chosen) for name in (*REWRITE_FORMATS, "error")}
        return {"preference": shares} | metrics
