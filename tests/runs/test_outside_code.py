import importlib
import linecache
import sys
from pathlib import Path

import pytest

from graphllm.store.outside_code import outside_code

FILES = {
    "own_encoder.py": """
import json
import own_helper
from own_base import Base

STYLE = {"separator": ", "}
TITLE = open("title.txt").read()
SEED = 0

def line(names):
    return STYLE["separator"].join(names)

class Mine(Base):
    def write(self, names):  # a comment
        return TITLE + line(names) + own_helper.ending() + json.dumps(names)

class Other:
    size = 1
""",
    "own_base.py": "class Base:\n    def legend(self):\n        return 'legend'\n",
    "own_helper.py": "def ending():\n    return 'end'\n",
    "title.txt": "Nodes",
}


@pytest.fixture
def hash_after(monkeypatch):
    monkeypatch.syspath_prepend(Path.cwd())
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def edit_and_hash(before="", after=""):
        for name, text in FILES.items():
            Path(name).write_text(text.replace(before, after))
        linecache.clearcache()
        importlib.invalidate_caches()
        importlib.import_module("own_encoder")
        [found] = outside_code({"arms": [{"_target_": "own_encoder.Mine"}]}).values()
        for name in ("own_encoder", "own_base", "own_helper"):
            del sys.modules[name]
        return found

    return edit_and_hash


@pytest.mark.filterwarnings("ignore::ResourceWarning")
@pytest.mark.parametrize(
    ("before", "after", "counts"),
    [
        ("TITLE + line", "line", True),
        (".join(names)", ".join(names[::-1])", True),
        ('", "', '"; "', True),
        ("'legend'", "'key'", True),
        ("'end'", "'stop'", True),
        ("Nodes", "Vertices", True),
        ("a comment", "another", False),
        ("SEED = 0", "SEED = 1", False),
        ("size = 1", "size = 2", False),
    ],
)
def test_a_hash_covers_what_the_class_refers_to_and_no_more(hash_after, before, after, counts):
    assert (hash_after() != hash_after(before, after)) == counts


def test_shipped_and_unimported_classes_get_no_hash():
    targets = ["graphllm.store.folder.RunFolder", "never_imported.Encoder"]
    assert outside_code({name: {"_target_": name} for name in targets}) == {}
