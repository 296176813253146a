"""`command=preview`: what an evaluation would send and cost. It needs no weights and no key."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean
from typing import Any

from graphllm.cli.heading import task_heading
from graphllm.cli.hydra_support.sweep_total import (
    Charge,
    describe_charges,
    save_for_sweep,
    total,
)
from graphllm.cli.search_preview import most_charges, print_plan
from graphllm.hashing import digest
from graphllm.methods.base import Asker
from graphllm.report.tables import table
from graphllm.run.job import Job
from graphllm.run.plan import Plan, Query
from graphllm.search.planning import plan_search
from graphllm.tasks.instance import Instance

_ANSWERS_SHOWN = 8


def run(job: Job) -> None:
    folder = job.folder
    plans: list[Plan] = []
    for name, definition in job.arms.items():
        if isinstance(method := job.checked_method(name, definition), Asker):
            plans += job.plans(name, method)
    search = plan_search(job) if job.settings.search else None
    job.claim_folder()

    first_task = next(iter(job.workload.tasks))
    for plan in plans:
        if plan.task == first_task:
            print(f"\n===== {plan.arm}, {plan.task} =====\n{plan.queries[0].request}")

    charges: dict[str, Charge] = {}
    summary: dict[str, Any] = {}
    for task, instances in job.workload.instances.items():
        if not instances:
            continue
        arms = {}
        for plan in (plan for plan in plans if plan.task == task):
            _, pending = plan.split_known_and_pending(job.known_reply, plan.queries)
            for query in pending:
                charges |= _charges(job, plan, query)
            arms[plan.arm] = _counts(plan, pending)
        summary[task] = {"answers": _answer_counts(instances), "arms": arms}
        print(f"\n{task_heading(job, task, job.settings.llm.label if plans else None)}")
        print(f"Answers: {_balance(summary[task]['answers'])}")
        if arms:
            rows = [{"arm": arm, **counts} for arm, counts in arms.items()]
            print(f"\n{table(rows)}")

    if search:
        print_plan(search)
        charges |= {f"{folder.path}, {n}": one for n, one in enumerate(most_charges(job, search))}

    folder.write_summary("preview", {"tasks": summary, "to_ask": total(charges.values())})
    if job.sweep_dir:
        save_for_sweep(job.sweep_dir, charges)
    if plans or search:
        window = job.backend.context_window
        context = f"{window:,} tokens" if window else "unknown; llm.context_window=N checks it"
        print(f"\nTokens are counted by {job.backend.token_counter}. Context: {context}.")
        print(f"To ask: {describe_charges(charges.values())}")
        if search:
            print("That is the most: the search and its test, if the longest prompts always win.")
        if job.settings.clarify:
            print("That counts a second request after every new reply; only unparsed ones get one.")
    print(f"Run folder: {folder.path}")


def _counts(plan: Plan, pending: list[Query]) -> dict[str, Any]:
    tokens = [query.prompt_tokens for query in plan.queries]
    too_long = sum(not query.fits for query in plan.queries)
    return {
        "decoding": plan.decoding,
        "prompts": len(tokens),
        "mean_tokens": round(fmean(tokens)),
        "most_tokens": max(tokens),
        "too_long": too_long,
        "cached": len(tokens) - too_long - sum(not query.clarifies for query in pending),
        "to_ask": len({query.key for query in pending}),
    }


def _charges(job: Job, plan: Plan, query: Query) -> dict[str, Charge]:
    """The query's charge, and that of a second request which may follow it."""
    llm, tokens = job.settings.llm, query.prompt_tokens
    written = llm.max_new_tokens if query.request.options is None else 0
    key = digest(job.backend.cache_scope, query.key)
    charges = {key: Charge(tokens, written, llm.cost(tokens, 0), llm.cost(tokens, written))}
    if longest := plan.longest_follow_up(query):
        costs = llm.cost(0, 0), llm.cost(longest, written)
        charges[f"{key}, clarified"] = Charge(longest, written, *costs)
    return charges


def _answer_counts(instances: Sequence[Instance]) -> dict[str, int]:
    golds = ("any" if instance.gold is None else instance.gold for instance in instances)
    names = (("Yes" if gold else "No") if isinstance(gold, bool) else str(gold) for gold in golds)
    return dict(Counter(names).most_common())


def _balance(counts: dict[str, int]) -> str:
    shares = [f"{answer} ({count / sum(counts.values()):.0%})" for answer, count in counts.items()]
    others = len(shares) - _ANSWERS_SHOWN
    return ", ".join(shares[:_ANSWERS_SHOWN]) + (f" and {others} more" if others > 0 else "")
