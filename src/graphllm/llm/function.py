"""A user's function in the place of a model."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from graphllm.core.errors import UserError
from graphllm.llm.base import Backend, Message, Reply, Request, WeightsId
from graphllm.llm.feed import late_requests
from graphllm.llm.settings import LLMSettings
from graphllm.llm.token_count import estimate

ChatFunction = Callable[[list[Message]], str]


class FunctionModel(Backend):
    """Calls `function` with each prompt's chat messages, one prompt after another."""

    shares_replies = False

    def __init__(
        self, settings: LLMSettings, seed: int, function: ChatFunction, function_hash: str
    ) -> None:
        super().__init__(settings, seed)
        self._function = function
        self._function_hash = function_hash

    def describe(self) -> dict[str, Any]:
        return {"function": self.settings.model}

    @property
    def describes_weights(self) -> bool:
        return self.settings.revision is not None

    def identify(self) -> WeightsId:
        return WeightsId(self._function_hash)

    @property
    def token_counter(self) -> str:
        return "an estimate"

    def count_tokens(self, request: Request) -> int:
        return sum(estimate(message["content"]) for message in request.messages)

    def prepare(self) -> None:
        """A function has nothing to download."""

    def answer(self, requests: Sequence[Request]) -> Iterator[tuple[int, Reply]]:
        waiting = deque(range(len(requests)))
        while waiting:
            request = requests[index := waiting.popleft()]
            # Copies, since the function may change them, and the record keeps the prompt.
            text = self._function([dict(message) for message in request.messages])
            if not isinstance(text, str):
                raise UserError(
                    f"The function {self.settings.model} returned {type(text).__name__}; have it "
                    "return the reply's text."
                )
            yield index, Reply(text, "stop", self.count_tokens(request), estimate(text))
            waiting.extendleft(reversed(late_requests(requests)))
