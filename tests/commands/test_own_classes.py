"""A user's own classes and presets on the command line."""

import sys
from pathlib import Path
from typing import ClassVar

import networkx as nx
import pytest
import yaml

from graphllm import encode
from graphllm.data.graphs import make_graph
from graphllm.data.source import Sample
from graphllm.methods.base import Baseline
from graphllm.tasks.base import Question
from graphllm.tasks.structural import Reachability, StructuralTask
from tests.support import builders
from tests.support.fake_api import completion


class LeadsBack(StructuralTask):
    answer_type: ClassVar = "boolean"

    def ask(self, graph, rng, wanted):
        return Question([1, 0], nx.has_path(graph, 1, 0))


class ReadsAFile(LeadsBack):
    def pose(self, sample, rng, turn):
        return Path("missing.txt").read_text()


class OwnBaseline(Baseline):
    style: dict[str, int]

    def predict(self, workload, task):
        return [",".join(self.style)] * len(workload.instances[task])


@pytest.fixture
def preset(monkeypatch, request):
    """Writes a file for --config-dir mine, where `here.NAME` is a class of this module."""
    monkeypatch.setitem(sys.modules, "here", request.module)

    def write(path, content):
        Path("mine", path).parent.mkdir(parents=True, exist_ok=True)
        Path("mine", path).write_text(yaml.safe_dump(content))

    return write


def test_a_users_presets_go_before_shipped_ones_of_the_same_name(cli, api, preset):
    preset("baseline/gcn.yaml", {"gcn": {"_target_": "here.OwnBaseline", "style": {"a": 1}}})
    preset("task/node_degree.yaml", {"node_degree": {"_target_": "here.LeadsBack"}})
    preset("config.yaml", {"of": "something else"})
    api.respond = lambda body, number: completion("«ANSWER» Yes")
    settings = ["task=node_degree", "+prompt.tasks.node_degree=Back", "encoder=tlg_a"]
    settings += ["baseline=gcn", "+arms.other={baseline:gcn,style:{b:2}}", "limit=2", "run_dir=run"]

    cli(*settings, *api.overrides, "--config-dir", "mine")
    cli("command=report", "run_dir=run")

    found = {row["arm"]: row["prediction"] for row in builders.rows("run/records.jsonl")}
    assert found == {"tlg_a": True, "gcn": "a", "other": "b"}
    assert api.bodies[0]["messages"][1]["content"].startswith("Back")
    assert builders.metrics("run/report")["tasks"]["node_degree"]["arms"]["tlg_a"]["accuracy"] == 1


def test_an_error_in_a_users_class_keeps_its_traceback(cli, preset):
    with pytest.raises(FileNotFoundError):
        cli("data=karate", "task=cycle", "~task.cycle", "+task.mine._target_=here.ReadsAFile")


def test_only_the_shipped_tasks_drop_the_direction():
    sample = Sample(graph=make_graph([(0, 1)], "ab", directed=True), split="test", size=2, index=0)
    assert LeadsBack().pose(sample, None, 0).gold is False
    assert Reachability().pose_about(sample, [1, 0]).gold is True


def test_names_are_quoted_only_where_they_would_be_misread():
    text = encode(nx.Graph([("chr1:5", "a: b")]), "no_wl")
    assert text.splitlines()[1] == 'chr1:5: "a: b"'
