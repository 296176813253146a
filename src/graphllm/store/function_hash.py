"""A hash of what a user's function does, to tell it from another, or from an edited version.

It reads the code that is loaded. Source text would not do: a prompt keeps none, one line may hold
two lambdas, and a file may have been edited since it was imported.
"""

import dis
import inspect
import os
import re
from bisect import bisect_left
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, timedelta
from enum import Enum
from functools import cached_property, partial
from importlib import import_module
from importlib.util import find_spec, resolve_name
from numbers import Number
from pathlib import PurePath
from types import CodeType, FunctionType, MemberDescriptorType, ModuleType, NoneType
from typing import Any

from graphllm.hashing import digest
from graphllm.store.outside_code import is_installed

_PLAIN = (NoneType, str, bytes, Number, range, Enum, PurePath, date, timedelta)
# They follow how the text is laid out, or where its imports stand.
_LAYOUT = {"NOP", "EXTENDED_ARG", "PUSH_NULL"}
_ATTRIBUTE_LOADS = {"LOAD_ATTR", "LOAD_METHOD"}
_LOADS = {"LOAD_GLOBAL", "LOAD_NAME", "LOAD_DEREF", *_ATTRIBUTE_LOADS}
_MUTATORS = {
    *("add", "append", "appendleft", "clear", "discard", "extend", "insert", "pop", "popitem"),
    *("popleft", "remove", "setdefault", "update", "write"),
}
_CONSTRUCTORS = {"__init__", "__post_init__", "__new__"}
# Where clients and pipelines keep which model they stand for.
_MODEL_ATTRIBUTES = {"model", "model_id", "model_name", "model_path", "name_or_path"}
_SECRET = re.compile(r"(api_?key|secret|password|(access|api|auth|hf)_token)$", re.IGNORECASE)
_MOST_PASSES = 8


def function_hash(function: Callable[..., Any]) -> str:
    """Of any callable, and equal in every process of one minor version of Python.

    It covers the code, the user's code that it calls, and the values that either reads: globals,
    closures, defaults, bound arguments and attributes. Comments and layout do not count, nor do
    API keys, nor what the code itself changes as it runs, such as a counter or a cache.
    """
    names = _Names()
    # Which values count depends on the code that is reached, and that code on the values.
    for _ in range(_MOST_PASSES):
        walk = _Walk(function, names)
        description = walk.describe()
        if walk.found == names:
            break
        names = walk.found
    return digest(description)[:16]


@dataclass
class _Names:
    """Of the variables and attributes that code reads, and of those that it changes."""

    read: set[str] = field(default_factory=set)
    changed: set[str] = field(default_factory=set)


