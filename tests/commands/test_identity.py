from typing import Annotated

import pytest
from hydra import compose, initialize_config_dir

from graphllm.config.identity import run_path
from graphllm.config.settings import Settings
from graphllm.core.affects import Affects
from graphllm.core.presets import CONF_DIR
from graphllm.llm.api import ServerModel
from graphllm.llm.base import Request
from graphllm.llm.settings import LLMSettings
from tests.support.builders import experiment, presets


def folder(*overrides):
    return run_path(experiment(*overrides).settings).as_posix()


def test_the_default_folder_stays_the_same_between_releases():
    assert folder() == "runs/node_cls-karate-SmolLM2-360M-Instruct-f0ad0f61"
    assert (
        folder("experiment=graph_reasoning", "llm=gpt_4o")
        == "runs/graph_reasoning-synthetic-gpt-4o-65a431e6"
    )


def test_settings_that_change_results_change_the_folder():
    changes = [
        *("seed=1", "data.seed=1", "data.per_size=3", "data.sizes=[5]", "data.split=val"),
        *("data.visible_labels=train", "task=cycle", "limit=3", "repeats=2", "hops=1", "shots=1"),
        *("palette=c3", "wl.scope=graph", "wl.rounds=1", "llm.decoding=generate"),
        *("llm.temperature=1", "llm.revision=abc", "llm.dtype=float16", "llm.thinking=true"),
        *("context=graph", "text_encoder=e", "show_text=all", "variants=1"),
    ]
    assert len({folder(), *map(folder, changes)}) == len(changes) + 1
    assert folder("task=max_flow") != folder("task=max_flow", "min_distance=2")


def test_other_settings_do_not():
    usual = ["data=cora", "llm=server", "llm.model=m"]
    changes = [
        *("command=preview", "encoder=tlg_a", "baseline=[]", "+arms.a={encoder:tlg_a}"),
        *("llm.device=cuda", "wl.device=cpu", "llm.batch_tokens=9", "llm.concurrency=2"),
        *("data.root=x", "data.mirror=x", "llm.base_url=http://other/v1", "cache=false"),
        *("wandb.mode=offline", "llm.input_price=1", "llm.output_price=1", "llm.max_cost=1"),
    ]
    assert folder(*usual, *changes) == folder(*usual)


@pytest.mark.parametrize("preset", presets("llm"))
def test_every_llm_preset_has_every_key(preset):
    with initialize_config_dir(str(CONF_DIR), version_base="1.3"):
        llm = compose("config", [f"llm={preset}"]).llm
    assert set(llm) == {field.alias or name for name, field in LLMSettings.model_fields.items()}


def test_data_files_count_by_content(tmp_path):
    for name, content in [("a", "one"), ("b", "one"), ("c", "two")]:
        (tmp_path / name).write_text(content)
    assert folder("data.text=a") == folder("data.text=b") != folder("data.text=c")


def test_a_new_setting_enters_the_hash_unless_it_opts_out():
    class Later(Settings):
        plain: int | None = None
        harmless: Annotated[int, Affects.NOTHING] = 1
        with_default: Annotated[int, Affects.ONLY_IF_CHANGED] = 1

    def path(**new):
        return run_path(Later(**today, **new)).as_posix()

    today = experiment().settings.model_dump(by_alias=True)
    assert path() == path(harmless=2) == folder()
    assert len({path(), path(plain=2), path(with_default=2)}) == 3


def test_a_new_llm_setting_enters_the_key_of_a_reply_unless_it_opts_out():
    class Later(LLMSettings):
        plain: int = 1
        harmless: Annotated[int, Affects.NOTHING] = 1

    def key(schema, **new):
        settings = schema(model="m", base_url="http://127.0.0.1:1/v1", **new)
        return ServerModel(settings, seed=0).key(Request([{"role": "user", "content": "Hi"}]))

    assert key(LLMSettings) == key(Later) == key(Later, harmless=2) != key(Later, plain=2)
