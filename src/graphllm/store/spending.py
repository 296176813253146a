"""What an invocation has asked of a model."""

from collections.abc import Mapping
from typing import Any

from graphllm.llm.base import Reply
from graphllm.llm.settings import LLMSettings


class Spending:
    """Counts new replies only; those from the folder or the cache are free."""

    def __init__(self, llm: LLMSettings) -> None:
        self._llm = llm
        self.requests = self.prompt_tokens = self.completion_tokens = 0

    def add(self, reply: Reply) -> None:
        self.requests += 1
        self.prompt_tokens += reply.prompt_tokens
        self.completion_tokens += reply.completion_tokens

    @property
    def cost(self) -> float | None:
        return self._llm.cost(self.prompt_tokens, self.completion_tokens)

    def to_dict(self) -> dict[str, Any]:
        names = ("requests", "prompt_tokens", "completion_tokens", "cost")
        return {name: getattr(self, name) for name in names}

    def __str__(self) -> str:
        return describe_spent(self.to_dict())


def describe_spent(spent: Mapping[str, Any]) -> str:
    """`spent` of metrics.json, in words."""
    cost = "" if spent["cost"] is None else f", ${spent['cost']:,.4f}"
    return (
        f"{spent['requests']:,} requests, {spent['prompt_tokens']:,} prompt tokens, "
        f"{spent['completion_tokens']:,} completion tokens{cost}"
    )
