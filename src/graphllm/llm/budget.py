"""What a run has spent over all its starts, and whether `llm.max_cost` leaves room for more."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from threading import RLock
from typing import NamedTuple

from graphllm.core.errors import UserError
from graphllm.core.files import drop_torn_line
from graphllm.llm.settings import LLMSettings

FORMAT = 1
# Sums of floats must not pass a limit that they meet exactly.
_ROUNDING = 1e-12


class Usage(NamedTuple):
    prompt_tokens: int
    completion_tokens: int
    # Those of the prompt that the provider had in its cache.
    cached_tokens: int = 0


class CostLimitReached(UserError):
    pass


class Budget:
    """Threads may share it.

    Args:
        ledger: a file that gets a line for each charge, so that a later start knows the total.
        unlisted: what the run had used before it had a ledger.
        num_shards: the shards of a run cannot see each other, so each gets an equal part.

    Attributes:
        reserved: the most that the requests which were admitted, and have no reply yet, can cost.
    """

    def __init__(
        self,
        llm: LLMSettings,
        ledger: Path | None = None,
        unlisted: Callable[[], Usage] = lambda: Usage(0, 0),
        num_shards: int = 1,
    ) -> None:
        self.limit = None if llm.max_cost is None else llm.max_cost / num_shards
        self.reserved = 0.0
        self._llm = llm
        self._ledger = ledger
        self._unlisted = unlisted
        self._is_open = False
        self._lock = RLock()

    def cost(self, usage: Usage) -> float:
        return self._llm.cost(*usage) or 0.0

    def covers(self, cost: float) -> bool:
        """Whether `cost` can be spent on top of what is reserved."""
        with self._lock:
            return self.limit is None or self.spent + self.reserved + cost <= self.limit + _ROUNDING

    def charge(self, usage: Usage) -> None:
        with self._lock:
            if self.limit is not None:
                self.spent += self.cost(usage)
            self._write(usage)

    @contextmanager
    def in_flight(self, most: Usage) -> Iterator[None]:
        """A request that is under way when the job is killed stays in the ledger at its `most`."""
        if self.limit is None:
            yield
            return
        with self._lock:
            _ = self.spent  # read before the ledger has this entry, which `reserved` covers
            self._write(most)
        try:
            yield
        finally:
            with self._lock:
                self._write(Usage(-most.prompt_tokens, -most.completion_tokens))

    def exhausted(self) -> CostLimitReached:
        is_shard = self.limit != self._llm.max_cost
        share = f"this shard's ${self.limit:.4f} of " if is_shard else ""
        return CostLimitReached(
            f"Stopped at ${self.spent:.4f} in all, since the next instance could pass {share}"
            f"llm.max_cost={self._llm.max_cost:g}; raise that limit to go on."
        )

    @cached_property
    def spent(self) -> float:
        """In dollars. Tokens that were used when no price was set count at today's."""
        if self._ledger is None or not self._ledger.exists():
            return self.cost(self._unlisted())
        with self._ledger.open("rb") as lines:
            return sum(self._cost_in(line) for line in lines if line.endswith(b"\n"))

    def _cost_in(self, line: bytes) -> float:
        try:
            row = json.loads(line)
            if row["format"] == FORMAT:
                usage = Usage(
                    row["prompt_tokens"], row["completion_tokens"], row.get("cached_tokens", 0)
                )
                return float(self.cost(usage) if row["cost"] is None else row["cost"])
        except (ValueError, TypeError, KeyError):
            pass
        raise UserError(
            f"{self._ledger} is damaged or too new; delete it, and the run's stored replies count "
            "as what it has spent."
        )

    def _write(self, usage: Usage) -> None:
        if self._ledger is None or not any(usage):
            return
        entries = [usage]
        if not self._is_open:
            if not self._ledger.exists():
                entries.insert(0, self._unlisted())
            drop_torn_line(self._ledger)
            self._is_open = True
        with self._ledger.open("a", encoding="utf-8", newline="\n") as file:
            for entry in filter(any, entries):
                row = {"format": FORMAT, **entry._asdict(), "cost": self._llm.cost(*entry)}
                file.write(json.dumps(row) + "\n")
