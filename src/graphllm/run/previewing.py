"""What an evaluation would send, and what that would cost. Nothing is sent."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from statistics import fmean
from typing import Any

from graphllm.hashing import digest
from graphllm.llm.base import TOO_LONG
from graphllm.llm.budget import Usage
from graphllm.methods.solver import Solver
from graphllm.run.charges import Charge, charge, total
from graphllm.run.cost_limit import later_usages
from graphllm.run.episode import Call, Episode
from graphllm.run.evaluation import checked_arm, episodes_of
from graphllm.run.runner import Runner
from graphllm.run.session import Session


def played_episodes(session: Session, runner: Runner) -> list[Episode]:
    """Those of every arm that asks the model, as far as the stored replies take them."""
    experiment, episodes = session.experiment, []
    for name, spec in experiment.arms.items():
        if isinstance(arm := checked_arm(session, experiment, name), Solver):
            episodes += episodes_of(session, experiment, name, arm, spec)
    runner.replay(episodes)
    return episodes


def status_of(episode: Episode) -> str:
    if episode.record is None:
        return "to_ask"
    if episode.record.outcome == TOO_LONG:
        return TOO_LONG
    return "error" if episode.fault else "cached"


def charges_of(episode: Episode, runner: Runner) -> dict[str, Charge]:
    """The requests that it waits for and, if its solver bounds them, the later ones.

    Equal requests have the same key, also in another run.
    """
    backend, charges = runner.backend, {}
    for call in episode.unanswered:
        usage = _usage(call, runner)
        key = digest(backend.cache_scope, call.key)
        charges[key] = charge(backend, usage, is_certain=True)
    if charges:
        later = enumerate(later_usages(usage, episode.requests_left))
        charges |= {f"{key}, {n}": charge(backend, one, is_certain=False) for n, one in later}
    return charges


class Pilot:
    """Expects an episode to go as the finished ones of its arm and task did."""

    def __init__(self, episodes: Iterable[Episode], runner: Runner) -> None:
        self._runner, self._seen = runner, set[str]()
        groups = defaultdict(list)
        for episode in episodes:
            if (record := episode.record) and record.scored and record.turns:
                # Each turn sends the first prompt again, and with it what has been added since.
                first = episode.calls[0].reply.prompt_tokens if episode.calls[0].reply else 0
                added = record.prompt_tokens - record.turns * first
                cached = (record.cached_tokens or 0) / max(1, record.prompt_tokens)
                own = record.turns, added, record.completion_tokens, cached
                groups[episode.player.arm, episode.player.task].append(own)
        self._means = {key: list(map(fmean, zip(*own, strict=True))) for key, own in groups.items()}

    def expected_usage(self, episode: Episode) -> Usage | None:
        """What is still to be asked, or None with no pilot. A shared request counts once."""
        if episode.record or episode.calls[0].key in self._seen:
            return Usage(0, 0)
        if (means := self._means.get((episode.player.arm, episode.player.task))) is None:
            return None
        self._seen.add(episode.calls[0].key)
        turns, added, written, cached = means
        read = turns * self._runner.prompt_tokens(episode.calls[0]) + added
        return Usage(round(read), round(written), round(cached * read))


def preview_rows(session: Session) -> Iterator[dict[str, Any]]:
    """A row for each episode. A request that several share is priced in the first of them."""
    runner, priced = Runner(session), set[str]()
    pilot = Pilot(episodes := played_episodes(session, runner), runner)
    for episode in episodes:
        expected = pilot.expected_usage(episode)
        charges = {
            key: one for key, one in charges_of(episode, runner).items() if key not in priced
        }
        priced |= charges.keys()
        sums, instance, first = total(charges.values()), episode.instance, episode.calls[:1]
        has_prices = runner.backend.settings.input_price is not None
        yield {
            "instance": instance.id,
            "task": instance.task,
            "size": instance.size,
            "arm": episode.player.arm,
            "repeat": episode.repeat,
            "status": status_of(episode),
            "prompt": first[0].request.messages if first else [],
            "prompt_tokens": runner.prompt_tokens(first[0]) if first else 0,
            "most_requests": episode.player.most_requests,
            "most_completion_tokens": sums["most_completion_tokens"],
            "least_cost": sums["least_cost"] if has_prices else None,
            "expected_cost": expected and runner.backend.settings.cost(*expected),
            "most_cost": sums["most_cost"] if has_prices else None,
        }


def _usage(call: Call, runner: Runner) -> Usage:
    written = runner.backend.settings.max_new_tokens if call.request.options is None else 0
    return Usage(runner.prompt_tokens(call), written)
