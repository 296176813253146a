"""What cost and size do to the choice between a task's arms, in words."""

from collections.abc import Iterator

from graphllm.analysis.sections import Section
from graphllm.report.sentences.closing import Namer, listed
from graphllm.report.tables import percent


def trade_off_sentences(section: Section, name: Namer = str) -> Iterator[str]:
    costs = section.costs
    unbeaten = [label for label, own in costs.items() if own["unbeaten"]]
    # A model that is a function counts no tokens, so there is nothing to trade off.
    if len(costs) > 1 and unbeaten and any(own["tokens"] for own in costs.values()):
        has_prices = all(own["cost"] is not None for own in costs.values())

        def figures(label: str) -> str:
            own = costs[label]
            cost = f"${own['cost']:.6f}" if has_prices else f"{own['tokens']:,.0f} tokens"
            return f"{name(label)} ({percent(own['solved'])}% at {cost} an instance)"

        unbeaten.sort(key=lambda label: -costs[label]["solved"])
        best = listed([*map(figures, unbeaten)])
        yield f"On these figures, no arm solves as many for less than {best}."
    for one in section.crossovers:
        leader, other = name(one["arm"]), name(one["overtakes"])
        yield f"From {one['size']:,} nodes on, {leader} overtakes {other}."
