"""What all parts share: how a setting names one, and how one is written back as a setting."""

from collections.abc import Mapping
from typing import Any, TypeVar, cast

from graphllm.core.errors import UserError, suggest
from graphllm.core.presets import Configured, build


class Part(Configured):
    """One choice in an encoding. Its settings are annotated fields, as in a dataclass."""

    def __hash__(self) -> int:
        # Not of the fields, since a user's part may hold a list.
        return hash(type(self))


P = TypeVar("P", bound=Part)


def as_part(setting: str, value: object, kind: type[Part], shipped: Mapping[str, P]) -> P:
    """The part that `value` stands for: a shipped name, `{_target_: ...}` or the part itself."""
    if isinstance(value, str):
        if value not in shipped:
            raise UserError(f"{setting} cannot be '{value}'; {suggest(value, shipped)}")
        return shipped[value]
    if isinstance(value, Mapping):
        value = build(setting, value)
    if not isinstance(value, kind):
        found = f"the class {value.__name__}" if isinstance(value, type) else type(value).__name__
        raise UserError(
            f"{setting} cannot be {found}; give an instance of a subclass of {kind.__name__}, or "
            f"one of {', '.join(shipped)}."
        )
    return cast(P, value)


def as_setting(part: Part, shipped: Mapping[str, Part]) -> str | dict[str, Any]:
    """The inverse of `as_part`, as JSON values."""
    for name, known in shipped.items():
        if part == known:
            return name
    target = f"{type(part).__module__}.{type(part).__qualname__}"
    return {"_target_": target, **part.model_dump(mode="json")}
