"""A real llama.cpp server on loopback, with a tiny model that writes letters for ever."""

import string
from contextlib import contextmanager

import gguf
import numpy as np

from tests.support.served import serving

WIDTH = 64
TEMPLATE = "{% for message in messages %}{{ message.content }}\n{% endfor %}"


def write_tiny_gguf(path):
    special = ["<unk>", "<s>", "</s>"]
    single_bytes = [f"<0x{byte:02X}>" for byte in range(256)]
    tokens = [*special, *single_bytes, *string.ascii_letters]
    kinds = [gguf.TokenType.CONTROL] * 3 + [gguf.TokenType.BYTE] * 256
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_context_length(4096)
    writer.add_embedding_length(WIDTH)
    writer.add_feed_forward_length(WIDTH)
    writer.add_block_count(1)
    writer.add_head_count(2)
    writer.add_layer_norm_rms_eps(1e-5)
    writer.add_tokenizer_model("llama")
    writer.add_token_list(tokens)
    writer.add_token_scores([0.0] * len(tokens))
    writer.add_token_types(kinds + [gguf.TokenType.NORMAL] * len(string.ascii_letters))
    writer.add_chat_template(TEMPLATE)

    # Every token has one embedding and the layer adds nothing, so the logits never change:
    # "a" is the likeliest, each other letter is about 3% as likely, and all else is out.
    logits = np.array([-100.0] * len(kinds) + [0.0] + [-3.5] * (len(string.ascii_letters) - 1))
    tensors = {"token_embd": np.ones((len(tokens), WIDTH))}
    tensors["output"] = np.outer(logits, np.full(WIDTH, 1 / WIDTH))
    for name in ("output_norm", "blk.0.attn_norm", "blk.0.ffn_norm"):
        tensors[name] = np.ones(WIDTH)
    for name in ("attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"):
        tensors[f"blk.0.{name}"] = np.zeros((WIDTH, WIDTH))
    for name, tensor in tensors.items():
        writer.add_tensor(f"{name}.weight", tensor.astype(np.float32))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


@contextmanager
def llama_server(folder, context):
    """Yields the address of a server whose four slots share `context` tokens."""
    write_tiny_gguf(folder / "tiny.gguf")
    command = ["llama-server", "--model", folder / "tiny.gguf", "--ctx-size", str(context)]
    command += ["--parallel", "4", "--kv-unified", "--threads", "1", "--offline"]
    with serving(command, folder / "log") as url:
        yield url
