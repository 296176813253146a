"""What each kind of server tells of its weights, after its published responses."""

import os

import pytest

from graphllm import UserError
from graphllm.llm.api import OpenAIModel, ServerModel
from graphllm.llm.base import Request
from graphllm.llm.completion import as_completion
from graphllm.llm.settings import LLMSettings
from tests.support.fake_api import FakeAPI, Response, completion, failure


def identify(api, model="fake", kind=ServerModel, **settings):
    return kind(LLMSettings(model=model, base_url=api.url, **settings), 0).identify()


def lists(api, *cards):
    api.pages["/v1/models"] = {"data": list(cards)}


def save(file, content):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(content)
    os.utime(file, (1000, 1000))


def all_differ(*identities):
    return None not in identities and len(set(identities)) == len(identities)


def test_the_identity_follows_the_weights_and_not_the_address_or_the_time(api):
    backend = ServerModel(LLMSettings(model="fake", base_url=api.url), 0)
    first = backend.identify()
    with FakeAPI() as restarted:
        assert identify(restarted) == backend.identify() == first
    api.weights = "second"
    assert backend.identify().differs_from(str(first))
    assert api.bodies == []


@pytest.mark.parametrize(
    "page",
    [
        {"data": [{"id": "fake", "created": 7, "owned_by": "lab"}]},
        {"data": [{"id": "a", "root": "/a"}, {"id": "b", "root": "/b"}]},
        {"data": [None, {"id": "fake", "root": 3}]},
        *([], b"<html>", b"\xff", failure(404), failure(401), failure(501)),
    ],
)
def test_a_server_that_tells_only_a_name_is_not_identified(api, page):
    api.pages["/v1/models"] = page
    assert identify(api) is None


def test_a_server_that_is_away_or_busy_is_not_taken_for_one_that_cannot_tell(api):
    with FakeAPI() as gone:
        pass
    with pytest.raises(UserError, match="Nothing answers"):
        identify(gone, max_retries=0)
    api.pages["/v1/models"] = failure(503, "Loading model")
    with pytest.raises(UserError, match="Loading model"):
        identify(api, max_retries=1)
    assert len(api.inquiries) == 2


def test_no_other_address_is_asked(api):
    with FakeAPI() as other:
        api.pages["/v1/models"] = Response(307, b"", {"Location": f"{other.url}/models"})
        assert identify(api) is None
    assert other.inquiries == []


def test_a_visible_folder_is_known_by_its_content(api, tmp_path):
    def served(folder, content):
        save(tmp_path / folder / "model.safetensors", content)
        lists(api, {"id": "fake", "root": str(tmp_path / folder)})
        return identify(api)

    assert served("a", "old") == served("copy", "old")
    assert all_differ(served("a", "old"), served("a", "retrained"))


def test_files_that_were_written_after_the_server_started_are_not_its_weights(api, tmp_path):
    save(tmp_path / "a/model.safetensors", "retrained")
    lists(api, {"id": "fake", "root": str(tmp_path / "a")})
    found = []
    for seconds in (900, 1100, 1200):
        api.started = seconds
        found.append(identify(api))
    assert all_differ(*found[:2])
    assert found[1] == found[2]


def test_weights_out_of_sight_are_the_same_only_until_the_server_restarts(api):
    lists(api, {"id": "fake", "root": "fake"})
    first = identify(api)
    assert identify(api) == first
    api.started += 1
    assert all_differ(first, identify(api))
    assert not identify(api).differs_from(str(first))
    api.started = None
    assert identify(api) is None


def test_an_adapter_is_known_with_its_base(api):
    def served(base, adapter):
        lists(api, {"id": "b", "root": base}, {"id": "fake", "root": adapter, "parent": "b"})
        return identify(api)

    assert all_differ(served("/b1", "/a1"), served("/b2", "/a1"), served("/b1", "/a2"))
    assert served(None, "/a1") is None


