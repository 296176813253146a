from collections import Counter
from pathlib import Path

import networkx as nx
import pytest
from torch_geometric.datasets import TUDataset

from graphllm import UserError, evaluate
from tests.support import builders


@pytest.fixture
def root():
    """30 paths of three atoms. In 10 of them, those of class 1, the first bond is double."""
    files = {"A": [], "graph_indicator": [], "node_labels": [], "edge_labels": []}
    files["graph_labels"] = [1] * 10 + [-1] * 20
    for graph, label in enumerate(files["graph_labels"]):
        a, b, c = range(3 * graph + 1, 3 * graph + 4)
        files["A"] += [f"{a}, {b}", f"{b}, {a}", f"{b}, {c}", f"{c}, {b}"]
        files["edge_labels"] += [2 if label == 1 else 1] * 2 + [1, 1]
        files["graph_indicator"] += [graph + 1] * 3
        files["node_labels"] += [3, 1, 1]
    raw = Path("tu/TINY/raw")
    raw.mkdir(parents=True)
    for part, lines in files.items():
        (raw / f"TINY_{part}.txt").write_text("".join(f"{line}\n" for line in lines))
    (raw / "README.txt").write_text(
        "Node labels:\n\n  1  C\n  2  N\n  3  O\n\nEdge labels:\n\n  1  single\n  2  double\n\n"
        "Class labels were converted to integer values using this map:\n\n\t-1\tinert\n\t1\ttoxic\n"
    )
    return "tu"


def chemist(messages):
    text = messages[-1]["content"]
    assert "Type(0):O, Type(1):C, Type(2):C" in text
    return "«ANSWER» toxic" if "0 <-> 1: double" in text else "«ANSWER» inert"


@pytest.mark.parametrize("form", ["preset", "dataset", "list"])
def test_types_are_named_and_the_controls_learn_from_the_training_split(root, form):
    names = {"node_types": [*"CNO"], "edge_types": ["single", "double"]}
    data, settings = {
        "preset": ("tu", {"root": root, "name": "TINY"}),
        "dataset": (TUDataset(root, "TINY"), {}),
        "list": (list(TUDataset(root, "TINY")), names | {"class_names": ["inert", "toxic"]}),
    }[form]
    settings = {f"data.{key}": value for key, value in settings.items()} | {"variants": None}
    results = evaluate("graph_cls", data=data, llm=chemist, settings=settings)
    arms = results.metrics["tasks"]["graph_class"]["arms"]
    accuracies = {name: round(arm["accuracy"], 2) for name, arm in arms.items()}
    assert accuracies == {"tlg_a": 1, "cl_owl": 1, "majority": 0.67, "wl_linear": 1}


def test_the_split_is_seeded_and_stratified_and_hides_the_class(root):
    def drawn(split, seed=0):
        return list(builders.source("tu", root=root, name="TINY", seed=seed).draw(split, [1], 1))

    splits = [drawn(split) for split in ("train", "val", "test")]
    assert [Counter(one.graph_class for one in part)["toxic"] for part in splits] == [7, 1, 2]
    assert sorted(one.index for part in splits for one in part) == list(range(30))
    indices = [[one.index for one in drawn("test", seed)] for seed in (0, 0, 1)]
    assert indices[0] == indices[1] != indices[2]
    assert not any("y" in one.graph for one in splits[2])


def test_a_graph_without_a_class_is_refused():
    graphs = [nx.Graph(nx.path_graph(3), y=1), nx.Graph(nx.path_graph(4), y=0.5)]
    with pytest.raises(UserError, match=r"Graph 1 has y=0\.5"):
        evaluate("graph_cls", data=graphs, llm=chemist)


def test_mutag_shows_atoms_and_bonds(real_data):
    work = builders.workload(builders.source("tu", root=real_data("MUTAG")), "graph_class")
    golds = Counter(one.gold for one in work.all_instances())
    assert golds == {"mutagenic": 24, "non-mutagenic": 13}
    for text in builders.user_texts(work, "cl_owl", shots=1):
        assert all(word in text for word in ("):C", "):N", "):O", ": double", ": single"))
