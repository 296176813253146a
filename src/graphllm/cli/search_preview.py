"""What a preview adds for a search: its rounds, and the most that it can cost."""

from collections.abc import Iterator

from graphllm.cli.hydra_support.sweep_total import Charge
from graphllm.config.search import WINNER
from graphllm.report.tables import table
from graphllm.run.job import Job
from graphllm.run.plan import Plan
from graphllm.search.planning import SearchPlan

# A preview counts the test's prompts for so many of the candidates with the longest ones.
_LONGEST_CANDIDATES = 3


def print_plan(plan: SearchPlan) -> None:
    screening = plan.screening
    print(
        f"\nThe search has {len(screening.entrants):,} candidates and {len(plan.instances):,} "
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


def most_charges(job: Job, plan: SearchPlan) -> Iterator[Charge]:
    """The search and its winner's test, if the longest prompts always win and none is cached."""
    entrants = sorted(plan.screening.entrants, key=lambda one: -one.most_tokens)
    tests = [job.plans(WINNER, one.prompter) for one in entrants[:_LONGEST_CANDIDATES]]
    test = max(tests, key=lambda own: sum(q.prompt_tokens for one in own for q in one.queries))
    lengths = [query.prompt_tokens for one in test for query in one.queries]
    for one in plan.rounds:
        lengths += [entrant.most_tokens for entrant in entrants[: one.candidates]] * one.instances

    llm = job.settings.llm
    written = llm.max_new_tokens if any(one.decoding == "generate" for one in test) else 0
    added = max(map(_added_by_clarifying, test))
    for tokens in lengths:
        yield Charge(tokens, written, llm.cost(tokens, 0), llm.cost(tokens, written))
        if added:
            yield Charge(tokens + added, written, llm.cost(0, 0), llm.cost(tokens + added, written))


def _added_by_clarifying(plan: Plan) -> int:
    """How many more tokens a second request has than its first, or 0 if there can be none."""
    query = plan.queries[0]
    longest = plan.longest_follow_up(query)
    return longest - query.prompt_tokens if longest else 0
