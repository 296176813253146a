"""Models behind OpenAI's chat API: OpenAI's own, and those on a compatible server."""

from __future__ import annotations

import logging
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import count
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING, Any

from graphllm.core.errors import UserError
from graphllm.llm.api_errors import Fault, RequestFailed, retry_after, seconds_to_wait
from graphllm.llm.api_identity import Inquiry
from graphllm.llm.api_names import answers_for
from graphllm.llm.api_replies import ReplyReader
from graphllm.llm.base import ERROR, Backend, Reply, Request, WeightsId
from graphllm.llm.budget import Usage
from graphllm.llm.checkpoint import hash_model
from graphllm.llm.completion import Completion, read_completion
from graphllm.llm.dispatch import Dispatcher
from graphllm.llm.endpoint import Endpoint
from graphllm.llm.request_fields import (
    Fields,
    as_sent,
    named_in,
    refuse_what_anthropic_ignores,
    sampling_spellings,
)
from graphllm.llm.settings import LLMSettings
from graphllm.llm.token_count import TokenCounter, counter_for
from graphllm.llm.transport import get_text, post_chat

if TYPE_CHECKING:
    import openai

log = logging.getLogger(__name__)

_RETRIES_BEFORE_FIRST_CONTACT = 3
_LONGEST_SILENT_WAIT_SECONDS = 3
# Generous room for what a chat template adds to a message.
_TEMPLATE_TOKENS = 16
_TOOL_TEMPLATE_TOKENS = 512
_INQUIRY_TIMEOUT_SECONDS = 10


class OtherModelError(UserError):
    """A response that came by another way names another model than `llm.model`."""


