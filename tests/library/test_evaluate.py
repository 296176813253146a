import logging
from pathlib import Path

import hydra
import networkx as nx
import pytest
from hydra.core.global_hydra import GlobalHydra
from torch_geometric.utils import from_networkx

from graphllm import Encoder, Question, Task, UserError, evaluate, load_results, unload_model
from graphllm.encoders.composed import ComposedEncoder
from graphllm.llm import weights
from graphllm.llm.api import ServerModel
from graphllm.llm.settings import LLMSettings
from graphllm.tasks.structural import Cycle, ShortestPath
from tests.support import builders
from tests.support.fake_api import by_prompt

GRAPHS = [nx.cycle_graph(size) for size in (4, 5, 6)]
SMALL = {"data.sizes": [8], "limit": 3}


class AnyNeighbor(Task):
    answer_type = "nodes"
    wording = "Name a neighbour of the target."

    def pose(self, sample, rng, turn):
        return Question([0], [1])

    def score(self, instance, answer):
        return len(answer) == 1 and instance.as_networkx().has_edge(0, answer[0])


class Counted(Encoder):
    def __init__(self, unit):
        self.unit = unit

    def write(self, graph, wording):
        return f"{graph.num_nodes} {self.unit}"


class Model:
    """A function that keeps its prompts, and fails after `lasts` of them."""

    def __init__(self, reply="«ANSWER» Yes", lasts=None):
        self.reply, self.lasts, self.prompts = reply, lasts, []

    def __call__(self, messages):
        if len(self.prompts) == self.lasts:
            raise ZeroDivisionError("mine")
        self.prompts.append(messages[-1]["content"])
        return self.reply


def test_it_gives_the_command_lines_records_and_each_resumes_the_other(cli, api):
    api.respond = by_prompt
    typed = ["data=synthetic", "task=[cycle,shortest_path]", "encoder=[tlg_a,c_owl]", "palette=c3"]
    typed += ["data.sizes=[8]", "limit=3", "+arms.near={encoder:tlg_a,hops:1}", "cache=false"]
    settings = SMALL | {"arms.near": {"encoder": "tlg_a", "hops": 1}, "palette": "c3"}
    settings |= {"llm.model": "fake", "llm.base_url": api.url, "cache": False}

    def from_python(**more):
        names = {"data": "synthetic", "encoder": ["tlg_a", "c_owl"], "llm": "server"}
        return evaluate(task=["cycle", ShortestPath()], settings=settings, **names, **more)

    cli(*typed, *api.overrides)
    [folder] = Path("runs").iterdir()
    by_command, asked = builders.metrics(folder), len(api.bodies)
    resumed = from_python()
    assert (resumed.folder, len(api.bodies)) == (folder, asked)
    assert resumed.metrics["tasks"] == by_command["tasks"]

    fresh = from_python(run_dir=Path("fresh"))
    assert builders.latest_records("fresh") == builders.latest_records(folder)
    assert fresh.metrics == builders.metrics("fresh")
    cli(*typed, *api.overrides, "run_dir=fresh")
    assert len(api.bodies) == 2 * asked


def test_a_task_may_accept_another_answer_than_its_gold():
    model = Model("«ANSWER» 3")
    results = evaluate(data=GRAPHS, task=AnyNeighbor(), encoder=Counted("dots"), llm=model)

    assert model.prompts[0].startswith("Name a neighbour of the target.")
    assert "4 dots" in model.prompts[0]
    for one in (results, load_results(results.folder)):
        own = one.records[one.records["arm"] == "counted"]
        assert list(own["outcome"]) == ["correct", "wrong", "wrong"]


@pytest.mark.parametrize("data", [GRAPHS[0], from_networkx(GRAPHS[0]), GRAPHS[:1]])
def test_dicts_name_tasks_and_arms(data):
    tasks = {"loop": Cycle(), "again": "cycle"}
    encoders = {"json": ComposedEncoder(layout="json"), "plain": "tlg_a"}
    results = evaluate(data=data, task=tasks, encoder=encoders, baseline=[], llm=Model())

    table = results.table(rows="arm", columns="task")
    assert table.to_dict() == {task: {"json": 1, "plain": 1} for task in tasks}


