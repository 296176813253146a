"""`experiment=grpo`: any task, encoder and reward, judged in the same command."""

import json
import re
from pathlib import Path

import networkx as nx
import pytest

pytest.importorskip("trl")
pytest.importorskip("datasets")

from graphllm import Encoder, Question, Task, UserError, evaluate, load_results
from graphllm.training.splits import training_data
from tests.support.builders import experiment
from tests.training.conftest import same_weights, stages

SHAPE = {"hidden_size": 16, "layers": 1, "heads": 2}
QUICK = {
    "train": "tiny",
    **{f"train.scratch.{key}": value for key, value in SHAPE.items()},
    "train.warmup.steps": 2,
    "train.warmup.batch_size": 2,
    "train.warmup.stop_at_reward": None,
    "train.grpo.steps": 2,
    "train.grpo.batch_size": 4,
    "train.grpo.group_size": 4,
    "train.holdout.limit": 4,
    "data.per_size": 4,
    "llm.max_new_tokens": 16,
    "llm.device": "cpu",
    "run_dir": "run",
}
GRPO = [
    "experiment=grpo",
    *(f"{key}={'null' if value is None else value}" for key, value in QUICK.items()),
]


def test_a_mixture_trains_and_ends_in_verdicts(cli, monkeypatch):
    mixture = [*GRPO, "task=[route,node_degree]", "encoder=[cl_owl,tlg_f]"]
    held_out = ["train.holdout.encoders=[edge_list]", "train.holdout.sizes=[9]"]

    first = cli(*mixture, *held_out)

    assert [stage["steps"] for stage in stages().values()] == [2, 2]
    compared = {
        (title, one["model"], one["arm"], one["against"])
        for title, task in json.loads(Path("run/metrics.json").read_text())["tasks"].items()
        for one in task["comparisons"]
    }
    assert compared == {
        (f"{task} on {data}", model, arm, "warmup")
        for task in ("route", "node_degree")
        for data in ("small", "small, held-out size 9")
        for model in ("base", "trained")
        for arm in ("cl_owl", "tlg_f", "edge_list")
    }
    assert re.search(r"^trained / edge_list .*Against warmup in accuracy", first.out, re.M | re.S)
    assert 'data-series="reward"' in Path("run/report.html").read_text("utf-8")
    trained_on = map(json.loads, Path("run/instances.jsonl").read_text().splitlines())
    assert {(row["split"], row["size"]) for row in trained_on} == {("train", 10)}
    assert {one.split for run in load_results("run").runs for one in run.instances.values()} == {
        "test"
    }

    monkeypatch.setattr("graphllm.training.stage.load_weights", None)
    assert "trained / graphml" in cli(*mixture, "train.holdout.encoders=[graphml]").out


class RedNode(Task):
    """Judges by an attribute, which a stored row would have lost."""

    answer_type = "nodes"
    wording = "Name a red node."

    def pose(self, sample, rng, turn):
        return Question(query=[], gold=[0])

    def score(self, instance, answer):
        return instance.as_networkx().nodes[answer[0]]["paint"] == "red"


class Painted(Encoder):
    def write(self, graph, wording):
        return " ".join(
            f"{name} {paint}" for name, paint in zip(graph.node_names, graph.paint, strict=True)
        )


def test_own_graphs_task_encoder_and_reward_train_from_python():
    graphs = [nx.path_graph(size) for size in range(2, 10)]
    for graph in graphs:
        nx.set_node_attributes(graph, "red", "paint")
    paid = []

    def brevity(reply, instance, grade):
        paid.append(instance)
        return grade.value - len(reply) / 100

    def train(reward, **more):
        settings = QUICK | {"train.reward": reward, "data.per_size": 1} | more
        return evaluate("grpo", data=graphs, task=RedNode(), encoder=Painted(), settings=settings)

    with pytest.raises(UserError, match=r"set data.train_share=0.4"):
        train(brevity)
    results = train(brevity, **{"data.train_share": 0.4})

    assert list(results.records["model"].unique()) == ["base", "warmup", "trained"]
    assert len(paid) > 8
    assert {paint for instance in paid for paint in instance.graph.paint} == {"red"}
    assert {one.graph.num_nodes for one in paid}.isdisjoint(results.records["size"])
    assert stages()["grpo"]["last"] < 0
    assert not same_weights(results.folder / "model", "run/warmup")

    def brevity(reply, instance, grade):
        return grade.value

    with pytest.raises(UserError, match="another reward function"):
        train(brevity, **{"data.train_share": 0.4})


def pays_for_a_rewrite(reply, instance, grade):
    return grade.value + grade.rewrite.score


def pays_for_the_answer(reply, instance, grade):
    return grade.correct


def pays_nothing(reply, instance, grade):
    return None


def traces(*overrides):
    data = training_data(experiment("experiment=regraph_tiny", "data.per_size=20", *overrides))
    return [example.trace(0, data.formats) for example in data.questions]


@pytest.mark.parametrize(
    ("reward", "rewrites"),
    [
        ("regraph", True),
        ("value", False),
        ("correct", False),
        (f"{__name__}.pays_for_a_rewrite", True),
        (f"{__name__}.pays_for_the_answer", False),
    ],
)
def test_traces_hold_a_rewrite_only_if_it_is_paid(reward, rewrites):
    assert {"<graph>" in trace for trace in traces(f"train.reward={reward}")} == {rewrites}


@pytest.mark.parametrize("judge", ["true", "false"])
def test_no_trace_holds_a_format_that_is_held_out(judge):
    assert not any("└" in trace for trace in traces(f"train.judge={judge}"))
    assert any(
        "└" in one for one in traces("train.holdout.encoders=[shuffled_edges,shuffled_adjacency]")
    )


