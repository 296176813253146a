"""The input files of OpenAI's batch API, which vLLM's `run-batch` reads too."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from graphllm.core.api_keys import without_keys
from graphllm.core.files import discard, write_atomically
from graphllm.core.limits import check_limit
from graphllm.core.ownership import claim, own_names
from graphllm.llm.request_fields import Fields

# OpenAI's limits for one file.
MAX_REQUESTS = 50_000
MAX_BYTES = 200_000_000

_FILE_NAME = re.compile(r"requests(-[1-9]\d*)?\.jsonl")


def write_requests(folder: Path, bodies: Iterable[tuple[str, Fields]]) -> list[Path]:
    """Write each body under its `custom_id` to requests.jsonl, requests-2.jsonl and so on.

    The files of an earlier export go first, so that none can pass for a part of this one. Keys
    are left out: whoever submits the files has their own.
    """
    for name in filter(_FILE_NAME.fullmatch, own_names(folder)):
        discard(folder / name)
    files = []
    lines = (_line(custom_id, without_keys(body)) for custom_id, body in bodies)
    for part, numbered in groupby(_with_part_numbers(lines), key=itemgetter(0)):
        files.append(folder / ("requests.jsonl" if part == 1 else f"requests-{part}.jsonl"))
        claim(folder, [files[-1].name])
        write_atomically(files[-1], (line for _, line in numbered))
    return files


def _line(custom_id: str, body: Fields) -> str:
    """In ASCII, so its length is its size in bytes."""
    row = {"custom_id": custom_id, "method": "POST", "url": "/v1/chat/completions", "body": body}
    return json.dumps(row) + "\n"


def _with_part_numbers(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    part, count, size = 1, 0, 0
    for line in lines:
        check_limit(len(line), MAX_BYTES, "One request has {} bytes", "lower data.sizes or hops")
        if count == MAX_REQUESTS or size + len(line) > MAX_BYTES:
            part, count, size = part + 1, 0, 0
        count, size = count + 1, size + len(line)
        yield part, line
