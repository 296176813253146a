"""Drafted tokens and the cache that is kept between turns save work, and change no reply."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graphllm.llm import drafts
from graphllm.llm.drafts import Copier, Drafter
from graphllm.llm.packed.slots import SlotAllocator
from tests.support.decoding import count_tokens_run, make_prompts, plain_greedy, written
from tests.support.models import ARCHITECTURES, UNPACKED, network_of, tiny_network

LONG = {"max_new_tokens": 40, "stops": ()}


def repeating(model):
    """With four tokens left to choose from, some drafts are right and some are wrong."""
    model.get_output_embeddings().register_forward_hook(lambda _, x, y: y[..., :4])
    return model


@pytest.mark.parametrize("temperature", [0, 0.3])
@pytest.mark.parametrize("architecture", sorted(set(ARCHITECTURES) - UNPACKED))
def test_drafts_change_no_reply(device, monkeypatch, architecture, temperature):
    model, prompts = repeating(network_of(architecture)).to(device), make_prompts(5)
    sizes = count_tokens_run(model)
    found = written(model, prompts, 150, temperature=temperature, **LONG)
    steps = len(sizes)
    monkeypatch.setattr(Drafter, "suits", lambda *_: False)
    assert found == written(model, prompts, 150, temperature=temperature, **LONG)
    assert steps < len(sizes) - steps


@pytest.mark.parametrize("stops", [(), (3,)])
def test_drafts_of_one_length_as_on_a_gpu(device, monkeypatch, stops):
    monkeypatch.setattr(drafts, "_LEAST_REPLAYED_GAIN", 0)
    monkeypatch.setattr("graphllm.llm.generation.Drafter", lambda _: Drafter(is_replayed=True))
    model, prompts = repeating(tiny_network()), make_prompts(5)
    wanted = [plain_greedy(model, prompt, 20, stops) for prompt in prompts]
    assert written(model.to(device), prompts, stops=stops, max_new_tokens=20) == wanted


def test_a_copier_follows_the_longest_match_and_repeats_a_short_period():
    assert Copier([1, 2, 3, 4, 9, 3, 8, 2, 3]).guess(3) == [4, 9, 3]
    assert Copier([7, 5, 6, 5, 6]).guess(5) == [5, 6, 5, 6, 5]


@pytest.mark.parametrize("is_replayed", [False, True])
def test_drafting_backs_off_and_comes_back(is_replayed):
    drafter, copier = Drafter(is_replayed), Copier([0])

    def after(tokens):
        for token in tokens:
            drafter.learn(copier, token)
        return drafter.lengths([copier] * 8)[0]

    assert after(np.random.default_rng(0).integers(50, size=500).tolist()) == 0
    assert after(list(range(9)) * 20) >= 3


def six_turns(model, budget, kept):
    prompts, replies = make_prompts(0, [60, 50, 70]), []
    for turn in range(6):
        replies += (own := written(model, prompts, budget, stops=(), late=list, kept=kept))
        prompts = [[*prompt, *reply, turn + 2] for prompt, reply in zip(prompts, own, strict=True)]
    return replies


@pytest.mark.parametrize("budget", [10_000, 200])
def test_later_turns_write_the_same(device, budget):
    model = tiny_network().to(device)
    assert six_turns(model, budget, []) == six_turns(model, budget, None)


def test_no_token_of_an_episode_runs_twice(monkeypatch):
    monkeypatch.setattr(Drafter, "suits", lambda *_: False)
    sizes = count_tokens_run(model := tiny_network())
    six_turns(model, 10_000, [])
    probes, prompts, later = 6, 180, 3 * (6 * 8 - 1 + 5)
    assert sum(sizes) == probes + prompts + later


def test_the_oldest_kept_sequence_goes_first():
    slots = SlotAllocator(9)
    for token in range(4):
        own = slots.place([token] * 3)
        slots.keep([token] * 3, own, 2)
        slots.release(own)
        slots.forget_last()
    assert [slots.num_new([token] * 4) for token in range(4)] == [4, 1, 1, 1]


@settings(max_examples=300)
@given(st.lists(st.lists(st.integers(0, 1), min_size=1, max_size=6), max_size=20))
def test_a_shared_slot_holds_the_right_prefix_and_none_is_lost(sequences):
    slots, content = SlotAllocator(10), {}
    for tokens in sequences:
        known = len(tokens) - slots.num_new(tokens)
        own = slots.place(tokens)
        prefixes = [tokens[: end + 1] for end in range(len(tokens))]
        assert [content[slot] for slot in own[:known]] == prefixes[:known]
        content.update(zip(own, prefixes, strict=True))
        slots.keep(tokens, own, len(tokens) // 2)
        slots.release(own)
    slots.forget_last()
    assert sorted(slots.take(slots.num_free)) == list(range(10))
