"""Letting a backend take new requests while it answers, so that no episode waits for another."""

from collections.abc import Callable, Iterable, Sequence

from graphllm.llm.base import Request


class RequestFeed(list[Request]):
    """The requests of one call of `Backend.answer`. It grows only through `late_requests`.

    Attributes:
        has_later_turns: whether a reply may lead to a request that continues its chat.
    """

    def __init__(
        self,
        requests: Iterable[Request],
        fetch: Callable[[], Iterable[Request]],
        has_later_turns: bool = False,
    ) -> None:
        super().__init__(requests)
        self.fetch = fetch
        self.has_later_turns = has_later_turns


def late_requests(requests: Sequence[Request]) -> range:
    """Append the requests that have become ready, and return their indices.

    Call it from the thread that runs `answer`, between its replies. Those that the call then
    leaves unanswered come again in the next one.
    """
    before = len(requests)
    if isinstance(requests, RequestFeed):
        requests.extend(requests.fetch())
    return range(before, len(requests))
