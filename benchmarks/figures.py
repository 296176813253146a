"""Printing a benchmark's results, and keeping them in a file that survives a kill."""

import json
from pathlib import Path
from typing import Any


def report(figures: dict[str, Any], file: Path | None) -> None:
    print(", ".join(f"{key}: {value}" for key, value in figures.items()), flush=True)
    if file is not None:
        with file.open("a") as lines:
            lines.write(json.dumps(figures) + "\n")
