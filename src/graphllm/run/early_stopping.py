"""`stop_early=true`: which episodes are asked, block by block."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from graphllm.analysis.looks import BLOCKS
from graphllm.analysis.sections import Section
from graphllm.analysis.verdicts import Verdict
from graphllm.hashing import digest
from graphllm.run.episode import Episode
from graphllm.tasks.instance import Instance
from graphllm.tasks.workload import Workload


class Blocks:
    """Every start goes through the blocks from the first, so a resumed run stops alike.

    Args:
        base_arm: gives the name in a table of the arm that an episode names.
    """

    def __init__(self, workload: Workload, base_arm: Callable[[str], str]) -> None:
        self._base_arm = base_arm
        self._block = {id_: n for own in workload.instances.values() for id_, n in _blocks(own)}
        self._reached: dict[tuple[str, str], int] = defaultdict(int)

    def restart(self) -> None:
        self._reached.clear()

    def reached(self, episodes: Iterable[Episode]) -> list[Episode]:
        return [
            one
            for one in episodes
            if self._block[one.instance.id]
            <= self._reached[one.instance.task, self._base_arm(one.player.arm)]
        ]

    def advance(self, sections: Sequence[Section]) -> bool:
        """Give a further block to each arm that is undecided. False if there is none."""
        before = dict(self._reached)
        for section in sections:
            asking = {arm for arm, frame in section.frames.items() if frame["asks_model"].any()}
            every = [one for one in section.comparisons if one["metric"] == section.metric]
            # A baseline costs nothing, so it keeps a model at work only where nothing else does.
            compared = [one for one in every if one["arm"] in asking] or every
            reached = {arm: self._reached[section.task, arm] for arm in section.frames}
            going = [one["arm"] for one in compared if one["verdict"] == Verdict.UNCLEAR]
            for arm in going if compared else reached:
                reached[arm] = min(reached[arm] + 1, BLOCKS - 1)
            for arm, own in reached.items():
                follows = arm not in {one["arm"] for one in compared}
                self._reached[section.task, arm] = max(reached.values()) if follows else own
        return any(own > before.get(key, 0) for key, own in self._reached.items())


def _blocks(instances: Sequence[Instance]) -> Iterable[tuple[str, int]]:
    """Whole clusters in random order, with every family and size spread over the blocks."""
    clusters = defaultdict(list)
    for instance in instances:
        clusters[instance.cluster].append(instance)
    shuffled = [clusters[key] for key in sorted(clusters, key=lambda key: digest("block", key))]
    strata = defaultdict(list)
    for own in shuffled:
        strata[own[0].family, own[0].size].append(own)
    places = [
        ((n + 0.5) / len(group), own) for group in strata.values() for n, own in enumerate(group)
    ]
    before = 0
    for _, own in sorted(places, key=lambda pair: pair[0]):
        yield from ((one.id, before * BLOCKS // len(instances)) for one in own)
        before += len(own)
