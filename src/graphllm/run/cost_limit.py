"""Keeping a run under `llm.max_cost`, and making sure that what it pays for is whole instances."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from graphllm.llm.base import Backend, Reply
from graphllm.llm.budget import Usage
from graphllm.run.episode import Call, Episode

# Room for what a solver adds to a chat between two turns, apart from the reply.
_ADDED_TOKENS = 512


def later_usages(now: Usage, count: int) -> Iterator[Usage]:
    """About the most that each of `count` further turns of a chat takes."""
    for turn in range(1, count + 1):
        added = turn * (now.completion_tokens + _ADDED_TOKENS)
        yield Usage(now.prompt_tokens + added, now.completion_tokens)


class CostLimit:
    """No request goes out unless the limit covers the most that it can cost.

    An instance starts only if the limit also covers the later turns of all its episodes. For a
    solver with no `most_requests`, those are taken to cost what its dearest episode could have.
    """

    def __init__(self, backend: Backend) -> None:
        self._backend, self._budget = backend, backend.budget
        self.binds = self._budget.limit is not None
        # The dearest reply that cost more than its backend said it could.
        self._overrun = 0.0
        self._dearest: dict[str, float] = defaultdict(float)
        self.release_all()

    def release_all(self) -> None:
        self._for_episodes: dict[Episode, float] = {}
        self._for_requests: dict[str, float] = {}
        self._budget.reserved = 0.0

    def admit(self, episodes: Sequence[Episode]) -> bool:
        """Reserve the cost of an instance's episodes, if the limit covers it."""
        if not self.binds:
            return True
        seen: set[str] = set()
        costs = {episode: self._estimate(episode, seen) for episode in episodes}
        if not self._budget.covers(total := sum(costs.values())):
            return False
        self._for_episodes |= costs
        self._budget.reserved += total
        return True

    def allow(self, episode: Episode, call: Call) -> bool:
        """Reserve the most that a request can cost, out of its episode's share if that suffices."""
        if not self.binds:
            return True
        most = self._most(call)
        own = min(most, self._for_episodes.get(episode, 0.0))
        if not self._budget.covers(most - own):
            return False
        self._for_episodes[episode] = self._for_episodes.get(episode, 0.0) - own
        self._for_requests[call.key] = most
        self._budget.reserved += most - own
        return True

    def charge(self, key: str, reply: Reply) -> bool:
        """Returns whether the limit still covers the requests that are under way."""
        budget = self._budget
        budget.charge(reply.usage)
        if not self.binds:
            return True
        most, cost = self._for_requests.pop(key), budget.cost(reply.usage)
        budget.reserved -= most
        if cost <= most:
            return True
        self._overrun = max(self._overrun, cost)
        for other, reserved in self._for_requests.items():
            self._for_requests[other] = max(reserved, cost)
            budget.reserved += max(0.0, cost - reserved)
        return budget.covers(0)

    def release(self, episode: Episode) -> None:
        if self.binds:
            self._budget.reserved -= self._for_episodes.pop(episode, 0.0)
            arm = episode.player.arm
            self._dearest[arm] = max(self._dearest[arm], sum(map(self._most, episode.calls)))

    def _estimate(self, episode: Episode, seen: set[str]) -> float:
        calls = episode.unanswered
        cost = sum(self._most(call) for call in calls if call.key not in seen)
        seen.update(call.key for call in calls)
        if episode.player.most_requests is None:
            used = sum(self._most(call) for call in episode.calls if call.reply)
            return max(cost, self._dearest[episode.player.arm] - used)
        if not episode.calls:
            return cost
        later = later_usages(
            self._backend.most_usage(episode.calls[-1].request), episode.requests_left
        )
        return cost + sum(max(self._overrun, self._budget.cost(usage)) for usage in later)

    def _most(self, call: Call) -> float:
        return max(self._overrun, self._budget.cost(self._backend.most_usage(call.request)))
