"""Downloads, against a loopback mirror of small made-up graphs in the real file formats."""

import gzip
import io
import pickle
import sys
from concurrent.futures import ThreadPoolExecutor
from zipfile import ZipFile

import numpy as np
import pytest
from scipy.sparse import csr_matrix

from graphllm import UserError
from tests.support.builders import source
from tests.support.loopback import FileServer

RING = 520
SHAPES = {
    "cora": {"num_nodes": RING, "num_edges": RING, "class_counts": [260, 260]},
    "arxiv": {"num_nodes": 4, "num_edges": 3, "class_counts": [2, 2]},
}


def planetoid_files():
    x, y = np.ones((RING, 3)), np.eye(2)[np.arange(RING) % 2]
    parts = {"graph": {v: [(v - 1) % RING, (v + 1) % RING] for v in range(RING)}}
    for prefix, part in [("", slice(10)), ("all", slice(510)), ("t", slice(510, None))]:
        parts |= {f"{prefix}x": csr_matrix(x[part]), f"{prefix}y": y[part]}
    files = {f"ind.cora.{name}": pickle.dumps(value) for name, value in parts.items()}
    return files | {"ind.cora.test.index": "".join(f"{v}\n" for v in range(510, RING)).encode()}


def arxiv_files():
    tables = {
        "raw/edge": "0,1 1,0 1,2 3,2",
        "raw/num-node-list": "4",
        "raw/num-edge-list": "4",
        "raw/node-feat": "0.5,1 0.5,1 0.5,1 0.5,1",
        "raw/node-label": "0 1 0 1",
        "raw/node_year": "2017 2018 2019 2019",
        "split/time/train": "0",
        "split/time/valid": "1",
        "split/time/test": "2 3",
    }
    archive = io.BytesIO()
    with ZipFile(archive, "w") as members:
        members.writestr("arxiv/RELEASE_v1.txt", "")
        for name, lines in tables.items():
            text = lines.replace(" ", "\n") + "\n"
            members.writestr(f"arxiv/{name}.csv.gz", gzip.compress(text.encode()))
    return {"arxiv.zip": archive.getvalue()}


@pytest.fixture
def mirror(monkeypatch):
    monkeypatch.setattr(sys, "stdin", None)  # any question would now raise
    with FileServer(planetoid_files() | arxiv_files()) as server:
        yield server


@pytest.fixture
def load(mirror, tmp_path):
    def load(name, **changes):
        settings = {"root": str(tmp_path / "data"), "mirror": mirror.url} | SHAPES[name]
        return source(name, **settings | changes).graph

    return load


def data_files(tmp_path):
    return [p for p in (tmp_path / "data").rglob("*") if p.is_file() and p.suffix != ".lock"]


@pytest.mark.parametrize("name", SHAPES)
def test_downloads_once_and_loads_twice(load, mirror, name):
    first = load(name)
    mirror.files.clear()
    assert load(name).edge_index.equal(first.edge_index)
    assert first.is_undirected()
    assert first.test_mask.sum() == {"cora": 10, "arxiv": 2}[name]


def test_jobs_that_start_together_download_once(load, mirror):
    with ThreadPoolExecutor(4) as pool:
        assert [graph.num_nodes for graph in pool.map(load, ["cora"] * 4)] == [RING] * 4
    assert sorted(mirror.requested) == sorted(planetoid_files())


@pytest.mark.parametrize(("name", "file"), [("cora", "ind.cora.graph"), ("arxiv", "arxiv.zip")])
@pytest.mark.parametrize("fault", ["cut", "missing", "other content"])
def test_a_failed_download_leaves_nothing_and_a_retry_works(
    load, mirror, tmp_path, name, file, fault
):
    good = mirror.files[file]
    if fault == "cut":
        mirror.cut.add(file)
    else:
        mirror.files[file] = None if fault == "missing" else b"<html>Please log in</html>"
    with pytest.raises(UserError, match=f"could not be downloaded.*command=prepare data={name}"):
        load(name)
    assert data_files(tmp_path) == []

    mirror.cut.clear()
    mirror.files[file] = good
    assert load(name).num_nodes == SHAPES[name]["num_nodes"]


def test_a_folder_that_ogb_left_half_done_is_completed(load, tmp_path):
    (tmp_path / "data/ogbn_arxiv/raw").mkdir(parents=True)
    (tmp_path / "data/ogbn_arxiv/notes.txt").write_text("mine")
    assert load("arxiv").y.tolist() == [0, 1, 0, 1]
    assert (tmp_path / "data/ogbn_arxiv/notes.txt").read_text() == "mine"


def test_another_copy_of_the_graph_is_refused(load):
    load("cora")
    with pytest.raises(UserError, match=r"\[260, 260\] nodes by class, not \[259, 261\]"):
        load("cora", class_counts=[259, 261])


def test_prepare_fetches_the_data(cli, mirror, tmp_path, tiny_model):
    shape = [f"data.{key}={value}" for key, value in SHAPES["cora"].items()]
    settings = ["data=cora", f"data.root={tmp_path / 'data'}", f"data.mirror={mirror.url}", *shape]
    assert "Model ready" in cli("command=prepare", *settings, f"llm.model={tiny_model}").out
    assert len(data_files(tmp_path)) == 8


def test_missing_data_with_no_network(cli, tmp_path):
    with FileServer({}) as gone:
        pass
    line = cli("data=cora", f"data.root={tmp_path}", f"data.mirror={gone.url}", ok=False).error
    assert str(tmp_path / "Cora") in line
    assert "command=prepare data=cora" in line
    assert not (tmp_path / "runs").exists()
