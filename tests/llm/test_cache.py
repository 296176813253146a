import subprocess
import sys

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


def test_a_damaged_entry_is_a_miss_and_is_replaced(tmp_path):
    cache = ReplyCache(tmp_path)
    cache.put("key", REPLY)
    [file] = tmp_path.glob("v1/*/*.json")
    file.write_bytes(file.read_bytes()[:40])
    assert cache.get("key") is None
    cache.put("key", REPLY)
    assert cache.get("key") == REPLY


def test_an_entry_with_a_servers_malformed_values_is_a_miss(tmp_path):
    for reply in (
        Reply("Yes", "stop", float("nan")),
        Reply("Yes", "stop", 1, "2"),
        Reply(3, "stop"),
    ):
        ReplyCache(tmp_path).put("key", reply)
        assert ReplyCache(tmp_path).get("key") is None


WRITER = """
import sys
from pathlib import Path
from graphllm.llm.base import Reply
from graphllm.store.reply_cache import ReplyCache

cache = ReplyCache(Path(sys.argv[1]))
for turn in range(300):
    reply = Reply(str(turn % 3) * 50_000, "stop")
    cache.put(str(turn % 3), reply)
    assert cache.get(str(turn % 3)) == reply
"""


def test_processes_that_write_the_same_keys_never_see_half_a_reply(tmp_path):
    writers = [subprocess.Popen([sys.executable, "-c", WRITER, tmp_path]) for _ in range(4)]
    assert [writer.wait(120) for writer in writers] == [0] * 4
    assert len(list(tmp_path.glob("v1/*/*"))) == 3
