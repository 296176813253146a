import shutil
from unittest.mock import Mock

import pytest
import torch
from safetensors.torch import load_file, save_file
from transformers import AutoModelForCausalLM, AutoTokenizer

from graphllm import UserError
from graphllm.llm.base import Request
from graphllm.llm.chat import ChatTokenizer
from graphllm.llm.checkpoint import Checkpoint
from graphllm.llm.local import LocalModel
from graphllm.llm.settings import LLMSettings
from tests.support.models import SMOLLM, TEMPLATE, save_tiny_model, tiny_network, tiny_tokenizer

QUESTION = [{"role": "user", "content": "Is it a graph?"}]
THINKER = TEMPLATE + "{% if enable_thinking %}<think>\n{% else %}<think></think>{% endif %}"


def local(model, seed=0, **settings):
    return LocalModel(LLMSettings(model=str(model), **{"max_new_tokens": 4} | settings), seed)


def chat(model, **settings):
    return ChatTokenizer(Checkpoint(str(model)), LLMSettings(model=str(model), **settings))


def test_there_is_one_bos(tiny_model):
    tokenizer = chat(tiny_model)
    text = tokenizer.render(QUESTION)
    assert text == "<s>[user]Is it a graph?</s>[assistant]"
    assert tokenizer.tokenizer(text)["input_ids"].count(0) == 2
    assert tokenizer.encode([text])[0].count(0) == 1


def test_options_are_tokenized_as_the_whole_text_is(tiny_model):
    tokenizer, options = chat(tiny_model), ["graph", "node"]
    prompt, tails = tokenizer.encode_options("It is a ", options)
    assert [prompt + tail for tail in tails] == tokenizer.encode([f"It is a {o}" for o in options])


def test_an_option_that_begins_another_must_end(tiny_model):
    _, tails = chat(tiny_model).encode_options("Class ", ["7", "77"])
    assert [tail[-1] for tail in tails] == [1, 1]


def test_thinking_is_an_explicit_setting(tmp_path, tiny_model):
    thinker = save_tiny_model(tmp_path / "thinker", template=THINKER)
    with pytest.raises(UserError, match=r"set llm.thinking=true or llm.thinking=false"):
        local(thinker)
    with pytest.raises(UserError, match="has no thinking mode"):
        local(tiny_model, thinking=True)
    assert local(thinker, thinking=False).render(Request(QUESTION)).endswith("<think></think>")
    [(_, reply)] = local(thinker, thinking=True).answer([Request(QUESTION)])
    assert reply.text.startswith("<think>")


def test_a_model_with_no_chat_template(tmp_path):
    base = save_tiny_model(tmp_path / "base", template=None)
    with pytest.raises(UserError, match=r"llm.chat_template=plain"):
        local(base)
    assert chat(base, chat_template="plain").render(QUESTION) == "<s>Is it a graph?\n\n"


def test_the_key_covers_all_that_changes_a_reply(tmp_path, tiny_model):
    request = Request(QUESTION)
    changes = [
        *({}, {"seed": 1}, {"dtype": "float16"}, {"chat_template": "plain"}),
        *({"temperature": 0.5}, {"top_p": 0.5}, {"top_k": 3}, {"max_new_tokens": 5}),
    ]
    others = [
        Request([{"role": "user", "content": "Is it a tree?"}]),
        Request(QUESTION, repeat=1),
        Request(QUESTION, ("Yes", "No")),
        Request(QUESTION, ("Yes", "Maybe")),
    ]
    keys = [local(tiny_model, **change).key(request) for change in changes]
    keys += map(local(tiny_model).key, others)
    keys.append(local(save_tiny_model(tmp_path / "tiny", seed=1)).key(request))
    assert len(set(keys)) == len(keys)

    copy = shutil.copytree(tiny_model, tmp_path / "copy")
    assert local(copy, batch_tokens=7, name="other").key(request) == keys[0]


