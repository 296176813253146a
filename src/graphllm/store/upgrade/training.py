"""Training runs that an earlier release began."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any

from graphllm.hashing import digest


def rows_format_of(config: Mapping[str, Any]) -> int | None:
    """None if the run has not begun. The first release stored no number."""
    return config.get("training_format", 1) if "training_basis" in config else None


def upgraded_basis(
    basis: dict[str, Any], reward: Callable[..., Any] | None, fingerprint: str | None
) -> dict[str, Any]:
    """Some runs stored a hash of the reward's text, in place of its `fingerprint`."""
    if reward is not None and basis.get("reward function") == _source_hash(reward):
        return basis | {"reward function": fingerprint}
    return basis


def _source_hash(reward: Callable[..., Any]) -> str:
    """Of its text and the numbers that it closes over."""
    function = reward if inspect.isroutine(reward) else type(reward)
    try:
        source = inspect.getsource(function)
    except (OSError, TypeError):  # typed at a prompt, or built in
        source = getattr(getattr(function, "__code__", None), "co_code", b"").hex()
    held = (cell.cell_contents for cell in getattr(function, "__closure__", None) or ())
    return digest(source, [repr(one) for one in held if isinstance(one, int | float)])[:16]
