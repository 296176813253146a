"""The Markdown, LaTeX, tags and quotes that models put around a value."""

import re
from collections.abc import Container

_LATEX = (
    r"\\(?:(?:text)?color\{\w+\}|(?:boxed|fbox|mbox|operatorname|underline|boldsymbol|left|right"
    r"|(?:text|math)(?:[a-z]{2}|normal)?|[a-z]{4,7}style|bm|bf|rm|[lL]arge|[hH]uge"
    r"|q?quad)(?![a-zA-Z])|[()\[\],!;: ])"
)
_LATEX_WRAPPER = re.compile(_LATEX)
_DECORATION = re.compile(
    r"</?[a-zA-Z]\w*>|<(?=\w+>)|>(?! ?\d)|[*`$\"“”{}\[\]«»#✅✔❌\ufe0f]|(?<![^\W_])_+|_+(?![^\W_])"
)
_LEAD_IN = re.compile(
    r"^(?:[\s:=→']|[-\u2013\u2014](?!\.?\d)|is\b|(?:final )?answer\b"
    r"|\(?yes/no\)?(?::| (?=yes|no)))+",
    re.IGNORECASE,
)

# "Class(3):", as the prompts write it. A node's name may hold brackets of its own.
CLASS_OF_NODE = r"class ?\((?:[^()]|\([^()]*\))*+\)"
_MARKS = r"\s+|\*\*|__|[*_`$\"'“”«»]"
_OPENING_MARK = re.compile(
    rf"{_MARKS}|{_LATEX}|[:=→(\[{{]|[\u2013\u2014](?!\d)|-+>|[-#]+ |<\w+>"
    rf"|{CLASS_OF_NODE}|(?:is|final|answer|class)(?=[ :*])",
    re.IGNORECASE,
)
_CLOSING_MARK = re.compile(rf"(?:{_MARKS}|\\[)\]]|[.,!)\]}}]|</\w+>)\Z")
_MOST_MARKS = 12
_LONGEST_MARK = 12


def undecorate(line: str) -> str:
    """Strip Markdown, LaTeX, tags and quotes, and what joins a marker to its value."""
    line = line.replace("{,}", ",").replace("\u2212", "-")
    return _LEAD_IN.sub("", " ".join(_DECORATION.sub(" ", without_latex(line)).split()))


def without_latex(line: str) -> str:
    """Strip the LaTeX commands that only change how a value looks."""
    return _LATEX_WRAPPER.sub(" ", line)


def decorated_name(text: str, names: Container[str]) -> str | None:
    """The one of `names` that `text` spells exactly, with nothing but decoration around it.

    A name may look like decoration itself, as `A*` and `<unk>` do, so the longest one wins.
    """
    if text in names:
        return text
    starts, ends = [0], [len(text)]
    while len(starts) < _MOST_MARKS and (mark := _OPENING_MARK.match(text, starts[-1])):
        starts.append(mark.end())
    while len(ends) < _MOST_MARKS and (
        mark := _CLOSING_MARK.search(text, max(0, ends[-1] - _LONGEST_MARK), ends[-1])
    ):
        ends.append(mark.start())
    # Stars of emphasis come in pairs: `*A*` is an emphasised A, even beside a name `A*`.
    found = [
        ((text[:start] + text[end:]).count("*") % 2 == 0, end - start, text[start:end])
        for start in starts
        for end in ends
        if start < end and text[start:end] in names
    ]
    return max(found)[2] if found else None
