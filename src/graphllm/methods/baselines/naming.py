"""Which class a free reply names."""

import re
from collections.abc import Sequence

from graphllm.data.sampling import NO_CLASS
from graphllm.tasks.replies.reasoning import after_thinking


def only_class_named(reply: str, class_names: Sequence[str]) -> int:
    """LLaGA's own rule: a reply counts if it names one class alone, in any case and spelling.

    A name within a longer one, as "Theory" is in "Graph Theory", is not named by it.
    """
    text, named = _words(after_thinking(reply)), []
    names = [_words(name) for name in class_names]
    for name in sorted(set(names), key=len, reverse=True):
        if name in text:
            named += [index for index, other in enumerate(names) if other == name]
            text = re.sub(f"(?<= ){re.escape(name.strip())}(?= )", "|", text)
    return named[0] if len(named) == 1 else NO_CLASS


def _words(text: str) -> str:
    """Signs that end a word count, so that C++ is not C."""
    return " ".join(["", *re.findall(r"[^\W\d_]+[+#]*|\d+", text.lower()), ""])
