"""Turning what a server sent into a `Reply`, and noticing when it ignored part of the request."""

import logging
from collections.abc import Callable
from dataclasses import replace
from threading import Lock

from graphllm.core.api_keys import hide_keys
from graphllm.core.errors import UserError
from graphllm.llm.api_errors import Fault, RequestFailed
from graphllm.llm.base import ERROR, TOO_LONG, Reply, Request
from graphllm.llm.completion import Completion, Usage
from graphllm.llm.cut_prompts import SMALLEST_CONTEXT, CutDetector
from graphllm.llm.endpoint import Endpoint
from graphllm.llm.request_fields import Fields, advice_for_refusal
from graphllm.llm.settings import LLMSettings
from graphllm.llm.templates import reasoning_length
from graphllm.llm.token_count import estimate

log = logging.getLogger(__name__)

# Some servers leave the tokens that frame a reply out of its count.
_UNCOUNTED_TOKENS = 16
_RAISE_THE_CONTEXT = "raise the server's context (for Ollama, OLLAMA_CONTEXT_LENGTH)"


class ReplyReader:
    """Reads the responses of one backend. Its methods raise `UserError` to stop the run."""

    def __init__(
        self, settings: LLMSettings, endpoint: Endpoint, count_tokens: Callable[[Request], int]
    ) -> None:
        self._settings = settings
        self._endpoint = endpoint
        self._count_tokens = count_tokens
        self._cuts = CutDetector(count_tokens, is_exact=settings.tokenizer is not None)
        # Once one request has succeeded, a refusal is about its prompt and not about the settings.
        self._has_answered = False
        self._warned_of: set[str] = set()
        self._lock = Lock()

    def from_completion(self, completion: Completion, request: Request) -> Reply:
        reply, usage = self._reply(completion, request), completion.usage or Usage()
        read, written = usage.prompt_tokens_details, usage.completion_tokens_details
        cached = min((read and read.cached_tokens) or 0, reply.prompt_tokens)
        # A server that does not count them leaves their share of the text.
        text = reply.text or ""
        share = reasoning_length(text) / max(1, len(text))
        reasoning = (written and written.reasoning_tokens) or round(share * reply.completion_tokens)
        return replace(reply, cached_tokens=cached or None, reasoning_tokens=reasoning or None)

    def _reply(self, completion: Completion, request: Request) -> Reply:
        text, ending, usage = completion.text, completion.ending, completion.usage or Usage()
        cut = ending == "length"
        written = self._settings.max_new_tokens if cut else estimate(text or "")
        tokens = usage.prompt_tokens or self._count_tokens(request), usage.written_tokens or written
        if ending == "aborted":
            return Reply(None, ERROR, *tokens, error="the server broke off the reply")
        self._check_thinking(completion)
        self._has_answered = True
        if ending == "filtered":
            return Reply(
                None, ERROR, *tokens, error="the server's content filter stopped the reply"
            )
        if problem := self._check_prompt_length(request, usage.prompt_tokens):
            return Reply(None, TOO_LONG, *tokens, error=problem)
        if cut and (problem := self._check_reply_limit(usage)):
            return Reply(None, TOO_LONG, *tokens, error=problem)
        calls = completion.tool_calls or None
        if text is None and not (cut or calls):
            return Reply(None, ERROR, *tokens, error="the reply has no content")
        text = text or ""
        if cut and self._settings.thinking and "think>" not in text:
            text = f"<think>{text}"  # the chat template opened the block, and it never closed
        return Reply(text, ending, *tokens, tool_calls=calls)

    def from_failure(self, failure: RequestFailed, request: Request, fields: Fields) -> Reply:
        """The reply for a fault of this one attempt or prompt. Any other fault stops the run."""
        fault = failure.fault
        problem = self._endpoint.quote(hide_keys(failure.problem, self._settings.extra_body))
        if fault is Fault.OUT_OF_TOKENS:
            # The model spent its whole limit on reasoning, and the error reports no usage.
            self._has_answered = True
            return Reply("", "length", self._count_tokens(request), self._settings.max_new_tokens)
        if fault is Fault.TOO_LONG:
            return Reply(None, TOO_LONG, error=problem)
        if fault is Fault.CROWDED:
            problem += f"; lower llm.concurrency={self._settings.concurrency}, or raise its context"
            self._warn_once("crowded", f"The requests in flight overflow the server ({problem}).")
        about_prompt = fault in (Fault.BAD_REQUEST, Fault.FORBIDDEN) and self._has_answered
        if fault.may_pass or fault is Fault.PROMPT_REFUSED or about_prompt:
            return Reply(None, ERROR, error=problem)
        if fault is Fault.BAD_REQUEST:
            cause = "refused the request"
            fix = advice_for_refusal(failure.problem, fields, self._settings)
        elif fault is Fault.BAD_MODEL:
            cause, fix = f"has no {self._settings.model}", "check llm.model and llm.base_url"
        elif fault is Fault.NO_QUOTA:
            cause, fix = "says that the quota is used up", "add credit and rerun"
        else:
            cause, fix = self._endpoint.advice_on_key()
        raise UserError(f"{self._endpoint.url} {cause} ({problem}); {fix}.")

    def _check_thinking(self, completion: Completion) -> None:
        if self._settings.thinking is not False or not completion.has_reasoned:
            return
        message = (
            f"{self._endpoint.url} sent a reply with reasoning, despite llm.thinking=false; turn "
            "it off another way (for Ollama, add llm.reasoning_effort=none), or set "
            "llm.thinking=true."
        )
        if not self._has_answered:
            raise UserError(message)
        # The switch has worked for other prompts, so here the model itself chose to reason.
        self._warn_once("thinking", message)

    def _check_prompt_length(self, request: Request, read: int | None) -> str | None:
        """What is wrong, if a server that `read` this many tokens has surely cut the prompt."""
        # OpenAI refuses a long prompt.
        if not read or self._endpoint.is_openai or not self._cuts.was_cut(request, read):
            return None
        problem = f"server read only {read:,} tokens of a longer prompt"
        self._warn_once(
            "cut", f"The {problem}. Such prompts count as too_long; {_RAISE_THE_CONTEXT}."
        )
        return f"the {problem}"

    def _check_reply_limit(self, usage: Usage) -> str | None:
        """What is wrong, if the server stopped a reply short of the limit that was asked for."""
        limit, written = self._settings.max_new_tokens, usage.written_tokens
        if not written or not self._settings.sends_reply_limit:
            return None
        is_credible = (usage.prompt_tokens or SMALLEST_CONTEXT) + written >= SMALLEST_CONTEXT
        if not is_credible or written >= limit - min(_UNCOUNTED_TOKENS, limit // 20):
            return None
        problem = f"server ended a reply at {written:,} tokens, short of llm.max_new_tokens={limit}"
        self._warn_once(
            "lowered",
            f"The {problem}. Such prompts count as too_long; raise the server's context or its "
            "limit on a reply, or lower llm.max_new_tokens.",
        )
        return f"the {problem}"

    def _warn_once(self, kind: str, message: str) -> None:
        with self._lock:
            if kind not in self._warned_of:
                self._warned_of.add(kind)
                log.warning(message)
