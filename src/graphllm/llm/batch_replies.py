"""The output and error files of OpenAI's batch API, and the output of vLLM's `run-batch`."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from glob import glob
from pathlib import Path
from typing import Any

from graphllm.core.errors import UserError
from graphllm.llm.api_errors import RequestFailed
from graphllm.llm.completion import Completion, as_completion

_GIVE_THE_OUTPUT = "give the engine's output file, which has one JSON object a line"


@dataclass(frozen=True, slots=True)
class Line:
    """A line of a file. If it is no reply, `row` is empty and `fault` has the cause and the fix."""

    file: Path
    number: int
    row: Mapping[str, Any]
    fault: str | None = None

    def response(self) -> Completion | RequestFailed:
        """What the request would have got from a server.

        OpenAI puts an HTTP error in the response's body, and vLLM puts it in `error`. A request
        that never ran, such as one of an expired batch, has an `error` and no response.
        """
        response, error = self.row.get("response") or {}, self.row.get("error")
        status, body = response.get("status_code"), response.get("body")
        if isinstance(status, int) and status >= 400:
            return RequestFailed.from_error(status, error or body, {})
        if error:
            failure = RequestFailed.from_error_in_success(error)
            return replace(failure, problem=failure.problem.partition(": ")[2])  # it had no status
        try:
            return as_completion(body)
        except RequestFailed as failure:
            return failure


def find_files(names: Iterable[str]) -> list[Path]:
    """The files that names and patterns stand for, each once and sorted."""
    files = set()
    for name in names:
        path = Path(name).expanduser()
        found = [path] if path.exists() else list(map(Path, glob(str(path), recursive=True)))  # noqa: PTH207
        if not found:
            raise UserError(f"replies={name} matches no file; check the path.")
        if folder := next((one for one in found if one.is_dir()), None):
            raise UserError(f"{folder} is a folder; name files, as in 'replies={folder}/*.jsonl'.")
        files.update(found)
    return sorted(files)


def read_lines(files: Iterable[Path]) -> Iterator[Line]:
    """Every line that is not blank. Each is decoded alone, so a torn one spoils no other."""
    for file in files:
        try:
            with file.open("rb") as stream:
                for number, raw in enumerate(stream, start=1):
                    if not raw.isspace():
                        yield Line(file, number, *_parse(raw))
        except OSError as error:
            raise UserError(f"Cannot read {file} ({error.strerror}); check the file.") from None


def _parse(raw: bytes) -> tuple[Mapping[str, Any], str | None]:
    try:
        row = json.loads(raw.decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        if b"\r" in raw.rstrip() and b"\0" not in raw:
            return {}, "its lines end in a carriage return alone; save it with LF or CRLF line ends"
        # A cut falls at the end of a line, and a foreign encoding anywhere.
        is_cut = not isinstance(error, UnicodeDecodeError) or error.end >= len(raw.rstrip()) - 3
        if raw.startswith(b'{"') and is_cut:
            return {}, "it is cut off or damaged; fetch the file again, or export what is pending"
        if isinstance(error, UnicodeError) or b"\0" in raw:
            return {}, "it is not UTF-8 text; unpack the file, or save it as UTF-8"
        return {}, f"it is not JSON; {_GIVE_THE_OUTPUT}"
    if not isinstance(row, dict) or not isinstance(row.get("custom_id"), str):
        return {}, f"it has no custom_id; {_GIVE_THE_OUTPUT}"
    if "response" not in row and "error" not in row:
        cause = "is a request, not a reply" if "body" in row else "has no response or error"
        return {}, f"it {cause}; {_GIVE_THE_OUTPUT}"
    if not isinstance(row.get("response") or {}, dict):
        return {}, 'its response is no object; write {"status_code": 200, "body": COMPLETION} there'
    return row, None
