"""turns.jsonl: the replies of episodes that have no record yet, appended as they arrive."""

import json
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path

from graphllm.core.errors import UserError
from graphllm.core.files import create_like, drop_torn_line, write_atomically
from graphllm.llm.base import Reply

FORMAT = 1


class TurnLog:
    """`replies` has them by the hash of their request."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._is_open = False
        self.replies: dict[str, Reply] = {}
        if path.exists():
            with path.open("rb") as lines:
                whole = (pair for pair in enumerate(lines, start=1) if pair[1].endswith(b"\n"))
                self.replies.update(self._read(*pair) for pair in whole)

    def add(self, request: str, reply: Reply) -> None:
        if not self._is_open:
            if (records := self._path.with_name("records.jsonl")).exists():
                create_like(self._path, records)
            drop_torn_line(self._path)
            self._is_open = True
        with self._path.open("a", encoding="utf-8", newline="\n") as file:
            file.write(_line(request, reply))
        self.replies[request] = reply

    def remove(self, is_removed: Callable[[str], bool]) -> int:
        """Returns how many went. The file goes with the last of them."""
        kept = {key: reply for key, reply in self.replies.items() if not is_removed(key)}
        count, self.replies = len(self.replies) - len(kept), kept
        if not kept:
            self._path.unlink(missing_ok=True)
            self._is_open = False
        elif count:
            write_atomically(self._path, (_line(*pair) for pair in kept.items()))
        return count

    def _read(self, number: int, line: bytes) -> tuple[str, Reply]:
        try:
            row = json.loads(line)
            if row["format"] == FORMAT:
                return row["request"], Reply(**row["reply"])
        except (ValueError, TypeError, KeyError):
            pass
        raise UserError(f"Line {number} of {self._path} is damaged or too new; delete that line.")


def _line(request: str, reply: Reply) -> str:
    return json.dumps({"format": FORMAT, "request": request, "reply": asdict(reply)}) + "\n"
