"""Keeping many requests in flight, within a budget, without losing a finished reply."""

from collections.abc import Callable, Iterator, Sequence
from queue import SimpleQueue
from threading import Event, Thread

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
        self._dearest = 0.0
        self._failures_in_a_row = 0
        # The first request goes alone, so that a bad key or model costs one request.
        self._width = 1

    def run(self, requests: Sequence[Request]) -> Iterator[tuple[int, Reply]]:
        """Yield replies as they come. Before an error is raised, those in flight are yielded."""
        finished: SimpleQueue[tuple[int, Reply | Exception]] = SimpleQueue()
        stopping = Event()
        reserved: dict[int, float] = {}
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
                    worst_case = self._worst_case(requests[sent])
                    if not self._affordable(worst_case + sum(reserved.values())):
                        break
                    reserved[sent] = worst_case
                    # A daemon, so that Ctrl-C does not wait for a slow server.
                    Thread(target=work, args=(sent,), daemon=True).start()
                    sent += 1
                if not reserved:
                    break
                index, result = finished.get()
                del reserved[index]
                if isinstance(result, Reply):
                    yield index, result
                failure = failure or self._account(result)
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

    def _account(self, result: Reply | Exception) -> Exception | None:
        """Note a result, and return the reason to stop if it gives one."""
        if isinstance(result, Exception):
            return result
        self._width = self._settings.concurrency
        cost = self._settings.cost(result.prompt_tokens, result.completion_tokens) or 0.0
        self._spent += cost
        self._dearest = max(self._dearest, cost)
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
        return self._settings.max_cost is None or self._spent + cost <= self._settings.max_cost
