from pathlib import Path

import pytest

from graphllm.llm.batch_replies import read_lines

LINE = '{"custom_id": "a-1", "response": {"body": "«ANSWER» Yes"}, "error": null}'


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (f"{LINE}\r{LINE}\r".encode(), "carriage return"),
        (f"{LINE}\n".encode("cp1252"), "not UTF-8"),
        (LINE.encode()[:44], "cut off"),
        (LINE.encode()[:50], "cut off"),
    ],
)
def test_the_cause_is_named(content, cause):
    Path("out.jsonl").write_bytes(content)
    [line] = read_lines([Path("out.jsonl")])
    assert cause in line.fault
