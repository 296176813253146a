import os
import subprocess
import sys
from pathlib import Path

import pytest

from graphllm.store.function_hash import function_hash

# Run by `exec`, so it has no source, like code that is typed at a prompt.
PROGRAM = """
import argparse, functools, json, re
from dataclasses import dataclass
import numpy as np

ARGS = argparse.Namespace(style="terse", limit=10)
API_KEY = "first key"
WORDS = {"yes", "no", "maybe", "never"}
TABLE = {"a": [1, 2], "b": np.array([3, 4])}
PATTERN = re.compile("x+")
UNUSED = "idle"
log, cache, total = [], {}, 0

@functools.cache
def helper(text):
    return text.strip()  # a comment

@dataclass
class Client:
    name: str
    calls: int = 0

    def rename(self, name):
        self.name = name

    @functools.cached_property
    def loaded(self):
        return self.name.upper()

    def __call__(self, text):
        self.calls += 1
        return self.loaded + "suffix"

def make(held):
    count = 0
    client = Client("small")

    def reply(text, bound, default="usual", *, keyword="common"):
        "A docstring."
        global total
        nonlocal count
        import own_late_helper
        count, total = count + 1, total + 1
        log.append(text)
        cache[text] = json.dumps(text, indent=2)
        found = [word for word in WORDS if word in {"yes", "no", "so"}]
        read = ARGS.style, TABLE, PATTERN, API_KEY, own_late_helper.ending()
        return helper(text), held, client(text), found, read

    return reply

function = functools.partial(make("closed over"), bound="given")
"""
HELPER = "def ending():\n    return 'end'\n\ndef other():\n    return 'aside'\n"


@pytest.fixture
def load(monkeypatch):
    monkeypatch.syspath_prepend(Path.cwd())
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def edited(before="", after=""):
        assert before in PROGRAM + HELPER
        Path("own_late_helper.py").write_text(HELPER.replace(before, after))
        sys.modules.pop("own_late_helper", None)
        scope = {"__name__": "__main__"}
        exec(PROGRAM.replace(before, after), scope)
        return scope["function"]

    yield edited
    sys.modules.pop("own_late_helper", None)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        *((word, "changed") for word in ("closed over", "given", "usual", "common", "terse")),
        *((word, "changed") for word in ("maybe", "small", "suffix", "x+")),
        ("text.strip()", "text.lower()"),
        ("indent=2", "sort_keys=2"),
        ("[1, 2]", "[2, 1]"),
        ("[3, 4]", "[3, 5]"),
        ("name.upper", "name.title"),
        ("'end'", "'stop'"),
    ],
)
def test_what_a_function_does_counts(load, before, after):
    assert function_hash(load()) != function_hash(load(before, after))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        *((word, "changed") for word in ("a comment", "A docstring", "idle", "first key", "aside")),
        ('        "A docstring."\n', "\n\n        # none\n"),
        ("helper(text), held,", "helper(\n text\n), held,"),
        ("limit=10", "limit=20"),
    ],
)
def test_nothing_else_counts(load, before, after):
    assert function_hash(load()) == function_hash(load(before, after))


def test_calling_a_function_leaves_its_hash(load):
    function = load()
    before = function_hash(function)
    function("text")
    assert function_hash(function) == before


def test_lambdas_on_one_line_and_methods_of_other_objects_differ():
    class Fixed:
        __slots__ = ("text",)

        def __init__(self, text):
            self.text = text

        def reply(self, _):
            return self.text

    functions = [lambda _: "a", lambda _: "b", Fixed("a").reply, Fixed("b").reply, str, repr]
    functions += ["a{}".format, "b{}".format]
    assert len(set(map(function_hash, functions))) == len(functions)
    assert function_hash(Fixed("a").reply) == function_hash(Fixed("a").reply)


def test_the_hash_is_the_same_in_every_process(load):
    script = f"{PROGRAM}\nfrom graphllm.store.function_hash import function_hash as h\n"
    here = function_hash(load())
    for seed in ("1", "2"):
        printed = subprocess.check_output(
            [sys.executable, "-c", f"{script}print(h(function))"],
            env=os.environ | {"PYTHONHASHSEED": seed},
            text=True,
        )
        assert printed.strip() == here
