"""What the name of an API model says: a provider's alias moves, and its dated snapshot does not."""

import re

# OpenAI writes gpt-5.5-2026-04-23 or gpt-4-0613, and Anthropic claude-haiku-4-5-20251001.
_SNAPSHOT = re.compile(r"(.+)-20\d\d-?[01]\d-?[0-3]\d|(gpt-.+)-[01]\d[0-3]\d")
# Gemini, Ollama and `transformers serve` add these to the name that they were asked for.
_DECORATION = re.compile(r"^models/|(?::latest|@main|/)$")


def alias_of(name: str) -> str | None:
    """The alias that `name` is a dated snapshot of, if it is one."""
    match = _SNAPSHOT.fullmatch(name)
    return (match[1] or match[2]) if match else None


def plain_name(name: str) -> str:
    return _DECORATION.sub("", name)


def answers_for(answered: str, asked: str) -> bool:
    """Whether a reply that is signed `answered` can come from the model that was `asked`."""
    answered, asked = plain_name(answered), plain_name(asked)
    return asked == answered or asked.removesuffix("-latest") == alias_of(answered)