def test_value_pays_partial_credit_and_correct_does_not():
    earned = {}
    for reward in ("value", "correct"):
        data = training_data(experiment(*GRPO, "task=neighbors", f"train.reward={reward}"))
        example = next(one for one in data.questions if len(one.instance.gold) == 3)
        earned[reward], _ = data.reward(example, f"«ANSWER» {example.instance.gold[0]}")
    assert earned == {"value": 0.5, "correct": 0}


def test_a_run_of_the_first_release_keeps_its_rewrites():
    run = experiment("experiment=regraph_train", "train.reward=accuracy", "data.per_size=20")
    assert training_data(run, as_in_first_release=True).formats
    assert not training_data(run).formats


def test_training_sees_no_graph_of_the_test_split():
    small = [*GRPO, "task=edge_count", "data.sizes=[5]", "data.per_size=20"]
    test = experiment(*small, "command=stats", "data.split=test").workload.all_instances()

    def graphs(instances):
        return {frozenset(one.as_networkx().edges) for one in instances}

    drawn = graphs(experiment(*small).workload.all_instances())
    assert drawn & graphs(test)
    assert graphs(training_data(experiment(*small)).workload.all_instances()) == drawn - graphs(
        test
    )


def test_training_sees_no_class_of_a_test_node():
    run = experiment(*GRPO, "data=karate", "task=node_class", "data.per_size=4")
    is_test = run.source.mask("test").tolist()

    def shown(workload):
        return {
            is_test[node]
            for one in workload.all_instances()
            for node, name in zip(one.source_nodes, one.visible_classes, strict=True)
            if name
        }

    assert shown(run.workload) == {True, False}
    assert shown(training_data(run).workload) == {False}


def test_the_examples_in_training_prompts_give_nothing_away():
    run = experiment(*GRPO, "data=karate", "task=node_class", "data.sizes=[12]", "shots=1")
    [example] = training_data(run).workload.examples("node_class", 1)
    shown = zip(example.source_nodes, example.visible_classes, strict=True)
    known = [example.source_nodes[example.query[0]], *(node for node, name in shown if name)]
    assert len(known) > 1
    assert run.source.mask("train")[known].all()

    run = experiment(*GRPO, "train.holdout.sizes=[9]", "shots=1")
    [example] = training_data(run).workload.examples("route", 1)
    assert (example.split, example.size) == ("train", 8)


def test_the_warmup_stops_by_its_reward_on_validation_graphs(cli):
    rule = ["train.warmup.steps=200", "train.warmup.stop_at_reward=0.3", "llm.max_new_tokens=4"]
    rule += ["train.warmup.check_steps=10", "train.warmup.learning_rate=2e-2"]
    settings = [*GRPO, *rule, "task=node_count", "train.grpo.steps=0", "train.judge=false"]
    data = training_data(experiment(*settings))
    assert {example.instance.split for example in data.validation} == {"val"}

    cli(*settings)

    log = stages()["warmup"]["log"]
    *earlier, last = (step["validation_reward"] for step in log if step["step"] % 10 == 0)
    assert max(earlier) < 0.3 <= last
    assert len(log) == 10 * (len(earlier) + 1) < 200


@pytest.mark.parametrize(
    ("mistake", "cause", "advice"),
    [
        ("train.reward=regraph", "which cl_owl does not write", "train.reward=value"),
        ("train.reward=regraph", "known format", "encoder=adjacency_list prompt=regraph hops=null"),
        ("train.reward=regraph encoder=edge_list", "does not mention", "prompt=regraph"),
        (
            "task=edge_count data.families=[complete]",
            "has no training split",
            "data.families=[er] data.sizes=[12]",
        ),
        (
            "data=file data.path=ring.txt data.whole=true task=node_count",
            "has no training split",
            "data.whole=false data.sizes=[6]",
        ),
        ("train.holdout.encoders=[cl_owl]", "no encoder to train on", "encoder=adjacency_list"),
        ("train.holdout.sizes=[10]", "no graph to train on", None),
        ("train.holdout.encoders=[edge_lst]", "did you mean edge_list", None),
        (
            "data=trees task=preorder encoder=edge_list train.holdout.encoders=[cl_owl]",
            "cl_owl cannot be judged",
            None,
        ),
        ("train.reward=right", "give correct, value, regraph", None),
        ("train.reward=no.such", "Cannot import", None),
        ("train.reward=math.sqrt", "def reward(reply, instance, grade)", None),
        (f"train.reward={__name__}.pays_nothing", "returned None", None),
        ("report.against=trainee", "did you mean trained", None),
        ("data=questions data.path=asked.jsonl", "in the train split", None),
    ],
)
def test_bad_input_is_refused_first_and_the_advice_works(cli, monkeypatch, mistake, cause, advice):
    nx.write_edgelist(nx.cycle_graph(40), "ring.txt", data=False)
    Path("asked.jsonl").write_text('{"edges": [[0, 1]], "task": "edge_count"}')
    monkeypatch.setattr("graphllm.training.stage.load_weights", None)
    settings = [one for one in GRPO if "questions" not in mistake or "per_size" not in one]
    settings += mistake.split()

    error = cli(*settings, ok=False).error

    assert cause in error
    assert not Path("run").exists()
    if advice:
        assert advice in error
        assert training_data(experiment(*settings, *advice.split())).questions


def test_a_model_from_scratch_exists_only_in_training(cli):
    assert "train=tiny" in cli("llm=scratch", ok=False).error
    assert "llm.model=RUN/model" in cli(*GRPO, "command=evaluate", ok=False).error
    assert not experiment(
        "experiment=grpo", "train=tiny", "llm=smollm2_135m"
    ).settings.starts_from_scratch