class OpenAIModel(Backend):
    """Sends only the fields that OpenAI documents, and leaves out those that are null."""

    _limit_field = "max_completion_tokens"
    _has_providers_names = True
    takes_tools = True

    def __init__(self, settings: LLMSettings, seed: int) -> None:
        super().__init__(settings, seed)
        self._endpoint = Endpoint.of(settings)
        self._dispatcher = Dispatcher(self, self._send)
        self._reader = ReplyReader(settings, self._endpoint, self.count_tokens)
        self._has_responded = False
        self._announced_wait_ends = 0.0
        self._check_settings()
        if self._endpoint.is_anthropic:
            refuse_what_anthropic_ignores(settings)

    def describe(self) -> dict[str, Any]:
        host = "openai" if self._endpoint.is_openai else "server"
        return {"model": self.settings.model, "revision": self.settings.revision, "host": host}

    @property
    def describes_weights(self) -> bool:
        return self.settings.revision is not None

    def identify(self) -> WeightsId | None:
        """The weights that are served now, or None if the server does not tell.

        Raises:
            UserError: if the server is away, since then it has not said that it cannot tell.
        """
        trust_dates = self._has_providers_names or self._endpoint.is_provider
        return Inquiry(self._endpoint, self._get).identify(str(self.settings.model), trust_dates)

    @property
    def cache_scope(self) -> str:
        # Two servers can give one name to different weights.
        return self._endpoint.url

    @property
    def token_counter(self) -> str:
        return self._counter.method

    def count_tokens(self, request: Request) -> int:
        return self._counter.count(request)

    def most_usage(self, request: Request) -> Usage:
        # No tokenizer makes more tokens of a text than it has bytes.
        texts = (text.encode(errors="replace") for text in request.texts())
        prompt_tokens = sum(len(text) + _TEMPLATE_TOKENS for text in texts)
        prompt_tokens += _TOOL_TEMPLATE_TOKENS if request.tools else 0
        return Usage(prompt_tokens, self.settings.max_new_tokens)

    def prepare(self) -> None:
        _ = self._counter

    def answer(self, requests: Sequence[Request]) -> Iterator[tuple[int, Reply]]:
        _ = self._client
        return self._dispatcher.run(requests)

    def body_of(self, request: Request) -> Fields:
        """What `answer` would send for `request`."""
        return as_sent(self._fields(request), self.settings)

    def reply_from(self, response: Completion | RequestFailed, request: Request) -> Reply:
        """Read a response that came by another way, as `answer` reads its own."""
        if isinstance(response, RequestFailed):
            return self._reader.from_failure(response, request, self._fields(request))
        self.check_author(response)
        return self._reader.from_completion(response, request)

    def check_author(self, response: Completion | RequestFailed) -> None:
        """Raise an `OtherModelError` if the response says that another model wrote it."""
        if isinstance(response, RequestFailed):
            return
        if response.model and not answers_for(response.model, str(self.settings.model)):
            raise OtherModelError(
                f"The reply is by {response.model[:200]!r}, not by llm.model="
                f"{self.settings.model}; run the batch with that model and under that name."
            )

    def _check_settings(self) -> None:
        if self.settings.top_k is not None:
            raise UserError("OpenAI's API has no top_k; set llm.top_k=null, or use llm=server.")
        if self.settings.thinking is not None:
            raise UserError("OpenAI's API has no thinking switch; use llm.reasoning_effort.")

    def _send(self, request: Request, stopping: Event) -> Reply:
        """Ask, and ask again while the failure is of a kind that may pass."""
        fields = self._fields(request)
        for attempt in count():
            is_last = attempt >= self.settings.max_retries
            headers: Mapping[str, str] = {}
            try:
                completion = self._complete(fields)
            except RequestFailed as failure:
                reply, headers = (
                    self._reader.from_failure(failure, request, fields),
                    failure.headers,
                )
                self._stop_if_hopeless(failure, attempt, reply)
                if not failure.fault.may_pass:
                    return reply
                if failure.billed and not self._dispatcher.charge_for_lost_reply(request):
                    break
            else:
                self._has_responded = True
                reply = self._reader.from_completion(completion, request)
                if reply.finish_reason != ERROR or completion.ending == "filtered" or is_last:
                    return reply
                # The dispatcher counts the usage of the reply that is returned, and no other.
                affordable = self._dispatcher.charge_for_discarded_reply(reply)
                reply = Reply(None, ERROR, error=reply.error)
                if not affordable:
                    break
            if is_last or stopping.wait(self._announced_wait(attempt, headers, reply)):
                break
        return reply

    def _fields(self, request: Request) -> Fields:
        if request.options is not None:
            raise UserError("An API model cannot score options; use llm.decoding=generate.")
        settings = self.settings
        fields = {
            "model": settings.model,
            "messages": request.messages,
            "tools": request.tools,
            "tool_choice": "none" if request.tools and not request.may_call else None,
            self._limit_field: settings.max_new_tokens,
            "temperature": settings.temperature,
            "top_p": settings.top_p,
            "reasoning_effort": settings.reasoning_effort,
            "seed": None
            if self._endpoint.is_anthropic
            else int(self.key_for_any_weights(request)[:7], 16),
        }
        given = {name: value for name, value in fields.items() if value is not None}
        return given | (settings.extra_body or {})

    def _complete(self, fields: Fields) -> Completion:
        body = as_sent(fields, self.settings)
        return read_completion(post_chat(self._client, body, self.settings.timeout))

    def _get(self, url: str) -> str:
        for attempt in range(min(self.settings.max_retries, _RETRIES_BEFORE_FIRST_CONTACT)):
            with suppress(RequestFailed):
                return get_text(self._client, url, _INQUIRY_TIMEOUT_SECONDS)
            time.sleep(seconds_to_wait(attempt, {}))
        try:
            return get_text(self._client, url, _INQUIRY_TIMEOUT_SECONDS)
        except RequestFailed as failure:
            problem = self._endpoint.quote(failure.problem)
            if failure.fault is Fault.NO_CONNECTION:
                raise self._nothing_answers(problem) from None
            raise UserError(
                f"{url} did not say which weights it serves ({problem}); rerun once the server is "
                "ready, or name the weights with any text in llm.revision."
            ) from None

    def _nothing_answers(self, problem: str | None) -> UserError:
        return UserError(
            f"Nothing answers at {self._endpoint.url} ({problem}); check llm.base_url and the "
            "network, or start the server."
        )

    def _stop_if_hopeless(self, failure: RequestFailed, attempt: int, reply: Reply) -> None:
        url, settings = self._endpoint.url, self.settings
        self._has_responded |= failure.fault is not Fault.NO_CONNECTION
        retries = min(settings.max_retries, _RETRIES_BEFORE_FIRST_CONTACT)
        if not self._has_responded and attempt >= retries:
            raise self._nothing_answers(reply.error)
        asked = retry_after(failure.headers) or 0
        if failure.fault.may_pass and asked > settings.max_wait:
            raise UserError(
                f"{url} asks for a wait of {asked:.0f} seconds ({reply.error}); rerun after that, "
                f"or raise llm.max_wait={settings.max_wait:g}."
            )

    def _announced_wait(self, attempt: int, headers: Mapping[str, str], reply: Reply) -> float:
        """The seconds until the next try. Requests that wait together are announced once."""
        seconds, now = seconds_to_wait(attempt, headers), time.monotonic()
        unannounced = now + seconds - max(now, self._announced_wait_ends)
        if unannounced >= _LONGEST_SILENT_WAIT_SECONDS:
            self._announced_wait_ends = now + seconds
            log.warning(f"Waiting {seconds:.0f} seconds to ask again ({reply.error}).")
        return seconds

    @cached_property
    def _client(self) -> openai.OpenAI:
        return self._endpoint.connect(self.settings.timeout)

    @cached_property
    def _counter(self) -> TokenCounter:
        return counter_for(self.settings, self._endpoint.is_openai)


