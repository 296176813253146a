"""What only a GPU runs: the attention kernel, fused norms, CUDA graphs and sizing by memory."""

import numpy as np
import pytest
import torch
from transformers import GemmaConfig, Qwen3Config

from graphllm.llm.base import Request
from graphllm.llm.local import LocalModel
from graphllm.llm.packed.architecture import cache_shape
from graphllm.llm.packed.attention import Scoring, TorchAttention
from graphllm.llm.packed.layers import faster_forwards
from graphllm.llm.packed.model import default_batch_tokens
from graphllm.llm.packed.step import Span, Step, pack
from graphllm.llm.scoring import score_options
from graphllm.llm.settings import LLMSettings
from tests.support.decoding import (
    OPTIONS,
    count_tokens_run,
    make_prompts,
    plain_greedy,
    plain_score,
    written,
)
from tests.support.models import tiny_network

TREE = {"depths": [1, 2, 3, 2, 1], "subtree_sizes": [4, 2, 1, 1, 1]}
# For each span, its new tokens and its length.
STEPS = {
    "decoding": [(1, 1), (1, 64), (1, 65), (1, 150)],
    "mixed": [(1, 70), (40, 40), (6, 67), (23, 140)],
}


@pytest.mark.parametrize("sizes", STEPS)
@pytest.mark.parametrize(
    ("dtype", "heads", "kv_heads", "widths", "scoring"),
    [
        (torch.float16, 8, 2, (128, 128), Scoring(0.1)),
        (torch.bfloat16, 4, 2, (64, 64), Scoring(0.1)),
        (torch.float32, 3, 1, (24, 10), Scoring(0.3, window=20, softcap=2.0)),
    ],
    ids=["float16", "bfloat16", "odd shapes, window and softcap"],
)
def test_the_kernel_equals_torch(kernel_device, sizes, dtype, heads, kv_heads, widths, scoring):
    from graphllm.llm.packed.attention_kernel import attend

    if dtype == torch.bfloat16 and kernel_device == "cpu":
        pytest.skip("Triton's interpreter has no bfloat16")
    torch.manual_seed(0)
    rng = np.random.default_rng(0)
    spans = [
        Span(
            [0] * new,
            1 + rng.permutation(200)[:length].astype(np.int32),
            **(TREE if new > 1 else {}),
        )
        for new, length in STEPS[sizes]
    ]
    query = torch.randn(sum(len(span.tokens) for span in spans), heads, widths[0]).to(dtype)
    keys, values = (torch.randn(201, kv_heads, width).to(dtype) for width in widths)
    keys[0] = values[0] = torch.nan  # as a slot that nothing has written may be
    packed = torch.from_numpy(pack(spans))

    inputs = (tensor.to(kernel_device) for tensor in (query, keys, values))
    found = attend(Step(spans, packed.to(kernel_device)), *inputs, scoring)

    exact = (tensor.double() for tensor in (query, keys, values))
    expected = TorchAttention(Step(spans, packed))(*exact, scoring)
    tolerance = max(1e-5, 4 * torch.finfo(dtype).eps)
    torch.testing.assert_close(found.cpu().double(), expected, rtol=0, atol=tolerance)


def test_a_model_runs_on_the_kernel(kernel_device, monkeypatch):
    monkeypatch.setattr("graphllm.llm.packed.model.runs_triton", lambda device: True)
    monkeypatch.setattr("graphllm.llm.packed.model.TorchAttention", None)
    model, prompts = tiny_network().to(kernel_device), make_prompts(6, [1, 9])
    assert written(model, prompts) == [plain_greedy(model, prompt) for prompt in prompts]
    for index, scores in score_options(model, prompts, [OPTIONS] * 2, 1000):
        expected = [plain_score(model, prompts[index], option) for option in OPTIONS]
        assert scores == pytest.approx(expected, abs=1e-4)


def test_only_norms_that_equal_torchs_are_fused(gpu):
    qwen, gemma = (tiny_network(kind, head_dim=8).to(gpu) for kind in (Qwen3Config, GemmaConfig))
    for norm in (module for module in gemma.modules() if hasattr(module, "eps")):
        norm.variance_epsilon = norm.eps
    assert (len(faster_forwards(qwen.bfloat16())), len(faster_forwards(gemma))) == (9, 0)


def test_scores_in_16_bits_are_close_to_those_in_32(gpu):
    model = tiny_network(Qwen3Config, head_dim=64, initializer_range=0.1).to(gpu)
    prompts, options = make_prompts(100), [OPTIONS] * 5
    exact = dict(score_options(model, prompts, options, 1000))
    for index, scores in score_options(model.bfloat16(), prompts, options, 1000):
        assert scores == pytest.approx(exact[index], abs=0.1)


def test_a_tensor_left_on_the_cpu_is_an_error(gpu, monkeypatch):
    """Without this, the emulated device could pass every other test by checking nothing."""
    model, empty_like = tiny_network().to(gpu), torch.empty_like
    monkeypatch.setattr(torch, "empty_like", lambda like: empty_like(like, device="cpu"))
    with pytest.raises(RuntimeError, match="device"):
        written(model, make_prompts(0), temperature=1)
    with pytest.raises(RuntimeError, match="same device"):
        model(torch.tensor([[2, 3]]))


@pytest.mark.parametrize("reads_back", [False, True])
def test_decoding_is_replayed_unless_the_model_reads_values_back(real_gpu, reads_back, monkeypatch):
    monkeypatch.setattr("graphllm.llm.drafts.Drafter.suits", lambda *_: False)
    model, prompts = tiny_network().to(real_gpu), make_prompts(5, range(1, 41))
    stops = range(1, 500, 20)
    expected = [plain_greedy(model, prompt, 40, stops) for prompt in prompts]
    if reads_back:
        model.lm_head.register_forward_hook(lambda _, x, y: y + 0 * y.max().item())
    passes = count_tokens_run(model)
    assert written(model, prompts, stops=stops, max_new_tokens=40) == expected
    assert (len(passes) >= 40) == reads_back


def test_the_batch_is_sized_from_free_memory(real_gpu, monkeypatch):
    model = tiny_network().to(real_gpu)
    monkeypatch.setattr(torch.cuda, "mem_get_info", lambda device: (10**9, 10**10))
    assert default_batch_tokens(model) * cache_shape(model).numbers_per_token * 4 == 8 * 10**8


def test_a_real_out_of_memory_error_halves_the_batch(real_gpu, tiny_model):
    settings = LLMSettings(model=str(tiny_model), max_new_tokens=4000, batch_tokens=2**21)
    backend = LocalModel(settings.model_copy(update={"dtype": "float32"}), seed=0)
    backend.model.generation_config.eos_token_id = list(range(500))
    requests = [Request([{"role": "user", "content": f"{number}"}]) for number in range(512)]
    torch.cuda.empty_cache()
    # The whole cache would take 500 MB.
    allowed = torch.cuda.memory_reserved() + 200e6
    torch.cuda.set_per_process_memory_fraction(allowed / torch.cuda.mem_get_info()[1])
    try:
        assert len(dict(backend.answer(requests))) == 512
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)
    assert backend.batch_tokens < 2**20
