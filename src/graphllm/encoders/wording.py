"""The words of a prompt, as conf/prompt/ gives them."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import yaml

from graphllm.core.errors import UserError
from graphllm.core.nested import flatten
from graphllm.core.presets import CONF_DIR


class Wording:
    """Looks up `str.format` templates by dotted key, and explains the ones that are broken."""

    def __init__(self, entries: Mapping[str, Any]) -> None:
        self._entries = flatten(entries)

    def __call__(self, key: str, **values: object) -> str:
        """The template at `key`, filled in. An entry set to null gives ""."""
        return self.each(key, [values])[0]

    def each(self, key: str, rows: Sequence[Mapping[str, object]]) -> list[str]:
        """The template at `key`, filled in with each row. This is faster than a call for each."""
        template = self.entry(key) if rows else None
        try:
            return list(map(("" if template is None else template).format_map, rows))
        except (KeyError, IndexError, ValueError, AttributeError, TypeError):
            known = ", ".join(f"{{{name}}}" for name in rows[0]) or "no placeholder"
            raise UserError(
                f"prompt.{key} is not a valid template; write text that uses {known}, with any "
                "other brace doubled."
            ) from None

    def optional(self, key: str) -> str:
        """The text at `key`, or "" where the wording has none."""
        return self(key) if self.has(key) else ""

    def has(self, key: str) -> bool:
        return key in self._entries

    def entry(self, key: str) -> Any:
        try:
            return self._entries[key]
        except KeyError:
            raise UserError(f"The wording has no prompt.{key}; add it in conf/prompt/.") from None


def is_shipped_statement(task: str, words: object) -> bool:
    """Whether one of the shipped wordings states the shipped task of this name in these words."""
    return any(words == statements.get(task) for statements in _shipped_statements())


@cache
def _shipped_statements() -> list[dict[str, str]]:
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    files = sorted((CONF_DIR / "prompt").glob("*.yaml"))
    return [yaml.load(file.read_bytes(), loader).get("tasks", {}) for file in files]


def node_block(part: str, names: Sequence[str], values: Sequence[Any], wording: Wording) -> str:
    """One value for each node that has one, in the format that the wording gives for `part`."""
    pairs = zip(names, values, strict=True)
    rows = [{"node": name, "value": value} for name, value in pairs if value is not None]
    items = wording.each(f"{part}.item", rows)
    return wording(f"{part}.block", items=wording(f"{part}.between").join(items) or wording("none"))
