"""Downloads, against a loopback mirror of small made-up graphs in the real file formats."""

import os
import pickle
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from graphllm import UserError
from tests.support.builders import source
from tests.support.citation_files import RING, SHAPES, arxiv_files, planetoid_files
from tests.support.loopback import FileServer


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


def test_a_download_replaces_no_file_of_the_users(load, tmp_path):
    load("cora")
    raw = next((tmp_path / "data").rglob("ind.cora.x")).parent
    (raw / "ind.cora.x").unlink()
    load("cora")
    (raw / "ind.cora.x").unlink()
    (raw / "ind.cora.test.index").write_text("7\n")
    with pytest.raises(UserError, match=r"would replace its raw/ind\.cora\.test\.index"):
        load("cora")
    assert (raw / "ind.cora.test.index").read_text() == "7\n"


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
    shape = [f"++data.{key}={value}" for key, value in SHAPES["cora"].items()]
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


class MakesAFolder:
    def __init__(self, path):
        self.path = str(path)

    def __reduce__(self):
        return os.mkdir, (self.path,)


@pytest.mark.parametrize("place", ["mirror", "data.root"])
def test_a_pickle_with_an_unknown_hash_is_never_loaded(mirror, tmp_path, place):
    mirror.files["ind.cora.x"] = pickle.dumps(MakesAFolder(tmp_path / "loaded"))
    if place == "data.root":
        (raw := tmp_path / "data/Cora/raw").mkdir(parents=True)
        for name in planetoid_files():
            (raw / name).write_bytes(mirror.files[name])
    with pytest.raises(UserError, match=r"ind\.cora\.x has an unknown SHA-256"):
        source("cora", root=str(tmp_path / "data"), mirror=mirror.url).prepare()
    assert not (tmp_path / "loaded").exists()
