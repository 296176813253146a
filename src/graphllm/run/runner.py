"""The one loop that drives episodes. It alone knows of caches, the cost limit and records."""

import logging
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, wait
from contextlib import ExitStack, closing
from copy import copy
from dataclasses import replace
from typing import Self

from tqdm import tqdm

from graphllm.core.errors import UserError
from graphllm.llm.base import TOO_LONG, Backend, Message, Reply, Request
from graphllm.llm.feed import RequestFeed
from graphllm.run.cost_limit import CostLimit
from graphllm.run.episode import Call, Episode
from graphllm.run.scheduler import Scheduler
from graphllm.run.session import Session
from graphllm.store.records import RecordLog

log = logging.getLogger(__name__)

# Gives the reply to a request from somewhere other than the model, or None.
Lookup = Callable[[Call], Reply | None]


class Runner:
    """Only `replay` and `confirm_weights` may be called without the folder's lock.

    Attributes:
        failures: the replies without an answer that it has been given, by their request's hash.
    """

    def __init__(self, session: Session) -> None:
        self._session = session
        self._own_records: RecordLog | None = None
        self._max_prompt_tokens: int | None = None
        self._counted: tuple[list[Message], int] = ([], 0)
        self.failures: dict[str, Reply] = {}

    def aside(
        self, records: RecordLog, failures: Mapping[str, Reply], max_prompt_tokens: int | None
    ) -> Self:
        """A runner for trials: it has its own `records`, and does not repeat `failures`."""
        other = copy(self)
        other._own_records, other._max_prompt_tokens = records, max_prompt_tokens
        other.failures = dict(failures)
        return other

    @property
    def backend(self) -> Backend:
        return self._session.backend

    def replay(self, episodes: Iterable[Episode], lookup: Lookup | None = None) -> None:
        """Play each episode as far as stored replies and `lookup` take it. Nothing is sent."""
        playing = list(episodes)
        with closing(self._session.experiment.sandbox):
            while playing:
                for episode in playing:
                    self._advance(episode, lookup)
                playing = [episode for episode in playing if episode.future]
                wait(episode.future for episode in playing if episode.future)

    def confirm_weights(self, episodes: Sequence[Episode], only_finishes: bool) -> bool:
        """If anything is left to ask, ask which weights would answer; see `WeightsCheck`.

        Returns whether they are others than the episodes were played for, who then start again.
        """
        if all(episode.record for episode in episodes):
            return False
        if not self._session.confirm_weights(only_finishes):
            return False
        asking = [episode for episode in episodes if episode.player.backend]
        for episode in asking:
            if episode.record or any(call.reply for call in episode.calls):
                episode.restart()
            for call in episode.calls:
                call.key = ""
        self.replay(asking)
        return True

    def save(self, episodes: Iterable[Episode]) -> None:
        for episode in episodes:
            if episode.record:
                self._records.add(episode.record)

    def ask(self, episodes: Sequence[Episode], progress: tqdm) -> None:
        """Play the episodes to their end, and save each reply and record as it comes.

        Raises:
            UserError: if the cost limit does not cover the next instance or turn.
        """
        pending = [episode for episode in episodes if not episode.record]
        self.replay(pending)  # another job may have asked the same in the meantime
        self.save(pending)
        progress.update(sum(1 for episode in pending if episode.record))
        if all(episode.record for episode in pending):
            return
        self._session.record_model()
        limit = CostLimit(self.backend)
        with closing(self._session.experiment.sandbox), ExitStack() as ending:
            ending.callback(self.backend.rest)
            while pending := [episode for episode in pending if not episode.record]:
                self._drive(pending, limit, progress)
        self._session.folder.turns.remove(lambda key: self._records.reply_to(key) is not None)

    def next_requests(self, episodes: Iterable[Episode]) -> list[Call]:
        """What `ask` would send before any reply came, within the cost limit."""
        if not (pending := [episode for episode in episodes if not episode.record]):
            return []
        if not (calls := Scheduler(pending, CostLimit(self.backend)).next_calls()):
            raise self.backend.budget.exhausted()
        return calls

    def take(self, episodes: Sequence[Episode], lookup: Lookup) -> None:
        """As `replay`, for replies that were paid for elsewhere. They and the records are saved."""

        def keep(call: Call) -> Reply | None:
            if (reply := lookup(call)) is not None and reply.answered:
                self.backend.budget.charge(reply.usage)
                self._session.folder.turns.add(call.key, reply)
                self._share(call.key, reply)
            return reply

        self.replay(episodes, keep)
        self.save(episodes)
        self._session.folder.turns.remove(lambda key: self._records.reply_to(key) is not None)

    def known_reply(self, key: str) -> Reply | None:
        """From this run's folder, or else from the shared cache."""
        own = self._own_records.reply_to(key) if self._own_records else None
        return self.failures.get(key) or own or self._session.known_reply(key)

    def prompt_tokens(self, call: Call) -> int:
        if call.prompt_tokens is None:
            # The repeats of a prompt come one after another, and tokenizing is slow.
            if (
                call.request.messages != self._counted[0]
                or call.request.options
                or call.request.tools
            ):
                self._counted = call.request.messages, self.backend.count_tokens(call.request)
            call.prompt_tokens = self._counted[1]
        return call.prompt_tokens

    def _drive(self, episodes: Sequence[Episode], limit: CostLimit, progress: tqdm) -> None:
        """It returns early if replies cost so much that the limit must be shared out again."""

        def play(episode: Episode) -> None:
            self._advance(episode)
            if episode.record:
                self._records.add(episode.record)
                progress.update()

        def step(episode: Episode) -> None:
            play(episode)
            scheduler.update(episode)

        def fetch() -> list[Request]:
            for episode in [one for one in scheduler.computing if one.can_advance]:
                step(episode)
            calls = scheduler.next_calls()
            sent.update(enumerate(calls, start=len(feed)))
            return [call.request for call in calls]

        # A user's backend may write past its limit, and a user's solver states no length.
        is_open_ended = any(episode.player.most_requests is None for episode in episodes)
        is_unknown = is_open_ended or not self._session.spending.requests
        scheduler = Scheduler(episodes, limit, play, first_goes_alone=limit.binds and is_unknown)
        sent: dict[int, Call] = {}
        has_later_turns = _has_later_turns(episodes)
        while not scheduler.is_done:
            feed = RequestFeed([], fetch, has_later_turns)
            feed += fetch()
            if not feed and scheduler.computing:
                futures = [one.future for one in scheduler.computing if one.future]
                wait(futures, return_when=FIRST_COMPLETED)
            elif not feed and not scheduler.is_done:
                raise self.backend.budget.exhausted()
            for index, reply in self.backend.answer(feed) if feed else ():
                key = sent.pop(index).key
                self._session.spending.add(reply)
                is_covered = limit.charge(key, reply)
                self._deliver(key, reply, scheduler.take(key), step)
                if not is_covered:
                    return
            if feed and len(sent) == len(feed):
                raise UserError(
                    f"{type(self.backend).__name__}.answer gave no reply; have it yield "
                    "(index, Reply) for each request."
                )
            scheduler.send_again(call.key for call in sent.values())
            sent.clear()

    def _deliver(
        self,
        key: str,
        reply: Reply,
        waiting: list[tuple[Episode, Call]],
        step: Callable[[Episode], None],
    ) -> None:
        """The reply is on the disk before a solver sees it, or else in its record at once."""
        turns, episodes = self._session.folder.turns, [episode for episode, _ in waiting]
        if not reply.answered:
            self.failures[key] = reply
        elif _has_later_turns(episodes):
            turns.add(key, reply)
        for _, call in waiting:
            self._fill(call, reply)
        try:
            for episode in dict.fromkeys(episodes):
                if episode.can_advance:
                    step(episode)
        except BaseException:
            if reply.answered and key not in turns.replies:
                turns.add(key, reply)
            raise
        finally:
            self._share(key, reply)

    def _advance(self, episode: Episode, lookup: Lookup | None = None) -> None:
        while True:
            for call in episode.unanswered:
                if reply := self._look_up(call, lookup):
                    self._fill(call, reply)
            if not episode.can_advance:
                return
            episode.advance()

    def _look_up(self, call: Call, lookup: Lookup | None) -> Reply | None:
        call.key = call.key or self.backend.key(call.request)
        reply = self.known_reply(call.key)
        if not self._fits(call, reply):
            return Reply(None, TOO_LONG)
        return reply or (lookup(call) if lookup else None)

    def _fits(self, call: Call, known: Reply | None) -> bool:
        most = self._max_prompt_tokens
        if most is not None and self.prompt_tokens(call) > most:
            return False
        if known is not None:  # which may spare the backend the counting
            return self.backend.still_fits(call.request, known)
        return self.backend.fits(call.request, self.prompt_tokens(call))

    def _fill(self, call: Call, reply: Reply) -> None:
        is_counted = reply.prompt_tokens > 0
        call.reply = reply if is_counted else replace(reply, prompt_tokens=self.prompt_tokens(call))

    def _share(self, key: str, reply: Reply) -> None:
        if cache := self._session.cache:
            cache.put(key, reply)

    @property
    def _records(self) -> RecordLog:
        return self._own_records or self._session.folder.records


def _has_later_turns(episodes: Iterable[Episode]) -> bool:
    return any(episode.player.most_requests != 1 for episode in episodes)
