import pytest

from graphllm.llm.scoring import score_options
from tests.support.decoding import (
    OPTIONS,
    count_tokens_run,
    distinct_prefixes,
    make_prompts,
    plain_greedy,
    plain_score,
    written,
)
from tests.support.models import ARCHITECTURES, network_of, tiny_network


@pytest.mark.parametrize(("shared", "budget"), [(0, 10_000), (20, 30)])
@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_scores_equal_plain_transformers(device, architecture, shared, budget):
    model, prompts = network_of(architecture).to(device), make_prompts(shared)
    options = [OPTIONS, OPTIONS, [[3], [4]], OPTIONS[::-1], OPTIONS]
    found = dict(score_options(model, prompts, options, budget))
    for index, prompt in enumerate(prompts):
        expected = [plain_score(model, prompt, option) for option in options[index]]
        assert found[index] == pytest.approx(expected, abs=1e-4)


def test_a_long_prompt_does_not_rescale_a_short_ones_positions():
    factors = {"short_factor": [1.0] * 4, "long_factor": [8.0] * 4, "factor": 2.0}
    rope = {"rope_type": "longrope", "rope_theta": 1e4, "original_max_position_embeddings": 32}
    model, prompts = tiny_network(rope_parameters=rope | factors), make_prompts(5, [50, 4])
    found = dict(score_options(model, prompts, [OPTIONS] * 2, 1000))
    for index, prompt in enumerate(prompts):
        expected = [plain_score(model, prompt, option) for option in OPTIONS]
        assert found[index] == pytest.approx(expected, abs=1e-4)
    assert written(model, prompts) == [plain_greedy(model, prompt) for prompt in prompts]


def test_equal_prompts_and_one_that_begins_another():
    model, [prompt] = tiny_network(), make_prompts(0, [12])
    prompts = [prompt, prompt, prompt[:5], [*prompt, 6]]
    found = dict(score_options(model, prompts, [OPTIONS] * 4, 1000))
    for index, prompt in enumerate(prompts):
        expected = [plain_score(model, prompt, option) for option in OPTIONS]
        assert found[index] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("budget", [40, 10_000])
def test_each_distinct_prefix_runs_once_with_no_padding(budget):
    model, arms = tiny_network(), [make_prompts(100, [3, 30, 11], seed) for seed in range(2)]
    prompts = [prompt for pair in zip(*arms, strict=True) for prompt in pair]
    sizes = count_tokens_run(model)
    list(score_options(model, prompts, [OPTIONS] * 6, budget))
    probe, beginnings_of_options = 1, 5
    assert sum(sizes) == probe + distinct_prefixes(prompts) + 6 * beginnings_of_options
    assert (len(sizes) > 2) == (budget == 40)
