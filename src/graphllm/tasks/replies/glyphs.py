"""One spelling for characters that a reader does not tell apart."""

import html
import re
import unicodedata

# Not NFKC, which would turn 2² into 22.
_LOOK_ALIKES = str.maketrans(
    dict.fromkeys("\u2018\u2019\u02bc", "'")
    | dict.fromkeys("“”„", '"')
    | dict.fromkeys("\u2010\u2011\u2012\u2212\ufe63\uff0d", "-")
    | dict.fromkeys("\xa0\u2002\u2003\u2007\u2009\u200a\u202f\u3000", " ")
    | dict.fromkeys("\xad\u200b\u2060\ufeff", "")
)
# Composing is quadratic in a run of accents, so it is done a word at a time.
_WORD = re.compile(r"\S{1,200}")
_ESCAPE = re.compile(
    r"\\(?P<markdown>[_#&%$])"
    r"|\\u(?P<json>(?![dD][89a-fA-F])[0-9a-fA-F]{4})"
    r"|&(?:lt|gt|amp|quot|apos|nbsp|minus|#39);"
)


def plain_glyphs(text: str) -> str:
    """`text` with accents composed, escapes undone, and plain quotes, hyphens and spaces."""
    text = _ESCAPE.sub(_unescaped, text)
    if text.isascii():
        return text
    return _WORD.sub(lambda word: unicodedata.normalize("NFC", word[0]), text).translate(
        _LOOK_ALIKES
    )


def _unescaped(escape: re.Match[str]) -> str:
    if escape["json"]:
        return chr(int(escape["json"], 16))
    return escape["markdown"] or html.unescape(escape[0])
