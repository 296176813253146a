"""The `report` section of the config. Checking it does not import torch."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, model_validator

from graphllm.errors import UserError
from graphllm.presets import Configured

Dimension = Literal[
    "model", "arm", "dataset", "task", "prompt", "seed", "size", "family", "distance", "target"
]
Metric = Literal[
    "accuracy",
    "macro_f1",
    "value",
    "feasible",
    "mae",
    "rmse",
    "relative_error",
    "prompt_tokens",
    "completion_tokens",
    "rewrites.rate",
    "rewrites.exact",
    "rewrites.reward",
    "flips.variants.rate",
    "flips.repeats.rate",
]


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


class ReportSettings(Configured):
    """conf/config.yaml says what each key does."""

    against: str | None = None
    runs: Annotated[tuple[str, ...], BeforeValidator(_listed)] = ()
    rows: Annotated[tuple[Dimension, ...] | None, BeforeValidator(_listed)] = None
    columns: Annotated[tuple[Dimension, ...] | None, BeforeValidator(_listed)] = None
    metric: Metric = "accuracy"

    @model_validator(mode="after")
    def _check(self) -> Self:
        chosen = [*(self.rows or ()), *(self.columns or ())]
        if len(set(chosen)) < len(chosen):
            raise UserError("report.rows and report.columns repeat a name; give each once.")
        return self
