"""The `report` section of the config. Checking it does not import torch."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from graphllm.core.errors import UserError
from graphllm.core.presets import Configured

DEFAULT_MARGIN = 3.0

Dimension = Literal[
    "model", "arm", "dataset", "task", "prompt", "seed", "size", "family", "distance", "target"
]
Metric = Literal[
    "accuracy",
    "solved",
    "macro_f1",
    "value",
    "feasible",
    "mae",
    "rmse",
    "relative_error",
    "scaled_error",
    "prompt_tokens",
    "completion_tokens",
    "reasoning_tokens",
    "turns",
    "cost",
    "rewrites.rate",
    "rewrites.exact",
    "rewrites.reward",
    "flips.variants.rate",
    "flips.repeats.rate",
]


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str | int) else value


class ReportSettings(Configured):
    """conf/config.yaml says what each key does."""

    against: str | None = None
    runs: Annotated[tuple[str, ...], BeforeValidator(_listed)] = ()
    rows: Annotated[tuple[Dimension, ...] | None, BeforeValidator(_listed)] = None
    columns: Annotated[tuple[Dimension, ...] | None, BeforeValidator(_listed)] = None
    metric: Annotated[tuple[Metric, ...], BeforeValidator(_listed)] = ("accuracy",)
    margin: Annotated[float, Field(gt=0, lt=100)] = DEFAULT_MARGIN
    order: Annotated[tuple[str, ...], BeforeValidator(_listed)] = ()
    only: Annotated[tuple[str, ...], BeforeValidator(_listed)] = ()
    names: dict[str, str] | None = None
    totals: bool = False
    intervals: bool = True
    caption: str | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        chosen = [*(self.rows or ()), *(self.columns or ())]
        if len(set(chosen)) < len(chosen):
            raise UserError("report.rows and report.columns repeat a name; give each once.")
        if not self.metric or len(set(self.metric)) < len(self.metric):
            raise UserError("report.metric is empty or repeats a name; give each metric once.")
        return self

    def changes(self) -> dict[str, Any]:
        """What a report's folder is named by. A key that is new counts only once it is changed."""
        released = self.model_dump(include={"against", "rows", "columns"})
        metric = self.metric if len(self.metric) > 1 else self.metric[0]
        return (
            self.model_dump(exclude={"runs"}, exclude_defaults=True) | released | {"metric": metric}
        )