class ServerModel(OpenAIModel):
    """vLLM, llama.cpp, `transformers serve` or the like.

    These take a sampling value that a request omits from the model's own config, so all are
    sent. They spell them differently; a spelling that the server rejects by name gives way to
    the next.
    """

    # Older servers ignore the newer name, and would write without a limit.
    _limit_field = "max_tokens"
    # Whoever starts a server picks the names, so a date in one promises nothing.
    _has_providers_names = False

    def __init__(self, settings: LLMSettings, seed: int) -> None:
        super().__init__(settings, seed)
        self._spellings = sampling_spellings(settings)
        self._spelling = 0

    def describe(self) -> dict[str, Any]:
        return super().describe() | {"fingerprint": self._fingerprint}

    def identify(self) -> WeightsId | None:
        told = super().identify()
        return WeightsId(self._fingerprint) if told is None and self._fingerprint else told

    def body_of(self, request: Request) -> Fields:
        return as_sent(self._spellings[self._spelling] | self._fields(request), self.settings)

    @cached_property
    def _fingerprint(self) -> str | None:
        # A served folder that is visible from here can be told from its retrained self.
        folder = Path(str(self.settings.model))
        return hash_model(folder) if folder.is_dir() else None

    def _check_settings(self) -> None:
        if self.settings.base_url is None:
            raise UserError("llm=server needs an address; set llm.base_url=http://HOST:PORT/v1.")
        if self.settings.thinking is None and "qwen3" in str(self.settings.model).lower():
            raise UserError(
                f"{self.settings.model} may think before it answers, which changes its results; "
                "set llm.thinking=true or llm.thinking=false."
            )

    def _fields(self, request: Request) -> Fields:
        fields = super()._fields(request)
        if self.settings.thinking is not None:
            switches = {"enable_thinking": self.settings.thinking}
            fields["chat_template_kwargs"] = switches | (fields.get("chat_template_kwargs") or {})
        return fields

    def _complete(self, fields: Fields) -> Completion:
        while True:
            tried, spellings = self._spelling, self._spellings
            try:
                return super()._complete(spellings[tried] | fields)
            except RequestFailed as failure:
                refused = set(named_in(failure.problem, spellings[tried]))
                later = range(tried + 1, len(spellings))
                untried = [index for index in later if refused.isdisjoint(spellings[index])]
                if failure.fault is not Fault.BAD_REQUEST or not refused or not untried:
                    raise
                self._spelling = max(self._spelling, untried[0])
