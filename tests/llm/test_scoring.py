import random

import pytest
import torch
from transformers import BloomConfig, GPT2Config, LlamaConfig, MistralConfig, Qwen3Config

from graphllm.llm.generation import generate, keep_only_stop_tokens
from graphllm.llm.prefix import batches_by_tokens
from graphllm.llm.scoring import score_options
from graphllm.llm.settings import LLMSettings
from tests.support.models import tiny_network

ARCHITECTURES = {
    "llama": (LlamaConfig, {}),
    "eager attention": (LlamaConfig, {"attn_implementation": "eager"}),
    "qwen3": (Qwen3Config, {"head_dim": 8}),
    "learned positions": (GPT2Config, {}),
    "window wider than the prompt": (MistralConfig, {"sliding_window": 500}),
    "window narrower than the prompt": (MistralConfig, {"sliding_window": 8}),
    "alibi": (BloomConfig, {}),
}
OPTIONS = [[5], [6, 7, 8], [6, 7, 9], [6, 10], [11, 7, 8, 12]]


@pytest.fixture(params=ARCHITECTURES)
def model(request, device):
    config_class, settings = ARCHITECTURES[request.param]
    return tiny_network(config_class, **settings).to(device)


def make_prompts(shared, lengths=(1, 9, 4, 17, 9)):
    rng = random.Random(0)
    prefix = rng.choices(range(2, 500), k=shared)
    return [prefix + rng.choices(range(2, 500), k=length) for length in lengths]


@torch.inference_mode()
def plain_score(model, prompt, option):
    log_probs = (
        model(torch.tensor([prompt + option], device=model.device)).logits[0].log_softmax(-1)
    )
    return sum(log_probs[len(prompt) - 1 + i, token].item() for i, token in enumerate(option))


@pytest.mark.parametrize(("shared", "budget"), [(20, 10_000), (20, 90), (0, 10_000), (20, 1)])
def test_scores_equal_plain_transformers(model, shared, budget):
    prompts = make_prompts(shared)
    options = [OPTIONS, OPTIONS, [[3], [4]], OPTIONS[::-1], OPTIONS]
    found = dict(score_options(model, prompts, options, budget))
    for index, prompt in enumerate(prompts):
        expected = [plain_score(model, prompt, option) for option in options[index]]
        assert found[index] == pytest.approx(expected, abs=1e-4)


def test_a_long_prompt_does_not_rescale_a_short_ones_positions():
    factors = {"short_factor": [1.0] * 4, "long_factor": [8.0] * 4, "factor": 2.0}
    rope = {"rope_type": "longrope", "rope_theta": 1e4, "original_max_position_embeddings": 32}
    model, prompts = tiny_network(rope_parameters=rope | factors), make_prompts(5, [4, 50])
    found = dict(score_options(model, prompts, [OPTIONS] * 2, 1000))
    assert found[0] == pytest.approx([plain_score(model, prompts[0], o) for o in OPTIONS], abs=1e-4)
    assert written(model, prompts)[0] == plain_greedy(model, prompts[0])


def test_equal_prompts_and_a_single_one():
    model, [prompt] = tiny_network(), make_prompts(0, [12])
    expected = pytest.approx([plain_score(model, prompt, option) for option in OPTIONS], abs=1e-4)
    for copies in (1, 2):
        found = score_options(model, [prompt] * copies, [OPTIONS] * copies, 1000)
        assert [scores for _, scores in found] == [expected] * copies


def test_the_prefix_and_each_prompt_run_once():
    model, seen = tiny_network(), []
    model.get_input_embeddings().register_forward_hook(lambda _, x, y: seen.append(x[0].numel()))
    list(score_options(model, make_prompts(100, [10] * 6), [OPTIONS] * 6, 250))
    beginnings_of_options = 5
    assert seen == [100, *[2 * (10 + beginnings_of_options)] * 3]


def test_batches_keep_to_the_budget():
    assert list(batches_by_tokens([10, 50, 200, 20, 50, 10], 100)) == [[2], [1, 4], [3, 0, 5]]


def written(model, prompts, budget=10_000, seeds=None, **sampling):
    keep_only_stop_tokens(model, 1)
    settings = LLMSettings(model="tiny", max_new_tokens=8, **sampling)
    results = sorted(generate(model, prompts, seeds or range(len(prompts)), settings, budget))
    return [tokens for _, tokens, _ in results]


@torch.inference_mode()
def plain_greedy(model, prompt):
    tokens = list(prompt)
    while len(tokens) < len(prompt) + 8 and tokens[-1] != 1:
        tokens.append(
            int(model(torch.tensor([tokens], device=model.device)).logits[0, -1].argmax())
        )
    return tokens[len(prompt) :]


@pytest.mark.parametrize("shared", [0, 20])
def test_a_batch_writes_what_single_prompts_do(model, shared):
    # A model's own generation config must not turn greedy decoding into something else.
    model.generation_config.update(do_sample=True, temperature=5.0, repetition_penalty=0.2)
    prompts = make_prompts(shared)
    assert written(model, prompts) == [plain_greedy(model, prompt) for prompt in prompts]


def test_generation_ends_at_a_stop_token():
    model, prompts = tiny_network(), make_prompts(5, [3, 6])
    first, second = (plain_greedy(model, prompt) for prompt in prompts)
    keep_only_stop_tokens(model, first[2])
    results = generate(model, prompts, [0, 0], LLMSettings(model="tiny", max_new_tokens=8), 1000)
    assert sorted(results) == [(0, first[:3], True), (1, second, False)]


def test_samples_depend_on_the_seed_and_not_on_the_batch(device):
    model, prompts = tiny_network().to(device), make_prompts(20)
    together = written(model, prompts, temperature=1.0)
    assert together == written(model, prompts, budget=1, temperature=1.0)
    assert together != written(model, prompts, seeds=range(10, 15), temperature=1.0)
    greedy = written(model, prompts)
    assert written(model, prompts, temperature=1.0, top_k=1) == greedy != together
    assert written(model, prompts, temperature=1.0, top_p=1e-6) == greedy


def test_samples_follow_the_models_distribution():
    model, [prompt] = tiny_network(), make_prompts(0, [3])
    expected = (model(torch.tensor([prompt])).logits[0, -1].detach() / 0.5).softmax(-1)
    firsts = [tokens[0] for tokens in written(model, [prompt] * 1000, temperature=0.5)]
    found = torch.tensor(firsts).bincount(minlength=500) / 1000
    assert expected.max() > 0.15
    assert (found - expected).abs().max() < 0.05
