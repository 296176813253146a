"""Keeping the author's folders, servers and keys off a page that is sent to others."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path, PureWindowsPath
from typing import Any
from urllib.parse import urlsplit

from graphllm.core.api_keys import PLACEHOLDER, keys_in
from graphllm.core.nested import flatten
from graphllm.store.stored import StoredRun
from graphllm.store.upgrade.keys import body_with_keys

FOLDER = "path/to"
# Names of nodes and classes may look like paths or addresses, as in a knowledge graph.
_NAMES = ("names", "target", "types")
_ADDRESS = re.compile(r"[a-z][a-z\d+.-]*://", re.IGNORECASE)
_OUTSIDE_PATH = re.compile(r"(?:~\w*|\.\.|[A-Za-z]:)?[/\\]\S.*[/\\].*|(?:~\w*|\.\.)/.+")
# Wider than graphllm.core.api_keys, since on a page it costs little to hide too much.
_SECRET_NAME = re.compile(r"(?i)key(?!_env)|secret|passw|auth|credential|bearer|token(?!s|izer)")
_SECRET_VALUE = re.compile(r"(?i)(?:sk-|hf_|bearer )[\w.-]{8,}")


def public(key: str, value: Any) -> Any:
    """A setting's value, with a placeholder for a key, an address or a path's folders."""
    if isinstance(value, Mapping):
        return {name: public(f"{key}.{name}", one) for name, one in value.items()}
    if isinstance(value, list):
        return [public(key, one) for one in value]
    if not isinstance(value, str) or key.startswith("prompt.") or key.endswith(_NAMES):
        return value
    is_free_form = ".extra_body." in key
    if _SECRET_VALUE.match(value) or (is_free_form and _SECRET_NAME.search(key)):
        return PLACEHOLDER
    if _ADDRESS.match(value):
        return "URL"
    return f"{FOLDER}/{PureWindowsPath(value).name}" if _OUTSIDE_PATH.fullmatch(value) else value


class Redactor:
    """Replaces what is private in these runs' settings wherever a note, error or name has it."""

    def __init__(self, runs: Sequence[StoredRun]) -> None:
        found = dict(pair for run in runs for pair in _private_texts(run))
        texts = sorted((text for text in found if len(text) > 4), key=len, reverse=True)
        self._placeholders = [found[text] for text in texts]
        # In a table's LaTeX, a sign may follow a backslash.
        patterns = (re.sub(r"\\?([_#$%&])", r"\\\\?[\1]", re.escape(text)) for text in texts)
        self._pattern = re.compile("|".join(f"({one})" for one in patterns) or "(?!)")

    def __call__(self, text: str) -> str:
        return self._pattern.sub(lambda found: self._placeholders[(found.lastindex or 1) - 1], text)

    def message(self, text: str) -> str:
        """An error or a note, which may also name a server that only the environment knew."""
        return re.sub(r"https?://[^\s)]*[^\s).,;:]", "URL", self(text))


def _private_texts(run: StoredRun) -> Iterator[tuple[str, str]]:
    yield from ((key, PLACEHOLDER) for key in keys_in(body_with_keys(run.path)))
    folders = [Path.home(), run.path.absolute().parent]
    for key, value in flatten(run.config).items():
        if not isinstance(value, str) or (shown := public(key, value)) == value:
            continue
        if shown.startswith(FOLDER):
            folders.append(Path(value).parent)
            continue
        yield value, shown
        if shown == "URL":
            yield urlsplit(value).netloc, "HOST"
    yield from ((f"{folder}/", f"{FOLDER}/") for folder in folders)