class _Walk:
    """One pass over all that a function reaches, by the names that the last pass found."""

    def __init__(self, function: object, known: _Names) -> None:
        self.found = _Names()
        self._root, self._known = function, known
        while isinstance(function, partial):
            function = function.func
        self._name = getattr(function, "__name__", None)
        module = function.__module__ if inspect.isfunction(function) else None
        self._package = (module or "").partition(".")[0]

    def describe(self) -> list[str]:
        lines: list[str] = []
        seen: dict[int, tuple[int, object]] = {}  # it holds the object, so that no id is reused
        waiting = deque([self._root])
        while waiting:
            value = waiting.popleft()
            if isinstance(value, _PLAIN):
                lines.append(repr(value))
            elif id(value) in seen:
                lines.append(f"as {seen[id(value)][0]}")
            else:
                if not isinstance(value, tuple | frozenset):  # equal ones are shared by chance
                    seen[id(value)] = len(lines), value
                kind, parts = self._parts(value)
                lines.append(f"{kind} of {len(parts)}")
                waiting += parts
        return lines

    def _parts(self, value: Any) -> tuple[str, Sequence[object]]:
        kind = type(value)
        if isinstance(value, CodeType):
            return "code", [_signature(value), *_instructions(value)]
        if isinstance(value, FunctionType) and self._is_own(value.__globals__):
            return "function", self._function(value)
        if inspect.ismethod(value):
            return "method", [value.__func__, value.__self__]
        if isinstance(value, partial):
            return "partial", [value.func, value.args, self._counted(value.keywords.items())]
        if isinstance(value, property):
            return "property", [value.fget]
        if isinstance(value, cached_property):
            return "property", [value.func]
        if isinstance(value, staticmethod | classmethod):
            return kind.__name__, [value.__func__]
        if isinstance(value, re.Pattern):
            return "pattern", [value.pattern, value.flags]
        if isinstance(value, ModuleType):
            if not self._is_own(vars(value)):
                return value.__name__, []
            return "module", self._counted(vars(value).items(), only=self._known.read)
        if inspect.isclass(value):
            return self._class(value)
        if inspect.isfunction(wrapped := _attributes(value).get("__wrapped__")):
            return "decorated", [wrapped]
        if inspect.isroutine(value):
            name = f"{getattr(value, '__module__', '')}.{getattr(value, '__qualname__', '')}"
            return name, [self._counted(_closure(value)), getattr(value, "__self__", None)]
        return "object", [kind, *self._contents(value), *self._state(value)]

    def _function(self, function: FunctionType) -> list[object]:
        code, scope = function.__code__, function.__globals__
        steps = [step for inner in _nested(code) for step in dis.get_instructions(inner)]
        used = {step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")}
        self.found.read |= {step.argval for step in steps if step.opcode in dis.hasname}
        # For getattr.
        self.found.read |= {text for text in code.co_consts if isinstance(text, str)} - {
            function.__doc__
        }
        if self._may_run(code):
            self.found.changed |= set(_changed_names(steps, code))
        values = self._counted(scope.items(), only=used), self._counted(_closure(function))
        defaults = function.__defaults__, self._counted((function.__kwdefaults__ or {}).items())
        imported = tuple(self._imported(steps, scope.get("__package__")))
        return [code, values, defaults, imported, self._counted(vars(function).items())]

    def _may_run(self, code: CodeType) -> bool:
        """A constructor, or a setter that nothing here calls, sets values and keeps no state."""
        if code.co_name in _CONSTRUCTORS:
            return False
        owner = code.co_qualname.rpartition(".")[0]
        if not owner or owner.endswith("<locals>") or code.co_name == "__call__":
            return True
        return code.co_name in self._known.read or code.co_name == self._name

    def _imported(self, steps: list[dis.Instruction], package: str | None) -> Iterator[ModuleType]:
        """The user's modules that a function imports only once it runs."""
        steps = [step for step in steps if step.opname not in _LAYOUT]
        for level, step in zip(steps, steps[2:], strict=False):
            if step.opname == "IMPORT_NAME":
                with suppress(ImportError, ValueError):
                    name = resolve_name("." * level.argval + step.argval, package)
                    spec = find_spec(name.partition(".")[0])
                    if spec and spec.has_location and not is_installed(str(spec.origin)):
                        yield import_module(name)

    def _class(self, kind: type) -> tuple[str, Sequence[object]]:
        module = inspect.getmodule(kind)
        if module and not self._is_own(vars(module)):
            return f"{kind.__module__.partition('.')[0]}.{kind.__qualname__}", []
        members = vars(kind).items()
        methods = {name for name, member in members if inspect.isfunction(member)}
        return "class", [kind.__bases__, self._counted(members, only=methods | self._known.read)]

    def _contents(self, value: Any) -> list[object]:
        if value is os.environ:
            return []
        if isinstance(value, Mapping):
            items = (item for item in value.items() if not _SECRET.search(str(item[0])))
            return [*sorted(items, key=lambda item: _order(item[0]))]
        if isinstance(value, Set):
            return sorted(value, key=_order)
        if isinstance(value, Sequence):
            return list(value)
        for export in ("tolist", "to_dict"):  # arrays and tensors; tables and configs
            if hasattr(type(value), export) and not self._class(type(value))[1]:
                return [getattr(value, export)()]
        return []

    def _state(self, value: object) -> tuple[object, ...]:
        """All of a user's object, and of a library's what the user's code names."""
        kind = type(value)
        attributes = [
            (name, held)
            for name, held in _attributes(value).items()
            if not isinstance(getattr(kind, name, None), cached_property)
        ]
        is_own = bool(self._class(kind)[1])
        return self._counted(attributes, None if is_own else self._known.read | _MODEL_ATTRIBUTES)

    def _counted(
        self, named: Iterable[tuple[str, object]], only: Set[str] | None = None
    ) -> tuple[object, ...]:
        values = {name: value for name, value in named if only is None or name in only}
        return tuple(
            (name, value)
            for name, value in sorted(values.items())
            if not (_SECRET.search(name) or self._is_state(name, value))
            and (callable(value) or not name.startswith("__"))
        )

    def _is_state(self, name: str, value: object) -> bool:
        return name in self._known.changed and not isinstance(value, ModuleType)

    def _is_own(self, scope: Mapping[str, Any]) -> bool:
        """Installed code is not the user's, unless it is in the package of the function itself."""
        package = str(scope.get("__name__")).partition(".")[0]
        if package == self._package != "graphllm" or package == "__main__":
            return True
        if file := scope.get("__file__"):
            return not is_installed(file)
        return getattr(scope.get("__spec__"), "origin", None) not in ("built-in", "frozen")


def _signature(code: CodeType) -> tuple[int, ...]:
    return code.co_argcount, code.co_posonlyargcount, code.co_kwonlyargcount


def _instructions(code: CodeType) -> Iterator[object]:
    bytecode = dis.Bytecode(code)
    steps = [step for step in bytecode if step.opname not in _LAYOUT]
    place = partial(bisect_left, [step.offset for step in steps])
    for step in steps:
        yield "LOAD_ATTR" if step.opname in _ATTRIBUTE_LOADS else step.opname
        if step.opcode in dis.hasconst:
            yield code.co_consts[step.arg or 0]
        else:
            yield place(step.argval) if step.opcode in dis.hasjrel else step.argval
    for handler in bytecode.exception_entries:  # type: ignore[attr-defined]
        yield place(handler.start), place(handler.end), place(handler.target)


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


def _changed_names(steps: list[dis.Instruction], code: CodeType) -> Iterator[str]:
    """Those that are assigned to, as in `calls += 1`, `cache[key] = ...` and `log.append(...)`."""
    # By where an expression starts, the last name in it so far.
    last_name: dict[object, str] = {}
    for step in steps:
        start = step.positions and (step.positions.lineno, step.positions.col_offset)
        is_mutator = step.opname in _ATTRIBUTE_LOADS and step.argval in _MUTATORS
        if is_mutator or step.opname in ("STORE_SUBSCR", "DELETE_SUBSCR"):
            if start in last_name:
                yield last_name[start]
        elif step.opname in _LOADS:
            last_name[start] = step.argval
        elif step.opname in ("STORE_GLOBAL", "STORE_ATTR") or (
            step.opname == "STORE_DEREF" and step.argval in code.co_freevars
        ):
            yield step.argval


def _closure(function: Any) -> Iterator[tuple[str, object]]:
    for at, cell in enumerate(getattr(function, "__closure__", None) or ()):
        with suppress(ValueError):  # not assigned yet
            yield function.__code__.co_freevars[at], cell.cell_contents


def _attributes(value: object) -> dict[str, Any]:
    attributes = dict(getattr(value, "__dict__", {}))
    for kind in type(value).__mro__:
        for name, slot in vars(kind).items() if "__slots__" in vars(kind) else ():
            if isinstance(slot, MemberDescriptorType) and hasattr(value, name):
                attributes[name] = getattr(value, name)
    return attributes


def _order(key: object) -> str:
    """Sets, and mappings made from them, come in another order in each process."""
    return repr(sorted(map(_order, key)) if isinstance(key, frozenset) else key)
