"""The one place that sends requests: it knows of the reply cache and the cost limit."""

from collections import defaultdict, deque
from collections.abc import Callable, Collection, Iterable, Iterator

from graphllm.llm.base import Backend, Reply
from graphllm.llm.budget import Usage
from graphllm.run.plan import Lookup, Plan, Query
from graphllm.store.records import Record
from graphllm.store.reply_cache import ReplyCache
from graphllm.store.spending import Spending
from graphllm.tasks.workload import round_robin

Pending = list[tuple[Plan, list[Query]]]
# All that the arms have yet to ask about one instance.
Group = list[tuple[Plan, Query]]


class Runner:
    """Asks instance by instance, so that a run which stops has answers that can be paired.

    Attributes:
        spending: what it has asked for.
        failures: the replies without an answer, by the hash of their request.
    """

    def __init__(self, backend: Backend, cache: ReplyCache | None, spending: Spending) -> None:
        self._backend, self._budget, self._cache = backend, backend.budget, cache
        self.spending = spending
        self.failures: dict[str, Reply] = {}
        # The dearest reply that cost more than its backend said it could.
        self._overrun = 0.0

    def ask(self, pending: Pending, lookup: Lookup, keep: Callable[[Record], None]) -> None:
        """Pass each record to `keep` as it comes. `lookup` must then know its reply.

        Raises:
            UserError: if the cost limit does not cover the next instance.
        """
        waiting = deque(_by_instance(pending))
        while waiting:
            wave = [pair for _ in range(self._admit(waiting)) for pair in waiting.popleft()]
            while wave:
                wave, is_complete = self._ask_once(wave, lookup, keep)
                if not is_complete:
                    waiting.extendleft(reversed(_by_instance(_by_plan(wave))))
                    break

    def _admit(self, waiting: deque[Group]) -> int:
        # The first instance goes alone, since a user's backend may write past its limit.
        is_first = self._budget.limit is not None and not self.spending.requests
        return _reserve(self._backend, [waiting[0]] if is_first else waiting, self._overrun)

    def _ask_once(
        self, wave: Group, lookup: Lookup, keep: Callable[[Record], None]
    ) -> tuple[Group, bool]:
        """Returns what is left to ask, and whether that is only second requests."""
        by_key: dict[str, Group] = defaultdict(list)
        places = {id(query): place for place, (_, query) in enumerate(wave)}
        unknown: Group = []
        for plan, queries in _by_plan(wave):
            # Another job may have asked the same since the plan was made.
            known, left = plan.split_known_and_pending(lookup, queries)
            for record in known:
                keep(record)
            unknown += [(plan, query) for query in left]
        for plan, query in sorted(unknown, key=lambda pair: places.get(id(pair[1]), -1)):
            by_key[query.key].append((plan, query))

        keys, graded = list(by_key), defaultdict(list)
        requests, holds = [by_key[key][0][1].request for key in keys], True
        for index, reply in self._backend.answer(requests) if requests else ():
            asked = by_key.pop(keys[index])
            holds = self._charge(asked[0][1], reply, len(by_key))
            for (plan, _), record in zip(asked, _records(asked, reply, keep), strict=True):
                keep(record)
                graded[plan].append(record)
            if not reply.answered:
                self.failures[keys[index]] = reply
            elif self._cache:
                self._cache.put(keys[index], reply)
            if not holds:
                break
        second = [(plan, query) for plan, own in graded.items() for query in plan.follow_ups(own)]
        return [*second, *(pair for group in by_key.values() for pair in group)], holds

    def _charge(self, query: Query, reply: Reply, num_left: int) -> bool:
        """Returns whether the limit still covers the requests that were admitted."""
        budget = self._budget
        self.spending.add(reply)
        budget.charge(reply.usage)
        if budget.limit is None:
            return True
        cost = budget.cost(reply.usage)
        most = max(self._overrun, budget.cost(self._backend.most_usage(query.request)))
        budget.reserved = max(0.0, budget.reserved - most)
        if cost <= most:
            return True
        self._overrun = cost
        budget.reserved += (cost - most) * num_left
        return budget.covers(0)


def affordable_queries(backend: Backend, pending: Pending) -> list[Query]:
    """Those of as many instances as the cost limit covers, for a batch that is sent at once."""
    groups = _by_instance(pending)
    count = _reserve(backend, groups) if groups else 0
    return [query for group in groups[:count] for _, query in group]


def _reserve(backend: Backend, groups: Collection[Group], least: float = 0) -> int:
    """Reserve the most that the leading groups can cost. Returns how many the limit covers."""
    budget = backend.budget
    if budget.limit is None:
        return len(groups)
    budget.reserved, count = 0.0, 0
    for group in groups:
        distinct = {query.key: (plan, query) for plan, query in group}.values()
        usages = (usage for pair in distinct for usage in _most_usages(backend, *pair))
        cost = sum(max(least, budget.cost(usage)) for usage in usages)
        if not budget.covers(cost):
            break
        budget.reserved += cost
        count += 1
    if not count:
        raise budget.exhausted()
    return count


def _most_usages(backend: Backend, plan: Plan, query: Query) -> Iterator[Usage]:
    yield (first := backend.most_usage(query.request))
    if request := plan.blank_follow_up(query):
        second = backend.most_usage(request)
        yield Usage(second.prompt_tokens + first.completion_tokens, second.completion_tokens)


def _records(asked: Group, reply: Reply, keep: Callable[[Record], None]) -> list[Record]:
    try:
        return [plan.record(query, reply) for plan, query in asked]
    except Exception:
        plan, query = asked[0]
        keep(plan.ungraded_record(query, reply))
        raise


def _by_instance(pending: Pending) -> list[Group]:
    """Tasks, families and sizes take turns, so that any first part is like the whole."""
    groups: dict[str, Group] = defaultdict(list)
    for plan, queries in pending:
        for query in queries:
            groups[query.instance.id].append((plan, query))

    def cell(group: Group) -> tuple[object, ...]:
        instance = group[0][1].instance
        return instance.task, instance.family, instance.size

    return round_robin(list(groups.values()), cell)


def _by_plan(pairs: Iterable[tuple[Plan, Query]]) -> Pending:
    by_plan = defaultdict(list)
    for plan, query in pairs:
        by_plan[plan].append(query)
    return list(by_plan.items())
