"""imported.json: the hashes of the requests whose replies came from `command=import`."""

import json
from collections.abc import Iterable
from pathlib import Path

from graphllm.core.errors import UserError
from graphllm.core.files import write_atomically

FORMAT = 1
FILE_NAME = "imported.json"


def read_imported(folder: Path) -> set[str]:
    file = folder / FILE_NAME
    if not file.is_file():
        return set()
    try:
        stored = json.loads(file.read_bytes())
        if stored["format"] == FORMAT:
            return set(stored["requests"])
    except (ValueError, TypeError, KeyError):
        pass
    raise UserError(f"{file} is damaged or too new; delete it, which loses no reply.")


def write_imported(folder: Path, requests: Iterable[str]) -> None:
    content = {"format": FORMAT, "requests": sorted(requests)}
    write_atomically(folder / FILE_NAME, [json.dumps(content), "\n"])
