"""The one schema that every preset in conf/llm/ follows; conf/config.yaml explains each key."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import (
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveInt,
    field_validator,
    model_validator,
)

from graphllm.core.affects import Affects
from graphllm.core.errors import UserError
from graphllm.core.presets import Configured

_LIMIT_FIELDS = {"max_tokens", "max_completion_tokens"}
_FIXED_FIELDS = {"model", "messages", "n", "stream"}
_OWN_FIELDS = _LIMIT_FIELDS | _FIXED_FIELDS


class LLMSettings(Configured):
    target: Annotated[str, Affects.MODEL] = Field("graphllm.llm.local.LocalModel", alias="_target_")
    model: Annotated[str | None, Affects.MODEL] = None
    name: Annotated[str | None, Affects.MODEL] = None
    revision: Annotated[str | None, Affects.MODEL] = None
    same_weights: Annotated[bool, Affects.NOTHING] = False
    context_window: Annotated[PositiveInt | None, Affects.MODEL] = None

    decoding: Annotated[Literal["auto", "generate", "score"], Affects.MODEL] = "auto"
    max_new_tokens: Annotated[PositiveInt, Affects.SAMPLING] = 1024
    temperature: Annotated[NonNegativeFloat | None, Affects.SAMPLING] = 0.0
    top_p: Annotated[float | None, Affects.SAMPLING] = Field(1.0, gt=0, le=1)
    top_k: Annotated[PositiveInt | None, Affects.SAMPLING] = None
    thinking: Annotated[bool | None, Affects.MODEL] = None
    reasoning_effort: Annotated[str | None, Affects.SAMPLING] = None

    device: Annotated[str, Affects.NOTHING] = "auto"
    dtype: Annotated[Literal["auto", "float32", "bfloat16", "float16"], Affects.MODEL] = "auto"
    engine: Annotated[Literal["vllm"] | None, Affects.MODEL] = None
    gpus: Annotated[PositiveInt | None, Affects.NOTHING] = None
    batch_tokens: Annotated[PositiveInt | None, Affects.NOTHING] = None
    chat_template: Annotated[str | None, Affects.MODEL] = None

    base_url: Annotated[str | None, Affects.NOTHING] = None
    api_key_env: Annotated[str | None, Affects.NOTHING] = None
    tokenizer: Annotated[str | None, Affects.NOTHING] = None
    extra_body: Annotated[dict[str, Any] | None, Affects.SAMPLING] = None
    omit_fields: tuple[str, ...] | None = None
    rename_fields: dict[str, str] | None = None
    concurrency: Annotated[PositiveInt, Affects.NOTHING] = 8
    max_retries: Annotated[NonNegativeInt, Affects.NOTHING] = 6
    timeout: Annotated[float, Affects.NOTHING] = Field(600, gt=0, le=86_400)
    max_wait: Annotated[float, Affects.NOTHING] = Field(300, ge=0, le=86_400)
    input_price: Annotated[NonNegativeFloat | None, Affects.NOTHING] = None
    cached_input_price: Annotated[NonNegativeFloat | None, Affects.NOTHING] = None
    output_price: Annotated[NonNegativeFloat | None, Affects.NOTHING] = None
    max_cost: Annotated[NonNegativeFloat | None, Affects.NOTHING] = None

    # Whether `base_url` came from a config file, which may be someone else's.
    _has_address_from_file: bool = False

    @field_validator("omit_fields", "rename_fields")
    @classmethod
    def _normalize(cls, value: tuple[str, ...] | dict[str, str] | None) -> Any:
        """Values that mean the same must name the same run."""
        return (tuple(sorted(set(value))) if isinstance(value, tuple) else value) or None

    @model_validator(mode="after")
    def _check_field_names(self) -> Self:
        omitted, renamed = set(self.omit_fields or ()), self.rename_fields or {}
        if fixed := sorted(_FIXED_FIELDS & {*omitted, *renamed, *renamed.values()}):
            raise UserError(
                f"A request's {fixed[0]} cannot be left out or renamed; remove it from "
                "llm.omit_fields and llm.rename_fields."
            )
        if self.max_cost is not None and not self.sends_reply_limit:
            raise UserError(
                "llm.max_cost cannot hold if llm.omit_fields leaves out the limit on a reply; "
                "give that field the server's name for it in llm.rename_fields."
            )
        return self

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not self.model:
            raise UserError("llm.model is not set; give the model's name, as in llm.model=NAME.")
        if (self.input_price is None) != (self.output_price is None) or (
            self.max_cost is not None and self.input_price is None
        ):
            raise UserError(
                "A cost needs both prices; set llm.input_price and llm.output_price, in dollars "
                "for a million tokens."
            )
        if self.api_key_env is not None and not re.fullmatch(r"[A-Z_][A-Z0-9_]*", self.api_key_env):
            raise UserError("llm.api_key_env takes no key; give a variable's name, in capitals.")
        if taken := sorted(_OWN_FIELDS.intersection(self.extra_body or ())):
            raise UserError(
                f"llm.extra_body may not set {taken[0]}, which the run must know of; use "
                "llm.model, llm.max_new_tokens or repeats."
            )
        if self.base_url is not None:
            check_address(self.base_url, "llm.base_url")
        return self

    @property
    def label(self) -> str:
        """The model's name in records and tables."""
        return self.name or Path(str(self.model)).name

    @property
    def sends_reply_limit(self) -> bool:
        return _LIMIT_FIELDS.isdisjoint(self.omit_fields or ())

    @property
    def has_address_from_file(self) -> bool:
        return self._has_address_from_file

    def with_address_from_file(self) -> Self:
        copy = self.model_copy()
        copy._has_address_from_file = self.base_url is not None
        return copy

    def cost(
        self, prompt_tokens: int, completion_tokens: int, cached_tokens: int = 0
    ) -> float | None:
        """In dollars, or None where no price is set."""
        if self.input_price is None or self.output_price is None:
            return None
        cost = prompt_tokens * self.input_price + completion_tokens * self.output_price
        if self.cached_input_price is not None:
            cost -= cached_tokens * max(0, self.input_price - self.cached_input_price)
        return cost / 1e6


def check_address(url: str, setting: str) -> None:
    """Refuse an address that is malformed or could hold a key, without repeating it."""
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        valid = False
    if not valid:
        raise UserError(f"{setting} is not an address; write it like http://localhost:8000/v1.")
    if parts.username or parts.password or parts.query:
        raise UserError(
            f"{setting} holds a login or a query, which would be saved with the run; put the key "
            "in the variable that llm.api_key_env names."
        )
