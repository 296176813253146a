"""Plug-ins that were written against a release, and use names that their base classes gained."""

import sys
from pathlib import Path
from typing import ClassVar

import networkx as nx
import pytest
import torch

from graphllm import Encoder, Question, Task, evaluate
from graphllm.data.graphs import make_graph
from graphllm.data.source import Sample, Source
from graphllm.encoders.structure import StructureEncoder
from graphllm.tasks.structural import StructuralTask

pytestmark = pytest.mark.filterwarnings("ignore:Field name")


class Count(Task):
    answer_type: ClassVar = "number"

    def pose(self, sample, rng, turn):
        return Question([0], 3)


class Path3(Source):
    def draw(self, split, sizes, per_size):
        graph = make_graph([(0, 1), (1, 2)], "abc")
        yield Sample(graph=graph, split=split, size=3, index=0)


def run(task=None, encoder="tlg_a", data=None, **settings):
    """The prompt and the outcome of the answer 3."""
    results = evaluate(
        data=data or nx.path_graph(3),
        task={"mine": task or Count()},
        encoder=encoder,
        baseline=[],
        llm=lambda messages: "«ANSWER» 3",
        settings={"prompt.tasks.mine": "How many?"} | settings,
    )
    [record] = results.runs[0].records
    return record.prompt[-1]["content"], record.outcome


def test_a_task_may_have_settings_of_the_new_names():
    class Fields(StructuralTask):
        answer_type: ClassVar = "number"
        wording: str = "short"
        needs: int = 2
        largest_size: int = 1

        def ask(self, graph, rng, wanted):
            return Question([0], self.needs + self.largest_size)

    assert run(Fields()) == run()


def test_a_task_may_have_helpers_of_the_new_names():
    class Helpers(Count):
        def pose(self, sample, rng, turn):
            return Question([0], 2 + self.needs())

        def needs(self):
            return 1

        def wording(self):
            return "unused"

    assert run(Helpers()) == run()
    assert run()[1] == "correct"


def test_an_encoder_may_have_attributes_of_the_new_names():
    class Plain(Encoder):
        def __init__(self):
            self.shows, self.explain, self.mention = "all", True, 2

        def write(self, graph, wording):
            return self.shows

    class Preset(StructureEncoder):
        shows: int = 2
        composed: bool = True
        layout: str = "wide"
        order: str = "any"

        def mention(self, graph, node):
            return node

    assert "\nall\n«TARGET_NODE» 0" in run(encoder=Plain())[0]
    assert Preset().shows == 2
    assert run(encoder=Preset()) == run(encoder=StructureEncoder())


def test_a_source_may_have_a_graph_count():
    class Counted(Path3):
        graph_count: int = 1

    assert run(data=Counted(name="own", sizes=[3], per_size=1))[1] == "correct"


class ReadsAFile(Count):
    def pose(self, sample, rng, turn):
        return Path("missing.txt").read_text()


def test_the_command_line_keeps_the_traceback_of_a_plug_ins_error(cli, monkeypatch, request):
    monkeypatch.setitem(sys.modules, "here", request.module)
    with pytest.raises(FileNotFoundError):
        cli("data=karate", "task=cycle", "~task.cycle", "+task.mine._target_=here.ReadsAFile")


def test_a_source_may_hand_weights_to_a_task_and_an_encoder():
    class Weighted(Source):
        def draw(self, split, sizes, per_size):
            graph = make_graph([(0, 1), (1, 2)], "abc")
            graph.edge_weight = torch.full([4], 3)
            yield Sample(graph=graph, split=split, size=3, index=0)

    class Heaviest(Count):
        def pose(self, sample, rng, turn):
            return Question([0], int(sample.graph.edge_weight.max()))

    class Weights(Encoder):
        def write(self, graph, wording):
            return str(graph.edge_weight.tolist())

    draw = {"name": "path", "sizes": [3], "per_size": 1}
    assert run(Heaviest(), data=Weighted(**draw)) == run(data=Path3(**draw))
    assert "[3, 3, 3, 3]" in run(Heaviest(), Weights(), Weighted(**draw))[0]