def test_a_graph_with_classes_is_sampled():
    settings = {"data.class_attribute": "club", "data.sizes": [5], "data.per_size": 4}
    results = evaluate(data=nx.karate_club_graph(), encoder=[], settings=settings)
    assert results.metrics["tasks"]["node_class"]["arms"]["neighbor_vote"]["n"] == 4


def test_settings_change_a_source_and_a_backend_keeps_its_own(api):
    backend = ServerModel(LLMSettings(model="mine", base_url=api.url), seed=0)
    source = builders.source("synthetic")
    results = evaluate(data=source, task="cycle", encoder="tlg_a", llm=backend, settings=SMALL)
    assert set(results.records["size"]) == {8}
    assert [body["model"] for body in api.bodies] == ["mine"] * 3


def test_a_functions_replies_are_not_shared_between_runs():
    def accuracy(reply, **more):
        results = evaluate(data=GRAPHS, task="cycle", encoder="tlg_a", llm=Model(reply), **more)
        return results.metrics["tasks"]["cycle"]["arms"]["tlg_a"]["accuracy"]

    assert [accuracy("Yes"), accuracy("No"), accuracy("No", run_dir="a")] == [1, 0, 0]


def test_a_users_exception_keeps_its_traceback_and_the_replies_so_far():
    question = {"data": GRAPHS, "task": "cycle", "encoder": "tlg_a", "run_dir": "run"}
    question["settings"] = {"llm.revision": "both are the same model"}
    with pytest.raises(ZeroDivisionError) as caught:
        evaluate(llm=Model(lasts=2), **question)
    assert caught.traceback[-1].name == "__call__"
    assert load_results("run").metrics["missing"] == 1

    evaluate(llm=(mended := Model()), **question)
    assert len(mended.prompts) == 1


def test_the_command_line_leaves_out_an_arm_that_it_cannot_rebuild(cli, api):
    settings = {"llm.model": "fake", "llm.base_url": api.url, "limit": 2}
    encoders = {"own": Counted("dots"), "json": ComposedEncoder(layout="json")}
    evaluate(encoder=encoders, llm="server", settings=settings, run_dir="run")
    cli(*api.overrides, "limit=2", "encoder=[]", "run_dir=run")

    arms = builders.metrics("run")["tasks"]["node_class"]["arms"]
    assert ("json" in arms, "own" in arms, len(api.bodies)) == (True, False, 4)
    assert "own" in set(load_results("run").records["arm"])


def test_a_report_names_an_arm_that_an_edited_task_has_not_graded(cli):
    class Strict(AnyNeighbor):
        def score(self, instance, answer):
            return False

    def run(task, *arms):
        encoders = {arm: Counted(arm) for arm in arms}
        model = Model("«ANSWER» 1")
        return evaluate(data=GRAPHS, task={"t": task}, encoder=encoders, llm=model, run_dir="run")

    note = "run holds dots, which its last run left out"
    run(AnyNeighbor(), "dots")
    assert note not in str(run(Strict(), "beads"))
    assert note in str(load_results("run"))
    assert note in cli("command=report", "run_dir=run").out

    run(Strict(), "dots", "beads")
    assert "left out" not in str(load_results("run"))
    assert set(load_results("run").records["outcome"]) == {"wrong"}


def test_it_prints_only_a_progress_bar(capfd, caplog):
    evaluate(data=GRAPHS, task="cycle", encoder="tlg_a", llm=Model())
    printed = capfd.readouterr()
    assert printed.out == ""
    assert all("answers" in line for line in printed.err.splitlines() if line)
    assert [one.message for one in caplog.records if one.levelno >= logging.WARNING] == []


