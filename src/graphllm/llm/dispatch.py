"""Keeping many requests in flight, within a budget, without losing a finished reply."""

from collections.abc import Callable, Iterator, Sequence
from queue import SimpleQueue
from threading import Event, Lock, Thread

from graphllm.errors import UserError
from graphllm.llm.base import ERROR, Reply, Request
from graphllm.llm.settings import LLMSettings

# Sends one request, with its retries, and gives them up once the event is set. It raises where
# no further request could succeed.
Send = Callable[[Request, Event], Reply]

_FEWEST_FAILURES_TO_STOP = 10
# Generous room for what a chat template adds to a message.
_TEMPLATE_TOKENS = 16


class Dispatcher:
    """Lasts as long as its backend, so the budget covers every arm of a run."""

    def __init__(self, settings: LLMSettings, send: Send) -> None:
        self._settings = settings
        self._send = send
        self._spent = 0.0
        self._reserved: dict[int, float] = {}
        self._budget_lock = Lock()
        self._dearest = 0.0
        self._failures_in_a_row = 0
        # The first request goes alone, so that a bad key or model costs one request.
        self._width = 1

    def run(self, requests: Sequence[Request]) -> Iterator[tuple[int, Reply]]:
        """Yield replies as they come. Before an error is raised, those in flight are yielded."""
        finished: SimpleQueue[tuple[int, Reply | Exception]] = SimpleQueue()
        stopping = Event()
        reserved = self._reserved = {}
        failure: Exception | None = None
        sent = 0

        def work(index: int) -> None:
            try:
                finished.put((index, self._send(requests[index], stopping)))
            except Exception as error:
                finished.put((index, error))

        try:
            while True:
                while failure is None and sent < len(requests) and len(reserved) < self._width:
                    if not self._reserve(sent, requests[sent]):
                        break
                    # A daemon, so that Ctrl-C does not wait for a slow server.
                    Thread(target=work, args=(sent,), daemon=True).start()
                    sent += 1
                if not reserved:
                    break
                index, result = finished.get()
                if isinstance(result, Reply):
                    yield index, result
                self._settle(index, result)
                failure = failure or self._reason_to_stop(result)
                if failure:
                    stopping.set()
        finally:
            stopping.set()
        if failure:
            raise failure
        if sent < len(requests):
            raise UserError(
                f"Stopped at ${self._spent:.4f}, since the next request could pass "
                f"llm.max_cost={self._settings.max_cost:g}; rerun, with a higher limit if need be."
            )

    def charge_for_lost_reply(self, request: Request) -> bool:
        """Count a request that timed out, and may be billed. Returns whether a retry is covered."""
        with self._budget_lock:
            self._spent += self._worst_case(request)
            return self._affordable(0)

    def _reserve(self, index: int, request: Request) -> bool:
        with self._budget_lock:
            worst_case = self._worst_case(request)
            if self._affordable(worst_case):
                self._reserved[index] = worst_case
            return index in self._reserved

    def _settle(self, index: int, result: Reply | Exception) -> None:
        with self._budget_lock:
            del self._reserved[index]
            if isinstance(result, Reply):
                cost = self._settings.cost(result.prompt_tokens, result.completion_tokens) or 0.0
                self._spent += cost
                self._dearest = max(self._dearest, cost)
                self._width = self._settings.concurrency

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
