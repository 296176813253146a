"""The body of a chat completion. It is validated here, once, so later code can trust its types."""

import json
import re
from typing import Annotated, Any, Literal, TypeVar

from pydantic import (
    BaseModel,
    BeforeValidator,
    Field,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WrapValidator,
)

from graphllm.llm.api_errors import Fault, RequestFailed
from graphllm.llm.tool_calls import ToolCall, tool_call

Ending = Literal["stop", "length", "filtered", "aborted"]

# Servers differ in what they call an ending. Any other word means that the model finished.
_ENDINGS: dict[str, Ending] = {
    **dict.fromkeys(("length", "model_length", "max_tokens", "max_output_tokens"), "length"),
    **dict.fromkeys(("content_filter", "safety", "recitation", "blocklist"), "filtered"),
    **dict.fromkeys(("prohibited_content", "spii"), "filtered"),
    **dict.fromkeys(("abort", "cancelled", "error", "insufficient_system_resource"), "aborted"),
}
# Inside a reasoning field, these would end the block that we put around it.
_BLOCK_MARKER = re.compile(r"</(?:think|thinking|reasoning)>|\[/THINK\]|<\|\w+\|>", re.IGNORECASE)


def _none_if_invalid(value: Any, validate: ValidatorFunctionWrapHandler) -> Any:
    try:
        return validate(value)
    except ValidationError:
        return None


Value = TypeVar("Value")
# For a detail that is not worth a paid reply: if it is malformed, it counts as missing.
Lenient = Annotated[Value | None, WrapValidator(_none_if_invalid)]
Count = Lenient[Annotated[int, Field(ge=0, lt=10**9)]]


class _Part(BaseModel):
    """A piece of a message. Mistral nests its reasoning under `thinking`."""

    type: str = "text"
    text: str | None = None
    thinking: "str | list[_Part] | None" = None

    @property
    def is_reasoning(self) -> bool:
        return self.type.startswith(("thinking", "reasoning"))


def _joined(parts: str | list[_Part] | None) -> str:
    if isinstance(parts, list):
        return "".join(part.text or _joined(part.thinking) for part in parts)
    return parts or ""


class _Function(BaseModel):
    name: Lenient[str] = None
    arguments: Any = None


class _ToolCall(BaseModel, extra="allow"):
    """Gemini wants a field of its own sent back with the call."""

    id: Lenient[str] = None
    function: _Function = _Function()


class _Message(BaseModel):
    tool_calls: Lenient[list[_ToolCall]] = None
    content: str | list[_Part] | None = None
    refusal: Lenient[str] = None
    reasoning: Lenient[str] = None
    reasoning_content: Lenient[str] = None
    reasoning_details: Lenient[list[_Part]] = None
    thinking: Lenient[str] = None


class _Choice(BaseModel):
    # Gemini leaves out a message that it has filtered.
    message: Annotated[_Message, BeforeValidator(lambda given: given or {})] = _Message()
    finish_reason: str | None = None


class _CompletionDetails(BaseModel):
    reasoning_tokens: Count = None


class _PromptDetails(BaseModel):
    cached_tokens: Count = None


class Usage(BaseModel):
    prompt_tokens_details: Lenient[_PromptDetails] = None
    prompt_tokens: Count = None
    completion_tokens: Count = None
    total_tokens: Count = None
    completion_tokens_details: Lenient[_CompletionDetails] = None

    @property
    def written_tokens(self) -> int | None:
        """Some servers bill reasoning that only their total includes."""
        if self.total_tokens and self.prompt_tokens:
            return max(self.completion_tokens or 0, self.total_tokens - self.prompt_tokens)
        return self.completion_tokens


class Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: Lenient[Usage] = None
    model: Lenient[str] = None

    @property
    def ending(self) -> Ending:
        # Gemini adds a detail, as in "content_filter: RECITATION".
        reason = (self.choices[0].finish_reason or "").partition(":")[0]
        return _ENDINGS.get(reason.strip().lower(), "stop")

    @property
    def reasoning(self) -> str:
        """The reasoning that the server has set apart from the answer."""
        message = self.choices[0].message
        parts = message.content if isinstance(message.content, list) else []
        reasoning = message.reasoning or message.reasoning_content or message.thinking
        reasoning = reasoning or _joined(message.reasoning_details)
        return (reasoning or _joined([part for part in parts if part.is_reasoning])).strip()

    @property
    def text(self) -> str | None:
        """The reply, with its reasoning in a <think> block. None if the message holds nothing.

        The block stays open when no answer follows, so that the reply counts as truncated.
        """
        answer, reasoning = self._answer, self.reasoning
        if not reasoning:
            return answer
        block = f"<think>{_BLOCK_MARKER.sub('', reasoning)}"
        # Some servers copy unfinished reasoning into the answer's field.
        is_copy = self.ending == "length" and (answer or "").strip() == reasoning
        return f"{block}</think>\n{answer}" if answer and not is_copy else block

    @property
    def tool_calls(self) -> list[ToolCall]:
        calls = []
        for number, given in enumerate(self.choices[0].message.tool_calls or ()):
            call = tool_call(given.function.name or "", given.function.arguments or {}, number)
            extra = {k: v for k, v in (given.model_extra or {}).items() if k == "extra_content"}
            calls.append(call | {"id": given.id or call["id"], **extra})
        return calls

    @property
    def has_reasoned(self) -> bool:
        """Whether the model reasoned, be it in a field, in a block of its text or unseen."""
        details = self.usage and self.usage.completion_tokens_details
        in_text = re.match(
            r"\s*(?:<think>|\[THINK\])\s*+(?!</think>|\[/THINK\])\S", self.text or ""
        )
        # An empty block can count as a token or two.
        return bool(in_text or (details and (details.reasoning_tokens or 0) > 4))

    @property
    def _answer(self) -> str | None:
        message = self.choices[0].message
        if isinstance(message.content, list):
            parts = [part for part in message.content if not part.is_reasoning]
            return _joined(parts) or message.refusal or None
        return message.content or message.refusal or message.content


def read_completion(raw: bytes) -> Completion:
    """Raises `RequestFailed` if a successful response holds anything but a completion."""
    try:
        # pydantic's own JSON reader would refuse half a surrogate pair, which a cut reply can hold.
        body = json.loads(raw)
    except (ValueError, RecursionError):
        raise RequestFailed(Fault.PASSING, "the reply is not JSON", billed=True) from None
    return as_completion(body)


def as_completion(body: object) -> Completion:
    """As `read_completion`, for a body that is already parsed."""
    try:
        return Completion.model_validate(body)
    except ValidationError as error:
        if isinstance(body, dict) and body.get("error"):
            raise RequestFailed.from_error_in_success(body["error"]) from None
        place = ".".join(map(str, error.errors()[0]["loc"][:4])) or "its body"
        problem = f"the reply is not a chat completion, at {place}"
        raise RequestFailed(Fault.PASSING, problem, billed=True) from None
