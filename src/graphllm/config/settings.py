"""The schema of the whole config. Checking it does not import torch."""

from typing import Annotated, Any, Literal, Self

from pydantic import ConfigDict, Field, NonNegativeInt, PositiveInt, model_validator

from graphllm.config.report import ReportSettings
from graphllm.config.search import SearchSettings
from graphllm.config.training import SCRATCH, TrainSettings
from graphllm.core.affects import Affects
from graphllm.core.errors import UserError
from graphllm.core.limits import MAX_REPEATS, MAX_VARIANTS, at_most, check_questions
from graphllm.core.presets import Configured, checking
from graphllm.data.settings import DrawSettings, PerSize, Sizes, Targets, VisibleLabels
from graphllm.data.synthetic_settings import SyntheticSettings
from graphllm.llm.settings import LLMSettings
from graphllm.methods.settings import Shots, ShowText, WLSettings
from graphllm.store.tracking import WandbSettings
from graphllm.wl.colors import Palette

Section = dict[str, Any]
Command = Literal[
    "evaluate",
    "preview",
    "stats",
    "prepare",
    "train",
    "report",
    "sync",
    "ask",
    "export",
    "import",
    "unimport",
]
_SYNTHETIC = "graphllm.data.synthetic.SyntheticGraphs"


class DataSettings(DrawSettings):
    """The source's class checks its own settings. Those here need a mark or an early check."""

    model_config = ConfigDict(extra="allow")

    # A source that draws nothing has neither.
    sizes: Sizes = ()
    per_size: PerSize = 1
    visible_labels: VisibleLabels | None = None
    targets: Targets | None = None
    families: Annotated[Any, Affects.SAMPLE] = None

    path: Annotated[Any, Affects.FILE_CONTENT] = None
    graph: Annotated[Any, Affects.FILE_CONTENT] = None
    class_file: Annotated[Any, Affects.FILE_CONTENT] = None
    split_file: Annotated[Any, Affects.FILE_CONTENT] = None
    text: Annotated[Any, Affects.FILE_CONTENT, Affects.NODE_INPUTS] = None
    features: Annotated[Any, Affects.FILE_CONTENT, Affects.NODE_INPUTS] = None

    # Where a download comes from, and the counts that check it.
    mirror: Annotated[Any, Affects.NOTHING] = None
    url: Annotated[Any, Affects.NOTHING] = None
    folder: Annotated[Any, Affects.NOTHING] = None
    num_nodes: Annotated[Any, Affects.NOTHING] = None
    num_edges: Annotated[Any, Affects.NOTHING] = None
    class_counts: Annotated[Any, Affects.NOTHING] = None
    class_descriptions: Annotated[Any, Affects.ARMS] = None

    def for_limits(self) -> DrawSettings:
        """The settings that best know how large the draw is, short of building the source."""
        given = self.model_dump(exclude_unset=True)
        if given.pop("_target_", None) != _SYNTHETIC:
            return self
        with checking("data"):
            return SyntheticSettings.model_validate(given)


class AskSettings(Configured):
    question: str | None
    query: tuple[str, ...]
    draw: str | None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.draw is not None and not self.draw.lower().endswith((".png", ".pdf", ".svg")):
            raise UserError(f"ask.draw={self.draw} is no picture; end it in .png, .pdf or .svg.")
        return self


class ShardSettings(Configured):
    index: NonNegativeInt | None
    count: PositiveInt | None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (self.index is None) != (self.count is None) or (self.index or 0) >= (self.count or 1):
            raise UserError(
                f"shard.index={self.index} and shard.count={self.count} name no part; give both, "
                "with the index from 0 to count - 1."
            )
        return self


