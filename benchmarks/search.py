"""How near the search's winner comes to the best encoding, in worlds where that is known.

python benchmarks/search.py [--worlds 200]
python benchmarks/search.py --equal 200     # whole searches, among candidates that are all equal
"""

import argparse
import sys
import time
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from graphllm import evaluate
from graphllm.hashing import seeded
from graphllm.search.halving import Outcome, plan_rounds
from tests.support.search_worlds import BUDGET, INSTANCES, LEVELS, World, make_world

CASES = {
    "levels 0.3, encodings 0.15": {},
    "encodings 0.5": {"level_spread": 0, "own_spread": 0.5},
    "five encodings gain 1": {"level_spread": 0, "own_spread": 0, "standouts": 5},
}


def even_split(world: World, rng: np.random.Generator) -> int:
    scores = world.right[:, : BUDGET // len(LEVELS)].sum(1)
    return int(np.lexsort((rng.random(len(scores)), -scores))[0])


def plain_halving(world: World, rng: np.random.Generator) -> int:
    """The search's rounds, ranked by each candidate's own score on shared instances."""
    alive, used = np.arange(len(LEVELS)), 0
    for one in plan_rounds(len(LEVELS), INSTANCES, BUDGET):
        alive, used = alive[: one.candidates], used + one.instances
        alive = alive[np.lexsort((rng.random(len(alive)), -world.right[alive, :used].sum(1)))]
    return int(alive[0])


def intervals_hold(world: World, outcome: Outcome) -> list[bool]:
    """For each level, whether its 95% interval holds its true effect."""
    found = outcome.model.level_effects(np.arange(INSTANCES))
    return [
        abs(world.accuracy[column == level].mean() - world.accuracy.mean() - effect) <= 1.96 * error
        for column, effects in zip(LEVELS.T, found, strict=True)
        for level, (effect, error) in effects.items()
    ]


def search_among_equals(count: int) -> None:
    """The model knows the answer, and gives it for a random half of all prompts."""
    space = {"layout": ["tuples", "incident", "json"], "order": ["given", "bfs"], "nodes": "own"}
    space |= {"annotations": [[]], "hops": [None], "prompt": "default"}
    verdicts: Counter[str] = Counter()
    for seed in range(count):

        def model(messages: list[dict[str, str]], seed: int = seed) -> str:
            return f"Answer: {8 * (seeded(seed, messages).random() < 0.5)}"

        settings = {"data.sizes": [8], "data.per_size": 40, "data.seed": seed, "seed": seed}
        settings |= {"search.space": space, "search.budget": 100, "wandb.mode": "disabled"}
        with TemporaryDirectory() as folder:
            found = evaluate(
                "search", data="synthetic", task="node_count", llm=model, run_dir=folder,
                settings=settings,
            ).search  # fmt: skip
        verdicts[found["comparison"]["verdict"]] += 1
    print(dict(verdicts))


def compare_methods(count: int) -> None:
    print(f"Mean loss in points, with its standard error, at {BUDGET:,} requests.\n")
    print("| effects | even split | plain halving | search | intervals hold | CPU seconds |")
    print("|---" * 6 + "|")
    for name, effects in CASES.items():
        losses, held, seconds = [], [], 0.0
        for seed in range(count):
            world, rng = make_world(seed, **effects), np.random.default_rng(seed)
            start = time.process_time()
            outcome = world.search(seed)
            seconds += time.process_time() - start
            assert len(outcome.scores.right) <= BUDGET
            winners = even_split(world, rng), plain_halving(world, rng), outcome.ranking[0]
            losses.append([100 * world.loss(winner) for winner in winners])
            held += intervals_hold(world, outcome)
        cells = [f"{one.mean():.1f} ± {one.std() / count**0.5:.1f}" for one in np.array(losses).T]
        cells += [f"{np.mean(held):.0%}", f"{seconds / count:.2f}"]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description="Simulate searches over 420 encodings.")
    parser.add_argument("--worlds", type=int, default=200)
    parser.add_argument("--equal", type=int, help="run so many searches among equal candidates")
    arguments = parser.parse_args()
    if arguments.equal:
        search_among_equals(arguments.equal)
    else:
        compare_methods(arguments.worlds)


if __name__ == "__main__":
    main()
