"""Reading a class name. The exact spelling comes first, and a looser one only after it."""

import re
from functools import lru_cache

from graphllm.tasks.replies.decoration import CLASS_OF_NODE, decorated_name, without_latex
from graphllm.tasks.replies.glyphs import plain_glyphs
from graphllm.tasks.replies.values import DOUBT, NODE_MENTION, SENTENCE_END

# Signs are part of a word where they tell classes apart: <=50K, -2, 1.5, C#, A-.
_WORD = re.compile(
    r"(?:[<>]=? ?|(?<![\w-])-)?\d+(?:\.\d+)?(?:\++|-(?![\w-]))?|[^\W\d_]+(?:[+#]+|-(?![\w-]))?"
)
_SIGNS = {"≤": "<=", "≥": ">="}
_SIGNS |= {r"\leq": "<=", r"\geq": ">=", r"\le ": "<=", r"\ge ": ">="}
_SIGN = re.compile("|".join(map(re.escape, _SIGNS)))
_MARKUP = re.compile(
    rf"</\w+>|<(?:(?-i:[biup])|em|strong|code|answer)>|-+>|^\W*{CLASS_OF_NODE}", re.I
)
_DASH_AS_SIGN = re.compile(r"(?<!\w)[\u2013\u2014](?=\d)")
_THOUSANDS_SEPARATOR = re.compile(r"(?<=\d),(?=\d{3}\b)")
_EXCLUDES = re.compile(r"\b(?:non|except|excluding|(?:anything|everything|all) but)\b")
_ANGLE_BRACKETS = re.compile(r"<(\w+)>")
_LEAD_IN = re.compile(r"^(?:(?:is|final|answer) )+")


def read_option(line: str, marked: bool, options: tuple[str, ...]) -> str | None:
    """The one class that `line` gives. A marked line may be a whole sentence."""
    if (exact := decorated_name(line, options)) is not None:
        return exact
    pattern, spelled_alike = _loose_spellings(options)
    line = plain_glyphs(line)
    text = _MARKUP.sub(" ", without_latex(line).replace("*", " "))
    words = _words(text)
    if not pattern.match(words):
        words = _LEAD_IN.sub("", words)
    if not marked:
        return _tell_apart(spelled_alike.get(words, []), line)

    sentence = SENTENCE_END.split(text.lower())[0]
    # A name such as "St. Louis" holds what looks like the end of a sentence.
    opening = pattern.match(words)
    mentions = _words(sentence if opening else NODE_MENTION.sub("", sentence))
    named = {opening[0]} if opening else set()
    # Within a sentence, "a" is an article and not the class A.
    named |= {
        key
        for key in pattern.findall(mentions)
        if len(key) > 1 or any(_is_written(name, line) for name in spelled_alike[key])
    }
    if not named:
        return decorated_name(SENTENCE_END.split(line)[0], options)
    is_denied = not opening and (DOUBT.search(sentence) or _EXCLUDES.search(sentence))
    if len(named) > 1 or "?" in sentence or is_denied:
        return None
    return _tell_apart(spelled_alike[named.pop()], line)


def _tell_apart(names: list[str], line: str) -> str | None:
    """Of classes that differ only in case or punctuation, the one that `line` spells out."""
    if len(names) > 1:
        names = [name for name in names if _is_written(name, line)]
    return names[0] if len(names) == 1 else None


def _is_written(name: str, line: str) -> bool:
    return bool(re.search(rf"(?<![^\W_]){re.escape(plain_glyphs(name))}(?![^\W_])", line))


@lru_cache(maxsize=64)
def _loose_spellings(options: tuple[str, ...]) -> tuple[re.Pattern[str], dict[str, list[str]]]:
    """A pattern that finds the classes in `_words`, and the classes behind each spelling."""
    spelled_alike: dict[str, list[str]] = {}
    for option in dict.fromkeys(options):
        if words := _words(option):
            spelled_alike.setdefault(words, []).append(option)
    longest_first = "|".join(map(re.escape, sorted(spelled_alike, key=len, reverse=True)))
    return re.compile(rf"(?<!\S)(?:{longest_first or '(?!)'})(?!\S)"), spelled_alike


def _words(text: str) -> str:
    """Lower-case words and numbers alone, so that "Case-based" equals "Case Based"."""
    text = _THOUSANDS_SEPARATOR.sub("", _DASH_AS_SIGN.sub("-", plain_glyphs(text)))
    text = _SIGN.sub(lambda sign: _SIGNS[sign[0]], _ANGLE_BRACKETS.sub(r" \1 ", text))
    return " ".join(word.replace(" ", "") for word in _WORD.findall(text.lower()))
