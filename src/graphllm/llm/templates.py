"""What chat templates write besides the messages: the date, and the start of a reasoning block."""

import json
from datetime import datetime

# What a template is told that today is. The real date would change every prompt at midnight.
FIXED_DATE = datetime(2026, 1, 15, 12)
_CLOCK = "strftime_now"
_DIRECTIVES = [f"%{letter}" for letter in (*"aAbBdDeFHIjmMpSTuwyYzZ", "-d", "-m", "-H", "-I")]

# By the tag that opens a reasoning block, the one that closes it.
REASONING_TAGS = {
    **{f"<{tag}>": f"</{tag}>" for tag in ("think", "seed:think", "thinking", "thought")},
    "<reasoning>": "</reasoning>",
    "[THINK]": "[/THINK]",
    "◁think▷": "◁/think▷",
    "<|begin_of_thought|>": "<|end_of_thought|>",
    "<|START_THINKING|>": "<|END_THINKING|>",
    "<|channel>thought": "<channel|>",
}
# gpt-oss's template opens no block. The model names a channel first, and begins with its analysis.
FINAL_CHANNEL = "<|channel|>final<|message|>"


def reads_clock(template: str) -> bool:
    return _CLOCK in template


def with_fixed_date(template: str) -> str:
    """The date is set in the Jinja text itself, so that it holds in TRL and in a saved model."""
    values = ((one, FIXED_DATE.strftime(one)) for one in _DIRECTIVES)
    filters = "".join(f"|replace({json.dumps(one)}, {json.dumps(text)})" for one, text in values)
    clock = "{% macro " + _CLOCK + "(format) %}{{ format" + filters + " }}{% endmacro %}\n"
    return clock + template.removeprefix(clock) if reads_clock(template) else template


def open_tag(prompt: str) -> str | None:
    """That of the reasoning block which `prompt` ends by opening."""
    return next(filter(prompt.rstrip().endswith, REASONING_TAGS), None)


def reasoning_length(text: str) -> int:
    """How many of a reply's first characters are reasoning."""
    for opening, closing in REASONING_TAGS.items():
        if closing in text:
            return text.rindex(closing) + len(closing)
        if text.lstrip().startswith(opening):
            return len(text)
    return 0