class Settings(Configured):
    """conf/config.yaml says what each key does."""

    command: Annotated[Command, Affects.NOTHING]
    replies: Annotated[str | list[str] | None, Affects.NOTHING]
    name: Annotated[str, Affects.NOTHING]
    seed: Annotated[int, Affects.SAMPLE]
    run_dir: Annotated[str | None, Affects.NOTHING]
    cache_dir: Annotated[str | None, Affects.NOTHING]
    cache: Annotated[bool, Affects.NOTHING]
    shard: Annotated[ShardSettings, Affects.NOTHING]
    limit: Annotated[PositiveInt | None, Affects.SAMPLE]
    repeats: Annotated[PositiveInt, at_most(MAX_REPEATS, "repeats"), Affects.SAMPLE]
    variants: Annotated[PositiveInt | None, at_most(MAX_VARIANTS, "variants"), Affects.SAMPLE]
    stop_early: Annotated[bool, Affects.SAMPLE, Affects.ONLY_IF_CHANGED] = False
    from_run: Annotated[str | None, Affects.NOTHING] = None
    clarify: Annotated[bool, Affects.ARMS]
    breakdown: Annotated[list[str], Affects.NOTHING]
    size_bins: Annotated[list[PositiveInt] | None, Affects.NOTHING] = None
    distance_bins: Annotated[list[PositiveInt] | None, Affects.NOTHING]

    data: DataSettings
    task: dict[str, Section] = Field(default_factory=dict)
    encoder: Annotated[dict[str, Section], Affects.ARMS] = Field(default_factory=dict)
    solver: Annotated[dict[str, Section], Affects.ARMS] = Field(default_factory=dict)
    baseline: Annotated[dict[str, Section], Affects.ARMS] = Field(default_factory=dict)
    arms: Annotated[dict[str, Section | None], Affects.ARMS]

    # These count through the tasks that refer to them.
    min_distance: Annotated[PositiveInt, Affects.NOTHING]
    connected: Annotated[bool, Affects.NOTHING]
    balanced: Annotated[bool, Affects.NOTHING]

    hops: Annotated[NonNegativeInt | None, Affects.ARM_DEFAULT]
    shots: Annotated[Shots, Affects.ARM_DEFAULT]
    wl: Annotated[WLSettings, Affects.ARM_DEFAULT]
    show_text: Annotated[ShowText | None, Affects.ARM_DEFAULT]
    # These three have a default, at which a run's identity leaves them out.
    text_words: Annotated[PositiveInt, Affects.ARM_DEFAULT, Affects.ONLY_IF_CHANGED] = 64
    context: Annotated[Literal["sample", "graph"], Affects.ARM_DEFAULT, Affects.ONLY_IF_CHANGED] = (
        "sample"
    )
    text_encoder: Annotated[str, Affects.NODE_INPUTS, Affects.ONLY_IF_CHANGED] = (
        "sentence-transformers/all-MiniLM-L6-v2"
    )
    palette: Annotated[Palette, Affects.ARM_DEFAULT]
    prompt: Annotated[Section, Affects.ARMS, Affects.ARM_DEFAULT]
    wordings: list[str] | None
    llm: LLMSettings
    search: SearchSettings | None = None
    train: TrainSettings | None = None
    ask: Annotated[AskSettings, Affects.NOTHING]
    report: Annotated[ReportSettings, Affects.NOTHING]
    wandb: Annotated[WandbSettings, Affects.NOTHING]

    @property
    def reply_files(self) -> list[str]:
        """The names and patterns that `replies` gives."""
        return [self.replies] if isinstance(self.replies, str) else self.replies or []

    @property
    def starts_from_scratch(self) -> bool:
        return bool(self.train and self.train.scratch) and self.llm.model == SCRATCH

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.command == "import" and not self.replies:
            raise UserError("command=import needs the engine's output; add replies=FILE.")
        if self.replies and self.command not in ("import", "unimport"):
            raise UserError(
                f"command={self.command} does not read replies; use command=import, or drop them."
            )
        if not self.task:
            raise UserError("The run has no task; give one, as in task=node_class.")
        if self.command == "train" and self.train is None:
            raise UserError("command=train needs a recipe; use experiment=grpo.")
        if self.command == "train" and self.shard.count:
            raise UserError("Training cannot be split into shards; start it with torchrun.")
        if self.command == "train" and self.data.split == "test":
            raise UserError("Training on the test side voids its results; use data.split=train.")
        in_parts = self.shard.count or self.command in ("export", "import")
        if self.stop_early and (in_parts or self.search or self.command == "train"):
            raise UserError(
                "stop_early needs one job that sees each block's replies; drop it for shards, "
                "batch files, a search or training."
            )
        if self.search is not None:
            is_shard = self.shard.count is not None
            self.search.check_run(self.command, self.data.split, is_shard, bool(self.wordings))
        draw = self.data.for_limits()
        counts = (len(self.task), self.limit, self.variants, self.repeats)
        check_questions(draw.requested_graph_count(), draw.nodes_and_edges(), *counts)
        return self
