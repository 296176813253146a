"""Measure which way of writing a graph down helps a language model."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from graphllm.api import Results, evaluate, load_results, make_dataset, preview
    from graphllm.core.errors import UserError
    from graphllm.data.files.reader import read_graph
    from graphllm.encoders.api import decode, encode
    from graphllm.encoders.base import Encoder
    from graphllm.encoders.formats.similarity import reformulation_score
    from graphllm.llm.base import Reply, Request
    from graphllm.llm.loaded_model import unload_model
    from graphllm.methods.code import Code
    from graphllm.methods.problem import Problem
    from graphllm.methods.retrieval.solver import Retrieve
    from graphllm.methods.solver import Solution, Solver, TurnFailed
    from graphllm.methods.tools.solver import Tools
    from graphllm.run.one_prompt import prompt
    from graphllm.tasks.answer import Grade
    from graphllm.tasks.base import Question, Task
    from graphllm.tasks.grading import score
    from graphllm.tasks.instance import Instance
    from graphllm.tasks.parsing import parse_answer
    from graphllm.wl.colors import color_names
    from graphllm.wl.labels import ordered_wl
    from graphllm.wl.transform import OrderedWL

__all__ = [
    "Code",
    "Encoder",
    "Grade",
    "Instance",
    "OrderedWL",
    "Problem",
    "Question",
    "Reply",
    "Request",
    "Results",
    "Retrieve",
    "Solution",
    "Solver",
    "Task",
    "Tools",
    "TurnFailed",
    "UserError",
    "color_names",
    "decode",
    "encode",
    "evaluate",
    "load_results",
    "make_dataset",
    "ordered_wl",
    "parse_answer",
    "preview",
    "prompt",
    "read_graph",
    "reformulation_score",
    "score",
    "unload_model",
]

# Imported on first use, so that `--help` and config errors do not wait for torch.
_MODULE_OF = {
    "Code": "methods.code",
    "Encoder": "encoders.base",
    "Grade": "tasks.answer",
    "Instance": "tasks.instance",
    "OrderedWL": "wl.transform",
    "Problem": "methods.problem",
    "Question": "tasks.base",
    "Reply": "llm.base",
    "Request": "llm.base",
    "Results": "api",
    "Retrieve": "methods.retrieval.solver",
    "Solution": "methods.solver",
    "Solver": "methods.solver",
    "Task": "tasks.base",
    "Tools": "methods.tools.solver",
    "TurnFailed": "methods.solver",
    "UserError": "core.errors",
    "color_names": "wl.colors",
    "decode": "encoders.api",
    "encode": "encoders.api",
    "evaluate": "api",
    "load_results": "api",
    "make_dataset": "api",
    "ordered_wl": "wl.labels",
    "parse_answer": "tasks.parsing",
    "preview": "api",
    "prompt": "run.one_prompt",
    "read_graph": "data.files.reader",
    "reformulation_score": "encoders.formats.similarity",
    "score": "tasks.grading",
    "unload_model": "llm.loaded_model",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'graphllm' has no attribute {name!r}")
    return getattr(import_module(f"graphllm.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return __all__
