"""What a task declares with `score`, `wording` and `needs`.

An earlier release left the last two names free, so a task may use them for something else.
"""

from __future__ import annotations

import inspect
from collections.abc import Set
from difflib import get_close_matches
from functools import cache
from typing import TYPE_CHECKING, Any, get_args

from graphllm.core.aspects import Aspect
from graphllm.core.errors import UserError, suggest
from graphllm.core.plug_ins import is_annotated

if TYPE_CHECKING:
    from graphllm.tasks.base import Task

_ASPECTS = get_args(Aspect)


def wording_of(task: Task) -> str | None:
    return task.wording if isinstance(task.wording, str) else None


def needs_of(task: Task) -> Set[Aspect]:
    needs: Any = task.needs
    if isinstance(needs, set | frozenset) and needs.issubset(_ASPECTS):
        return needs
    listed = list(needs) if isinstance(needs, Set | list | tuple) else [needs]
    is_about_aspects = any(get_close_matches(str(one), _ASPECTS, cutoff=0.8) for one in listed)
    is_method = isinstance(inspect.getattr_static(type(task), "needs"), property) or callable(needs)
    if not is_about_aspects and (is_method or is_annotated(type(task), "needs")):
        return frozenset()
    if isinstance(needs, str):
        raise UserError(f'{type(task).__name__}.needs is text; write needs = {{"{needs}"}}.')
    for aspect in sorted(map(str, listed)):
        if aspect not in _ASPECTS:
            fix = suggest(aspect, _ASPECTS)
            raise UserError(f"{type(task).__name__}.needs has '{aspect}', which is unknown; {fix}")
    return frozenset(listed)


def judges_itself(task: Task) -> bool:
    """Whether the task overrides `score`. One that cannot be called as `Task.score` is refused."""
    return _overrides_score(type(task))


@cache
def _overrides_score(cls: type[Task]) -> bool:
    name, fix = f"{cls.__name__}.score", "score(self, instance, answer)"
    if "score" in cls.model_fields or not callable(cls.score):
        raise UserError(f"{name} is no method; rename it, since {fix} judges the answers.")
    signature = inspect.signature(cls.score)
    # A static method or a class method is not given the task.
    own = [None] * inspect.isfunction(inspect.getattr_static(cls, "score"))
    try:
        given = signature.bind(*own, "instance", "answer").arguments
        fits = all(given.get(key, key) == key for key in ("instance", "answer"))
    except TypeError:
        fits = False
    if not fits:
        raise UserError(f"{name} takes {signature}; write {fix}, or rename it if it is a helper.")
    return sum("score" in vars(base) for base in cls.__mro__) > 1
