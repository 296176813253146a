"""From what the user names, such as a sweep's folder, to run folders."""

import logging
import os
from collections.abc import Callable, Iterable, Iterator
from glob import glob
from pathlib import Path

from graphllm.core.errors import UserError
from graphllm.core.files import write_atomically
from graphllm.hashing import digest

log = logging.getLogger(__name__)

Warn = Callable[[str], None]

_POINTER = "[0-9a-f]" * 12 + ".run"


def add_to_sweep(sweep_dir: Path, run: Path) -> None:
    """Let `find_runs` get from a sweep's folder to its runs."""
    relative = os.path.relpath(run, sweep_dir)
    sweep_dir.mkdir(parents=True, exist_ok=True)
    write_atomically(sweep_dir / f"{digest(relative)[:12]}.run", [relative])


def find_runs(
    places: Iterable[str], holding: str = "records.jsonl", warn: Warn = log.warning
) -> list[Path]:
    """The folders `holding` a file. A place is one, a folder above, a sweep's, or a pattern."""
    found: dict[Path, Path] = {}
    for place in places:
        path = Path(place).expanduser()
        matches = [path] if path.exists() else map(Path, sorted(glob(str(path))))  # noqa: PTH207
        runs = [run for match in matches for run in _runs_under(match, holding, warn)]
        if not runs:
            raise UserError(
                f"{place} holds no {holding}; name the folder of a run, or one above it."
            )
        found |= {run.resolve(): run for run in runs if run.resolve() not in found}
    return list(found.values())


def _runs_under(folder: Path, holding: str, warn: Warn) -> Iterator[Path]:
    yield from (file.parent for file in sorted(folder.rglob(holding)))
    pointers = (pointer for pointer in folder.rglob(_POINTER) if pointer.is_file())
    for place in sorted(pointer.parent / pointer.read_text("utf-8") for pointer in pointers):
        run = Path(os.path.normpath(place))
        if (run / holding).is_file():
            yield run
        else:
            warn(f"The sweep's job in {run} has no {holding}, and is left out.")