def test_a_loaded_model_is_kept_between_calls(tiny_model, monkeypatch):
    loads, load = [], weights.load_weights
    monkeypatch.setattr(weights, "load_weights", lambda *given: loads.append(1) or load(*given))

    def run(seed):
        settings = {"llm.model": tiny_model, "limit": 1, "seed": seed}
        evaluate(encoder="tlg_a", settings=settings)

    unload_model()
    run(0)
    run(1)
    assert len(loads) == 1
    unload_model()
    run(2)
    assert len(loads) == 2
    unload_model()


def test_it_works_inside_a_users_hydra_application(monkeypatch):
    Path("conf/task").mkdir(parents=True)
    Path("conf/config.yaml").write_text("mine: 1\ntasks: [cycle]")
    Path("conf/task/cycle.yaml").write_text("something: else")
    monkeypatch.setattr("sys.argv", ["app", "hydra.run.dir=.", "hydra/job_logging=none"])
    seen = []

    @hydra.main(version_base="1.2", config_path=str(Path("conf").absolute()), config_name="config")
    def application(config):
        own = GlobalHydra.instance().hydra
        results = evaluate(data=GRAPHS, task=config.tasks, encoder="tlg_a", llm=Model())
        seen.extend([len(results.folders), GlobalHydra.instance().hydra is own])
        seen.extend([hydra.compose("config").mine, str(hydra.version.getbase())])

    application()
    assert seen == [1, True, 1, "1.2"]


def test_own_presets_come_from_config_dir():
    Path("mine/palette").mkdir(parents=True)
    Path("mine/palette/two.yaml").write_text("names: [dark, light]")
    model, settings = Model(), {"palette": "two"}
    evaluate(
        data=GRAPHS, task="cycle", encoder="c_owl", llm=model, settings=settings, config_dir="mine"
    )
    assert "dark" in model.prompts[0] or "light" in model.prompts[0]


class UnknownKind(AnyNeighbor):
    answer_type = "colour"


class NeedsOrder(AnyNeighbor):
    needs = frozenset({"order"})


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"task": 3}, "task got a int"),
        ({"task": Cycle}, "give an object: Cycle()"),
        ({"task": "cylce"}, "did you mean cycle"),
        ({"task": []}, "no task"),
        ({"task": UnknownKind()}, "colour"),
        ({"task": NeedsOrder()}, "order"),
        ({"encoder": [Cycle()]}, "subclass of Encoder"),
        ({"encoder": [Counted("a"), Counted("b")]}, "Two of encoder are called counted"),
        ({"encoder": {"a.b": "tlg_a"}}, "cannot name"),
        ({"data": 3.5}, "float"),
        ({"data": "corra"}, "did you mean cora"),
        ({"llm": 3}, "llm is a int"),
        ({"llm": lambda messages: None}, "returned NoneType"),
        ({"experiment": ["node_cls"]}, "experiment is a list"),
        ({"settings": ["limit=2"]}, "must be a dict"),
        ({"settings": {"limt": 2}}, "did you mean limit"),
        ({"settings": {"llm": {"temprature": 1}}}, "did you mean llm.temperature"),
        ({"settings": {"data.nope": 2}}, "no setting data.nope"),
        ({"settings": {"limit": 0}}, "limit=0 is not valid"),
        ({"settings": {"limit": object()}}, "limit is a object"),
        ({"settings": {"name": "${nope}"}}, "nope"),
        ({"settings": {"task": "cycle"}}, "both an argument"),
        ({"settings": {"command": "preview"}}, "cannot run command=preview"),
        ({"task": Cycle(), "settings": {"task.cycle.balanced": True}}, "is an object"),
        ({"config_dir": "nowhere"}, "not a folder"),
    ],
)
def test_bad_input_is_refused_before_any_request(arguments, cause):
    model = Model()
    usual = {"data": GRAPHS, "task": "cycle", "encoder": "tlg_a", "llm": model}
    with pytest.raises(UserError) as caught:
        evaluate(**usual | arguments)
    assert cause in str(caught.value)
    assert "\n" not in str(caught.value)
    assert model.prompts == []
