"""Reading a reply that is, to the character, what the prompt asked for.

Names are the user's text, and may hold line breaks, tags or markers. Such a reply is therefore
matched against the names before anything in it is taken for structure.
"""

import re
from collections.abc import Sequence

from graphllm.tasks.replies.node_lists import read_exact_nodes

_AS_ASKED = re.compile(
    r"(?><think>.*?</think>\n(?=«ANSWER» |<answer>))?"
    r"(?:«ANSWER» (?P<marked>.*)|<answer>(?P<tagged>.*)</answer>)",
    re.DOTALL,
)
# As the other shipped wordings ask.
_AS_PHRASED = re.compile(r"(?:Answer|Final answer|The answer is): (.+)|\\boxed\{(.+)\}", re.DOTALL)


def verbatim_class(reply: str, classes: Sequence[str]) -> str | None:
    """The class in a shipped wording's form, such as `<answer>class</answer>`, or alone."""
    if (phrased := _phrased_value(reply)) is not None and phrased in classes:
        return phrased
    match = _AS_ASKED.fullmatch(reply)
    if not match:
        return reply if reply and reply in classes else None
    marked = match["marked"]
    if marked is None:
        return match["tagged"] if match["tagged"] in classes else None
    if not marked.startswith("Class("):
        return None
    # The node's name ends at the first "):", or else a further answer could pass for part of it.
    name = marked.partition("):")[2]
    return name if name in classes and "):" in marked else None


def verbatim_nodes(reply: str, names: Sequence[str]) -> list[int] | None:
    """The nodes in a shipped wording's form, such as `«ANSWER» a, b`, as indices into `names`."""
    if (phrased := _phrased_value(reply)) is not None:
        return read_exact_nodes(phrased, names)
    match = _AS_ASKED.fullmatch(reply)
    return read_exact_nodes(match["marked"] or match["tagged"] or "", names) if match else None


def _phrased_value(reply: str) -> str | None:
    match = _AS_PHRASED.fullmatch(reply)
    return match[1] or match[2] if match else None
