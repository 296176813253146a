"""A small model with random weights, and a vocabulary made from the run's own text."""

import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import torch
from tokenizers import Regex, Tokenizer, decoders, models, pre_tokenizers
from transformers import AutoModelForCausalLM, LlamaConfig, PreTrainedTokenizerFast
from transformers.utils import logging as transformers_logging

from graphllm.config.training import ScratchSettings

_START, _END = "<|start|>", "<|end|>"
_TEMPLATE = (
    "{{ bos_token }}{% for message in messages %}{% if message.role == 'assistant' %}"
    "{{ bos_token }}{{ message.content }}{{ eos_token }}"
    "{% else %}{{ message.content }}\n\n{% endif %}{% endfor %}"
    "{% if add_generation_prompt %}{{ bos_token }}{% endif %}"
)
# Text is cut at digits, blank lines and full stops that end a line, so a stock line is one token.
_CUTS = r"[0-9]|\n\n|(?<=\.)\n"
_MOST_PIECES = 1000
_CONTEXT = 4096


def save_scratch_model(
    folder: Path, shape: ScratchSettings, texts: Iterable[str], seed: int
) -> None:
    """Write a Llama and its tokenizer. The same arguments give the same files."""
    tokenizer = tokenizer_for(texts)
    config = LlamaConfig(
        vocab_size=len(tokenizer),
        hidden_size=shape.hidden_size,
        intermediate_size=2 * shape.hidden_size,
        num_hidden_layers=shape.layers,
        num_attention_heads=shape.heads,
        max_position_embeddings=_CONTEXT,
        initializer_range=0.5 * shape.hidden_size**-0.5,
        tie_word_embeddings=True,
        bos_token_id=tokenizer.bos_token_id,
        eos_token_id=tokenizer.eos_token_id,
    )
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed % 2**32)
        model = AutoModelForCausalLM.from_config(config)
    transformers_logging.disable_progress_bar()
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)


def tokenizer_for(texts: Iterable[str]) -> PreTrainedTokenizerFast:
    """Each common piece of `texts` is a token. Any other text is spelled in bytes."""
    to_bytes = pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False)
    counts = Counter(piece for text in texts for piece in re.split(f"({_CUTS})", text) if piece)
    common = sorted(piece for piece, _ in counts.most_common(_MOST_PIECES))
    pieces = (to_bytes.pre_tokenize_str(piece)[0][0] for piece in ["\n\n", *common])
    tokens = dict.fromkeys([_START, _END, *sorted(to_bytes.alphabet()), *pieces])
    vocabulary = {token: index for index, token in enumerate(tokens)}

    core = Tokenizer(models.BPE(vocabulary, merges=[], ignore_merges=True))
    cut = pre_tokenizers.Split(Regex(_CUTS), behavior="isolated")
    core.pre_tokenizer = pre_tokenizers.Sequence([cut, to_bytes])
    core.decoder = decoders.ByteLevel()
    return PreTrainedTokenizerFast(
        tokenizer_object=core, bos_token=_START, eos_token=_END, chat_template=_TEMPLATE
    )
