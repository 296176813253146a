"""The one path from chat messages to token ids."""

from collections.abc import Sequence
from copy import deepcopy
from itertools import pairwise
from typing import Any

from jinja2 import TemplateError
from transformers import AutoTokenizer

from graphllm.errors import UserError, first_line
from graphllm.llm.base import Message
from graphllm.llm.checkpoint import Checkpoint
from graphllm.llm.settings import LLMSettings

_PROBE = "Does this reach the model?"
_PLAIN_TEMPLATE = (
    "{{ bos_token or '' }}{% for message in messages %}{{ message.content }}\n\n{% endfor %}"
)


class ChatTokenizer:
    """A model's tokenizer and chat template."""

    def __init__(self, checkpoint: Checkpoint, settings: LLMSettings) -> None:
        folder = checkpoint.folder
        try:
            self.tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
        except Exception as error:  # the tokenizers library raises the bare class
            raise UserError(
                f"Cannot load the tokenizer in {folder} ({first_line(error)}); check llm.model."
            ) from None
        chosen = _PLAIN_TEMPLATE if settings.chat_template == "plain" else settings.chat_template
        self._template = chosen
        if not (chosen or self.tokenizer.chat_template):
            raise UserError(
                f"{settings.model} has no chat template; use a chat model, or set "
                "llm.chat_template=plain to join the messages as plain text."
            )
        can_think = "enable_thinking" in self.tokenizer.get_chat_template(chosen)
        if can_think and settings.thinking is None:
            raise UserError(
                f"{settings.model} has a thinking mode, which changes its results; set "
                "llm.thinking=true or llm.thinking=false."
            )
        if settings.thinking and not can_think:
            raise UserError(f"{settings.model} has no thinking mode; set llm.thinking=null.")
        self._switches = {"enable_thinking": settings.thinking} if can_think else {}
        if _PROBE not in self.render([{"role": "user", "content": _PROBE}]):
            raise UserError(
                "The chat template leaves the messages out; set llm.chat_template to plain, or to "
                "the Jinja text itself."
            )

    def render(self, messages: list[Message]) -> str:
        """The text up to where the model goes on: a new reply, or the end of one begun."""
        begun = ""
        if messages[-1]["role"] == "assistant":
            messages, begun = messages[:-1], messages[-1]["content"]
        try:
            text = self.tokenizer.apply_chat_template(
                messages,
                chat_template=self._template,
                add_generation_prompt=True,
                tokenize=False,
                **self._switches,
            )
        except TemplateError as error:
            raise UserError(
                f"The chat template refuses the prompt ({first_line(error)}); if it takes no "
                "system message, set prompt.system=null."
            ) from None
        return text + begun

    def encode(self, texts: Sequence[str]) -> list[list[int]]:
        # The template has written every special token; adding them again doubles the BOS.
        return self.tokenizer(list(texts), add_special_tokens=False, verbose=False)["input_ids"]

    def opening(self, prompt: str) -> str:
        """The start of the reply that the template has written at the end of `prompt`."""
        return "<think>\n" if prompt.rstrip().endswith("<think>") else ""

    def decode_reply(self, prompt: str, tokens: list[int]) -> str:
        # Special tokens stay, since some tokenizers count </think> among them.
        return self.opening(prompt) + self.tokenizer.decode(tokens)

    def standalone(self) -> Any:
        """A copy of the tokenizer whose own template is the one in use, for TRL and for saving."""
        tokenizer = deepcopy(self.tokenizer)
        tokenizer.chat_template = self.tokenizer.get_chat_template(self._template)
        return tokenizer

    def encode_options(
        self, text: str, options: Sequence[str]
    ) -> tuple[list[int], list[list[int]]]:
        """The tokens of `text`, and those with which each option continues it.

        Each option is tokenized together with the text, since the two may merge where they meet.
        """
        alone, *continued = self.encode([text, *(text + option for option in options)])
        shared = shared_length([alone, *continued])
        tails = [tokens[shared:] for tokens in continued]
        ordered = sorted(tails)
        if any(a == b[: len(a)] for a, b in pairwise(ordered)):
            # An option that begins another would always outscore it, unless both must end.
            tails = [[*tail, self.tokenizer.eos_token_id] for tail in tails]
        return alone[:shared], tails


def shared_length(sequences: Sequence[list[int]]) -> int:
    """The length of the longest common prefix."""
    first, last = min(sequences), max(sequences)
    differing = (i for i, (a, b) in enumerate(zip(first, last, strict=False)) if a != b)
    return next(differing, len(first))
