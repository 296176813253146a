"""The papers' models on H100s, by their published shapes, and tiny ones of their architectures."""

import pytest
import torch
from transformers import (
    AutoModelForCausalLM,
    Gemma3TextConfig,
    LlamaConfig,
    MinistralConfig,
    Qwen3Config,
)

from graphllm import UserError
from graphllm.core.presets import load_preset
from graphllm.llm import checkpoint
from graphllm.llm.base import Request
from graphllm.llm.local import LocalModel
from graphllm.llm.packed.architecture import cache_shape
from graphllm.llm.placement import Placement, place, size_of
from graphllm.llm.settings import LLMSettings
from tests.support.decoding import make_prompts, plain_greedy, written
from tests.support.models import tiny_network

H100 = 81_559 * 2**20
KEYS = ["vocab_size", "hidden_size", "intermediate_size", "num_hidden_layers"]
KEYS += ["num_attention_heads", "num_key_value_heads", "head_dim", "max_position_embeddings"]
# The class, the values of `KEYS`, and the billions of parameters that its makers state.
MODELS = {
    "qwen3_8b": (Qwen3Config, [151_936, 4096, 12_288, 36, 32, 8, 128, 40_960], 8.2),
    "qwen3_32b": (Qwen3Config, [151_936, 5120, 25_600, 64, 64, 8, 128, 40_960], 32.8),
    "gemma3_12b": (Gemma3TextConfig, [262_208, 3840, 15_360, 48, 16, 8, 256, 131_072], 11.8),
    "ministral_8b": (MinistralConfig, [131_072, 4096, 12_288, 36, 32, 8, 128, 32_768], 8.0),
    "llama3_1_70b": (LlamaConfig, [128_256, 8192, 28_672, 80, 64, 8, 128, 131_072], 70.6),
}


def config_of(name):
    return MODELS[name][0](**dict(zip(KEYS, MODELS[name][1], strict=True)))


def placed(name, cards=8, **changes):
    settings, config = LLMSettings(**load_preset("llm", name) | changes), config_of(name)
    context = settings.context_window or config.max_position_embeddings
    return place(settings, size_of(config, "bfloat16"), context, [H100] * cards)


@pytest.mark.parametrize("name", MODELS)
def test_each_preset_fits(name):
    assert size_of(config_of(name), "bfloat16").weights / 2e9 == pytest.approx(
        MODELS[name][2], abs=0.05
    )
    assert placed(name) == Placement(4 if name == "llama3_1_70b" else 1)


@pytest.mark.parametrize("name", MODELS)
def test_a_tiny_model_of_its_architecture(device, name):
    torch.manual_seed(0)
    shape = dict(zip(KEYS, [504, 16, 32, 2, 4, 2, 8, 256], strict=True))
    window = {} if name.startswith(("llama", "qwen")) else {"sliding_window": 6}
    config = MODELS[name][0](**shape, **window, initializer_range=0.3)
    model, prompts = AutoModelForCausalLM.from_config(config).eval(), make_prompts(9)
    wanted = [plain_greedy(model, prompt) for prompt in prompts]
    assert written(model.to(device), prompts) == wanted


def test_the_70b_model_needs_four_cards_for_its_context():
    with pytest.raises(UserError, match=r"184 GB.*llm.gpus=4, or llm.context_window=38912\.$"):
        placed("llama3_1_70b", gpus=2)
    assert placed("llama3_1_70b", gpus=2, context_window=38_912) == Placement(2)
    assert placed("llama3_1_70b", gpus=8) == Placement(4, copies=2)
    with pytest.raises(UserError, match="this job has 1 GPUs"):
        placed("llama3_1_70b", cards=1)


def test_copies_need_vllm_and_spreading_does_not():
    assert placed("qwen3_8b", engine="vllm", gpus=3) == Placement(1, copies=3)
    with pytest.raises(UserError, match=r"add llm\.engine=vllm"):
        placed("qwen3_8b", gpus=3)
    with pytest.raises(UserError, match=r"needs 141 GB.*set llm\.gpus=2\.$"):
        placed("llama3_1_70b", engine=None, gpus=1)
    assert placed("llama3_1_70b", engine=None, gpus=3) == Placement(3)


def test_a_model_that_cannot_fit_is_refused_before_its_weights_are_fetched(tiny_model, monkeypatch):
    monkeypatch.setattr("graphllm.llm.local.card_sizes", lambda _: [30_000] * 8)
    monkeypatch.setattr(checkpoint.Checkpoint, "with_weights", lambda _: pytest.fail("fetched"))
    model = LocalModel(LLMSettings(model=str(tiny_model)), 0)
    with pytest.raises(UserError, match=r"set llm\.gpus="):
        list(model.answer([Request([{"role": "user", "content": "?"}])]))


def test_layers_on_two_devices_write_the_same(device):
    if device == "cpu":
        pytest.skip("needs a second device")
    from accelerate.hooks import AlignDevicesHook, add_hook_to_module

    model, prompts = tiny_network(), make_prompts(5)
    wanted = [plain_greedy(model, prompt) for prompt in prompts]
    add_hook_to_module(
        model.model.layers[1], AlignDevicesHook(device, io_same_device=True, place_submodules=True)
    )
    assert cache_shape(model).longest == 0
    assert written(model, prompts) == wanted


def test_the_engine_is_part_of_a_replys_key(tiny_model):
    request = Request([{"role": "user", "content": "?"}])
    own, vllm, spread = (
        LocalModel(LLMSettings(model=str(tiny_model), **changes), 0).key(request)
        for changes in ({}, {"engine": "vllm"}, {"gpus": 2})
    )
    assert own == spread != vllm


def test_weights_are_hashed_again_only_once_they_change(tmp_path, monkeypatch):
    monkeypatch.setattr(checkpoint, "_BYTES_WORTH_NOTING", 0)
    (weights := tmp_path / "model.safetensors").write_text("first")
    fresh = checkpoint.hash_model(tmp_path)
    monkeypatch.setattr(checkpoint, "_SETTLING_SECONDS", -1)
    assert checkpoint.hash_model(tmp_path) == fresh
    with monkeypatch.context() as patched:
        patched.setattr(checkpoint, "hash_file", lambda _: pytest.fail("hashed again"))
        assert checkpoint.hash_model(tmp_path) == fresh
    weights.write_text("second")
    assert checkpoint.hash_model(tmp_path) != fresh
