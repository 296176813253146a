"""Dropping the candidates that are not worth a request. Nothing is sent."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from graphllm.core.errors import UserError
from graphllm.hashing import digest
from graphllm.llm.base import Backend, Request
from graphllm.methods.prompting import EncoderSolver, decoding_for
from graphllm.run.arms import tasks_for
from graphllm.run.experiment import Experiment
from graphllm.search.space import Candidate, Candidates
from graphllm.tasks.instance import Instance

# Prompts are counted for about this many pairs of a candidate and an instance. Where that is not
# all pairs, each candidate gets the first few instances and those with the longest prompts.
_COUNTED_PROMPTS = 2_000
_FEWEST_FIRST = 3
_LONGEST = 2

_REPEATS = "its prompts are those of another candidate"


@dataclass(frozen=True)
class Admitted:
    """A candidate that takes part, with its mean and its largest number of prompt tokens."""

    candidate: Candidate
    solver: EncoderSolver
    tokens: float
    most_tokens: int


class Screening:
    """Made from all candidates.

    Attributes:
        admitted: those that are left, in the order of the space.
        dropped: how many went, for each reason.
    """

    def __init__(
        self,
        experiment: Experiment,
        backend: Backend,
        candidates: Candidates,
        instances: Sequence[Instance],
        limit: int | None,
    ) -> None:
        self._experiment, self._instances, self._limit = experiment, instances, limit
        self._backend = backend
        self._whole = experiment.workload.with_instances(instances)
        every = list(candidates)
        self._first = instances[: max(_FEWEST_FIRST, _COUNTED_PROMPTS // len(every))]
        self._longest: dict[tuple[str, ...], list[Instance]] = {}
        self._alike: dict[str, list[Admitted]] = defaultdict(list)
        self._fingerprints: dict[str, str] = {}
        self._shortest_too_long: int | None = None
        self.admitted: list[Admitted] = []
        self.dropped: Counter[str] = Counter()
        # A mistake in llm.decoding is not a candidate's.
        tasks = experiment.workload.tasks.items()
        self._decoding = {name: decoding_for(name, task, backend) for name, task in tasks}
        for candidate in every:
            try:
                self.admitted.append(self._admit(candidate, candidates.solver(candidate, backend)))
            except UserError as error:
                self.dropped[str(error).partition(";")[0].rstrip(".")] += 1
        if not self.admitted:
            raise self._refusal()

    def requests(self, solver: EncoderSolver, instances: Sequence[Instance]) -> dict[str, Request]:
        """By the instance's id."""
        workload = self._experiment.workload.with_instances(instances)
        found: dict[str, Request] = {}
        for instance in instances:
            solver.refuse_too_long(instance, self._backend)
        for task in tasks_for(solver, workload):
            ids = [one.id for one in solver.instances(workload, task)]
            found |= zip(ids, solver.requests(workload, task, self._decoding[task]), strict=True)
        return found

    def _admit(self, candidate: Candidate, solver: EncoderSolver) -> Admitted:
        """Raises a `UserError` whose cause is the reason to drop it."""
        for task, instances in self._whole.instances.items():
            if len(solver.instances(self._whole, task)) < len(instances):
                raise UserError("its layout is a format that the task asks for")
        first = list(self.requests(solver, self._first).values())
        hops = candidate.levels["hops"].value
        for name, asked in self._experiment.workload.tasks.items():
            if hops is not None and hops < asked.hops_needed:
                raise UserError(f"hops={hops} can hide what the answer to {name} depends on")
        longest = self.requests(solver, self._with_longest_prompts(candidate, solver))
        counted, backend = [*first, *longest.values()], self._backend
        tokens = [backend.count_tokens(request) for request in counted]
        most = max(tokens)
        if self._limit is not None and most > self._limit:
            self._shortest_too_long = min(most, self._shortest_too_long or most)
            raise UserError(f"a prompt passes search.max_prompt_tokens={self._limit}")
        if not backend.fits(counted[tokens.index(most)], most):
            raise UserError("a prompt does not fit the model's context")

        entry = Admitted(candidate, solver, fmean(tokens[: len(first)]), most)
        alike = self._alike[digest(list(map(str, first)))]
        if any(self._fingerprint(other) == self._fingerprint(entry) for other in alike):
            raise UserError(_REPEATS)
        alike.append(entry)
        return entry

    def _with_longest_prompts(self, candidate: Candidate, solver: EncoderSolver) -> list[Instance]:
        """Found once for each layout and number of hops, which decide how a prompt grows."""
        key = candidate.levels["layout"].name, candidate.levels["hops"].name
        if key not in self._longest:
            others = self._instances[len(self._first) :]
            requests = self.requests(solver, others)
            by_length = sorted(others, key=lambda one: -len(str(requests[one.id])))
            self._longest[key] = by_length[:_LONGEST]
        return self._longest[key]

    def _fingerprint(self, entry: Admitted) -> str:
        """Of all its prompts, for where the first few are another candidate's."""
        name = entry.candidate.name
        if name not in self._fingerprints:
            requests = self.requests(entry.solver, self._instances)
            self._fingerprints[name] = digest(list(map(str, requests.values())))
        return self._fingerprints[name]

    def _refusal(self) -> UserError:
        reasons = "; ".join(f"{count:,}: {why}" for why, count in self.dropped.most_common(3))
        fix = "add other values to search.space, or use smaller graphs"
        if self._shortest_too_long:
            fix = f"raise search.max_prompt_tokens to {self._shortest_too_long} or more"
        return UserError(f"No candidate of the space is left ({reasons}); {fix}.")
