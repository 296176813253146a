import json
import os
import shutil
import signal
import subprocess
import sys
import tracemalloc
from dataclasses import asdict

import pytest
from filelock import FileLock

from graphllm.hashing import digest
from graphllm.llm.base import ERROR, TOO_LONG, Reply
from graphllm.store.reply_cache import ReplyCache

REPLY = Reply("«ANSWER» Yes" * 500, "stop", 10, 3, {"Yes": -0.5, "No": -1.0})


def test_replies_are_shared_within_a_scope(tmp_path):
    ReplyCache(tmp_path, "here").put("key", REPLY)
    assert ReplyCache(tmp_path, "here").get("key") == REPLY
    assert ReplyCache(tmp_path, "here").get("other key") is None
    assert ReplyCache(tmp_path, "there").get("key") is None


def test_errors_are_not_stored(tmp_path):
    for reason in (ERROR, TOO_LONG):
        ReplyCache(tmp_path / "replies").put("key", Reply(None, reason))
    assert not (tmp_path / "replies").exists()


def reply_to(key):
    return Reply(f"The reply\nto {key} \ud83d", "stop", 10, 3)


def fill(folder, keys, scope=""):
    cache = ReplyCache(folder, scope)
    for key in keys:
        cache.put(key, reply_to(key))
    return cache


def held(cache, keys):
    """Those of the keys that have a reply. It must be the right one."""
    assert all(cache.get(key) in (None, reply_to(key)) for key in keys)
    return "".join(key for key in keys if cache.get(key))


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_more_jobs_and_models_take_no_more_files(tmp_path):
    for job in range(40):
        fill(tmp_path, "ab", scope=f"address {job}")
    assert len(files_in(tmp_path)) <= 3
    assert all(held(ReplyCache(tmp_path, f"address {job}"), "abc") == "ab" for job in range(40))


def test_a_job_sees_what_others_add_replace_and_remove(tmp_path):
    job = ReplyCache(tmp_path)
    assert held(job, "abc") == ""
    other = fill(tmp_path, "ab")
    assert held(job, "abc") == "ab"
    fill(tmp_path, "c").remove("a")
    other.put("b", REPLY)
    for cache in (job, ReplyCache(tmp_path)):
        assert [cache.get(key) for key in "abc"] == [None, REPLY, reply_to("c")]
    assert held(fill(tmp_path, "a"), "a") == held(job, "a") == "a"


@pytest.mark.parametrize("later", ["d", "defgh"])
def test_the_folder_can_be_deleted_under_a_job(tmp_path, later):
    job = fill(tmp_path / "cache", "abc")
    assert held(job, "abc") == "abc"
    shutil.rmtree(tmp_path / "cache")
    assert held(job, "abc") == ""
    fill(tmp_path / "cache", later)
    job.put("z", reply_to("z"))
    assert held(job, "abcdefghz") == later + "z"


@pytest.mark.parametrize("name", ["log", "index"])
@pytest.mark.parametrize(
    ("damage", "left"),
    [
        (lambda content: content[:-9], "ab"),
        (lambda content: content[:-9] + bytes(9), "ab"),
        (lambda content: content[:-3] + b"\xff" * 3, "ab"),
        (lambda content: content + bytes(4099), "abc"),
    ],
    ids=["torn", "zeroed", "garbled", "zeros after it"],
)
def test_a_damaged_tail_costs_only_itself(tmp_path, name, damage, left):
    fill(tmp_path, "abc")
    file = tmp_path / "v2" / name
    file.write_bytes(damage(file.read_bytes()))
    job = ReplyCache(tmp_path)
    assert held(job, "abc") == left
    assert held(fill(tmp_path, "d"), "abcd") == held(job, "abcd") == left + "d"
    assert held(fill(tmp_path, "c"), "abcd") == held(job, "abcd") == "abcd"


def test_a_changed_reply_is_a_miss(tmp_path):
    fill(tmp_path, "ab")
    log = tmp_path / "v2/log"
    log.write_bytes(log.read_bytes().replace(b"to a", b"to x"))
    assert held(ReplyCache(tmp_path), "ab") == "b"


def test_a_small_run_does_not_load_the_replies(tmp_path):
    cache = ReplyCache(tmp_path)
    for key in range(300):
        cache.put(str(key), REPLY)
    tracemalloc.start()
    found, (_, peak) = ReplyCache(tmp_path).get("7"), tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert found == REPLY
    assert peak < (tmp_path / "v2/log").stat().st_size / 10


def test_a_cache_that_cannot_be_written_still_serves(tmp_path, caplog):
    fill(tmp_path, "a")
    (tmp_path / "v2/lock").unlink(missing_ok=True)
    (tmp_path / "v2/lock").mkdir()  # unlike permissions, this stops root too
    assert held(fill(tmp_path, "bc"), "abc") == "a"
    assert len(caplog.messages) == 1


def test_a_job_that_keeps_the_lock_stops_no_other(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr("graphllm.core.indexed_log._SECONDS_OF_PATIENCE", 0.01)
    fill(tmp_path, "a")
    with FileLock(tmp_path / "v2/lock"):
        job = fill(tmp_path, "bc")
        assert held(job, "abc") == "a"
    assert "does not release its lock" in caplog.text
    job.put("d", reply_to("d"))
    assert held(job, "abcd") == "ad"


def test_a_released_cache_is_read_in_place_and_its_replies_can_be_removed(tmp_path):
    for key in "abc":
        name = digest("here", key)
        file = tmp_path / "v1" / name[:2] / f"{name[2:32]}.json"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(asdict(reply_to(key))))
    before, job = files_in(tmp_path), ReplyCache(tmp_path, "here")
    assert (held(job, "abcd"), held(ReplyCache(tmp_path, "there"), "abc")) == ("abc", "")
    assert files_in(tmp_path) == before
    other = fill(tmp_path, "bd", "here")
    other.remove("a")
    other.remove("b")
    assert held(job, "abcd") == "cd"


def test_an_entry_with_a_servers_malformed_values_is_a_miss(tmp_path):
    for reply in (
        Reply("Yes", "stop", float("nan")),
        Reply("Yes", "stop", 1, "2"),
        Reply(3, "stop"),
    ):
        ReplyCache(tmp_path).put("key", reply)
        assert ReplyCache(tmp_path).get("key") is None


WRITERS = """
import itertools, os, sys
from pathlib import Path
from graphllm.llm.base import Reply
from graphllm.store.reply_cache import ReplyCache

for writer in range(8):
    if not os.fork():  # they share the imports
        cache = ReplyCache(Path(sys.argv[1]))
        for turn in itertools.count():
            key = f"{os.getpid()}-{turn}"
            cache.put(key, Reply(key * 1000, "stop"))
            os.write(1, f"{key}\\n".encode())
"""


def test_writers_that_are_killed_lose_no_reply_that_was_put(tmp_path):
    command, cache = [sys.executable, "-c", WRITERS, tmp_path], ReplyCache(tmp_path)
    keys, killed = [], set()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as writers:
        for key in map(str.strip, writers.stdout):
            keys.append(key)
            writer, turn = map(int, key.split("-"))
            if turn >= 40 and writer not in killed:
                os.kill(writer, signal.SIGKILL)
                killed.add(writer)
            cache.get(key)  # a reader keeps up meanwhile
    assert len(killed) == 8
    for reader in (cache, ReplyCache(tmp_path)):
        assert [key for key in keys if reader.get(key) != Reply(key * 1000, "stop")] == []
