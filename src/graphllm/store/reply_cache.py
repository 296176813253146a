"""Replies shared between runs."""

import json
from dataclasses import asdict
from pathlib import Path

from graphllm.core.files import warn_of_unwritable_cache, write_atomically
from graphllm.hashing import digest
from graphllm.llm.base import Reply

FORMAT = 1


class ReplyCache:
    """One file for each reply, put in place by a rename.

    That takes no lock, so any number of jobs can share the folder over a network file system.
    """

    def __init__(self, folder: Path, scope: str = "") -> None:
        self._folder = folder
        self._scope = scope

    def get(self, key: str) -> Reply | None:
        try:
            reply = Reply(**json.loads(self._path(key).read_bytes()))
        except (OSError, ValueError, TypeError):
            # An unreadable or damaged file is a miss; the next reply replaces it.
            return None
        counts = (reply.prompt_tokens, reply.completion_tokens)
        is_sound = isinstance(reply.text, str) and all(isinstance(n, int) for n in counts)
        return reply if is_sound else None

    def put(self, key: str, reply: Reply) -> None:
        if not reply.answered:
            return
        path = self._path(key)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(path, [json.dumps(asdict(reply))])
        except OSError as error:
            warn_of_unwritable_cache(self._folder, error)

    def remove(self, key: str) -> None:
        self._path(key).unlink(missing_ok=True)

    def _path(self, key: str) -> Path:
        name = digest(self._scope, key)
        return self._folder / f"v{FORMAT}" / name[:2] / f"{name[2:32]}.json"
