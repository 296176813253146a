"""`command=preview`: what an evaluation would send and cost. It needs no weights and no key."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import Any

from graphllm.cli.heading import task_heading
from graphllm.cli.hydra_support.sweep_total import describe_charges, save_for_sweep
from graphllm.cli.search_preview import most_charges, print_plan
from graphllm.llm.base import TOO_LONG
from graphllm.llm.budget import Usage
from graphllm.report.tables import table
from graphllm.run.charges import Charge, total
from graphllm.run.episode import Episode
from graphllm.run.players import Player
from graphllm.run.previewing import Pilot, charges_of, played_episodes, status_of
from graphllm.run.runner import Runner
from graphllm.run.session import Session
from graphllm.search.planning import plan_search
from graphllm.tasks.instance import Instance

_ANSWERS_SHOWN = 8


def run(session: Session) -> None:
    experiment, folder, runner = session.experiment, session.folder, Runner(session)
    episodes = played_episodes(session, runner)
    search = plan_search(experiment, session.backend) if experiment.settings.search else None
    experiment.start_folder(folder)

    by_task: dict[str, dict[str, list[Episode]]] = defaultdict(lambda: defaultdict(list))
    charges: dict[str, Charge] = {}
    for episode in (one for one in episodes if one.calls or status_of(one) == TOO_LONG):
        by_task[episode.player.task][episode.player.arm].append(episode)
        charges |= charges_of(episode, runner)
    first_task = next(iter(experiment.workload.tasks))
    for arm, own in by_task[first_task].items():
        if written := next((episode for episode in own if episode.calls), None):
            print(f"\n===== {arm}, {first_task} =====\n{written.calls[0].request}")

    summary: dict[str, Any] = {}
    for task, instances in experiment.workload.instances.items():
        if not instances:
            continue
        arms = {arm: _counts(own, runner) for arm, own in by_task[task].items()}
        summary[task] = {"answers": _answer_counts(instances), "arms": arms}
        model = experiment.settings.llm.label if episodes else None
        print(f"\n{task_heading(experiment, task, model)}")
        print(f"Answers: {_balance(summary[task]['answers'])}")
        if arms:
            rows = [{"arm": arm, **counts} for arm, counts in arms.items()]
            print(f"\n{table(rows)}")

    if search:
        print_plan(search)
        most = enumerate(most_charges(experiment, search, runner))
        charges |= {f"{folder.path}, {n}": one for n, one in most}

    folder.write_summary("preview", {"tasks": summary, "to_ask": total(charges.values())})
    if session.sweep_dir:
        save_for_sweep(session.sweep_dir, charges)
    if episodes or search:
        window = session.backend.context_window
        context = f"{window:,} tokens" if window else "unknown; llm.context_window=N checks it"
        print(f"\nTokens are counted by {session.backend.token_counter}. Context: {context}.")
        print(f"To ask: {describe_charges(charges.values())}")
        _print_expected(episodes, runner)
        if search:
            print("That is the most: the search and its test, if the longest prompts always win.")
        _print_later_turns([episode.player for episode in episodes if episode.record is None])
    print(f"Run folder: {folder.path}")


def _counts(episodes: list[Episode], runner: Runner) -> dict[str, Any]:
    tokens = [runner.prompt_tokens(episode.calls[0]) for episode in episodes if episode.calls]
    statuses = Counter(map(status_of, episodes))
    return {
        "decoding": episodes[0].player.decoding,
        "prompts": len(episodes),
        "mean_tokens": round(fmean(tokens or [0])),
        "most_tokens": max(tokens, default=0),
        "too_long": statuses["too_long"],
        "cached": statuses["cached"],
        "to_ask": len({call.key for episode in episodes for call in episode.unanswered}),
    }


def _print_expected(episodes: list[Episode], runner: Runner) -> None:
    usages = list(map(Pilot(episodes, runner).expected_usage, episodes))
    known = [usage for usage in usages if usage and any(usage)]
    if known:
        usage = Usage(*map(sum, zip(*known, strict=True)))
        cost = runner.backend.settings.cost(*usage)
        text = (
            f"{usage.prompt_tokens:,} prompt tokens, {usage.completion_tokens:,} completion tokens"
        )
        text += "" if cost is None else f", ${cost:,.4f}"
        others = f", without {usages.count(None):,} episodes that had no pilot" * (None in usages)
        print(f"Expected from the replies so far: {text}{others}.")


def _print_later_turns(players: list[Player]) -> None:
    if any((player.most_requests or 0) > 1 for player in players):
        print("That counts every later turn that an episode may take; most will take fewer.")
    if open_ended := sorted({player.arm for player in players if player.most_requests is None}):
        print(f"It leaves out the later turns of {', '.join(open_ended)}, which only a run shows.")


def _answer_counts(instances: Sequence[Instance]) -> dict[str, int]:
    golds = (
        "any" if one.gold is None else one.describe_gold() if one.shares_graph else one.gold
        for one in instances
    )
    names = (("Yes" if gold else "No") if isinstance(gold, bool) else str(gold) for gold in golds)
    return dict(Counter(names).most_common())


def _balance(counts: dict[str, int]) -> str:
    shares = [f"{answer} ({count / sum(counts.values()):.0%})" for answer, count in counts.items()]
    others = len(shares) - _ANSWERS_SHOWN
    return ", ".join(shares[:_ANSWERS_SHOWN]) + (f" and {others} more" if others > 0 else "")
