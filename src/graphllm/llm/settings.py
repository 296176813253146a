"""The one schema that every preset in conf/llm/ follows; docs/models.md explains each key."""

import re
from pathlib import Path
from typing import Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import (
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveInt,
    model_validator,
)

from graphllm.errors import UserError
from graphllm.presets import Configured

_OWN_FIELDS = {"model", "messages", "max_tokens", "max_completion_tokens", "n", "stream"}


class LLMSettings(Configured):
    target: str = Field("graphllm.llm.local.LocalModel", alias="_target_")
    model: str | None = None
    name: str | None = None
    revision: str | None = None
    context_window: PositiveInt | None = None

    decoding: Literal["auto", "generate", "score"] = "auto"
    max_new_tokens: PositiveInt = 1024
    temperature: NonNegativeFloat | None = 0.0
    top_p: float | None = Field(1.0, gt=0, le=1)
    top_k: PositiveInt | None = None
    thinking: bool | None = None
    reasoning_effort: str | None = None

    device: str = "auto"
    dtype: Literal["auto", "float32", "bfloat16", "float16"] = "auto"
    batch_tokens: PositiveInt | None = None
    chat_template: str | None = None

    base_url: str | None = None
    api_key_env: str | None = None
    tokenizer: str | None = None
    extra_body: dict[str, Any] | None = None
    concurrency: PositiveInt = 8
    max_retries: NonNegativeInt = 6
    timeout: float = Field(600, gt=0, le=86_400)
    input_price: NonNegativeFloat | None = None
    output_price: NonNegativeFloat | None = None
    max_cost: NonNegativeFloat | None = None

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

    def cost(self, prompt_tokens: int, completion_tokens: int) -> float | None:
        """In dollars, or None where no price is set."""
        if self.input_price is None or self.output_price is None:
            return None
        return (prompt_tokens * self.input_price + completion_tokens * self.output_price) / 1e6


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
