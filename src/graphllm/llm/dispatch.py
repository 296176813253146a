"""Keeping many requests in flight, within a budget, without losing a finished reply."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from queue import Queue
from threading import Condition, Event, Thread

from graphllm.errors import UserError
from graphllm.llm.base import ERROR, Reply, Request
from graphllm.llm.settings import LLMSettings

# Sends one request, with its retries, and gives them up once the event is set. It raises where
# no further request could succeed.
Send = Callable[[Request, Event], Reply]

_FEWEST_FAILURES_TO_STOP = 10
# Generous room for what a chat template adds to a message.
_TEMPLATE_TOKENS = 16


@dataclass
class _Batch:
    """The progress of one call of `Dispatcher.run`."""

    requests: Sequence[Request]
    # Replies for the caller; None from each worker as it ends.
    finished: Queue[tuple[int, Reply] | None] = field(default_factory=Queue)
    stopping: Event = field(default_factory=Event)
    sent: int = 0
    # Replies that the caller has yet to save. Each holds its place, so a kill loses no more.
    unsaved: int = 0
    failure: Exception | None = None


class Dispatcher:
    """Lasts as long as its backend, so the budget covers every arm of a run."""

    def __init__(self, settings: LLMSettings, send: Send) -> None:
        self._settings = settings
        self._send = send
        # Guards all below, and wakes the workers that wait for room.
        self._changed = Condition()
        self._spent = 0.0
        self._reserved: dict[int, float] = {}
        self._dearest = 0.0
        self._failures_in_a_row = 0
        # The first request goes alone, so that a bad key or model costs one request.
        self._width = 1

    def run(self, requests: Sequence[Request]) -> Iterator[tuple[int, Reply]]:
        """Yield replies as they come. Before an error is raised, those in flight are yielded."""
        workers = min(self._settings.concurrency, len(requests))
        batch = _Batch(requests)
        try:
            for _ in range(workers):
                # A daemon, so that Ctrl-C does not wait for a slow server.
                Thread(target=self._work, args=(batch,), daemon=True).start()
            for _ in range(workers):
                for result in iter(batch.finished.get, None):
                    yield result
                    with self._changed:
                        batch.unsaved -= 1
                        self._changed.notify_all()
        finally:
            with self._changed:
                batch.stopping.set()
                self._changed.notify_all()
        if batch.failure:
            raise batch.failure
        if batch.sent < len(requests):
            raise UserError(
                f"Stopped at ${self._spent:.4f}, since the next request could pass "
                f"llm.max_cost={self._settings.max_cost:g}; rerun, with a higher limit if need be."
            )

    def charge_for_lost_reply(self, request: Request) -> bool:
        """Count an attempt of unknown cost at its most. Returns whether a retry is covered."""
        return self._charge(self._worst_case(request))

    def charge_for_discarded_reply(self, reply: Reply) -> bool:
        """Count an attempt that was billed but is unusable. Returns whether a retry is covered."""
        return self._charge(self._cost(reply))

    def _charge(self, cost: float) -> bool:
        with self._changed:
            self._spent += cost
            return self._affordable(0)

    def _cost(self, reply: Reply) -> float:
        return self._settings.cost(reply.prompt_tokens, reply.completion_tokens) or 0.0

    def _work(self, batch: _Batch) -> None:
        try:
            while (index := self._claim(batch)) is not None:
                result: Reply | Exception
                try:
                    result = self._send(batch.requests[index], batch.stopping)
                except Exception as error:
                    result = error
                self._settle(batch, index, result)
                if isinstance(result, Reply):
                    batch.finished.put((index, result))
        finally:
            batch.finished.put(None)

    def _claim(self, batch: _Batch) -> int | None:
        """Wait until the next request may go, and reserve its cost. None when no more will."""
        with self._changed:
            while not batch.stopping.is_set() and batch.sent < len(batch.requests):
                worst_case = self._worst_case(batch.requests[batch.sent])
                taken = len(self._reserved) + batch.unsaved
                if taken < self._width and self._affordable(worst_case):
                    self._reserved[batch.sent] = worst_case
                    batch.sent += 1
                    return batch.sent - 1
                if not taken:
                    break
                self._changed.wait()
        return None

    def _settle(self, batch: _Batch, index: int, result: Reply | Exception) -> None:
        with self._changed:
            del self._reserved[index]
            if isinstance(result, Reply):
                cost = self._cost(result)
                self._spent += cost
                self._dearest = max(self._dearest, cost)
                self._width = self._settings.concurrency
                batch.unsaved += 1
            batch.failure = batch.failure or self._reason_to_stop(result)
            if batch.failure:
                batch.stopping.set()
            self._changed.notify_all()

    def _reason_to_stop(self, result: Reply | Exception) -> Exception | None:
        if isinstance(result, Exception):
            return result
        self._failures_in_a_row = (
            self._failures_in_a_row + 1 if result.finish_reason == ERROR else 0
        )
        if self._failures_in_a_row >= max(_FEWEST_FAILURES_TO_STOP, 2 * self._width):
            return UserError(
                f"{self._failures_in_a_row} requests in a row failed ({result.error}); rerun when "
                "the server is well, or lower llm.concurrency."
            )
        return None

    def _worst_case(self, request: Request) -> float:
        # No token is shorter than a byte.
        tokens = sum(len(part["content"].encode()) + _TEMPLATE_TOKENS for part in request.messages)
        return max(self._dearest, self._settings.cost(tokens, self._settings.max_new_tokens) or 0.0)

    def _affordable(self, cost: float) -> bool:
        limit = self._settings.max_cost
        return limit is None or self._spent + sum(self._reserved.values()) + cost <= limit
