"""The `search` section of the config. Checking it does not import torch."""

from math import prod
from typing import Annotated, Any, Literal, Self

from omegaconf import DictConfig, OmegaConf, open_dict
from pydantic import (
    BeforeValidator,
    NonNegativeInt,
    PositiveInt,
    ValidatorFunctionWrapHandler,
    field_validator,
    model_validator,
)

from graphllm.core.composing import Composer
from graphllm.core.errors import UserError
from graphllm.core.limits import MAX_CANDIDATES, MAX_QUESTIONS, at_most, check_limit
from graphllm.core.presets import CONF_DIR, Configured, as_dict, load_preset

# The name of the winner's arm, and of its preset.
WINNER = "best"
_DEFAULT_REFERENCE = "cl_owl"
_COMMANDS_THAT_CANNOT_SEARCH = ("train", "ask", "export", "import", "unimport")

# A shipped part's name, or a `_target_` with its settings.
PartSetting = str | dict[str, Any]


def _listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def _annotation_sets(value: Any) -> Any:
    return [[] if one is None else _listed(one) for one in _listed(value)]


Parts = Annotated[tuple[PartSetting, ...], BeforeValidator(_listed)]


class Space(Configured):
    """The levels of each factor. A candidate has one level of each."""

    layout: Parts
    order: Parts
    nodes: Parts
    annotations: Annotated[tuple[tuple[PartSetting, ...], ...], BeforeValidator(_annotation_sets)]
    hops: Annotated[tuple[NonNegativeInt | None, ...], BeforeValidator(_listed)]
    prompt: Annotated[tuple[str, ...], BeforeValidator(_listed)]
    select: Annotated[tuple[str | None, ...], BeforeValidator(_listed)] | None = None
    max_tokens: Annotated[tuple[PositiveInt, ...], BeforeValidator(_listed)] | None = None

    @property
    def factors(self) -> dict[str, list[Any]]:
        return {key: one for key, one in self.model_dump(mode="json").items() if one is not None}

    @property
    def size(self) -> int:
        return prod(map(len, self.factors.values()))

    @field_validator("select", "max_tokens", mode="wrap")
    @classmethod
    def _keep_null(cls, value: Any, check: ValidatorFunctionWrapHandler) -> Any:
        """Null leaves the factor out."""
        return None if value is None else check(value)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.max_tokens and not any(self.select or ()):
            raise UserError(
                "search.space.max_tokens is for retrieval; add search.space.select=[bfs]."
            )
        for factor, levels in self.factors.items():
            if not levels:
                plain = {"annotations": ", as in [[]] for none", "hops": ", as in [null]"}
                raise UserError(
                    f"search.space.{factor} is empty, and so is the space; give at least one "
                    f"value{plain.get(factor, '')}."
                )
        fix = "shorten the lists under search.space"
        check_limit(self.size, MAX_CANDIDATES, "The space has {} candidates", fix)
        return self


class SearchSettings(Configured):
    """conf/search/default.yaml says what each key does."""

    space: Space
    budget: Annotated[PositiveInt, at_most(MAX_QUESTIONS, "search.budget")]
    max_prompt_tokens: PositiveInt | None = None
    split: Literal["val", "train"] = "val"

    def check_run(self, command: str, split: str, is_shard: bool, has_wordings: bool) -> None:
        """Refuse the settings of a run that a search cannot be part of."""
        if command in _COMMANDS_THAT_CANNOT_SEARCH or is_shard:
            what = "Shards" if is_shard else f"command={command}"
            raise UserError(
                f"{what} cannot search, since each round depends on the replies before it; run "
                "the search by itself, and then use its winner's preset."
            )
        if split != "test":
            raise UserError(
                f"A search tests its winner on the test split, but data.split={split}; leave that "
                "out. search.split chooses the graphs to search on."
            )
        if has_wordings:
            raise UserError("A search takes its wordings as search.space.prompt; drop wordings.")


def add_reference(config: DictConfig, composer: Composer | None) -> None:
    """Under a search, set `report.against`, and make it an arm if it only names a preset."""
    if not config.get("search"):
        return
    written = as_dict(config, resolve=False)
    named = [name for name, arm in written["arms"].items() if arm is not None]
    encoders = [*written.get("encoder", {}), *written.get("solver", {}), *named]
    arms = [*encoders, *written.get("baseline", {})]
    reference = OmegaConf.select(config, "report.against") or [*encoders, _DEFAULT_REFERENCE][0]
    if WINNER in (*arms, reference):
        raise UserError(
            f"A search calls its winner {WINNER}; give the other arm of that name another, as in "
            f"+arms.earlier={{encoder:{WINNER}}}."
        )
    with open_dict(config):
        OmegaConf.update(config, "report.against", reference, force_add=True)
        if reference not in arms:
            others = ("baseline", "solver")
            shipped = (one for one in others if (CONF_DIR / one / f"{reference}.yaml").is_file())
            kind = next(shipped, "encoder")
            preset = load_preset(kind, reference, composer)
            config[kind] = {reference: next(iter(preset.values()))} | written.get(kind, {})
