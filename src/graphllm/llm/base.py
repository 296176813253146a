"""What a backend is: something that turns requests into replies."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

from graphllm.core.affects import Affects, marked_keys
from graphllm.hashing import digest
from graphllm.llm.budget import Budget, Usage
from graphllm.llm.settings import LLMSettings

Message = dict[str, Any]

TOO_LONG = "too_long"
ERROR = "error"


@dataclass(frozen=True, slots=True)
class Request:
    """A chat to continue. With `options`, they are scored as continuations and nothing is written.

    A last message from the assistant is a reply that has been begun. The runner sets `repeat` and
    `draw`, which tell apart requests that are equal but want samples of their own. `tools` are
    function schemas as in OpenAI's API, which the model sees, and calls if it `may_call`.
    """

    messages: list[Message]
    options: tuple[str, ...] | None = None
    repeat: int = 0
    draw: str = ""
    tools: Sequence[Mapping[str, Any]] | None = None
    may_call: bool = True

    def texts(self) -> list[str]:
        """All that the model reads: a text for each message, and one for the tools."""
        texts = [
            one["content"] + (json.dumps(one["tool_calls"]) if one.get("tool_calls") else "")
            for one in self.messages
        ]
        return [*texts, json.dumps(self.tools)] if self.tools else texts

    @property
    def decoding(self) -> str:
        return "generate" if self.options is None else "score"

    def __str__(self) -> str:
        parts = [f"[{message['role']}]\n{message['content']}" for message in self.messages]
        if self.tools:
            parts.append(f"[tools]\n{', '.join(one['function']['name'] for one in self.tools)}")
        if self.options:
            parts.append(f"[options to score]\n{' | '.join(self.options)}")
        return "\n".join(parts)


@dataclass(frozen=True, slots=True)
class Reply:
    """What came back.

    Attributes:
        text: what the model wrote, or the option that it scored highest.
        finish_reason: "stop" or "length"; `TOO_LONG` or `ERROR` where there is no answer.
        scores: each option's summed log-probability.
        error: what went wrong.
        tool_calls: as in OpenAI's API.
        cached_tokens, reasoning_tokens: those among the prompt's and the completion's, if any.
    """

    text: str | None
    finish_reason: str
    prompt_tokens: int = 0
    completion_tokens: int = 0
    scores: dict[str, float] | None = None
    error: str | None = None
    tool_calls: list[dict[str, Any]] | None = None
    cached_tokens: int | None = None
    reasoning_tokens: int | None = None

    @property
    def answered(self) -> bool:
        return self.finish_reason not in (TOO_LONG, ERROR)

    def as_message(self) -> Message:
        """For continuing the chat."""
        calls = {"tool_calls": self.tool_calls} if self.tool_calls else {}
        return {"role": "assistant", "content": self.text, **calls}

    @property
    def usage(self) -> Usage:
        return Usage(self.prompt_tokens, self.completion_tokens, self.cached_tokens or 0)


@dataclass(frozen=True)
class WeightsId:
    """Which weights answer now. Equal ids prove that they are the same.

    Attributes:
        start: where `source` names a place whose content may change, the server's start. Ids that
            differ only here prove nothing.
    """

    source: str
    start: str | None = None

    def __str__(self) -> str:
        return self.source if self.start is None else f"{self.source}@{self.start}"

    def differs_from(self, stored: str) -> bool:
        return self.source != stored.partition("@")[0]


class Backend(ABC):
    """Subclass it and name the class as `_target_` in a file of conf/llm/.

    Only `answer` and `prepare` may need weights or a key.
    """

    can_score: ClassVar[bool] = False
    takes_tools: ClassVar[bool] = False
    # False where replies must stay in their run's folder.
    shares_replies: ClassVar[bool] = True

    def __init__(self, settings: LLMSettings, seed: int) -> None:
        self.settings = settings
        self.seed = seed
        # A run sets these two.
        self.budget = Budget(settings)
        self.weights_id: str | None = None

    @abstractmethod
    def describe(self) -> dict[str, Any]:
        """All that tells this model from another. Replies are reused only while it is equal."""

    @abstractmethod
    def count_tokens(self, request: Request) -> int:
        """The length of the prompt."""

    @abstractmethod
    def answer(self, requests: Sequence[Request]) -> Iterator[tuple[int, Reply]]:
        """Yield each reply as it is ready, in any order, with the index of its request.

        To take an episode's next turn while others are under way, see `feed.late_requests`.
        """

    @abstractmethod
    def prepare(self) -> None:
        """Fetch whatever `answer` would otherwise download."""

    def rest(self) -> None:  # noqa: B027
        """Free what `answer` has kept for later turns. The episodes are over."""

    @property
    def describes_weights(self) -> bool:
        """Whether `describe` changes whenever the weights do. If not, `identify` is asked."""
        return True

    def identify(self) -> WeightsId | None:
        """The weights that would answer now, or None if there is no telling."""
        return None

    @property
    def context_window(self) -> int | None:
        return self.settings.context_window

    @property
    def token_counter(self) -> str:
        """How `count_tokens` counts, for the user."""
        return "the model's tokenizer"

    @property
    def cache_scope(self) -> str:
        """Replies are shared between runs only where this is equal too."""
        return ""

    def render(self, request: Request) -> Any:
        """The prompt as the model receives it."""
        return request.messages

    def longest_reply(self, request: Request) -> int:
        """The most tokens that a reply can take."""
        return self.settings.max_new_tokens

    def most_usage(self, request: Request) -> Usage:
        """The most tokens that the request can be billed for."""
        return Usage(self.count_tokens(request), self.longest_reply(request))

    def fits(self, request: Request, prompt_tokens: int) -> bool:
        """Whether the context holds the prompt and the longest reply."""
        window = self.context_window
        return window is None or prompt_tokens + self.longest_reply(request) <= window

    def still_fits(self, request: Request, reply: Reply) -> bool:
        """As `fits`, for a request whose `reply` is known, perhaps from under a larger context."""
        return self.context_window is None or self.fits(request, self.count_tokens(request))

    def key(self, request: Request) -> str:
        """A hash of all that changes the reply."""
        key = self.key_for_any_weights(request)
        return key if self.weights_id is None else digest(key, self.weights_id)[:32]

    def key_for_any_weights(self, request: Request) -> str:
        """As `key`, less `weights_id`. A seed that is taken from it outlasts a server's restart."""
        sampling = self._sampling if request.options is None else None
        prompt = (self.render(request), request.decoding, request.options)
        draw = [request.draw] if request.draw and request.options is None else []
        tools = [request.tools, request.may_call] if request.tools else []
        return digest(self._identity, prompt, sampling, self.seed, request.repeat, *draw, *tools)[
            :32
        ]

    @cached_property
    def _identity(self) -> str:
        marked = marked_keys(type(self.settings), Affects.NOTHING, Affects.MODEL, Affects.SAMPLING)
        values = self.settings.model_dump(mode="json", by_alias=True, exclude_defaults=True)
        unmarked = {key: value for key, value in values.items() if key not in marked}
        return digest(self.describe(), self.settings.thinking, *filter(None, [unmarked]))

    @cached_property
    def _sampling(self) -> str:
        names = marked_keys(type(self.settings), Affects.SAMPLING)
        return digest(self.settings.model_dump(include=set(names)))
