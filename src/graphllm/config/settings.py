"""The schema of the whole config. Checking it does not import torch."""

from typing import Any, Literal, Self

from pydantic import ConfigDict, Field, NonNegativeInt, PositiveInt, model_validator

from graphllm.config.report import ReportSettings
from graphllm.config.training import TrainSettings
from graphllm.data.settings import DrawSettings, Targets, VisibleLabels
from graphllm.errors import UserError
from graphllm.llm.settings import LLMSettings
from graphllm.methods.settings import ShowText, WLSettings
from graphllm.presets import Configured
from graphllm.runs.tracking import WandbSettings
from graphllm.wl.colors import Palette

Section = dict[str, Any]


class DataSettings(DrawSettings):
    """A source's class checks the settings that are its own."""

    model_config = ConfigDict(extra="allow")

    visible_labels: VisibleLabels | None = None
    targets: Targets | None = None


class AskSettings(Configured):
    question: str | None = None
    query: tuple[str, ...] = ()
    draw: str | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.draw is not None and not self.draw.lower().endswith((".png", ".pdf", ".svg")):
            raise UserError(f"ask.draw={self.draw} is no picture; end it in .png, .pdf or .svg.")
        return self


class ShardSettings(Configured):
    index: NonNegativeInt | None = None
    count: PositiveInt | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (self.index is None) != (self.count is None) or (self.index or 0) >= (self.count or 1):
            raise UserError(
                f"shard.index={self.index} and shard.count={self.count} name no part; give both, "
                "with the index from 0 to count - 1."
            )
        return self


class Settings(Configured):
    """conf/config.yaml says what each key does. A user's older copy of it may lack some."""

    command: Literal["evaluate", "preview", "stats", "prepare", "train", "report", "sync", "ask"]
    name: str
    seed: int
    run_dir: str | None
    cache_dir: str | None
    cache: bool
    shard: ShardSettings = ShardSettings()
    limit: PositiveInt | None
    repeats: PositiveInt
    variants: PositiveInt | None = None
    breakdown: list[Literal["family", "size", "distance", "target"]]
    distance_bins: list[PositiveInt] | None

    data: DataSettings
    task: dict[str, Section] = Field(default_factory=dict)
    encoder: dict[str, Section] = Field(default_factory=dict)
    baseline: dict[str, Section] = Field(default_factory=dict)
    arms: dict[str, Section | None]

    min_distance: PositiveInt
    connected: bool
    balanced: bool

    hops: NonNegativeInt | None
    shots: NonNegativeInt
    wl: WLSettings
    show_text: ShowText | None = None
    text_words: PositiveInt = 64
    context: Literal["sample", "graph"] = "sample"
    text_encoder: str = "sentence-transformers/all-MiniLM-L6-v2"
    palette: Palette
    prompt: Section
    llm: LLMSettings
    train: TrainSettings | None = None
    ask: AskSettings = AskSettings()
    report: ReportSettings = ReportSettings()
    wandb: WandbSettings

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not self.task:
            raise UserError("The run has no task; give one, as in task=node_class.")
        if self.command == "train" and self.train is None:
            raise UserError("command=train needs a recipe; use experiment=regraph_train.")
        if self.command == "train" and self.shard.count:
            raise UserError("Training cannot be split into shards; start it with torchrun.")
        if self.command == "train" and self.data.split == "test":
            raise UserError("Training on the test side voids its results; use data.split=train.")
        return self
