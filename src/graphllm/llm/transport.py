"""One HTTP request to a model's server, under a deadline."""

from __future__ import annotations

import time
from collections.abc import Callable
from concurrent.futures import Future
from threading import Thread
from typing import TYPE_CHECKING, Any, TypeVar

from graphllm.core.errors import first_line
from graphllm.llm.api_errors import Fault, RequestFailed

if TYPE_CHECKING:
    from openai import OpenAI

_LARGEST_RESPONSE_MIB = 64

Result = TypeVar("Result")


def post_chat(client: OpenAI, body: dict[str, Any], timeout: float) -> bytes:
    """The body of a successful response that is whole within `timeout` seconds.

    Raises:
        RequestFailed: for any other outcome.
    """
    deadline = time.monotonic() + timeout
    try:
        return _within(timeout, lambda: _post(client, body, deadline))
    except TimeoutError:
        problem = f"no whole reply within llm.timeout={timeout:g} seconds"
        raise RequestFailed(Fault.PASSING, problem, billed=True) from None


def get_text(client: OpenAI, url: str, timeout: float) -> str:
    """The text at `url`, or "" if the server has no such page.

    Raises:
        RequestFailed: if the server is away or busy, which says nothing about the page.
    """
    import openai

    try:
        return _within(timeout, lambda: client.get(url, cast_to=str, options={"timeout": timeout}))
    except openai.APIStatusError as error:
        if error.status_code not in (408, 429, 502, 503, 504):
            return ""
        details = error.body or error.message
        raise RequestFailed.from_error(error.status_code, details, error.response.headers) from None
    except (TimeoutError, openai.APITimeoutError):
        raise RequestFailed(Fault.PASSING, f"no answer within {timeout:g} seconds") from None
    except openai.APIConnectionError as error:
        raise RequestFailed(Fault.NO_CONNECTION, first_line(error.__cause__ or error)) from None


def _within(timeout: float, call: Callable[[], Result]) -> Result:
    """Run `call` in a thread that can be left behind.

    The client's own timeout starts anew with every byte, so a server that trickles its headers
    or its body never meets it.
    """
    result: Future[Result] = Future()

    def work() -> None:
        try:
            result.set_result(call())
        except BaseException as error:
            result.set_exception(error)

    Thread(target=work, daemon=True).start()
    return result.result(timeout)


def _post(client: OpenAI, body: dict[str, Any], deadline: float) -> bytes:
    import openai

    create = client.chat.completions.with_streaming_response.create
    try:
        # As extra_body the fields go out as they are, under whatever names they have.
        with create(model=body["model"], messages=[], extra_body=body) as response:
            received = bytearray()
            for chunk in response.iter_bytes():
                received += chunk
                if time.monotonic() > deadline:
                    raise TimeoutError  # hanging up tells the server to stop writing
                if len(received) > _LARGEST_RESPONSE_MIB << 20:
                    problem = f"the response is larger than {_LARGEST_RESPONSE_MIB} MiB"
                    raise RequestFailed(Fault.PASSING, problem, billed=True)
            return bytes(received)
    except openai.APIStatusError as error:
        details = error.body or error.message
        raise RequestFailed.from_error(error.status_code, details, error.response.headers) from None
    except openai.APITimeoutError:
        raise TimeoutError from None
    except openai.APIConnectionError as error:
        raise RequestFailed(Fault.NO_CONNECTION, first_line(error.__cause__ or error)) from None
    except Exception as error:
        # Once the body is under way, the client lets the errors of httpx or httpx2 through.
        if not type(error).__module__.startswith("httpx"):
            raise
        raise RequestFailed(Fault.PASSING, first_line(error), billed=True) from None
