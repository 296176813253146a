"""The shape of a line of a reply, by which a list of nodes or edges is told from prose."""

import re

from graphllm.tasks.kinds.naming import NODE, Naming

ARROW = r"<?-++>?|[→↔\u2013\u2014]|\\(?:to|rightarrow)\b"
_TOKEN = re.compile(rf"({NODE})|({ARROW})|([^\s'])")
_JOINING_WORDS = {"and": ",", "then": ">", "to": ">", "node": "", "nodes": ""}


def outline(text: str, names: Naming) -> tuple[str, list[str]]:
    """The text as a pattern, with N for a word and > for an arrow, and its words in order.

    For "(a, b) and c -> d" the pattern is "(N,N),N>N".
    """
    pattern, tokens = [], []
    for word, arrow, other in _TOKEN.findall(text):
        if word.lower() in _JOINING_WORDS and names.index(word) is None:
            pattern.append(_JOINING_WORDS[word.lower()])
        elif word:
            pattern.append("N")
            tokens.append(word)
        else:
            pattern.append(">" if arrow else other.replace(";", ","))
    return "".join(pattern), tokens
