"""From a typed Python function to a tool's schema, and from a model's call to its result."""

import inspect
import json
from collections.abc import Callable, Collection, Mapping
from functools import cache
from typing import Any, get_type_hints

from pydantic import BaseModel, ConfigDict, ValidationError, create_model
from pydantic_core import to_jsonable_python

from graphllm.core.errors import UserError, first_line

_MOST_CHARACTERS = 8_000


class BadCall(Exception):
    """Its message is the call's result."""


class Tool:
    """A first parameter called `graph` or `problem` is ours to fill, and the rest the model's."""

    def __init__(self, function: Callable[..., Any], description: str | None = None) -> None:
        self.name: str = function.__name__
        self._function = function
        self.context, self._arguments = _parameters(function)
        if not (description := description or inspect.getdoc(function)):
            raise UserError(f"The tool {self.name} has no docstring; write one for the model.")
        self._description = description

    def schema(self, without: Collection[str] = ()) -> dict[str, Any]:
        """As in OpenAI's API. `without` takes arguments from our own tools."""
        parameters = _schema(self._arguments)
        if self.context == "view":
            kept = {key: one for key, one in parameters["properties"].items() if key not in without}
            parameters = parameters | {"properties": kept}
        own = {"name": self.name, "description": self._description, "parameters": parameters}
        return {"type": "function", "function": own}

    def __call__(self, arguments: str, context: Callable[[str], Any]) -> Any:
        try:
            given = self._arguments.model_validate_json(arguments or "{}")
        except ValidationError as error:
            problem = error.errors()[0]
            where = ".".join(map(str, problem["loc"])) or "the arguments"
            names = ", ".join(self._arguments.model_fields)
            raise BadCall(f"{where}: {problem['msg']}. {self.name} takes {names}.") from None
        first = [context(self.context)] if self.context else []
        return self._function(*first, **dict(given))


def result_of(
    call: Mapping[str, Any], tools: Mapping[str, Tool], context: Callable[[str], Any]
) -> tuple[str, bool]:
    """The text that the model gets, and whether the call was good."""
    name, arguments = call["function"]["name"], call["function"]["arguments"]
    try:
        if name not in tools:
            cause = f"There is no tool {name[:60]!r}" if name else "The call is not valid JSON"
            raise BadCall(f"{cause}. The tools are {', '.join(tools)}.")
        value = tools[name](arguments, context)
    except UserError:
        raise
    except Exception as error:  # a user's tool raises whatever a wrong argument leads to
        cause = (
            str(error)
            if isinstance(error, BadCall)
            else f"{type(error).__name__}: {first_line(error)}"
        )
        return json.dumps({"error": cause[:300]}, ensure_ascii=False), False
    if isinstance(value, set | frozenset):
        value = sorted(value, key=str)  # or the prompt would depend on the hash seed
    text = (
        value
        if isinstance(value, str)
        else json.dumps(to_jsonable_python(value, fallback=_plain), ensure_ascii=False)
    )
    if len(text) > _MOST_CHARACTERS and tools[name].context != "view":
        text = f"{text[:_MOST_CHARACTERS]}\n[cut off, of {len(text):,} characters]"
    return text, True


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):
        return value.tolist()
    return list(value) if hasattr(value, "__iter__") else str(value)


@cache
def _parameters(function: Callable[..., Any]) -> tuple[str | None, type[BaseModel]]:
    parameters = list(inspect.signature(function).parameters.values())
    has_context = bool(parameters) and parameters[0].name in ("graph", "problem", "view")
    hints, fields = get_type_hints(function, include_extras=True), dict[str, Any]()
    for one in parameters[has_context:]:
        if one.name not in hints:
            raise UserError(
                f"The tool {function.__name__} does not say the type of {one.name}; annotate it."
            )
        fields[one.name] = hints[one.name], ... if one.default is one.empty else one.default
    config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)
    return parameters[0].name if has_context else None, create_model(
        function.__name__, __config__=config, **fields
    )


@cache
def _schema(arguments: type[BaseModel]) -> dict[str, Any]:
    """With no titles, and one type for each argument, since some chat templates take no more."""
    schema = arguments.model_json_schema()
    for one in schema["properties"].values():
        one.pop("title", None)
        others = [choice for choice in one.get("anyOf", ()) if choice != {"type": "null"}]
        if len(others) == 1:
            del one["anyOf"]
            one.update(others[0])
        if one.get("default", "") is None:
            del one["default"]
    return {
        key: schema[key] for key in ("type", "properties", "required", "$defs") if key in schema
    }
