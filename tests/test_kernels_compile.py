"""Every Triton kernel compiles for an H100, which needs no GPU."""

import subprocess
from pathlib import Path

import pytest
import torch

from graphllm.llm.packed.attention import Scoring

triton = pytest.importorskip("triton")

# What any Ampere or later GPU can give one block.
SHARED_BYTES = 99 * 1024


@pytest.fixture(autouse=True)
def compiler(monkeypatch, tmp_path):
    monkeypatch.setenv("TRITON_CACHE_DIR", str(tmp_path / "triton"))


def assert_compiles(kernel, types, default, constants=None, **options):
    from triton.backends.compiler import GPUTarget
    from triton.compiler import ASTSource

    constants = constants or {}
    types |= dict.fromkeys(constants, "constexpr")
    signature = {name: types.get(name, default) for name in kernel.arg_names}
    aligned = {
        (parameter.num,): [["tt.divisibility", 16]]
        for parameter in kernel.params
        if signature[parameter.name][0] == "*" and not parameter.do_not_specialize_on_alignment
    }
    source = ASTSource(kernel, signature, constants, aligned)
    compiled = triton.compile(source, GPUTarget("cuda", 90, 32), options)
    assert compiled.metadata.shared <= SHARED_BYTES

    Path("kernel.cubin").write_bytes(compiled.asm["cubin"])
    command = [triton.knobs.nvidia.cuobjdump.path, "-res-usage", "kernel.cubin"]
    return subprocess.check_output(command, text=True)


@pytest.mark.parametrize(("width", "warps"), [(32, 1), (64, 4), (128, 8)])
def test_small_graphs(width, warps):
    from graphllm.wl.small_graphs import _WARPS, _refine

    assert _WARPS[width] == warps
    types = {"adjacency": "*i32", "rounds": "i32"}
    assert "STACK:0" in assert_compiles(_refine, types, "*i64", {"width": width}, num_warps=warps)


@pytest.mark.parametrize("keys", ["*i32", "*i64"])
@pytest.mark.parametrize("name", ["pack_heads", "merge_ties", "mark_classes"])
def test_large_graphs(name, keys):
    from graphllm.wl import large_graphs

    types = dict.fromkeys(["num_symbols", "run", "count", "bits"], "i32") | {"keys": keys}
    assert "STACK:0" in assert_compiles(getattr(large_graphs, name), types, "*i64", num_warps=1)


@pytest.mark.parametrize("most_tokens", [1, 500], ids=["decoding", "prompts"])
@pytest.mark.parametrize(
    ("dtype", "width", "scoring"),
    [
        ("bf16", 128, Scoring(1)),
        ("fp16", 256, Scoring(1, window=512, softcap=50.0)),
        ("fp32", 64, Scoring(1)),
    ],
)
def test_attention(most_tokens, dtype, width, scoring):
    from graphllm.llm.packed.attention_kernel import attention_kernel, kernel_constants

    query = torch.empty(1, 32, width, dtype=torch.float32 if dtype == "fp32" else torch.float16)
    constants = kernel_constants(most_tokens, query, query[:, :8], scoring)
    types = dict.fromkeys(["query", "keys", "values", "output"], f"*{dtype}") | {"scale": "fp32"}
    usage = assert_compiles(attention_kernel, types, "*i32", constants, num_stages=2)
    assert "STACK:0" in usage or width == 256