@pytest.mark.parametrize("card", [{"root": "lab/m"}, {"owned_by": "lab"}], ids=["vllm", "hf"])
def test_a_repository_is_known_while_its_cached_revisions_agree(api, tmp_path, monkeypatch, card):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    repository = tmp_path / "models--lab--m"

    def download(commit, blob):
        save(repository / "refs/main", commit)
        save(repository / "blobs" / blob, blob)
        save(repository / "snapshots" / commit / "config.json", "{}")
        (repository / "snapshots" / commit / "model.safetensors").symlink_to(f"../../blobs/{blob}")
        return identify(api, "lab/m")

    api.started = None
    lists(api, {"id": "lab/m"} | card)
    assert identify(api, "lab/m") is None
    assert download("1" * 40, "old") == download("2" * 40, "old") is not None
    assert download("3" * 40, "new") is None


def test_sglang_tells_its_path_and_the_version_of_its_weights(api):
    def served(path, version):
        api.pages["/get_model_info"] = {"model_path": path, "weight_version": version}
        return identify(api)

    lists(api, {"id": "fake", "root": "fake", "owned_by": "sglang"})
    assert all_differ(served("/a", "1"), served("/b", "1"), served("/a", "2"))


def test_llama_cpp_is_known_by_all_parts_of_its_file_and_by_its_adapters(api, tmp_path):
    lists(api, {"id": "any", "owned_by": "llamacpp"})
    api.pages["/props"] = {"model_path": str(tmp_path / "m-00001-of-00002.gguf")}
    api.started, found = None, []
    assert identify(api) is None
    save(tmp_path / "m-00001-of-00002.gguf", "first")
    for content in ("old", "new"):
        save(tmp_path / "m-00002-of-00002.gguf", content)
        found.append(identify(api))
    api.pages["/lora-adapters"] = [{"id": 0, "path": "a.gguf", "scale": 1}]
    assert all_differ(*found, identify(api))


def test_ollama_tells_a_digest(api):
    def served(digest):
        models = [{"name": "fake:1b", "digest": "0"}, {"name": "fake:latest", "digest": digest}]
        api.pages["/api/tags"] = {"models": models}
        return identify(api)

    lists(api, *({"id": name, "owned_by": "library"} for name in ("fake:1b", "fake:latest")))
    assert all_differ(served("1"), served("2"))
    assert served("") is None


def test_an_alias_is_known_only_while_it_has_one_snapshot(api):
    names = ["m", "m-2026-01-05", "m-mini-2026-01-05"]
    lists(api, *({"id": name} for name in names))
    alias, snapshot, other = (identify(api, name, OpenAIModel) for name in names)
    assert alias == snapshot
    assert all_differ(snapshot, other)
    lists(api, *({"id": name} for name in [*names, "m-2026-06-01"]))
    assert identify(api, "m", OpenAIModel) is None
    assert identify(api, "m-2026-01-05", ServerModel) is None


def test_openais_snapshot_is_known_without_a_key_or_a_request():
    assert OpenAIModel(LLMSettings(model="gpt-5.5-2026-04-23"), 0).identify() is not None


def reply_signed(answered, asked):
    response = as_completion(completion("ok").body | {"model": answered})
    backend = ServerModel(LLMSettings(model=asked, base_url="http://127.0.0.1:9/v1"), 0)
    return backend.reply_from(response, Request([{"role": "user", "content": "?"}]))


@pytest.mark.parametrize(
    ("answered", "asked"),
    [
        ("gpt-4o-2024-08-06", "gpt-4o"),
        ("gpt-3.5-turbo-0125", "gpt-3.5-turbo"),
        ("claude-haiku-4-5-20251001", "claude-haiku-4-5"),
        ("lab/m@main", "lab/m"),
        (None, "m"),
    ],
)
def test_a_batch_reply_by_the_model_that_was_asked(answered, asked):
    assert reply_signed(answered, asked).text == "ok"


@pytest.mark.parametrize(
    ("answered", "asked"),
    [
        ("gpt-4o-mini-2024-07-18", "gpt-4o"),
        ("gpt-4o-2024-11-20", "gpt-4o-2024-08-06"),
        ("checkpoint-1000", "checkpoint"),
        ("other/m", "lab/m"),
    ],
)
def test_a_batch_reply_by_another_model_is_refused(answered, asked):
    with pytest.raises(UserError, match=f"by '{answered}', not by llm.model={asked};") as refusal:
        reply_signed(answered, asked)
    assert refusal.typename == "OtherModelError"
