"""Which requests go to the model next: whole instances, and later turns before first ones."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable

from graphllm.run.cost_limit import CostLimit
from graphllm.run.episode import Call, Episode
from graphllm.tasks.workload import round_robin


class Scheduler:
    """Holds episodes that wait for a reply or for a `future`.

    Args:
        catch_up: plays an episode that has waited to start, with the replies that came meanwhile.
        first_goes_alone: whether to see what one instance costs before another starts.

    Attributes:
        computing: the episodes that wait for a `future`.
    """

    def __init__(
        self,
        episodes: Iterable[Episode],
        limit: CostLimit,
        catch_up: Callable[[Episode], None] = lambda episode: None,
        first_goes_alone: bool = False,
    ) -> None:
        self._limit, self._catch_up = limit, catch_up
        self._goes_alone = first_goes_alone
        self._instances = deque(_by_instance(episodes))
        self._started: set[Episode] = set()
        self._unsent: list[str] = []
        # Equal requests are sent once, whichever episodes make them.
        self._waiting: dict[str, list[tuple[Episode, Call]]] = {}
        self.computing: set[Episode] = set()
        limit.release_all()

    @property
    def is_done(self) -> bool:
        return not (self._instances or self._started)

    def next_calls(self) -> list[Call]:
        """The requests that have become ready, as far as the cost limit covers them."""
        calls = self._allowed()
        while self._instances and not self._unsent and not (self._goes_alone and self._started):
            for episode in self._instances[0] if self._limit.binds else ():
                self._catch_up(episode)
            self._instances[0] = [one for one in self._instances[0] if one.record is None]
            if not self._limit.admit(self._instances[0]):
                break
            for episode in self._instances.popleft():
                self._started.add(episode)
                self.update(episode)
            calls += self._allowed()
        return calls

    def take(self, key: str) -> list[tuple[Episode, Call]]:
        """Those who wait for the reply to this request."""
        return self._waiting.pop(key)

    def send_again(self, keys: Iterable[str]) -> None:
        """For requests that a backend was given, and left for its next call."""
        self._unsent += keys

    def update(self, episode: Episode) -> None:
        """Call it when an episode has begun a turn, or has ended."""
        self.computing.discard(episode)
        if episode.record is not None:
            self._started.remove(episode)
            self._limit.release(episode)
            self._goes_alone &= bool(self._started)
        elif episode.future is not None:
            self.computing.add(episode)
        for call in episode.unanswered:
            if call.key not in self._waiting:
                self._unsent.append(call.key)
            self._waiting.setdefault(call.key, []).append((episode, call))

    def _allowed(self) -> list[Call]:
        unsent, self._unsent, calls = self._unsent, [], []
        for key in unsent:
            episode, call = self._waiting[key][0]
            if self._limit.allow(episode, call):
                calls.append(call)
            else:
                self._unsent.append(key)
        return calls


def _by_instance(episodes: Iterable[Episode]) -> list[list[Episode]]:
    """Tasks, families and sizes take turns, so that any first part is like the whole."""
    groups: dict[str, list[Episode]] = defaultdict(list)
    for episode in episodes:
        groups[episode.instance.id].append(episode)

    def cell(group: list[Episode]) -> tuple[object, ...]:
        instance = group[0].instance
        return instance.task, instance.family, instance.size

    return round_robin(groups.values(), cell)
