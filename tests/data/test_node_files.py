import gzip
from pathlib import Path

import numpy as np
import pytest
import torch

from graphllm import UserError
from graphllm.data.node_text import read_node_text
from graphllm.data.tensor_files import read_matrix

CSV = 'node,text\n0,"Café, ""au"" lait"\n2,two words\n'
JSON = '{"node": 0, "text": "Café, \\"au\\" lait"}\n\n{"node": "2", "text": "two\\nwords"}\n'


def texts(content):
    Path("file").write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_node_text(Path("file"), ["0", "1", "2"])


@pytest.mark.parametrize(
    "content",
    [
        *(
            CSV,
            JSON,
            JSON + '{"node": 1, "text": null, "label": "x"}',
            gzip.compress(JSON.encode(), mtime=0),
        ),
        *(CSV.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-be", "cp1252")),
        *(CSV.replace("\n", end) for end in ("\r\n", "\r")),
        'My papers\n\n"Text" ; Year; NODE\n"Café, ""au"" lait"; 1999; 0\n;;\n"two\nwords";;2\n;;1',
        'id\ttitle\tabstract\n# a note\n0\tCafé,\t"""au"" lait"\n2\ttwo words\n',
    ],
)
def test_files_as_people_save_them(content):
    assert texts(content) == ['Café, "au" lait', None, "two words"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CSV + "7,x", "line 4: the graph has no node '7'"),
        (CSV + "#REF!,x", "no node '#REF!'"),
        (CSV + "0,x", "line 4: node 0 is on line 2 too"),
        (CSV + "1,a, b", "line 4: it has more cells"),
        (CSV + '1,"open\n', "is not CSV"),
        ("0,text without a header", "no header"),
        (JSON + "{broken", "line 4 is not a JSON object"),
        ('[{"node": 0, "text": "a"}]', "line 1 is not a JSON object"),
        ('{"node": 0, "body": "a"}', "lacks a node or a text"),
        ('{"node": 0, "text": [1]}', "not a string"),
        ("node,text\n", "gives no node a text"),
        (b"PK\x03\x04\x00\x00", "not a text file"),
        (gzip.compress(CSV.encode(), mtime=0)[:-9], "Cannot read"),
    ],
)
def test_a_broken_file_is_refused(content, cause):
    with pytest.raises(UserError, match=cause):
        texts(content)


def test_the_size_limit_holds_after_decompression(monkeypatch):
    monkeypatch.setattr("graphllm.data.text_files.MAX_BYTES", 1000)
    for content in (CSV * 100, gzip.compress(CSV.encode() * 100)):
        with pytest.raises(UserError, match="holds more than"):
            texts(content)


def test_features_come_from_numpy_or_torch():
    np.save("a.npy", np.eye(3))
    torch.save(torch.eye(3).half(), "a.pt")
    for name in ("a.npy", "a.pt"):
        assert read_matrix(Path(name), "data.features", 3, "node").equal(torch.eye(3))


@pytest.mark.parametrize(
    ("array", "cause"),
    [
        (np.eye(2), r"shape \[2, 2\]; give a matrix with a row for each of the 3 nodes"),
        (np.full((3, 1), np.nan), "NaN"),
        (np.array([{}, {}, {}]), "other than plain tensors"),
    ],
)
def test_features_that_do_not_fit_are_refused(array, cause):
    np.save("a.npy", array)
    with pytest.raises(UserError, match=cause):
        read_matrix(Path("a.npy"), "data.features", 3, "node")


def test_a_text_may_open_like_a_comment():
    assert texts("text,node\n# a note\n#1 paper,1\n") == [None, "#1 paper", None]
