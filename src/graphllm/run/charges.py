"""What requests would cost."""

from collections.abc import Collection
from typing import Any, NamedTuple

from graphllm.llm.base import Backend
from graphllm.llm.budget import Usage


class Charge(NamedTuple):
    """One request: its prompt, its longest reply, and its least and most cost."""

    prompt_tokens: int
    most_completion_tokens: int
    least_cost: float | None
    most_cost: float | None


def charge(backend: Backend, usage: Usage, is_certain: bool) -> Charge:
    cost = backend.settings.cost
    return Charge(
        usage.prompt_tokens,
        usage.completion_tokens,
        cost(usage.prompt_tokens * is_certain, 0),
        cost(*usage),
    )


def total(charges: Collection[Charge]) -> dict[str, Any]:
    """The sums. A cost is None where no request has a price."""
    sums: dict[str, Any] = {"requests": len(charges)}
    for field in Charge._fields:
        values = [value for charge in charges if (value := getattr(charge, field)) is not None]
        sums[field] = sum(values) if values or not charges else None
    return sums
