"""Telling from a server's count of tokens that it read only a part of a prompt."""

import re
from collections.abc import Callable
from dataclasses import replace
from string import punctuation

from graphllm.llm.base import Request

# No server has a smaller context, so a count below this is a wrong count and not a cut.
SMALLEST_CONTEXT = 256
_USUAL_CONTEXTS = [2**power for power in range(10, 21)]
_SIGNS = re.escape(punctuation)
# At best, a tokenizer gives one token to a word, a number or a run of signs, and none to a space.
_LONGEST_TOKEN = re.compile(rf"[{_SIGNS}]?[^\s0-9{_SIGNS}]+|[0-9]+|[{_SIGNS}]+")
# A server's chat template may differ from the tokenizer's by a default system prompt.
_TEMPLATE_TOKENS = 64


class CutDetector:
    """Falling a little short of our count proves nothing, since either side may only estimate.

    Args:
        is_exact: whether `count_tokens` uses the model's own tokenizer.
    """

    def __init__(self, count_tokens: Callable[[Request], int], is_exact: bool) -> None:
        self._count_tokens = count_tokens
        self._is_exact = is_exact
        self._known_limits: set[int] = set()

    def was_cut(self, request: Request, read: int) -> bool:
        if read < SMALLEST_CONTEXT:
            return False
        # Providers write the tools down in ways of their own, so only the messages can tell.
        request = replace(request, tools=None) if not self._is_exact else request
        # Once the limit is known, it also gives away the prompts that lost only a few tokens.
        if read in self._known_limits or self._is_too_few(request, read):
            self._known_limits.add(read)
            return True
        return False

    def _is_too_few(self, request: Request, read: int) -> bool:
        text = "\n".join(message["content"] for message in request.messages)
        if read < 0.8 * len(text.split()):
            return True
        if any(abs(read - size) <= 2 for size in _USUAL_CONTEXTS):
            return read < self._count_tokens(request)
        if _is_rule_of_thumb(read, text):
            return False
        if read < 0.9 * len(_LONGEST_TOKEN.findall(text)):
            return True
        if self._is_exact:
            return read < 0.98 * self._count_tokens(request) - _TEMPLATE_TOKENS
        return read % 100 == 0 and read < self._count_tokens(request)


def _is_rule_of_thumb(read: int, text: str) -> bool:
    """A proxy with no tokenizer counts words or four characters, which is low for a graph."""
    return any(
        guess - 2 <= read <= 1.02 * guess + 16 for guess in (len(text) / 4, len(text.split()))
    )
