"""What an API's error means: wait and retry, give up on this prompt, or stop the run."""

from __future__ import annotations

import random
import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from enum import Enum, auto
from threading import TIMEOUT_MAX
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from openai import APIStatusError

_LONGEST_BACKOFF_SECONDS = 60
_QUOTA = re.compile(r"insufficient_quota|credit_balance|(?:spend|usage|billing_hard)_limit")
_TOO_LONG = re.compile(
    r"context[_ ](?:length|size|window)|maximum model length|max.model.len|prompt is too long"
    r"|string_above_max_length",
    re.IGNORECASE,
)
_THIS_PROMPT = re.compile(r"invalid_prompt|content_filter|content_policy")


class Fault(Enum):
    PASSING = auto()
    TOO_LONG = auto()
    PROMPT_REFUSED = auto()
    BAD_REQUEST = auto()
    BAD_KEY = auto()
    BAD_MODEL = auto()
    NO_QUOTA = auto()


def classify(error: APIStatusError) -> Fault:
    status, text = error.status_code, f"{error.body} {error.message}"
    # An exhausted quota comes as a 429 too; only the body tells it from a rate limit.
    if status == 402 or _QUOTA.search(text):
        return Fault.NO_QUOTA
    if status in (408, 409, 429) or status >= 500:
        return Fault.PASSING
    if status == 404 or "model_not_found" in text:
        return Fault.BAD_MODEL
    if _THIS_PROMPT.search(text):
        return Fault.PROMPT_REFUSED
    if status in (401, 403):
        return Fault.BAD_KEY
    return Fault.TOO_LONG if status == 413 or _TOO_LONG.search(text) else Fault.BAD_REQUEST


def server_message(error: APIStatusError) -> str:
    """The status and the server's own words, on one line."""
    body = error.body
    if isinstance(body, Mapping):
        body = body.get("message") or body.get("detail") or body
    return " ".join(f"HTTP {error.status_code}: {body or error.message}".split()).rstrip(".")


def seconds_to_wait(attempt: int, headers: Mapping[str, str]) -> float:
    """What Retry-After asks for; without it, a doubling wait with jitter."""
    asked = _retry_after(headers)
    if asked is not None:
        return max(0.0, min(asked, TIMEOUT_MAX))
    return min(_LONGEST_BACKOFF_SECONDS, 0.5 * 2 ** min(attempt, 10)) * random.uniform(0.75, 1)


def _retry_after(headers: Mapping[str, str]) -> float | None:
    with suppress(KeyError, ValueError):
        return float(headers["retry-after-ms"]) / 1000
    with suppress(KeyError, ValueError):
        return float(headers["retry-after"])
    with suppress(KeyError, ValueError, TypeError):
        return (parsedate_to_datetime(headers["retry-after"]) - datetime.now(UTC)).total_seconds()
    return None
