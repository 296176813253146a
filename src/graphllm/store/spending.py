"""What an invocation has asked of a model."""

from collections.abc import Mapping
from typing import Any

from graphllm.llm.base import Reply
from graphllm.llm.settings import LLMSettings


class Spending:
    """Counts new replies only; those from the folder or the cache are free."""

    def __init__(self, llm: LLMSettings) -> None:
        self._llm = llm
        self.requests = self.prompt_tokens = self.completion_tokens = self.cached_tokens = 0

    def add(self, reply: Reply) -> None:
        self.requests += 1
        self.prompt_tokens += reply.prompt_tokens
        self.completion_tokens += reply.completion_tokens
        self.cached_tokens += reply.cached_tokens or 0

    @property
    def cost(self) -> float | None:
        return self._llm.cost(self.prompt_tokens, self.completion_tokens, self.cached_tokens)

    def to_dict(self) -> dict[str, Any]:
        names = ("requests", "prompt_tokens", "completion_tokens", "cost")
        return {name: getattr(self, name) for name in names}

    def __str__(self) -> str:
        return describe_spent(self.to_dict())


def describe_spent(spent: Mapping[str, Any]) -> str:
    """`spent` of metrics.json, in words."""
    cost = "" if spent["cost"] is None else f", ${spent['cost']:,.4f}"
    if (total := spent.get("total_cost")) and f"{total:,.4f}" not in cost:
        cost += f" (${total:,.4f} over all starts)"
    return (
        f"{spent['requests']:,} requests, {spent['prompt_tokens']:,} prompt tokens, "
        f"{spent['completion_tokens']:,} completion tokens{cost}"
    )
