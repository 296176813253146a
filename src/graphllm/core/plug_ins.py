"""Telling a user's classes from the package's own."""

from functools import cache, cached_property
from traceback import walk_tb
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    default_property = property
else:

    class default_property(cached_property):
        """A property that an object's own attribute or field of the same name goes before."""

        def __get__(self, instance: Any, owner: type | None = None) -> Any:
            return self if instance is None else self.func(instance)


def is_shipped(definition: Any) -> bool:
    """Whether this class or function is part of graphllm."""
    return definition.__module__.partition(".")[0] == "graphllm"


@cache
def users_classes(cls: type) -> tuple[type, ...]:
    """`cls` and those of its bases that extend a class of graphllm from outside."""
    outside = (one for one in cls.__mro__ if not is_shipped(one))
    return tuple(one for one in outside if any(map(is_shipped, one.__mro__)))


def raised_in_plug_in(error: BaseException) -> bool:
    """Whether the error came through a method of a user's task, encoder, source or the like."""
    for frame, _ in walk_tb(error.__traceback__):
        owner: type = type(frame.f_locals.get("self"))
        modules = {one.__module__ for one in users_classes(owner)}
        if frame.f_globals.get("__name__") in modules:
            return True
    return False
