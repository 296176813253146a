"""A task's question in the words of its prompts, for a reader who knows only its name."""

import re
from collections.abc import Sequence

from graphllm.analysis.frame import POOLED
from graphllm.analysis.sections import Section
from graphllm.store.records import Record
from graphllm.store.stored import StoredRun

_MOST_CHARACTERS = 240


def question_of(section: Section, runs: Sequence[StoredRun]) -> str:
    """The sentence that states the task, in the first arm whose prompt has one; or ""."""
    if section.task == POOLED:
        return ""
    for frame in section.frames.values():
        if text := _from_the_statement(frame["record"].iloc[0], runs[frame["run"].iloc[0]]):
            sentence = re.split(r"(?<=[.?])\s|\n", text, maxsplit=1)[0]
            # A marker such as «TARGET_NODE» is plain words to a reader.
            sentence = re.sub(r"«(\w+)»", lambda one: one[1].lower().replace("_", " "), sentence)
            return sentence if len(sentence) <= _MOST_CHARACTERS else ""
    return ""


def _from_the_statement(record: Record, run: StoredRun) -> str:
    """An encoder's prompt begins with it. A solver's may have it anywhere, or not at all."""
    spec = run.arms.get(record.arm)
    asked = [one["content"].strip() for one in record.prompt if one["role"] == "user"]
    if not (asked and spec and spec.has_prompts) or spec.target.endswith(".OriginalText"):
        return ""
    if spec.kind == "encoder":
        return asked[0]
    task = run.instances[record.instance].task
    statement = str(spec.wording(run.config).get(f"tasks.{task}") or "")
    opening = re.split(r"[{\n]", statement.strip(), maxsplit=1)[0]
    return "".join(asked[0].partition(opening)[1:]) if opening else ""
