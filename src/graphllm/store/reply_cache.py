"""Replies shared between runs."""

import json
from dataclasses import asdict
from pathlib import Path

from graphllm.core.files import warn_of_unwritable_cache
from graphllm.core.indexed_log import IndexedLog
from graphllm.hashing import digest
from graphllm.llm.base import Reply
from graphllm.store.upgrade.replies import format_1_reply, remove_format_1_reply

FORMAT = 2
_REMOVED = b"null"


class ReplyCache:
    """The replies of all models are in one log, which any number of jobs can share.

    Args:
        scope: replies are shared only where it is equal.
    """

    def __init__(self, folder: Path, scope: str = "") -> None:
        self._folder = folder
        self._scope = scope
        self._log = IndexedLog(folder / f"v{FORMAT}")

    def get(self, key: str) -> Reply | None:
        """An unreadable or damaged reply is a miss; the next one replaces it."""
        name = self._name(key)
        return _parse(self._log.get(name)) or _parse(format_1_reply(self._folder, name))

    def put(self, key: str, reply: Reply) -> None:
        if not reply.answered:
            return
        try:
            self._log.put(self._name(key), json.dumps(asdict(reply)).encode())
        except OSError as error:
            warn_of_unwritable_cache(self._folder, error)

    def remove(self, key: str) -> None:
        name = self._name(key)
        remove_format_1_reply(self._folder, name)
        if self._log.get(name) not in (None, _REMOVED):
            self._log.put(name, _REMOVED)

    def _name(self, key: str) -> str:
        return digest(self._scope, key)[:32]


def _parse(stored: bytes | None) -> Reply | None:
    if stored is None or stored == _REMOVED:
        return None
    try:
        reply = Reply(**json.loads(stored))
    except (ValueError, TypeError):
        return None
    counts = (reply.prompt_tokens, reply.completion_tokens)
    is_sound = isinstance(reply.text, str) and all(isinstance(n, int) for n in counts)
    return reply if is_sound else None
