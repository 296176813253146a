"""The interpreter's entry points. This module runs once, at build time, and its memory is saved.

A program can import only what has been imported by then. It can also change all of this code, so
the host trusts nothing that comes back.
"""

import importlib
import json
import sys
import types
from typing import Any

import guest_system
import guest_values
import wit_world

_MODULES = """
    abc array ast bisect cmath collections collections.abc contextlib copy dataclasses decimal enum
    fractions functools graphlib heapq io itertools json math numbers operator pprint queue random
    re statistics string struct textwrap time traceback typing unicodedata uuid warnings
    encodings.ascii encodings.latin_1 encodings.unicode_escape
    networkx networkx.algorithms.approximation networkx.algorithms.isomorphism
"""
_FILE = "<program>"
_ERROR_LIMIT = 500

assert not sys.flags.hash_randomization, "hash_seed.wat was not linked"
sys.dont_write_bytecode = True
# networkx imports it, and this Python has none.
sys.modules["bz2"] = types.SimpleNamespace(BZ2File=None)
for _name in _MODULES.split():
    importlib.import_module(_name)
guest_system.replace_system_calls()

_scope: dict[str, Any] = {"__name__": "__main__"}


class WitWorld(wit_world.WitWorld):
    def load(self, graph: str, values: str, networkx: bool) -> bool:
        """Define what the program finds. False if that does not fit into memory."""
        try:
            _scope.update(guest_values.graph_variables(graph, networkx), **json.loads(values))
        except MemoryError:
            return False
        if not networkx:
            for name in [name for name in sys.modules if name.partition(".")[0] == "networkx"]:
                del sys.modules[name]
        return True

    def run(self, program: str, output_limit: int, answer_limit: int) -> str:
        sys.stdout = sys.stderr = output = guest_system.Output(output_limit)
        source = json.loads(program)
        try:
            _execute(source)
            result = _answer(answer_limit)
        except MemoryError:
            _scope.clear()
            result = {"status": "memory"}
        except BaseException as error:
            result = {"status": "error", "error": _describe(error, source)}
        return json.dumps(result | {"output": output.text})


def _execute(source: str) -> None:
    try:
        exec(compile(source, _FILE, "exec"), _scope)
    except SystemExit as end:
        if end.code:
            raise


def _answer(limit: int) -> dict[str, Any]:
    if _scope.get("answer") is None:
        return {"status": "no_answer"}
    try:
        return {"status": "ok", "answer": guest_values.as_data(_scope["answer"], limit)}
    except guest_values.NotData as error:
        return {"status": "bad_answer", "error": str(error)}


def _describe(error: BaseException, source: str) -> str:
    """The exception, and the program's last line on the way to it."""
    number, message, trace = None, str(error), error.__traceback__
    while trace:
        if trace.tb_frame.f_code.co_filename == _FILE:
            number = trace.tb_lineno
        trace = trace.tb_next
    if isinstance(error, SyntaxError) and number is None:
        number, message = error.lineno, error.msg
    described = f"{type(error).__name__}: {message[:_ERROR_LIMIT]}"
    if not number:
        return described
    line = "".join(source.split("\n")[number - 1 : number]).strip()
    return f"{described}\nin line {number}: {line[:_ERROR_LIMIT]}"
