"""Keeping many requests in flight, without losing a finished reply."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from queue import Empty, Queue
from threading import Condition, Event, Thread

from graphllm.core.errors import UserError
from graphllm.llm.base import ERROR, Backend, Reply, Request
from graphllm.llm.budget import Usage
from graphllm.llm.feed import late_requests

# Sends one request, with its retries, and gives them up once the event is set. It raises where
# no further request could succeed.
Send = Callable[[Request, Event], Reply]

_FEWEST_FAILURES_TO_STOP = 10
_SECONDS_BETWEEN_LOOKS = 0.02


@dataclass
class _Batch:
    """The progress of one call of `Dispatcher.run`."""

    requests: Sequence[Request]
    unsent: deque[int]
    # Replies for the caller; None for a request that raised.
    finished: Queue[tuple[int, Reply] | None] = field(default_factory=Queue)
    stopping: Event = field(default_factory=Event)
    workers: int = 0
    # Requests in flight, and replies that the caller has yet to save, so a kill loses no more.
    unsaved: int = 0
    failure: Exception | None = None


class Dispatcher:
    """Lasts as long as its backend. Its caller charges the replies that it yields to the budget."""

    def __init__(self, backend: Backend, send: Send) -> None:
        self._backend = backend
        self._settings = backend.settings
        self._send = send
        # Guards all below, and wakes the workers that wait for room.
        self._changed = Condition()
        self._failures_in_a_row = 0
        # The first request goes alone, so that a bad key or model costs one request.
        self._width = 1

    def run(self, requests: Sequence[Request]) -> Iterator[tuple[int, Reply]]:
        """Yield replies as they come. Before an error is raised, those in flight are yielded."""
        batch = _Batch(requests, deque())
        try:
            self._enqueue(batch, range(len(requests)))
            while self._is_busy(batch):
                try:
                    result = batch.finished.get(timeout=_SECONDS_BETWEEN_LOOKS)
                except Empty:
                    self._enqueue(batch, late_requests(requests))
                    continue
                if result is not None:
                    yield result
                self._enqueue(batch, late_requests(requests), saved=1)
        finally:
            with self._changed:
                batch.stopping.set()
                self._changed.notify_all()
        if batch.failure:
            raise batch.failure

    def charge_for_lost_reply(self, request: Request) -> bool:
        """Count an attempt of unknown cost at its most. Returns whether a retry is covered."""
        return self._charge(self._backend.most_usage(request))

    def charge_for_discarded_reply(self, reply: Reply) -> bool:
        """Count an attempt that was billed but is unusable. Returns whether a retry is covered."""
        return self._charge(reply.usage)

    def _charge(self, usage: Usage) -> bool:
        self._backend.budget.charge(usage)
        return self._backend.budget.covers(0)

    def _enqueue(self, batch: _Batch, indices: range, saved: int = 0) -> None:
        """New requests go first, since they continue episodes that have begun."""
        with self._changed:
            batch.unsent.extendleft(reversed(indices))
            batch.unsaved -= saved
            while batch.workers < min(self._settings.concurrency, len(batch.requests)):
                # A daemon, so that Ctrl-C does not wait for a slow server.
                Thread(target=self._work, args=(batch,), daemon=True).start()
                batch.workers += 1
            if indices or saved:
                self._changed.notify_all()

    def _is_busy(self, batch: _Batch) -> bool:
        with self._changed:
            return batch.unsaved > 0 or (bool(batch.unsent) and not batch.stopping.is_set())

    def _work(self, batch: _Batch) -> None:
        while (index := self._claim(batch)) is not None:
            request = batch.requests[index]
            result: Reply | Exception
            try:
                with self._backend.budget.in_flight(self._backend.most_usage(request)):
                    result = self._send(request, batch.stopping)
            except Exception as error:
                result = error
            self._settle(batch, result)
            batch.finished.put((index, result) if isinstance(result, Reply) else None)

    def _claim(self, batch: _Batch) -> int | None:
        """Wait until the next request may go. None when no more will."""
        with self._changed:
            while not batch.stopping.is_set():
                if batch.unsent and batch.unsaved < self._width:
                    batch.unsaved += 1
                    return batch.unsent.popleft()
                self._changed.wait()
        return None

    def _settle(self, batch: _Batch, result: Reply | Exception) -> None:
        with self._changed:
            if isinstance(result, Reply):
                self._width = self._settings.concurrency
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
