"""The fields of a chat request: how servers spell them, and what to do when one is refused."""

import json
import re
from collections.abc import Iterable
from typing import Any

from graphllm.core.errors import UserError
from graphllm.llm.settings import LLMSettings

Fields = dict[str, Any]

_OTHER_NAME = {"max_tokens": "max_completion_tokens", "max_completion_tokens": "max_tokens"}
_NULLABLE_SETTINGS = ("temperature", "top_p", "reasoning_effort")
_NO_PENALTIES = {"presence_penalty": 0.0, "frequency_penalty": 0.0}
_ANTHROPIC_IGNORES = {"seed", "reasoning_effort", "logit_bias", "response_format", *_NO_PENALTIES}
_UNKNOWN_FIELD = re.compile(
    r"unsupported|not supported|unknown|unrecognized|unexpected|not permitted|extra_forbidden",
    re.IGNORECASE,
)


def as_sent(fields: Fields, settings: LLMSettings) -> Fields:
    """`fields` after `llm.omit_fields` and `llm.rename_fields`."""
    omitted, names = settings.omit_fields or (), settings.rename_fields or {}
    return {names.get(name, name): value for name, value in fields.items() if name not in omitted}


def sampling_spellings(settings: LLMSettings) -> list[Fields]:
    """The ways to set the sampling values that a server would choose, in the order to try them.

    They suit vLLM, SGLang and llama.cpp; a server with no min_p or no penalties;
    `transformers serve`; and a server with no such fields.
    """
    usual = {"repetition_penalty": 1.0, "top_k": settings.top_k or -1}
    config: Fields = {"repetition_penalty": 1.0}
    if settings.temperature:
        config |= {"do_sample": True, "top_k": settings.top_k or 0}
    last_resort: list[Fields] = [{}] if settings.top_k is None else []
    plain = [usual | {"min_p": 0.0}, usual]
    with_penalties = [spelling | _NO_PENALTIES for spelling in plain]
    return [*with_penalties, *plain, {"generation_config": json.dumps(config)}, *last_resort]


def refuse_what_anthropic_ignores(settings: LLMSettings) -> None:
    """Its chat API takes these without a word, so the run would record them as used."""
    ignored = [
        f"extra_body.{name}" for name in settings.extra_body or () if name in _ANTHROPIC_IGNORES
    ]
    if settings.reasoning_effort is not None:
        ignored.append("reasoning_effort")
    if settings.thinking and "thinking" not in (settings.extra_body or ()):
        ignored.append("thinking")
    if ignored:
        raise UserError(
            f"Anthropic's chat API ignores llm.{ignored[0]}; remove it or set it to null. "
            "Reasoning is turned on by its own field, llm.extra_body.thinking."
        )
    if (settings.temperature or 0) > 1:
        raise UserError("Anthropic's chat API lowers a temperature to 1; set llm.temperature=1.")


def named_in(problem: str, names: Iterable[str]) -> list[str]:
    # Gemini says "Penalty is not enabled", and xAI "presencePenalty".
    vague = _NO_PENALTIES if "Penalty" in problem else {}
    return [
        name for name in names if name in vague or re.search(rf"\b{re.escape(name)}\b", problem)
    ]


def advice_for_refusal(problem: str, fields: Fields, settings: LLMSettings) -> str:
    """The fix for a refused request, as overrides to paste if the server has named a field."""
    refused = named_in(problem, as_sent(fields, settings))
    if fields.get("tools") and re.search(r"\btools?\b|tool_choice", problem):
        return (
            "set solver.tools.protocol=text, or start the server with tool calls on (vLLM: "
            "--enable-auto-tool-choice and --tool-call-parser; llama.cpp: --jinja)"
        )
    omitted, renamed = list(settings.omit_fields or ()), dict(settings.rename_fields or {})
    original_names = {new: old for old, new in renamed.items()}
    if "top_p" in refused and "temperature" in refused and "both" in problem:
        refused.remove("temperature")
    overrides = []
    if settings.top_k and named_in(problem, ("top_k", "generation_config")):
        overrides.append("llm.top_k=null")
    for name in (original_names.get(name, name) for name in refused):
        if name in _NULLABLE_SETTINGS:
            overrides.append(f"llm.{name}=null")
        elif name in _OTHER_NAME and not _UNKNOWN_FIELD.search(problem):
            return "lower llm.max_new_tokens to what the model allows"
        elif name in _OTHER_NAME and name not in renamed:
            renamed[name] = _OTHER_NAME[name]
        elif name not in ("model", "messages"):
            omitted.append(name)
    if omitted != list(settings.omit_fields or ()):
        overrides.append(f"'llm.omit_fields=[{','.join(omitted)}]'")
    if renamed != (settings.rename_fields or {}):
        pairs = ",".join(f"{old}:{new}" for old, new in renamed.items())
        overrides.append(f"'llm.rename_fields={{{pairs}}}'")
    general = "set to null any llm setting that the model does not take"
    if overrides:
        return f"add {' '.join(overrides)} (and a new run_dir, if you set one), and {general}"
    return f"check llm.model, {general}, or name a field in llm.omit_fields or llm.rename_fields"
