"""What a task declares with `score`, `wording` and `needs`.

An earlier release left these names free, so a task written for it may use them for something else.
"""

from __future__ import annotations

import inspect
from collections.abc import Set
from difflib import get_close_matches
from functools import cache
from types import CodeType
from typing import TYPE_CHECKING, Any, get_args

from graphllm.aspects import Aspect
from graphllm.errors import UserError, suggest
from graphllm.plug_ins import is_annotated, is_shipped, users_classes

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
    """False where `score` is a setting, or a helper of the task's other methods."""
    if is_shipped(type(task)):
        return True
    if not callable(task.score):
        return False
    signature = inspect.signature(task.score)
    try:
        signature.bind(None, None)
    except TypeError:
        if wording_of(task) is None or _calls_own_score(type(task)):
            return False
        raise UserError(
            f"{type(task).__name__}.score takes {signature}; write score(self, instance, answer)."
        ) from None
    return "instance" in signature.parameters or not _calls_own_score(type(task))


@cache
def _calls_own_score(cls: type) -> bool:
    members = [item for one in users_classes(cls) for item in vars(one).items()]
    methods = [one for name, one in members if name != "score" and inspect.isfunction(one)]
    # One that takes an instance could be asking for a grade.
    codes = [one.__code__ for one in methods if "instance" not in one.__code__.co_varnames]
    for code in codes:  # which grows by the comprehensions and lambdas inside them
        codes += [inner for inner in code.co_consts if isinstance(inner, CodeType)]
    return any("score" in code.co_names for code in codes)
