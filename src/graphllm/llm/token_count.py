"""Counting the prompt tokens of a model that is behind an API."""

import logging
import re
from collections.abc import Callable
from dataclasses import dataclass

from graphllm.core.errors import first_line
from graphllm.llm.base import Request
from graphllm.llm.settings import LLMSettings

log = logging.getLogger(__name__)

# Byte-pair tokenizers split at least here before they merge, so this count errs low.
_PIECE = re.compile(r"[^\w\n]?[^\W\d]+|\d{1,3}| ?[^\s\w]+\n*|\s+")
# OpenAI's chat format wraps each message, and opens the reply, with this many tokens.
_PER_MESSAGE, _PER_REPLY = 4, 3


@dataclass(frozen=True)
class TokenCounter:
    """A way to count, and its name for the user."""

    method: str
    count: Callable[[Request], int]


def estimate(text: str) -> int:
    return len(_PIECE.findall(text))


def counter_for(settings: LLMSettings, is_openai: bool) -> TokenCounter:
    """The tokenizer that `llm.tokenizer` names; else OpenAI's own; else an estimate."""
    if settings.tokenizer is not None:
        return _from_hugging_face(settings.tokenizer, settings)
    if is_openai:
        import tiktoken

        try:
            encoding = tiktoken.encoding_for_model(str(settings.model))
        except (KeyError, OSError, ValueError) as error:
            log.warning(f"Token counts are estimates: tiktoken failed ({first_line(error)[:80]}).")
        else:
            name = f"tiktoken's {encoding.name}"
            return _by_message(name, lambda text: len(encoding.encode_ordinary(text)))
    return _by_message("an estimate that errs low; llm.tokenizer=NAME counts exactly", estimate)


def _by_message(method: str, count_text: Callable[[str], int]) -> TokenCounter:
    def count(request: Request) -> int:
        return _PER_REPLY + sum(_PER_MESSAGE + count_text(text) for text in request.texts())

    return TokenCounter(method, count)


def _from_hugging_face(name: str, settings: LLMSettings) -> TokenCounter:
    from graphllm.llm.chat import ChatTokenizer
    from graphllm.llm.checkpoint import Checkpoint

    chat = ChatTokenizer(Checkpoint(name, setting="llm.tokenizer"), settings)
    return TokenCounter(
        f"the tokenizer of {name}",
        lambda request: len(chat.encode([chat.render(request.messages, request.tools)])[0]),
    )
