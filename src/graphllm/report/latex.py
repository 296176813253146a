"""LaTeX that needs only the booktabs package, and in which any name stays plain text."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence

from graphllm.report.tables import columns_of, one_line

_GREEK = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi"
_GREEK += " pi rho sigma tau upsilon phi chi psi omega"
_GREEK += " Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
_MATH = dict(zip("αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΥΦΨΩ", _GREEK.split(), strict=True))
_MATH |= {"±": "pm", "×": "times", "≤": "leq", "≥": "geq", "→": "rightarrow", "∞": "infty"}  # noqa: RUF001
_LETTERS = dict(
    zip("ßæÆœŒøØłŁı", ["ss", "ae", "AE", "oe", "OE", "o", "O", "l", "L", "i"], strict=True)
)
_SIGNS = {
    **{sign: f"\\{sign}" for sign in "&%$#_{}"},
    **{sign: f"{{{sign}}}" for sign in "[]*"},  # after a row's \\ these would be its options
    **{sign: f"$\\{command}$" for sign, command in _MATH.items()},
    **{letter: f"{{\\{command}}}" for letter, command in _LETTERS.items()},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    "`": r"{}`",  # after ! or ? it would turn that sign upside down
    "†": r"$^\dagger$",
    "‡": r"$^\ddagger$",
    "\N{EN DASH}": "--",
    "\N{EM DASH}": "---",
    "\N{RIGHT SINGLE QUOTATION MARK}": "'",
}
# From a combining character to its command, for the accents that every font encoding has.
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327",
        "`'^~=u.\"rHvc",
        strict=True,
    )
)
_NUMBER = re.compile(r"[-+<]?\d[\d,.]*(e[-+]\d+)?")
_LONGEST_LINE = 40


def escape(value: object) -> str:
    """A character that pdflatex has no glyph for becomes its code point, as in [U+4E2D]."""
    text = unicodedata.normalize("NFC", one_line(value))
    return "".join(map(_escape_character, re.sub("-(?=-)", "-\0", text))).replace("\0", "{}")


def _escape_character(character: str) -> str:
    if character in _SIGNS or character.isascii():
        return _SIGNS.get(character, character)
    parts = unicodedata.normalize("NFD", character)
    letter, accent = parts[0], parts[1:]
    if letter.isascii() and letter.isalpha() and accent in _ACCENTS:
        return f"\\{_ACCENTS[accent]}{{{letter}}}"
    return f"{{[}}U+{ord(character):04X}{{]}}"


def rows_as_latex(rows: Sequence[Mapping[str, object]], notes: Iterable[str] = ()) -> str:
    """A `tabular` of rows of text under their keys, with the notes as comments."""
    columns = columns_of(rows)
    if not columns:
        return "% There is nothing to show.\n"
    heading, styles, body = [], "", []
    for column in columns:
        texts = [one_line(row.get(column, "")) for row in rows]
        is_numeric = all(_is_numeric(text) for text in texts if text not in ("", "-"))
        is_long = max(map(len, texts)) > _LONGEST_LINE
        styles += "r" if is_numeric else "p{16em}" if is_long else "l"
        heading.append(escape(column))
        body.append([_with_minus_signs(text) if is_numeric else escape(text) for text in texts])
    lines = [line(cells) for cells in zip(*body, strict=True)]
    return comments(notes) + tabular(styles, [line(heading)], lines)


def tabular(styles: str, heading: Sequence[str], body: Sequence[str]) -> str:
    lines = [f"\\begin{{tabular}}{{{styles}}}", r"\toprule", *heading, r"\midrule", *body]
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}", ""])


def line(cells: Iterable[str]) -> str:
    return " & ".join(cells) + r" \\"


def comments(notes: Iterable[str]) -> str:
    """Escaped too, so that they can be pasted into a caption."""
    return "".join(f"% {escape(note)}\n" for note in notes)


def _is_numeric(text: str) -> bool:
    """A number, or an interval such as "-1.0 to +2.5"."""
    return all(_NUMBER.fullmatch(part) for part in text.split(" to "))


def _with_minus_signs(text: str) -> str:
    return "--" if text == "-" else re.sub(r"(?<!e)[-+<]", r"$\g<0>$", text)
