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


def read_training_log(folder: Path) -> dict[str, Any]:
    """The content of training.json, or {} if it is damaged: the verdicts stand without it."""
    try:
        return dict(json.loads((folder / "training.json").read_bytes()))
    except (ValueError, TypeError):
        return {}
