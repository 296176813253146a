"""Models behind OpenAI's chat API: OpenAI's own, and those on a compatible server."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import count
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING, Any

from graphllm.errors import UserError, first_line
from graphllm.llm.api_errors import Fault, classify, seconds_to_wait, server_message
from graphllm.llm.base import ERROR, TOO_LONG, Backend, Reply, Request
from graphllm.llm.checkpoint import hash_model
from graphllm.llm.dispatch import Dispatcher
from graphllm.llm.endpoint import Endpoint
from graphllm.llm.settings import LLMSettings
from graphllm.llm.token_count import TokenCounter, counter_for, estimate

if TYPE_CHECKING:
    import openai

_RETRIES_BEFORE_FIRST_CONTACT = 3
_LONGEST_QUOTE = 300


class OpenAIModel(Backend):
    """Sends only the fields that OpenAI documents, and leaves out those that are null."""

    def __init__(self, settings: LLMSettings, seed: int) -> None:
        super().__init__(settings, seed)
        self._endpoint = Endpoint.of(settings)
        self._dispatcher = Dispatcher(settings, self._send)
        self._has_responded = self._has_answered = False
        self._check_settings()

    def describe(self) -> dict[str, Any]:
        host = "openai" if self._endpoint.is_openai else "server"
        return {"model": self.settings.model, "revision": self.settings.revision, "host": host}

    @property
    def cache_scope(self) -> str:
        # Two servers can give one name to different weights.
        return self._endpoint.url

    @property
    def token_counter(self) -> str:
        return self._counter.method

    def count_tokens(self, request: Request) -> int:
        return self._counter.count(request.messages)

    def prepare(self) -> None:
        _ = self._counter

    def answer(self, requests: Sequence[Request]) -> Iterator[tuple[int, Reply]]:
        if any(request.options is not None for request in requests):
            raise UserError("An API model cannot score options; use llm.decoding=generate.")
        _ = self._client
        return self._dispatcher.run(requests)

    def _check_settings(self) -> None:
        if self.settings.top_k is not None:
            raise UserError("OpenAI's API has no top_k; set llm.top_k=null, or use llm=server.")
        if self.settings.thinking is not None:
            raise UserError("OpenAI's API has no thinking switch; use llm.reasoning_effort.")

    def _complete(self, fields: dict[str, Any]) -> Any:
        return self._client.chat.completions.create(**fields, extra_body=self.settings.extra_body)

    def _send(self, request: Request, stopping: Event) -> Reply:
        import openai

        fields = self._fields(request)
        for attempt in count():
            headers: Mapping[str, str] = {}
            try:
                return self._read(self._complete(fields), request)
            except openai.APIStatusError as error:
                self._has_responded = True
                problem, headers = self._quote(server_message(error)), error.response.headers
                if (fault := classify(error)) is not Fault.PASSING:
                    return self._give_up(fault, problem)
            except openai.APIConnectionError as error:
                problem = self._quote(first_line(error.__cause__ or error))
                if not isinstance(error, openai.APITimeoutError):
                    self._stop_if_absent(attempt, problem)
                elif not self._dispatcher.charge_for_lost_reply(request):
                    break
            except _NoCompletion as error:
                problem = self._quote(str(error))
            except (json.JSONDecodeError, UnicodeDecodeError, openai.APIResponseValidationError):
                problem = "the reply is not JSON"
            out_of_tries = attempt >= self.settings.max_retries
            if out_of_tries or stopping.wait(seconds_to_wait(attempt, headers)):
                break
        return Reply(None, ERROR, error=problem)

    def _fields(self, request: Request) -> dict[str, Any]:
        settings = self.settings
        fields = {
            "model": settings.model,
            "messages": request.messages,
            "max_completion_tokens": settings.max_new_tokens,
            "temperature": settings.temperature,
            "top_p": settings.top_p,
            "reasoning_effort": settings.reasoning_effort,
            "seed": int(self.key(request)[:7], 16),
        }
        return {name: value for name, value in fields.items() if value is not None}

    def _read(self, completion: Any, request: Request) -> Reply:
        self._has_responded = True
        choices = getattr(completion, "choices", None)
        if not choices or choices[0].message is None:
            raise _NoCompletion(getattr(completion, "error", "the reply is not a chat completion"))
        ending, usage = choices[0].finish_reason, completion.usage
        if ending in ("abort", "error"):
            raise _NoCompletion(f"the server ended the reply with '{ending}'")
        self._has_answered = True
        text = _text_of(choices[0].message)
        if ending == "length" and self.settings.thinking and "think>" not in text:
            text = f"<think>{text}"  # the chat template opened the block, and it never closed
        filtered = ending == "content_filter"
        return Reply(
            None if filtered else text,
            ERROR if filtered else "length" if ending == "length" else "stop",
            getattr(usage, "prompt_tokens", None) or self.count_tokens(request),
            getattr(usage, "completion_tokens", None) or estimate(text),
            error="the server's content filter stopped the reply" if filtered else None,
        )

    def _give_up(self, fault: Fault, problem: str) -> Reply:
        """The reply for a fault of this one prompt. Any other fault stops the run."""
        if fault is Fault.TOO_LONG:
            return Reply(None, TOO_LONG, error=problem)
        if fault is Fault.PROMPT_REFUSED or (fault is Fault.BAD_REQUEST and self._has_answered):
            return Reply(None, ERROR, error=problem)
        cause, fix = {
            Fault.BAD_KEY: ("refused the key", f"set {self._endpoint.key_variable} to a valid one"),
            Fault.BAD_MODEL: (f"has no {self.settings.model}", "check llm.model and llm.base_url"),
            Fault.NO_QUOTA: ("says that the quota is used up", "add credit and rerun"),
            Fault.BAD_REQUEST: (
                "refused the request",
                "check llm.model, and set to null any llm setting that the model does not take",
            ),
        }[fault]
        raise UserError(f"{self._endpoint.url} {cause} ({problem}); {fix}.")

    def _stop_if_absent(self, attempt: int, problem: str) -> None:
        retries = min(self.settings.max_retries, _RETRIES_BEFORE_FIRST_CONTACT)
        if not self._has_responded and attempt >= retries:
            raise UserError(
                f"Nothing answers at {self._endpoint.url} ({problem}); check llm.base_url and the "
                "network, or start the server."
            )

    def _quote(self, text: str) -> str:
        return self._endpoint.without_key(text)[:_LONGEST_QUOTE]

    @cached_property
    def _client(self) -> openai.OpenAI:
        return self._endpoint.connect(self.settings.timeout)

    @cached_property
    def _counter(self) -> TokenCounter:
        return counter_for(self.settings, self._endpoint.is_openai)


def _text_of(message: Any) -> str:
    text = message.content or message.refusal or ""
    if isinstance(text, list):
        text = "".join(part.get("text", "") for part in text)
    # A server with a reasoning parser moves the block to a field of its own.
    reasoning = getattr(message, "reasoning", None) or getattr(message, "reasoning_content", None)
    if reasoning:
        return f"<think>{reasoning}</think>\n{text}" if text else f"<think>{reasoning}"
    return text


class _NoCompletion(Exception):
    """The server sent a success with something else in it."""


class ServerModel(OpenAIModel):
    """vLLM, `transformers serve` or the like.

    These take a sampling value that a request omits from the model's own config, so all are
    sent. They spell them differently; a spelling that the server rejects by name gives way to
    the next.
    """

    def __init__(self, settings: LLMSettings, seed: int) -> None:
        super().__init__(settings, seed)
        self._spelling = 0

    def describe(self) -> dict[str, Any]:
        return super().describe() | {"fingerprint": self._fingerprint}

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

    def _complete(self, fields: dict[str, Any]) -> Any:
        import openai

        settings, spellings = self.settings, self._spellings
        extra = dict(settings.extra_body or {})
        if settings.thinking is not None:
            switches = {"enable_thinking": settings.thinking}
            extra["chat_template_kwargs"] = switches | (extra.get("chat_template_kwargs") or {})
        # Older servers ignore the newer name, and would write without a limit.
        fields = fields | {"max_tokens": fields["max_completion_tokens"]}
        del fields["max_completion_tokens"]
        while True:
            tried = self._spelling
            try:
                body = spellings[tried] | extra
                return self._client.chat.completions.create(**fields, extra_body=body)
            except (openai.BadRequestError, openai.UnprocessableEntityError) as error:
                named = any(name in server_message(error) for name in spellings[tried])
                if not named or tried + 1 == len(spellings):
                    raise
                self._spelling = max(self._spelling, tried + 1)

    @cached_property
    def _spellings(self) -> list[dict[str, Any]]:
        """For vLLM and SGLang; for `transformers serve`; for a server with no such fields."""
        top_k, temperature = self.settings.top_k, self.settings.temperature
        config: dict[str, Any] = {"repetition_penalty": 1.0}
        if temperature:
            config |= {"do_sample": True, "top_k": top_k or 0}
        return [
            {"repetition_penalty": 1.0, "top_k": top_k or -1},
            {"generation_config": json.dumps(config)},
            *([{}] if top_k is None else []),
        ]
