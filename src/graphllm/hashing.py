"""Hashes and random streams that are the same on every machine."""

import hashlib
import json
import random
from pathlib import Path
from typing import Any


def digest(*parts: Any) -> str:
    """The SHA-256 of JSON values, in hex."""
    text = json.dumps(parts, sort_keys=True, separators=(",", ":"))
    return hashlib.sha256(text.encode()).hexdigest()


def hash_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def seeded(*parts: Any) -> random.Random:
    """A stream for each tuple of values. With `seed + index`, seeds would share their draws."""
    return random.Random(int(digest(*parts), 16))
