import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from transformers import BloomConfig, TopKLogitsWarper, TopPLogitsWarper

from graphllm.llm.packed.architecture import cache_shape
from graphllm.llm.padded import batches_by_tokens
from graphllm.llm.sampling import next_tokens
from graphllm.llm.scoring import score_options
from graphllm.llm.settings import LLMSettings
from tests.support.decoding import (
    count_tokens_run,
    distinct_prefixes,
    make_prompts,
    plain_greedy,
    stream,
    written,
)
from tests.support.models import ARCHITECTURES, UNPACKED, network_of, tiny_network

# One token in ten ends a reply, so that replies differ widely in length.
STOPS = range(1, 500, 10)


@pytest.fixture
def no_drafts(monkeypatch):
    monkeypatch.setattr("graphllm.llm.drafts.Drafter.suits", lambda *_: False)


@pytest.mark.parametrize(("shared", "budget"), [(0, 10_000), (20, 70)])
@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_a_batch_writes_what_single_prompts_do(device, architecture, shared, budget):
    model = network_of(architecture).to(device)
    # A model's own generation config must not turn greedy decoding into something else.
    model.generation_config.update(do_sample=True, temperature=5.0, repetition_penalty=0.2)
    prompts = make_prompts(shared)
    found = written(model, prompts, budget)
    assert found == [plain_greedy(network_of(architecture), prompt) for prompt in prompts]


def test_which_architectures_are_packed():
    shapes = {name: cache_shape(network_of(name)) for name in ARCHITECTURES}
    assert {name for name, shape in shapes.items() if shape.longest < 100} == UNPACKED


def test_generation_ends_at_a_stop_token():
    model, prompts = tiny_network(), make_prompts(5, [3, 6])
    first, second = (plain_greedy(model, prompt) for prompt in prompts)
    results = stream(model, prompts, stops=[first[2]])
    assert list(results) == [(0, first[:3], True), (1, second, False)]


@pytest.mark.usefixtures("no_drafts")
def test_no_compute_goes_to_padding_a_shared_prefix_or_a_finished_reply():
    model, prompts = tiny_network(), make_prompts(30, range(1, 21)) + make_prompts(9, [4, 5], 1)
    sizes = count_tokens_run(model)
    lengths = [len(reply) for reply in written(model, prompts, stops=STOPS, max_new_tokens=40)]
    assert max(lengths) > 5 * min(lengths)
    probe = 1
    assert sum(sizes) == probe + distinct_prefixes(prompts) + sum(lengths) - len(prompts)


@pytest.mark.usefixtures("no_drafts")
def test_a_waiting_prompt_takes_the_place_of_a_finished_one(monkeypatch):
    monkeypatch.setattr("graphllm.llm.generation._MOST_ROWS", 3)
    model, prompts = tiny_network(), [[token] for token in range(2, 22)]
    sizes, ends = count_tokens_run(model), []
    for _, tokens, _ in stream(model, prompts, stops=STOPS, max_new_tokens=30):
        ends.append((len(sizes), len(tokens)))
    last_start = max(step - length for step, length in ends)
    assert len({length for _, length in ends}) > 5
    assert set(sizes[1 : last_start + 1]) == {3}


def arriving(*steps):
    """Late prompts, one list after each step."""
    steps = iter(steps)
    return lambda: next(steps, [])


@pytest.mark.parametrize(("temperature", "budget"), [(0, 10_000), (1, 110)])
def test_late_prompts_write_what_they_would_have_at_first(device, temperature, budget):
    model, prompts = tiny_network().to(device), make_prompts(6, [1, *range(10, 100, 9)])
    rows = [(index, prompt, index) for index, prompt in enumerate(prompts)]
    late = arriving([], rows[1:-2], [], rows[-2:])
    found = written(model, prompts[:1], budget, late=late, temperature=temperature)
    assert found == written(model, prompts, temperature=temperature)


def test_late_prompts_go_in_their_order_ahead_of_those_that_wait(monkeypatch):
    monkeypatch.setattr("graphllm.llm.generation._MOST_ROWS", 1)
    late = arriving([(3, [9], 0)], [(4, [8], 0)])
    replies = stream(tiny_network(), [[2], [3], [4]], stops=(), late=late)
    assert [index for index, _, _ in replies] == [0, 3, 4, 1, 2]


