"""A task's question in the words of its prompts, for a reader who knows only its name."""

import re
from collections.abc import Sequence

from graphllm.analysis.frame import POOLED
from graphllm.analysis.sections import Section
from graphllm.store.stored import StoredRun

_MOST_CHARACTERS = 240


def question_of(section: Section, runs: Sequence[StoredRun]) -> str:
    """The first sentence of the first encoder's prompt, which always states the task; or ""."""
    if section.task == POOLED:
        return ""
    for frame in section.frames.values():
        record, run = frame["record"].iloc[0], runs[frame["run"].iloc[0]]
        encoder = (run.config.get("arm_definitions") or {}).get(record.arm, {}).get("encoder")
        asked = [one["content"] for one in record.prompt if one["role"] == "user"]
        if asked and encoder and not str(encoder.get("_target_")).endswith(".OriginalText"):
            sentence = re.split(r"(?<=[.?])\s|\n", asked[0].strip(), maxsplit=1)[0]
            # A marker such as «TARGET_NODE» is plain words to a reader.
            sentence = re.sub(r"«(\w+)»", lambda one: one[1].lower().replace("_", " "), sentence)
            return sentence if len(sentence) <= _MOST_CHARACTERS else ""
    return ""
