import json
from datetime import datetime
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
import torch
import yaml
from transformers import AutoModelForImageTextToText, MistralConfig, T5Config

from graphllm import UserError, evaluate
from graphllm.llm.base import Backend, Request
from graphllm.llm.checkpoint import Checkpoint
from graphllm.llm.local import LocalModel
from graphllm.llm.settings import LLMSettings
from tests.support.builders import latest_records
from tests.support.model_families import (
    CHANNELS,
    DATED,
    END,
    opening_with,
    save_with_own_end,
    save_with_vision,
)
from tests.support.models import TEMPLATE, save_tiny_model, tiny_network, tiny_tokenizer

QUESTION = [{"role": "user", "content": "Is it a graph?"}]
ALWAYS_THINKING = [*map(opening_with, ["<think>\n\n", "<think>", "<thought>\n\n"]), CHANNELS]


def local(model, **settings):
    settings = {"max_new_tokens": 4, "device": "cpu"} | settings
    return LocalModel(LLMSettings(model=str(model), **settings), seed=0)


def run(model, **settings):
    settings = {f"llm.{key}": value for key, value in settings.items()}
    settings |= {"llm.model": str(model), "llm.max_new_tokens": 2, "limit": 2}
    return evaluate("node_cls", encoder="tlg_a", run_dir="run", settings=settings)


@pytest.mark.parametrize("template", ALWAYS_THINKING)
def test_no_option_is_scored_inside_a_reasoning_block(tmp_path, template):
    model = save_tiny_model(tmp_path / "model", template=template)

    run(model)
    asked = (row for row in latest_records("run").values() if row["arm"] == "tlg_a")
    assert {row["decoding"] for row in asked} == {"generate"}
    with pytest.raises(UserError, match=r"by thinking.*llm.decoding=generate"):
        local(model, decoding="score")
    with pytest.raises(UserError, match="by thinking"):
        list(local(model).answer([Request(QUESTION, ("yes", "no"))]))
    with pytest.raises(UserError, match="always thinks"):
        local(model, thinking=False)
    assert not local(model, thinking=True).can_score


def test_a_closed_reasoning_block_is_scored_after(tiny_model):
    assert local(tiny_model, chat_template=opening_with("<think></think>")).can_score


def test_llaga_refuses_a_model_that_always_thinks(cli, tmp_path):
    model = save_tiny_model(tmp_path / "model", template=opening_with("<think>"))
    np.save("features.npy", np.eye(34))
    settings = ["experiment=node_cls", "baseline=llaga", "data.features=features.npy", "limit=2"]
    assert "by thinking" in cli(*settings, f"llm.model={model}", ok=False).error


@pytest.fixture
def go_to_day(monkeypatch):
    def go(day):
        class Clock(datetime):
            @classmethod
            def now(cls):
                return datetime(2030, 5, day)

        monkeypatch.setattr("transformers.utils.chat_template_utils.datetime", Clock)

    return go


def test_a_reply_outlasts_midnight_and_its_date_is_recorded(tmp_path, go_to_day, monkeypatch):
    model = save_tiny_model(tmp_path / "model", template=DATED)
    go_to_day(1)
    run(model)
    go_to_day(2)
    monkeypatch.setattr(LocalModel, "_score", None)

    assert run(model).records["reply"].count() == 2
    assert yaml.safe_load(Path("run/config.yaml").read_text())["model"]["date"] == "2026-01-15"
    prompt = local(model).render(Request(QUESTION))
    assert prompt == "Today is 15 January 2026<s>[user]Is it a graph?</s>[assistant]"
    for_trl = local(model).chat.standalone()
    assert (
        for_trl.apply_chat_template(QUESTION, add_generation_prompt=True, tokenize=False) == prompt
    )


def test_a_prompt_with_no_date_keeps_its_key(tiny_model):
    unless_system = "{% if messages[0].role != 'system' %}{{ strftime_now('%Y') }}{% endif %}"
    request = Request([{"role": "system", "content": "Be brief."}, *QUESTION])
    dated = local(tiny_model, chat_template=unless_system + TEMPLATE)

    assert dated.key(request) == local(tiny_model).key(request)
    assert set(dated.describe()) == {"revision", "fingerprint", "dtype"}


