"""Earlier releases hashed a key of `llm.extra_body` into the name of a run's folder."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from graphllm.core.api_keys import masked_config
from graphllm.core.errors import UserError
from graphllm.hashing import digest


def folder_named_by_a_key(
    path: Path,
    identity_with_keys: Mapping[str, Any],
    read_config: Callable[[Path], Mapping[str, Any]],
) -> Path | None:
    """Such a folder of the run that would now be at `path`, though the key may have changed."""
    readable, _, current = path.name.rpartition("-")
    identity, own = masked_config(identity_with_keys), digest(identity_with_keys)[: len(current)]
    folders = sorted(path.parent.glob(f"{readable}-{'?' * len(own)}"))
    for folder in sorted(folders, key=lambda one: not one.name.endswith(own)):
        with suppress(UserError):  # a damaged config.yaml, which may be another run's
            parts = [folder, *folder.glob("shard-*")]
            if folder.name.endswith(own) or any(
                read_config(part).get("identity") == identity for part in parts
            ):
                return folder
    return None
