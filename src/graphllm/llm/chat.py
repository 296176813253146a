"""The one path from chat messages to token ids."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from copy import deepcopy
from functools import cached_property
from itertools import pairwise
from typing import Any

from jinja2 import TemplateError
from transformers import AutoTokenizer

from graphllm.core.errors import UserError, first_line
from graphllm.llm.base import Message
from graphllm.llm.checkpoint import Checkpoint
from graphllm.llm.settings import LLMSettings
from graphllm.llm.templates import (
    FINAL_CHANNEL,
    FIXED_DATE,
    REASONING_TAGS,
    open_tag,
    reads_clock,
    with_fixed_date,
)
from graphllm.llm.tool_calls import arguments_of, calls_in, tool_call, written_calls

Tools = Sequence[Mapping[str, Any]] | None

_PROBE = "Does this reach the model?"
_QUESTION = {"role": "user", "content": _PROBE}
_REPLY = {"role": "assistant", "content": "It does."}
_PROBE_TOOL = {
    "type": "function",
    "function": {
        "name": "probe_tool",
        "description": "It does nothing.",
        "parameters": {"type": "object", "properties": {"node": {"type": "string"}}},
    },
}
_PLAIN_TEMPLATE = (
    "{{ bos_token or '' }}{% for message in messages %}{{ message.content }}\n\n{% endfor %}"
)


class ChatTokenizer:
    """A model's tokenizer and chat template."""

    def __init__(self, checkpoint: Checkpoint, settings: LLMSettings) -> None:
        folder = checkpoint.folder
        try:
            # Where mistral_common is installed, its tokenizer would load, which has no template.
            self.tokenizer = AutoTokenizer.from_pretrained(
                folder, trust_remote_code=False, mistral_format=False
            )
        except Exception as error:  # the tokenizers library raises the bare class
            raise UserError(
                f"Cannot load the tokenizer in {folder} ({first_line(error)}); check llm.model."
            ) from None
        chosen = _PLAIN_TEMPLATE if settings.chat_template == "plain" else settings.chat_template
        if not (chosen or self.tokenizer.chat_template):
            raise UserError(
                f"{settings.model} has no chat template; use a chat model, or set "
                "llm.chat_template=plain to join the messages as plain text."
            )
        self._template = with_fixed_date(self.tokenizer.get_chat_template(chosen))
        can_think = "enable_thinking" in self._template
        if can_think and settings.thinking is None:
            raise UserError(
                f"{settings.model} has a thinking mode, which changes its results; set "
                "llm.thinking=true or llm.thinking=false."
            )
        self._switches = {"enable_thinking": settings.thinking} if can_think else {}
        if _PROBE not in self.render([_QUESTION]):
            raise UserError(
                "The chat template leaves the messages out; set llm.chat_template to plain, or to "
                "the Jinja text itself."
            )
        if settings.thinking and not (can_think or self.begins_by_reasoning):
            raise UserError(f"{settings.model} has no thinking mode; set llm.thinking=null.")

    @cached_property
    def begins_by_reasoning(self) -> bool:
        """Whether the template makes every reply begin with reasoning, and not with the answer."""
        return bool(self._lead_to_answer(self.render([_QUESTION])))

    @cached_property
    def end_of_turn(self) -> int:
        """The token with which the template ends a reply. In Gemma's that is not `eos_token`."""
        after = self.tokenizer.encode(self._around_reply[2].lstrip(), add_special_tokens=False)
        is_marked = after and after[0] in self.tokenizer.added_tokens_decoder
        return after[0] if is_marked else self.tokenizer.eos_token_id

    @property
    def stop_tokens(self) -> list[int]:
        return [self.tokenizer.eos_token_id, self.end_of_turn]

    @cached_property
    def date(self) -> str | None:
        """The date that the template writes, unless a system message takes its place."""
        if not reads_clock(self._template):
            return None
        prompt = self.render([_QUESTION])
        with suppress(UserError):
            prompt = self.render([{"role": "system", "content": _PROBE}, _QUESTION])
        return FIXED_DATE.date().isoformat() if str(FIXED_DATE.year) in prompt else None

    @cached_property
    def _around_reply(self) -> tuple[str, str, str]:
        """The text of a finished chat: before the reply, the reply, and after it."""
        with suppress(TemplateError):
            text = self._apply_template([_QUESTION, _REPLY], add_generation_prompt=False)
            if _REPLY["content"] in text:
                return text.rpartition(_REPLY["content"])
        return "", "", ""

    def _apply_template(
        self, messages: list[Message], add_generation_prompt: bool, tools: Tools = None
    ) -> str:
        return self.tokenizer.apply_chat_template(
            list(map(self._for_template, messages)),
            tools=tools and list(tools),
            chat_template=self._template,
            add_generation_prompt=add_generation_prompt,
            tokenize=False,
            **self._switches,
        )

    def _for_template(self, message: Message) -> Message:
        """Templates take a call's arguments as a dict, or else leave the calls to the text."""
        if not (calls := message.get("tool_calls")):
            return message
        said, _ = calls_in(message["content"])
        if "tool_calls" not in self._template:
            return {"role": "assistant", "content": f"{said}\n{written_calls(calls)}".strip()}
        parsed = [
            one | {"function": one["function"] | {"arguments": arguments_of(one)}} for one in calls
        ]
        return message | {"content": said, "tool_calls": parsed}

    @cached_property
    def takes_tools(self) -> bool:
        """Whether the template shows the model its tools, and the results of several calls."""
        calls = [tool_call("probe_tool", {"node": "a"}, number) for number in range(2)]
        results = [
            {"role": "tool", "tool_call_id": one["id"], "content": one["id"] * 2} for one in calls
        ]
        calling: Message = {"role": "assistant", "content": "", "tool_calls": calls}
        chat: list[Message] = [_QUESTION, calling, *results]
        with suppress(UserError):
            text = self.render(chat[:1], [_PROBE_TOOL])
            return "probe_tool" in text and results[0]["content"] in self.render(
                chat, [_PROBE_TOOL]
            )
        return False

    def render(self, messages: list[Message], tools: Tools = None) -> str:
        """The text up to where the model goes on: a new reply, or the end of one begun."""
        begun = ""
        if messages[-1]["role"] == "assistant":
            messages, begun = messages[:-1], messages[-1]["content"]
        try:
            text = self._apply_template(messages, add_generation_prompt=True, tools=tools)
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
        return f"{tag}\n" if (tag := open_tag(prompt)) else ""

    def continuation(self, prompt: str, reply: str) -> str:
        """What a model writes after `prompt` in order to give `reply`."""
        if (opening := self.opening(prompt)) and reply.startswith(opening):
            return reply.removeprefix(opening)
        return self._lead_to_answer(prompt) + reply

    def _lead_to_answer(self, prompt: str) -> str:
        """What must come between `prompt` and an answer, or that would count as reasoning."""
        if tag := open_tag(prompt):
            return f"{REASONING_TAGS[tag]}\n"
        has_channels = self._around_reply[0].endswith(FINAL_CHANNEL)
        return FINAL_CHANNEL if has_channels and not prompt.endswith(FINAL_CHANNEL) else ""

    def decode_reply(self, prompt: str, tokens: list[int]) -> str:
        # Special tokens stay, since some tokenizers count </think> among them.
        return self.opening(prompt) + self.tokenizer.decode(
            tokens, clean_up_tokenization_spaces=False
        )

    def standalone(self) -> Any:
        """A copy of the tokenizer whose own template is the one in use, for TRL and for saving."""
        tokenizer = deepcopy(self.tokenizer)
        tokenizer.chat_template = self._template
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
            tails = [[*tail, self.end_of_turn] for tail in tails]
        return alone[:shared], tails


def shared_length(sequences: Sequence[list[int]] | Sequence[tuple[int, ...]]) -> int:
    """The length of the longest common prefix."""
    first, last = min(sequences), max(sequences)
    differing = (i for i, (a, b) in enumerate(zip(first, last, strict=False)) if a != b)
    return next(differing, len(first))
