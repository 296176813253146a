"""vLLM, llama.cpp and Ollama on the CPU, each serving a Llama from a folder under one name."""

import json
import os
import subprocess
from contextlib import contextmanager
from urllib.parse import urlsplit

import gguf
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer, LlamaConfig

from tests.support.served import serving

SMOL = "HuggingFaceTB/SmolLM2-135M-Instruct"
NAME = "served"
VLLM_ON_CPU = {
    "VLLM_NO_USAGE_STATS": "1",
    "VLLM_CPU_KVCACHE_SPACE": "1",
    "VLLM_HOST_IP": "127.0.0.1",
}
VLLM_OPTIONS = ["--served-model-name", NAME, "--dtype", "float32", "--enforce-eager"]
TOOL_TEMPLATE = (
    "{% if tools %}<|im_start|>system\n<tools>{% for tool in tools %}{{ tool | tojson }}"
    "{% endfor %}</tools><|im_end|>\n{% endif %}{% for m in messages %}<|im_start|>{{ m.role }}\n"
    "{{ m.content or '' }}{% for call in m.tool_calls or [] %}<tool_call>\n"
    '{"name": "{{ call.function.name }}", "arguments": {{ call.function.arguments | tojson }}}'
    "\n</tool_call>{% endfor %}<|im_end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)
# Ollama takes tools only with a template in Go's language.
GO_TEMPLATE = (
    "{{ if .Tools }}<|im_start|>system\n<tools>{{ .Tools }}</tools><|im_end|>\n{{ end }}"
    "{{ range .Messages }}<|im_start|>{{ .Role }}\n{{ .Content }}{{ if .ToolCalls }}<tool_call>\n"
    '{{ range .ToolCalls }}{"name": "{{ .Function.Name }}", "arguments": {{ .Function.Arguments }}}'
    "{{ end }}\n</tool_call>{{ end }}<|im_end|>\n{{ end }}<|im_start|>assistant\n"
)


def save_caller(folder):
    """A model whose next token depends only on the last, and which always calls `node`."""
    pieces = ["<tool_call>", '\n{"name": "node", "arguments": {"node": "0"}}\n', "</tool_call>"]
    tokenizer = AutoTokenizer.from_pretrained(SMOL, chat_template=TOOL_TEMPLATE)
    tokenizer.add_tokens(pieces)
    chain = [*tokenizer.convert_tokens_to_ids(pieces), tokenizer.eos_token_id]
    shape = {"hidden_size": 128, "intermediate_size": 128, "num_attention_heads": 2}
    shape |= {"num_hidden_layers": 1, "max_position_embeddings": 4096, "eos_token_id": chain[-1]}
    model = AutoModelForCausalLM.from_config(LlamaConfig(vocab_size=len(tokenizer), **shape))
    model.requires_grad_(False)
    for name, weight in model.named_parameters():
        weight.fill_("norm" in name)
    embedding, unit = model.get_input_embeddings().weight, torch.eye(128)
    embedding[:], embedding[chain[:-1]], model.lm_head.weight[chain] = (
        unit[0],
        unit[1:4],
        3 * unit[:4],
    )
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


def write_gguf(folder, path):
    """In float32, for a Llama with SmolLM2's tokenizer."""
    model, tokenizer = (
        AutoModelForCausalLM.from_pretrained(folder),
        AutoTokenizer.from_pretrained(folder),
    )
    config, writer = model.config, gguf.GGUFWriter(path, "llama")
    writer.add_context_length(config.max_position_embeddings)
    writer.add_embedding_length(config.hidden_size)
    writer.add_feed_forward_length(config.intermediate_size)
    writer.add_block_count(config.num_hidden_layers)
    writer.add_head_count(config.num_attention_heads)
    writer.add_head_count_kv(config.num_key_value_heads)
    writer.add_layer_norm_rms_eps(config.rms_norm_eps)
    writer.add_rope_freq_base(config.rope_parameters["rope_theta"])
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokenizer.convert_ids_to_tokens(list(range(len(tokenizer)))))
    kinds = [gguf.TokenType.NORMAL] * len(tokenizer)
    for number, token in tokenizer.added_tokens_decoder.items():
        kinds[number] = gguf.TokenType.CONTROL if token.special else gguf.TokenType.USER_DEFINED
    writer.add_token_types(kinds)
    merges = json.loads(tokenizer.backend_tokenizer.to_str())["model"]["merges"]
    writer.add_token_merges(list(map(" ".join, merges)))
    writer.add_bos_token_id(tokenizer.bos_token_id)
    writer.add_eos_token_id(tokenizer.eos_token_id)
    writer.add_add_bos_token(False)
    writer.add_chat_template(tokenizer.chat_template)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config.num_hidden_layers)
    for name, weight in model.float().named_parameters():
        if "q_proj" in name or "k_proj" in name:  # llama.cpp rotates adjacent pairs
            halves = weight.reshape(-1, 2, config.head_dim // 2, weight.size(1))
            weight = halves.transpose(1, 2).reshape(weight.shape)
        writer.add_tensor(names.get_name(name, (".weight",)), weight.detach().numpy())
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return path


def vllm(model, folder, context):
    os.environ.update(VLLM_ON_CPU)
    command = ["vllm", "serve", model, *VLLM_OPTIONS, "--max-model-len", str(context)]
    return serving(
        [*command, "--enable-auto-tool-choice", "--tool-call-parser", "hermes"], folder / "log"
    )


def llama_cpp(model, folder, context, parallel=1):
    command = ["llama-server", "--model", write_gguf(model, folder / "model.gguf"), "--offline"]
    command += ["--ctx-size", str(context * parallel), "--parallel", str(parallel), "--jinja"]
    return serving([*command, "--cache-type-k", "f32", "--cache-type-v", "f32"], folder / "log")


@contextmanager
def ollama(model, folder, context):
    def env(address):
        own = {
            "OLLAMA_HOST": address,
            "OLLAMA_CONTEXT_LENGTH": str(context),
            "OLLAMA_NO_CLOUD": "1",
        }
        return own | {"HOME": str(folder), "OLLAMA_MODELS": str(folder / "models")}

    weights = write_gguf(model, folder / "model.gguf")
    # Ollama penalizes repeats by default, and its chat API has no field to turn that off.
    lines = [f"FROM {weights}", f'TEMPLATE """{GO_TEMPLATE}"""', "PARAMETER repeat_penalty 1"]
    (folder / "Modelfile").write_text("\n".join(lines))
    with serving(["ollama", "serve"], folder / "log", env, health="api/version") as url:
        own = os.environ | env(urlsplit(url).netloc)
        subprocess.run(
            ["ollama", "create", NAME], cwd=folder, env=own, check=True, capture_output=True
        )
        yield url