def test_the_machine_decides_the_dtype(tiny_model, device):
    backend = local(tiny_model, device=device)
    assert (backend.dtype == "float32") == (device == "cpu")
    replies = dict(backend.answer([Request(QUESTION), Request(QUESTION, ("Yes", "No"))]))
    assert (replies[0].completion_tokens, replies[0].finish_reason) == (4, "length")
    assert replies[1].scores[replies[1].text] == max(replies[1].scores.values()) < 0


@pytest.mark.parametrize("damage", ["no file", "torn file", "missing tensor"])
def test_incomplete_weights_are_refused(tmp_path, tiny_model, damage):
    file = shutil.copytree(tiny_model, tmp_path / "broken") / "model.safetensors"
    if damage == "no file":
        file.unlink()
    elif damage == "torn file":
        file.write_bytes(file.read_bytes()[:5000])
    else:
        save_file({k: v.clone() for k, v in load_file(file).items() if "lm_head" not in k}, file)
    with pytest.raises(UserError, match=r"llm.model=.*broken"):
        list(local(file.parent).answer([Request(QUESTION)]))


def test_weights_that_do_not_fit_are_refused_at_once(tiny_model, monkeypatch):
    load = Mock(side_effect=torch.OutOfMemoryError)
    monkeypatch.setattr("graphllm.llm.weights.load_weights", load)
    with pytest.raises(UserError, match=r"weights of .* do not fit cpu in float32"):
        list(local(tiny_model, device="cpu").answer([Request(QUESTION)]))
    assert load.call_count == 1


def test_a_sharded_model_whose_tokenizer_alone_is_cached(tmp_path, monkeypatch):
    hub, snapshot = tmp_path / "hub", tmp_path / "commit"
    tiny_network().save_pretrained(hub, max_shard_size="50KB")
    tiny_tokenizer().save_pretrained(hub)
    shutil.copytree(hub, snapshot, ignore=shutil.ignore_patterns("model*", "generation*"))

    def download(model, allow_patterns, **options):
        for file in (file for pattern in allow_patterns for file in hub.glob(pattern)):
            shutil.copy(file, snapshot)
        return snapshot

    cached = str(snapshot / "config.json")
    monkeypatch.setattr("graphllm.llm.checkpoint.try_to_load_from_cache", lambda *a, **k: cached)
    monkeypatch.setattr("graphllm.llm.checkpoint.snapshot_download", download)
    [(_, reply)] = local("lab/sharded").answer([Request(QUESTION)])
    assert reply.completion_tokens == 4
    assert (snapshot / "generation_config.json").is_file()


def test_scores_that_are_not_finite_are_an_error(tmp_path, tiny_model):
    file = shutil.copytree(tiny_model, tmp_path / "nan") / "model.safetensors"
    save_file({name: tensor * torch.nan for name, tensor in load_file(file).items()}, file)
    [(_, reply)] = local(file.parent).answer([Request(QUESTION, ("Yes", "No"))])
    assert (reply.text, reply.finish_reason) == (None, "error")


@pytest.mark.real_model
def test_a_real_model_scores_as_plain_transformers_does():
    options = ("Paris", "Rome", "Buenos Aires")
    chats = [
        [{"role": "user", "content": f"What is the capital of {country}?"}]
        for country in ("France", "Argentina")
    ]
    begun = {"role": "assistant", "content": "The capital is "}
    backend = local(SMOLLM, device="cpu")
    replies = dict(backend.answer([Request([*messages, begun], options) for messages in chats]))
    assert [replies[0].text, replies[1].text] == ["Paris", "Buenos Aires"]

    folder = Checkpoint(SMOLLM).folder
    tokenizer = AutoTokenizer.from_pretrained(folder)
    model = AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)
    text = tokenizer.apply_chat_template(chats[1], add_generation_prompt=True, tokenize=False)
    prompt = tokenizer(text + "The capital is")["input_ids"]
    option = tokenizer(" Buenos Aires")["input_ids"]
    labels = torch.tensor([[-100] * len(prompt) + option])
    loss = model(torch.tensor([prompt + option]), labels=labels).loss.item()
    assert replies[1].scores["Buenos Aires"] == pytest.approx(-loss * len(option), abs=1e-3)
