"""What an API's error means: wait and retry, give up on this prompt, or stop the run."""

from __future__ import annotations

import random
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from enum import Enum, auto
from threading import TIMEOUT_MAX

_LONGEST_BACKOFF_SECONDS = 60
_QUOTA = re.compile(
    r"insufficient_quota|credit.balance|(?:spend|usage|billing_hard)_limit|key limit exceeded",
    re.IGNORECASE,
)
# These blame the size of this one request, under whatever status they come.
_NEVER_FITS = re.compile(
    r"request too large|(?:prompt|input) is too long|maximum context length"
    r"|context_length_exceeded|exceeds the available context",
    re.IGNORECASE,
)
_TOO_LONG = re.compile(
    r"context[_ ](?:length|size|window)|maximum model length|max.model.len|string_above_max_length"
    r"|input token count|`inputs` (?:tokens|must have)|maximum prompt length",
    re.IGNORECASE,
)
_THIS_PROMPT = re.compile(
    r"invalid_prompt|content_filter|content_policy|flagged_input|requires moderation"
    r"|(?:input|prompt) was flagged",
    re.IGNORECASE,
)
_OUT_OF_TOKENS = re.compile(r"could not finish the message|output limit was reached", re.IGNORECASE)
# llama.cpp's requests share one context, so those that fit alone can overflow it together.
_CROWDED = re.compile(r"context size has been exceeded|kv cache", re.IGNORECASE)


class Fault(Enum):
    PASSING = auto()
    NO_CONNECTION = auto()
    CROWDED = auto()
    TOO_LONG = auto()
    OUT_OF_TOKENS = auto()
    PROMPT_REFUSED = auto()
    BAD_REQUEST = auto()
    FORBIDDEN = auto()
    BAD_KEY = auto()
    BAD_MODEL = auto()
    NO_QUOTA = auto()

    @property
    def may_pass(self) -> bool:
        return self in (Fault.PASSING, Fault.NO_CONNECTION, Fault.CROWDED)


@dataclass
class RequestFailed(Exception):
    """One attempt gave no completion.

    Attributes:
        problem: the server's own words or ours, on one line. They may quote the key.
        billed: whether the model may have run, at a cost that the server did not report.
    """

    fault: Fault
    problem: str
    headers: Mapping[str, str] = field(default_factory=dict)
    billed: bool = False

    @classmethod
    def from_error(cls, status: int, body: object, headers: Mapping[str, str]) -> RequestFailed:
        problem = " ".join(f"HTTP {status}: {_message_in(body)}".split()).rstrip(".")
        return cls(classify(status, str(body)), problem, headers)

    @classmethod
    def from_error_in_success(cls, error: object) -> RequestFailed:
        """A gateway that has already sent its 200 puts the real status in the body."""
        code = error.get("code") if isinstance(error, Mapping) else None
        return cls.from_error(code if isinstance(code, int) and code >= 400 else 502, error, {})


def classify(status: int, text: str) -> Fault:
    # First, since such an error quotes the prompt, which may hold any of the words below.
    if status != 401 and _THIS_PROMPT.search(text):
        return Fault.PROMPT_REFUSED
    # An exhausted quota comes as a 429 too; only the body tells it from a rate limit.
    if status == 402 or _QUOTA.search(text):
        return Fault.NO_QUOTA
    if _OUT_OF_TOKENS.search(text):
        return Fault.OUT_OF_TOKENS
    if status == 413 or _NEVER_FITS.search(text):
        return Fault.TOO_LONG
    if status >= 500 and _CROWDED.search(text):
        return Fault.CROWDED
    if status in (408, 409, 429) or status >= 500:
        return Fault.PASSING
    if status == 404 or "model_not_found" in text:
        return Fault.BAD_MODEL
    if status in (401, 403):
        return Fault.BAD_KEY if status == 401 else Fault.FORBIDDEN
    return Fault.TOO_LONG if _TOO_LONG.search(text) else Fault.BAD_REQUEST


def _message_in(body: object) -> object:
    """The words of an error, which servers nest in several ways."""
    if isinstance(body, list) and len(body) == 1:
        return _message_in(body[0])
    if isinstance(body, Mapping):
        metadata = body.get("metadata")
        # OpenRouter passes on what its provider said as `raw`.
        inner = metadata.get("raw") if isinstance(metadata, Mapping) else None
        if inner := inner or body.get("message") or body.get("detail") or body.get("error"):
            return _message_in(inner)
    return body


def seconds_to_wait(attempt: int, headers: Mapping[str, str]) -> float:
    """What Retry-After asks for; without it, a doubling wait with jitter."""
    asked = retry_after(headers)
    if asked is not None:
        return max(0.0, min(asked, TIMEOUT_MAX))
    return min(_LONGEST_BACKOFF_SECONDS, 0.5 * 2 ** min(attempt, 10)) * random.uniform(0.75, 1)


def retry_after(headers: Mapping[str, str]) -> float | None:
    """The seconds that the server asks us to wait, if it says."""
    with suppress(KeyError, ValueError):
        return float(headers["retry-after-ms"]) / 1000
    with suppress(KeyError, ValueError):
        return float(headers["retry-after"])
    with suppress(KeyError, ValueError, TypeError, OverflowError):
        return (parsedate_to_datetime(headers["retry-after"]) - datetime.now(UTC)).total_seconds()
    return None
