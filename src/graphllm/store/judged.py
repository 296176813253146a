"""The evaluations of a training run's models, put together as the training judges them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from graphllm.store.folder import read_config
from graphllm.store.training_log import read_summary, training_folder
from graphllm.tasks.instance import Instance

_MODELS = ("base", "warmup", "trained")


@dataclass(frozen=True)
class Judging:
    """How a training run was last judged.

    Attributes:
        sizes: the held-out ones.
        report: its config's `report` section, with the reference filled in.
        runs: the names of the evaluations' folders. There are none if judging never ended.
    """

    folder: Path
    sizes: tuple[int, ...]
    report: Mapping[str, Any]
    runs: tuple[str, ...]

    @classmethod
    def of(cls, evaluation: Path) -> Self | None:
        """That which the evaluation in this folder belongs to, if any."""
        if (folder := training_folder(evaluation)) is None:
            return None
        config = read_config(folder)
        holdout = (config.get("train") or {}).get("holdout") or {}
        report = dict(config.get("report") or {})
        stages = read_summary(folder, "training").get("stages") or ()
        report["against"] = report.get("against") or ("warmup" if len(stages) > 1 else "base")
        runs = (Path(path).name for path in read_summary(folder, "metrics").get("runs", ()))
        # As the caller spells the path.
        folder = evaluation.parents[1] if len(evaluation.parents) > 1 else folder
        return cls(folder, tuple(holdout.get("sizes") or ()), report, tuple(runs))


def place_in_training(evaluation: Path) -> int:
    """For putting the models in the order in which they were made."""
    model = evaluation.name.rpartition("-")[0]
    return _MODELS.index(model) if model in _MODELS else len(_MODELS)


def with_sizes_apart(
    instances: Mapping[str, Instance], sizes: Sequence[int]
) -> dict[str, Instance]:
    """Each held-out size counts as a data set, and so gets verdicts of its own."""
    return {
        key: replace(one, dataset=f"{one.dataset}, held-out size {one.size}")
        if one.size in sizes
        else one
        for key, one in instances.items()
    }
