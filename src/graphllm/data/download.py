"""Downloads that many jobs can start at once, and that leave whole files or none."""

import filecmp
import shutil
import urllib.request
from collections.abc import Callable, Sequence
from http.client import HTTPException
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock
from tqdm import tqdm

from graphllm.core.errors import UserError, first_line

_TIMEOUT_SECONDS = 30


class DownloadError(Exception):
    """A file could not be fetched whole."""


def ensure_files(folder: Path, names: Sequence[str], fetch: Callable[[Path], None]) -> None:
    """Make sure that `folder` holds `names`.

    `fetch` writes and checks them in a scratch folder; only then are they moved into place. A
    folder that is already complete is not written to, so it may be read-only.
    """

    def complete() -> bool:
        return all((folder / name).is_file() for name in names)

    if complete():
        return
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_name(f".{folder.name}.lock")):
        if complete():
            return
        prefix = f".{folder.name}.partial-"
        for left_by_a_killed_job in folder.parent.glob(f"{prefix}*"):
            shutil.rmtree(left_by_a_killed_job, ignore_errors=True)
        with TemporaryDirectory(dir=folder.parent, prefix=prefix) as scratch:
            fetch(Path(scratch))
            move_files(Path(scratch), folder, names)


def move_files(scratch: Path, folder: Path, names: Sequence[str]) -> None:
    """A file that is there already stays, and must be equal, or two data sets would be mixed."""
    present = [name for name in names if (folder / name).exists()]
    if other := [n for n in present if not filecmp.cmp(scratch / n, folder / n, shallow=False)]:
        raise UserError(
            f"{folder} lacks some files, and a download would replace its {', '.join(other)}; "
            "move that away, or set data.root to another folder."
        )
    for name in names:
        if name not in present:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (scratch / name).replace(folder / name)


def download(url: str, path: Path) -> None:
    """Save `url` as `path`, or raise `DownloadError`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with urllib.request.urlopen(url, timeout=_TIMEOUT_SECONDS) as response:
            expected = int(response.headers.get("Content-Length", 0))
            bar = tqdm.wrapattr(
                response, "read", expected, desc=path.name, leave=False, disable=None
            )
            with bar as stream, path.open("wb") as file:
                shutil.copyfileobj(stream, file)
    except (OSError, HTTPException, ValueError) as error:
        raise DownloadError(f"{url}: {first_line(error)}") from error
    if path.stat().st_size < expected:
        raise DownloadError(f"{url}: got {path.stat().st_size} of {expected} bytes")
