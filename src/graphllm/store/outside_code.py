"""Hashes of users' own classes, so that a report notices one that was edited between two runs.

A hash covers the class's source and all of the user's code that it refers to. Comments, and the
rest of its file, do not count: a script may define an encoder and also choose the seed.
"""

import ast
import inspect
import sys
import sysconfig
from collections.abc import Iterator, Mapping
from pathlib import Path
from types import ModuleType
from typing import Any

from graphllm.hashing import digest

_LIBRARIES = [Path(sysconfig.get_path(name)) for name in ("stdlib", "purelib", "platlib")]
_LIBRARIES.append(Path(__file__).parents[1])


def outside_code(config: Mapping[str, Any]) -> dict[str, str]:
    """A hash for each `_target_` in `config` that is not graphllm's. It imports nothing."""
    found = {target: _already_imported(target) for target in sorted(set(targets_in(config)))}
    return {target: code_hash(own) for target, own in found.items() if own is not None}


def targets_in(settings: object) -> Iterator[str]:
    """Every `_target_` from outside graphllm, at any depth."""
    if isinstance(settings, Mapping):
        target = settings.get("_target_")
        if isinstance(target, str) and not target.startswith("graphllm."):
            yield target
        settings = list(settings.values())
    if isinstance(settings, list | tuple):
        for value in settings:
            yield from targets_in(value)


def code_hash(definition: object) -> str:
    """Of a class or a function."""
    texts, seen, waiting = set(), set(), [definition]
    while waiting:
        own = waiting.pop()
        module = inspect.getmodule(own)
        if id(own) in seen or module is None:
            continue
        seen.add(id(own))
        if own is not definition and _is_library(module, beside=definition):
            continue
        code = _parse(own)
        for statement in _with_assignments(code, module) if code else ():
            texts.add(ast.unparse(statement))
            for name in _names_in(statement):
                value = vars(module).get(name)
                if isinstance(value, str | int | float):
                    texts.add(f"{name} = {value!r}")  # it may have been read from a file
                elif _is_code(value):
                    waiting.append(value)
        if inspect.isclass(own):
            # A notebook keeps the source of a class's methods, but not of the class.
            texts |= {f"{k} = {v!r}" for k, v in vars(own).items() if _is_text_setting(k, v)}
            waiting += [*own.__bases__, *filter(inspect.isfunction, vars(own).values())]
    return digest(sorted(texts))[:12]


def is_installed(file: str) -> bool:
    """Whether it is part of Python, of an installed package or of graphllm."""
    return any(map(Path(file).is_relative_to, _LIBRARIES))


def _already_imported(target: str) -> object | None:
    parts = target.split(".")
    for length in range(len(parts) - 1, 0, -1):
        if found := sys.modules.get(".".join(parts[:length])):
            for name in parts[length:]:
                found = getattr(found, name, None)
            return found if _is_code(found) else None
    return None


def _with_assignments(code: ast.Module, module: ModuleType) -> list[ast.stmt]:
    """The code's statements, and the module's assignments to the names that they use."""
    whole = _parse(module)
    unused = [s for s in (whole.body if whole else ()) if isinstance(s, ast.Assign | ast.AnnAssign)]
    statements = list(code.body)
    for statement in statements:  # which grows
        names = _names_in(statement)
        used = [other for other in unused if _assigned_names(other) & names]
        unused = [other for other in unused if other not in used]
        statements += used
    return statements


def _assigned_names(statement: ast.Assign | ast.AnnAssign) -> set[str]:
    targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
    return {n.id for target in targets for n in ast.walk(target) if isinstance(n, ast.Name)}


def _names_in(statement: ast.stmt) -> set[str]:
    """The names that it reads, less its own arguments and variables."""
    nodes = list(ast.walk(statement))
    names = [node for node in nodes if isinstance(node, ast.Name)]
    local = {node.arg for node in nodes if isinstance(node, ast.arg)}
    local |= {name.id for name in names if isinstance(name.ctx, ast.Store)}
    return {name.id for name in names} - local


def _parse(code: Any) -> ast.Module | None:
    try:
        source = inspect.getsource(code)
    except (OSError, TypeError):
        return None
    try:
        # An indented definition parses as a block, even with text in it that is not indented.
        return ast.parse(f"if True:\n{source}" if source.startswith((" ", "\t")) else source)
    except SyntaxError:  # a lambda in the middle of a statement
        return None


def _is_code(value: object) -> bool:
    return inspect.isclass(value) or inspect.isroutine(value) or inspect.ismodule(value)


def _is_text_setting(name: str, value: object) -> bool:
    return isinstance(value, str) and not name.startswith("__")


def _is_library(module: ModuleType, beside: object) -> bool:
    """Installed code is not the user's, unless it is in the package of the class itself."""
    if module.__name__.partition(".")[0] == beside.__module__.partition(".")[0]:
        return False
    file = getattr(module, "__file__", None)
    return file is None or is_installed(file)
