"""What a preview adds for a search: its rounds, and the most that it can cost."""

from collections.abc import Iterator

from graphllm.config.search import WINNER
from graphllm.llm.budget import Usage
from graphllm.report.tables import table
from graphllm.run.arms import solver_episodes
from graphllm.run.charges import Charge, charge
from graphllm.run.cost_limit import later_usages
from graphllm.run.experiment import Experiment
from graphllm.run.runner import Runner
from graphllm.search.planning import SearchPlan

# A preview counts the test's prompts for so many of the candidates with the longest ones.
_LONGEST_CANDIDATES = 3


def print_plan(plan: SearchPlan) -> None:
    screening = plan.screening
    print(
        f"\nThe search has {len(screening.admitted):,} candidates and {len(plan.instances):,} "
        "validation instances."
    )
    for why, count in screening.dropped.most_common():
        print(f"Dropped {count:,}: {why}.")
    rows = [
        {
            "round": number,
            "candidates": one.candidates,
            "new instances each": one.instances,
            "requests": one.requests,
        }
        for number, one in enumerate(plan.rounds, start=1)
    ]
    if rows:
        print(f"\n{table(rows)}")


def most_charges(experiment: Experiment, plan: SearchPlan, runner: Runner) -> Iterator[Charge]:
    """The search and its winner's test, if the longest prompts always win and none is cached."""
    backend, tests = runner.backend, []
    admitted = sorted(plan.screening.admitted, key=lambda one: -one.most_tokens)
    for one in admitted[:_LONGEST_CANDIDATES]:
        runner.replay(episodes := solver_episodes(experiment, WINNER, one.solver, backend))
        tests.append([runner.prompt_tokens(episode.calls[0]) for episode in episodes])
    lengths = max(tests, key=sum)
    for each in plan.rounds:
        lengths += [one.most_tokens for one in admitted[: each.candidates]] * each.instances

    players = [episode.player for episode in episodes]
    generates = any(player.decoding == "generate" for player in players)
    num_later = max(player.most_requests or 1 for player in players) - 1
    for tokens in lengths:
        usage = Usage(tokens, backend.settings.max_new_tokens if generates else 0)
        yield charge(backend, usage, is_certain=True)
        yield from (
            charge(backend, one, is_certain=False) for one in later_usages(usage, num_later)
        )
