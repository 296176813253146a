"""Tiny random chat models."""

import torch
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors, trainers
from transformers import (
    AutoModelForCausalLM,
    BertConfig,
    BertModel,
    BloomConfig,
    Gemma2Config,
    GPT2Config,
    LlamaConfig,
    MistralConfig,
    PreTrainedTokenizerFast,
    Qwen3Config,
    Qwen3MoeConfig,
)

from graphllm.core.presets import CONF_DIR

TEMPLATE = (
    "{{ bos_token }}{% for m in messages %}[{{ m.role }}]{{ m.content }}{{ eos_token }}{% endfor %}"
    "{% if add_generation_prompt %}[assistant]{% endif %}"
)
SMOLLM = "HuggingFaceTB/SmolLM2-135M-Instruct"
EXPERTS = {"num_experts": 4, "num_experts_per_tok": 2, "moe_intermediate_size": 16}
SOFTCAP = {"attn_logit_softcapping": 1.0, "attn_implementation": "eager", "head_dim": 8}
ARCHITECTURES = {
    "llama": (LlamaConfig, {}),
    "qwen3": (Qwen3Config, {"head_dim": 8}),
    "experts": (Qwen3MoeConfig, EXPERTS),
    "learned positions": (GPT2Config, {}),
    "window": (MistralConfig, {"sliding_window": 8}),
    "softcap, and a window in some layers": (Gemma2Config, SOFTCAP | {"sliding_window": 8}),
    "alibi": (BloomConfig, {}),
}
UNPACKED = {"alibi"}


def tiny_tokenizer(template=TEMPLATE):
    core = Tokenizer(models.BPE())
    core.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    core.decoder = decoders.ByteLevel()
    trainer = trainers.BpeTrainer(
        vocab_size=500,
        special_tokens=["<s>", "</s>"],
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    core.train_from_iterator([(CONF_DIR / "prompt/default.yaml").read_text("utf-8")], trainer)
    # Like Llama's, it adds a BOS of its own unless told not to.
    core.post_processor = processors.TemplateProcessing("<s> $A", special_tokens=[("<s>", 0)])
    return PreTrainedTokenizerFast(
        tokenizer_object=core, bos_token="<s>", eos_token="</s>", chat_template=template
    )


def tiny_network(config_class=LlamaConfig, seed=0, **settings):
    shape = {
        "vocab_size": 500,
        "hidden_size": 32,
        "intermediate_size": 64,
        "num_hidden_layers": 2,
        "num_attention_heads": 4,
        "num_key_value_heads": 2,
        "max_position_embeddings": 4096,
        # Large weights make the output depend strongly on the whole prompt.
        "initializer_range": 0.3,
        "bos_token_id": 0,
        "eos_token_id": 1,
    }
    torch.manual_seed(seed)
    return AutoModelForCausalLM.from_config(config_class(**shape | settings)).eval()


def network_of(architecture):
    config_class, settings = ARCHITECTURES[architecture]
    return tiny_network(config_class, **settings)


def save_tiny_model(folder, seed=0, template=TEMPLATE, **settings):
    tiny_network(seed=seed, **settings).save_pretrained(folder)
    tiny_tokenizer(template).save_pretrained(folder)
    return folder


def save_tiny_encoder(folder):
    shape = {"hidden_size": 16, "intermediate_size": 32, "num_hidden_layers": 1}
    torch.manual_seed(0)
    BertModel(BertConfig(vocab_size=500, num_attention_heads=2, **shape)).save_pretrained(folder)
    tokenizer = tiny_tokenizer(template=None)
    tokenizer.pad_token = tokenizer.eos_token
    tokenizer.save_pretrained(folder)
    return folder
