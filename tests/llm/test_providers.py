"""The habits of single providers, after their documents. Anthropic's address is never called."""

import re
from pathlib import Path

import pytest
from openai.types.shared import chat_model

from graphllm import UserError
from graphllm.core.presets import CONF_DIR, load_preset
from graphllm.llm.api import OpenAIModel, ServerModel
from graphllm.llm.base import Request
from graphllm.llm.settings import LLMSettings
from tests.support.fake_api import Response, completion, failure

REQUEST = Request([{"role": "user", "content": "?"}])
PENALTIES = {"presence_penalty", "frequency_penalty"}


def ask(api):
    [(_, reply)] = ServerModel(LLMSettings(model="fake", base_url=api.url), 0).answer([REQUEST])
    return reply


@pytest.mark.parametrize("reason", ["content_filter: RECITATION", "PROHIBITED_CONTENT"])
@pytest.mark.parametrize("rest", [{"message": {"content": "«ANSWER» 3"}}, {"message": None}, {}])
def test_geminis_filters_are_filters(api, reason, rest):
    api.respond = lambda *_: Response(200, {"choices": [{"finish_reason": reason, **rest}]})
    assert "content filter" in str(ask(api).error)
    assert len(api.bodies) == 1


@pytest.mark.parametrize(
    "refusal",
    [
        'Unknown name "frequency_penalty": Cannot find field.',
        "Penalty is not enabled for this model",
        "Argument not supported on this model: presencePenalty",
    ],
)
def test_penalties_are_sent_as_zero_until_they_are_refused(api, refusal):
    api.respond = lambda body, _: failure(400, refusal) if PENALTIES & {*body} else completion("ok")
    assert ask(api).text == "ok"
    first, second = api.bodies
    assert first == second | dict.fromkeys(PENALTIES, 0)


def anthropic(kind, **settings):
    return kind(
        LLMSettings(model="claude", base_url="https://api.anthropic.com/v1/", **settings), 0
    )


@pytest.mark.parametrize("kind", [OpenAIModel, ServerModel])
def test_no_request_to_anthropic_claims_a_seed(kind):
    assert "seed" not in anthropic(kind).body_of(REQUEST)


@pytest.mark.parametrize(
    "settings",
    [
        {"reasoning_effort": "high"},
        {"thinking": True},
        {"temperature": 1.5},
        {"extra_body": {"seed": 1}},
    ],
)
def test_a_setting_that_anthropic_ignores_is_refused(settings):
    with pytest.raises(UserError, match=f"Anthropic.*llm.{next(iter(settings))}"):
        anthropic(ServerModel, **settings)


def test_no_command_that_we_show_has_a_model_that_openai_retires():
    retired = Path(chat_model.__file__).read_text().partition("Deprecated values")[2]
    root = CONF_DIR.parent
    patterns = ("README.md", "docs/*.md", "jobs/*.sh", "conf/hydra/help/*.yaml")
    shown = "".join(file.read_text("utf-8") for one in patterns for file in root.glob(one))
    models = {load_preset("llm", name)["model"] for name in re.findall(r"llm=(gpt\w+)", shown)}
    assert models
    assert '"gpt-4o"' in retired
    assert [model for model in models if f'"{model}"' in retired] == []
