"""Which files in a folder are graphllm's, so that none of the user's is replaced or deleted.

Before a command starts, it claims the names that it may write. A name is refused if it exists and
no earlier command has claimed it.
"""

import re
from collections.abc import Collection
from pathlib import Path

from graphllm.core.errors import UserError

CLAIMS = ".graphllm-files"

# What the folders from before there were claims may hold.
_UNLISTED_RUN = re.compile(
    r"config\.yaml|(search-)?(instances|records)\.jsonl|(outdated|requests(-\d+)?)\.jsonl"
    r"|(metrics|preview|stats|search|search-failures|training)\.json|report\.html"
    r"|\.plots-drawn-from|plots|wandb|presets|base|base\.partial|checkpoints|warmup|model"
)
_UNLISTED_REPORT = re.compile(
    r"metrics\.json|(table|verdicts)\.(md|tex|csv)|records\.csv|report\.html|plots"
)
# The file that is written first, how to know it, and the names above.
_KINDS = [
    ("config.yaml", re.compile(rb"^identity:", re.MULTILINE), _UNLISTED_RUN),
    ("config.yaml.damaged", re.compile(b""), _UNLISTED_RUN),
    ("metrics.json", re.compile(rb'\A\{\s*"format": \d+,\s*"runs": \['), _UNLISTED_REPORT),
]


def own_names(folder: Path) -> set[str]:
    """The files and subfolders that graphllm may replace."""
    for name, sign, names in _KINDS:
        if (folder / name).is_file() and sign.search(_content(folder / name)):
            return _listed(folder) or {p.name for p in folder.iterdir() if names.fullmatch(p.name)}
    return set()  # also after `rm folder/*`, which leaves the hidden list of claims


def refuse_foreign_files(folder: Path, names: Collection[str]) -> None:
    # In this order, since another job that shares the folder claims a name before it writes.
    present = [name for name in names if name[0] != "." and _holds_something(folder / name)]
    own = own_names(folder)
    if foreign := [name for name in present if name not in own]:
        raise UserError(
            f"{folder} holds {', '.join(foreign)}, which graphllm did not write and would replace; "
            "move that away, or choose another run_dir."
        )


def claim(folder: Path, names: Collection[str]) -> None:
    """Make the folder if need be, and note that these names in it are graphllm's."""
    refuse_foreign_files(folder, names)
    folder.mkdir(parents=True, exist_ok=True)
    if new := {*own_names(folder), *names} - _listed(folder):
        # Appended, since a preview claims without the folder's lock.
        with (folder / CLAIMS).open("a", encoding="utf-8") as file:
            file.write("".join(f"{name}\n" for name in sorted(new)))


def _listed(folder: Path) -> set[str]:
    return set(_content(folder / CLAIMS).decode(errors="replace").split())


def _content(file: Path) -> bytes:
    return file.read_bytes() if file.is_file() else b""


def _holds_something(path: Path) -> bool:
    return any(path.iterdir()) if path.is_dir() else path.exists() or path.is_symlink()