def test_a_late_prompt_that_the_cache_cannot_hold_is_left_out():
    late = arriving([(1, [5] * 33, 0), (2, [6] * 32, 0)])
    assert [index for index, _, _ in stream(tiny_network(), [[2]], 40, late=late)] == [0, 2]


@pytest.mark.parametrize("temperature", [0, 1])
def test_rows_that_a_full_cache_sends_back_write_the_same(monkeypatch, device, temperature):
    monkeypatch.setattr("graphllm.llm.generation._ROOM_TO_GROW", 1)
    model, prompts = tiny_network().to(device), make_prompts(6)
    sampling = {"temperature": temperature, "max_new_tokens": 20}
    assert written(model, prompts, 60, **sampling) == written(model, prompts, **sampling)


@settings(max_examples=40)
@given(
    st.lists(st.lists(st.integers(2, 4), min_size=1, max_size=8), min_size=1, max_size=8),
    st.integers(1, 60),
    st.integers(0, 3),
)
def test_any_overlapping_prompts_in_any_cache(prompts, budget, room):
    model = tiny_network()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("graphllm.llm.generation._ROOM_TO_GROW", room)
        found = written(model, prompts, budget, stops=STOPS)
    assert found == [plain_greedy(model, prompt, stops=STOPS) for prompt in prompts]


def test_samples_depend_on_the_seed_and_not_on_the_batch(device):
    model, prompts = tiny_network().to(device), make_prompts(20)
    together = written(model, prompts, temperature=1.0)
    assert together == written(model, prompts, budget=1, temperature=1.0)
    assert together != written(model, prompts, seeds=range(10, 15), temperature=1.0)
    greedy = written(model, prompts)
    assert written(model, prompts, temperature=1.0, top_k=1) == greedy != together
    assert written(model, prompts, temperature=1.0, top_p=1e-6) == greedy


def test_padded_samples_do_not_depend_on_the_batch(device):
    model, prompts = tiny_network(BloomConfig).to(device), make_prompts(4)
    together = written(model, prompts, temperature=5.0)
    assert together == written(model, prompts, 1, temperature=5.0) != written(model, prompts)


def test_samples_follow_the_models_distribution():
    model, [prompt] = tiny_network(), make_prompts(0, [3])
    expected = (model(torch.tensor([prompt])).logits[0, -1].detach() / 0.5).softmax(-1)
    replies = written(model, [prompt] * 1000, temperature=0.5, max_new_tokens=1)
    found = torch.tensor(replies).flatten().bincount(minlength=500) / 1000
    assert expected.max() > 0.15
    assert (found - expected).abs().max() < 0.05


def test_top_k_and_top_p_choose_as_transformers_filters_do():
    logits = torch.randn(200, 50, generator=torch.Generator().manual_seed(0))
    filtered = TopPLogitsWarper(0.7)(None, TopKLogitsWarper(10)(None, logits / 0.6))

    def choose(scores, **sampling):
        generators = [torch.Generator().manual_seed(row) for row in range(200)]
        return next_tokens(scores, generators, LLMSettings(model="tiny", **sampling)).tolist()

    found = choose(logits, temperature=0.6, top_k=10, top_p=0.7)
    assert found == choose(filtered, temperature=1) != choose(logits, temperature=0.6)


def test_padded_batches_keep_to_the_budget():
    assert list(batches_by_tokens([10, 50, 200, 20, 50, 10], 100)) == [[2], [1, 4], [3, 0, 5]]


@pytest.mark.parametrize("architecture", ["llama", "alibi"])
def test_cudnn_attention_is_left_out(architecture):
    model, allowed = network_of(architecture), []
    cache_shape_probes = 2 * (architecture not in UNPACKED)
    model.lm_head.register_forward_hook(
        lambda *_: allowed.append(torch.backends.cuda.cudnn_sdp_enabled())
    )
    written(model, make_prompts(3))
    list(score_options(model, make_prompts(3), [[[4], [5]]] * 5, 100))
    assert sum(allowed) == cache_shape_probes < len(allowed)
