"""Finding the log of the training run whose model an evaluation judged."""

import json
from pathlib import Path
from typing import Any

# The subfolder of a training run that holds an evaluation's run folder for each model.
JUDGED = "judged"


def training_folder(evaluation: Path) -> Path | None:
    above = evaluation.absolute().parent
    is_judged = above.name == JUDGED and (above.parent / "training.json").is_file()
    return above.parent if is_judged else None


def read_summary(folder: Path, name: str) -> dict[str, Any]:
    """The content of `name`.json, or {} if it is lost or damaged: the records stand without it."""
    try:
        return dict(json.loads((folder / f"{name}.json").read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}
