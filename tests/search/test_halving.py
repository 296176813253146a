import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphllm.analysis import paired
from graphllm.search.halving import halve, plan_rounds, smallest_budget
from graphllm.search.model import FactorModel, Scores
from tests.support.search_worlds import BUDGET, make_world
from tests.support.simulation import cluster_counts

TWELVE = np.array([(a, b) for a in range(4) for b in range(3)])


def search(right, budget, tokens=None, seed=0):
    def ask(wanted):
        return {(one, index): right[one, index] for one, own in wanted.items() for index in own}

    rounds = plan_rounds(*right.shape, budget)
    tokens = np.zeros(len(right)) if tokens is None else tokens
    return halve(TWELVE, tokens, right.shape[1], rounds, ask, seed)


@given(st.integers(2, 3000), st.integers(1, 500), st.integers(0, 50_000))
def test_rounds_keep_to_the_budget_and_the_instances(candidates, instances, extra):
    budget = smallest_budget(candidates) + extra
    rounds = plan_rounds(candidates, instances, budget)
    assert rounds[0].candidates == candidates
    assert sum(one.requests for one in rounds) <= budget
    assert sum(one.instances for one in rounds) <= instances


def test_a_budget_for_the_whole_grid_buys_the_whole_grid():
    assert [(one.candidates, one.instances) for one in plan_rounds(12, 30, 1000)] == [(12, 30)]


def test_the_winner_is_near_the_best_at_a_twentieth_of_the_grid():
    losses = []
    for seed in range(40):  # one world's loss varies by 2 points
        world = make_world(seed)
        outcome = world.search(seed)
        assert len(outcome.scores.right) <= BUDGET
        losses.append(world.loss(outcome.ranking[0]))
    assert np.mean(losses) < 0.02


def test_of_equal_candidates_the_shortest_wins():
    right = np.tile(np.arange(60) % 3 == 0, (12, 1))
    assert search(right, 300, tokens=np.roll(np.arange(12), 7)).ranking[0] == 7


def test_equal_candidates_rarely_end_in_a_verdict():
    """benchmarks/search.py does the same through `evaluate`, which is too slow for here."""
    clear = 0
    for seed in range(200):
        rng = np.random.default_rng(seed)
        right = rng.random((13, 100)) < rng.beta(2, 2, 100)
        winner = search(right[:12, :40], 100, seed=seed).ranking[0]
        counts = cluster_counts(right[[winner, 12], 40:, None])
        clear += paired.paired_difference(*counts, paired.accuracy).p_value < paired.ALPHA
    assert clear <= 10


@pytest.mark.parametrize("instances", [8, 40], ids=["more candidates", "more instances"])
def test_on_a_full_grid_an_effect_is_a_difference_of_means(instances):
    right = np.random.default_rng(0).random((12, instances)) < 0.2 + 0.15 * TWELVE[:, :1]
    cells = np.indices(right.shape).reshape(2, -1)
    model = FactorModel(TWELVE, Scores(*cells, right.ravel().astype(float)))
    for column, effects in zip(TWELVE.T, model.level_effects(np.arange(instances)), strict=True):
        for level, (effect, _) in effects.items():
            assert effect == pytest.approx(right[column == level].mean() - right.mean(), abs=1e-3)


def test_intervals_widen_where_instances_are_copies_of_each_other():
    right = np.repeat(np.random.default_rng(0).random((12, 10)) < 0.5, 9, axis=1)
    cells = np.indices(right.shape).reshape(2, -1)
    model = FactorModel(TWELVE, Scores(*cells, right.ravel().astype(float)))
    apart, together = (model.level_effects(np.arange(90) // size)[0][0][1] for size in (1, 9))
    assert together > 1.2 * apart