@pytest.mark.real_model
@pytest.mark.parametrize("thinking", [False, True])
def test_smollm3_has_a_fixed_date_and_is_otherwise_as_published(go_to_day, thinking):
    go_to_day(1)
    model = local("HuggingFaceTB/SmolLM3-3B", thinking=thinking)
    published = model.chat.tokenizer.apply_chat_template(
        QUESTION, add_generation_prompt=True, tokenize=False, enable_thinking=thinking
    )

    assert "01 May 2030" in published
    assert model.render(Request(QUESTION)) == published.replace("01 May 2030", "15 January 2026")
    assert model.describe()["date"] == "2026-01-15"
    assert model.chat.tokenizer.decode(model.chat.end_of_turn) == "<|im_end|>"
    assert model.can_score


def test_options_and_replies_end_with_the_templates_end_of_turn(tmp_path):
    model = local(save_with_own_end(tmp_path / "model"))
    end = model.chat.tokenizer.convert_tokens_to_ids(END)
    nested = Request(QUESTION, ("red", "red oak"))

    _, tails = model.chat.encode_options(model.render(nested), nested.options)
    assert [tail[-1] for tail in tails] == [end, end]
    assert end in model.model.generation_config.eos_token_id


@pytest.mark.parametrize("stops", [[1], [1, 500]])
def test_only_replies_that_the_end_of_turn_changes_are_asked_again(tmp_path, stops):
    network = tiny_network(vocab_size=504, eos_token_id=stops)
    model = local(save_with_own_end(tmp_path / "model", network))

    def is_outdated(*options):
        request = Request(QUESTION, options or None)
        return model.key(request) != Backend.key(model, request)

    assert is_outdated("red", "red oak")
    assert not is_outdated("red", "blue")
    assert is_outdated() == (model.chat.tokenizer.convert_tokens_to_ids(END) not in stops)


def test_a_mistral_model_loads_where_mistral_common_is_installed(tmp_path, monkeypatch):
    from transformers.integrations.mistral import tokenizer as mistral
    from transformers.models.auto.tokenization_auto import TOKENIZER_MAPPING_NAMES

    monkeypatch.setitem(TOKENIZER_MAPPING_NAMES, "mistral", "MistralCommonBackend")
    monkeypatch.setattr(mistral, "is_mistral_common_available", lambda: True)
    tiny_network(MistralConfig).save_pretrained(tmp_path)
    tiny_tokenizer().save_pretrained(tmp_path)
    (tmp_path / "tekken.json").write_text("{}")

    assert local(tmp_path).render(Request(QUESTION)) == "<s>[user]Is it a graph?</s>[assistant]"


@pytest.mark.parametrize("family", ["gemma3", "mistral3"])
def test_a_model_that_also_takes_images_answers_as_transformers_does(tmp_path, family):
    model = local(save_with_vision(tmp_path / "model", family))
    prompt = torch.tensor(model.chat.encode([model.render(Request(QUESTION))]))
    peer = AutoModelForImageTextToText.from_pretrained(tmp_path / "model")
    written = peer.generate(prompt, max_new_tokens=4, do_sample=False)[0, prompt.size(1) :]
    [[first], [second]] = model.chat.encode(["1", "2"])
    expected = peer(prompt).logits[0, -1].log_softmax(0)[[first, second]].tolist()

    replies = dict(model.answer([Request(QUESTION), Request(QUESTION, ("1", "2"))]))

    assert replies[0].text == model.chat.tokenizer.decode(written)
    assert list(replies[1].scores.values()) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        pytest.param(
            {"quantization_config": {"quant_method": "awq", "bits": 4}},
            "is quantized.*gptqmodel.*llm=server",
            marks=pytest.mark.skipif(bool(find_spec("gptqmodel")), reason="AWQ loads here"),
        ),
        ({"quantization_config": {"quant_method": "homemade"}}, "is quantized"),
        (T5Config().to_dict(), "t5 is no causal language model"),
    ],
)
def test_what_cannot_load_is_refused_before_the_download(tmp_path, monkeypatch, change, cause):
    config = save_tiny_model(tmp_path / "model") / "config.json"
    own = {} if "model_type" in change else json.loads(config.read_text())
    config.write_text(json.dumps(own | change))
    monkeypatch.setattr(Checkpoint, "with_weights", lambda _: pytest.fail("It downloads."))

    with pytest.raises(UserError, match=cause):
        local(config.parent).prepare()
    with pytest.raises(UserError, match=cause):
        list(local(config.parent).answer([Request(QUESTION)]))
