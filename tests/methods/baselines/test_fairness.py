import logging
from pathlib import Path

import pytest
import torch

from graphllm.methods.baselines.base import TrainedBaseline
from graphllm.methods.baselines.sentences import SentenceEncoder
from graphllm.methods.baselines.store import Store
from graphllm.methods.solver import Solver
from tests.support import builders
from tests.support.builders import experiment, latest_records, metrics, presets

QUICK = {
    "gcn": ["baseline.gcn.epochs=20"],
    "llaga": ["baseline.llaga.passes=2"],
    "ofa": ["baseline.ofa.recipe=cpu", "baseline.ofa.recipes.cpu.epochs=2"],
}
EVERY = ["graphtext", "llaga", "ofa", "gcn", "label_propagation", "majority", "neighbor_vote"]
ALL_ARMS = [f"baseline=[{','.join(EVERY)}]", *(item for own in QUICK.values() for item in own)]

FOR_OTHER_TASKS = {"shortcut", "common_neighbors", "adamic_adar", "wl_linear"}


def outputs(run, name):
    """For each instance, all that the arm makes of it."""
    method = builders.arm(run, name)
    if isinstance(method, Solver):
        return list(method.requests(run.workload, "node_class", "score"))
    return method.predict(run.workload, "node_class")


@pytest.mark.parametrize("context", ["sample", "graph"])
@pytest.mark.parametrize("name", sorted({*presets("baseline")} - FOR_OTHER_TASKS))
def test_a_targets_class_does_not_change_its_prediction(karate, name, context):
    def run(flip=None):
        settings = [f"baseline={name}", *QUICK.get(name, ()), f"context={context}"]
        # A cache of its own, so that each is trained afresh.
        fresh = experiment(*karate, *settings, "data.per_size=3", f"cache_dir=cache{flip}")
        if flip is not None:
            fresh.source.graph.y[flip] = 1 - fresh.source.graph.y[flip]
        made = outputs(fresh, name)
        weights = [file.read_bytes() for file in Path(f"cache{flip}").rglob(f"{name}-*.pt")]
        return fresh.workload.all_instances(), made, weights

    instances, before, weights = run()
    assert len(weights) == (name in QUICK)
    for index, instance in enumerate(instances):
        changed, after, new_weights = run(flip=instance.source_root)
        assert changed[index].gold != instance.gold
        assert (after[index], new_weights) == (before[index], weights)


@pytest.mark.parametrize("name", ["gcn", "ofa", "label_propagation", "pseudo_a2y"])
def test_the_training_classes_do_change_the_predictions(karate, name):
    settings = [*karate, f"baseline={name}", *QUICK.get(name, ()), "context=graph"]
    usual, flipped = experiment(*settings), experiment(*settings)
    graph = flipped.source.graph
    graph.y[graph.train_mask] = 1 - graph.y[graph.train_mask]
    assert outputs(usual, name) != outputs(flipped, name)


@pytest.mark.parametrize("context", ["sample", "graph"])
def test_all_arms_answer_the_same_targets_and_say_what_they_had(cli, karate, device, context):
    settings = [*ALL_ARMS, "encoder=tlg_a", f"context={context}", f"llm.device={device}"]
    outcome = cli(*karate, *settings)

    arms = metrics("run")["tasks"]["node_class"]["arms"]
    assert list(arms) == ["tlg_a", "graphtext", "pseudo_a2y", "pseudo_a3y", *EVERY[1:]]
    assert len(latest_records("run")) == 8 * len(arms)
    given = {name: list(arm["given"].values())[:4] for name, arm in arms.items()}
    shown = {"sample": 7, "graph": 9}[context]
    assert given["tlg_a"] == ["sample", 7, 0, "none"]
    assert given["graphtext"] == [context, shown, 0, "features"]
    assert given["label_propagation"] == [context, shown, 0, "none"]
    assert given["gcn"] == given["ofa"] == given["llaga"] == [context, 0, 9, "features"]
    assert "9 trained" in outcome.out
    assert arms["gcn"]["accuracy"] >= 0.75


@pytest.mark.parametrize("cache", ["true", "false"])
def test_a_rerun_trains_and_embeds_nothing(cli, karate, karate_files, monkeypatch, cache):
    settings = [*karate, *ALL_ARMS, "data.features=null", f"data.text={karate_files}/text.jsonl"]
    settings.append(f"cache={cache}")
    first = cli(*settings)
    assert first.err.count("Training ") == 3
    assert "1 of 34 nodes have no text" in first.err
    assert metrics("run")["tasks"]["node_class"]["arms"]["ofa"]["given"]["inputs"] == "text"
    assert Path("run/baselines").exists() == (cache == "false")

    monkeypatch.setattr("sentence_transformers.SentenceTransformer", None)
    monkeypatch.setattr("graphllm.llm.weights.load_weights", None)
    again = cli(*settings)
    assert "Training " not in again.err
    assert again.out.split("Report:")[0] == first.out.split("Spent")[0]


@pytest.mark.parametrize(
    "diverging",
    [
        ["baseline=gcn", "baseline.gcn.learning_rate=1e30"],
        ["baseline=ofa", *QUICK["ofa"], "baseline.ofa.recipes.cpu.learning_rate=1e30"],
    ],
)
def test_training_that_diverges_gives_no_result(cli, karate, diverging):
    assert "diverged; lower its learning_rate" in cli(*karate, *diverging, ok=False).error


def test_a_changed_pooling_embeds_again(karate_files):
    from sentence_transformers import SentenceTransformer

    SentenceTransformer(str(karate_files / "encoder")).save("encoder", create_model_card=False)
    store, pooling = Store(Path("store")), Path("encoder/1_Pooling/config.json")
    before = SentenceEncoder("encoder", store, torch.device("cpu"))(["a cycle"])
    pooling.write_text(pooling.read_text().replace('"mean"', '"cls"'))
    assert not before.equal(SentenceEncoder("encoder", store, torch.device("cpu"))(["a cycle"]))


def test_half_an_emoji_in_a_text(cli, karate):
    Path("text.jsonl").write_text('{"node": 0, "text": "cut \\ud83d"}\n')
    cli(*karate, "data.features=null", "data.text=text.jsonl", "baseline=gcn", *QUICK["gcn"])
    assert metrics("run")["tasks"]["node_class"]["arms"]["gcn"]["given"]["inputs"] == "text"


def test_a_preview_refuses_what_a_run_would_and_loads_no_encoder(cli, api, karate, monkeypatch):
    monkeypatch.setattr("sentence_transformers.SentenceTransformer", None)
    cli(*karate, "command=preview", "baseline=ofa")
    behind_api = [*karate[:2], *api.overrides, "command=preview", "baseline=llaga"]
    assert "behind an API" in cli(*behind_api, ok=False).error


def test_an_earlier_arm_is_never_trained_unasked(cli, karate):
    cli(*karate, "baseline=gcn", *QUICK["gcn"])
    cli(*karate, "baseline=majority")
    assert list(metrics("run")["tasks"]["node_class"]["arms"]) == ["gcn", "majority"]

    elsewhere = cli(*karate, "baseline=majority", "cache_dir=empty")
    assert "Training " not in elsewhere.err
    assert "arm gcn is left out: no saved weights" in elsewhere.err


def test_other_settings_seeds_or_a_damaged_file_train_again(karate, caplog):
    def trains(*overrides):
        caplog.clear()
        with caplog.at_level(logging.INFO):
            outputs(experiment(*karate, "baseline=gcn", *QUICK["gcn"], *overrides), "gcn")
        return "Training gcn" in caplog.text

    changes = ["seed=0", "limit=2", "context=graph", "seed=1", "baseline.gcn.width=4"]
    assert [trains(change) for change in changes] == [True, False, False, True, True]
    for file in Path("cache").rglob("*.pt"):
        file.write_bytes(b"torn")
    assert trains()


@pytest.mark.parametrize(
    ("overrides", "cause"),
    [
        (["data.features=null"], "needs node features or text, and karate has none"),
        (["data.features=nowhere.npy"], "is not a file"),
        (["data.text=text.csv"], "line 3: the graph has no node '34'"),
        (["data.split=train"], "cannot be tested on them"),
        (["baseline.ofa.recipe=fast"], "no recipe 'fast'"),
        (["baseline.graphtext.trees.default.relations=[spd9]"], "no part spd9"),
        (["~baseline.ofa.recipes.cpu"], "needs the recipes cpu and maintainer"),
        (["~baseline.graphtext.trees.default"], "no tree for karate"),
        (["baseline.llaga.checkpoint=nowhere.bin"], "is not a file"),
        (["encoder=tlg_a", "show_text=all"], "show_text needs node text"),
        (["llm=server", "llm.base_url=http://127.0.0.1:9/v1"], "hidden states"),
    ],
)
def test_mistakes_are_refused_before_any_training(cli, karate, monkeypatch, overrides, cause):
    Path("text.csv").write_text("node,text\n0,a\n34,b\n")
    monkeypatch.setattr(TrainedBaseline, "predict", None)
    baselines = "baseline=[gcn,ofa,llaga,graphtext]"
    assert cause in cli(*karate, baselines, *overrides, ok=False).error
    assert not Path("run").exists()


def test_prompts_can_show_the_text(karate, karate_files):
    def scene(*overrides):
        settings = [f"data.text={karate_files}/text.jsonl", "encoder=no_wl", "text_words=2"]
        [request, *_] = outputs(experiment(*karate, *settings, *overrides), "no_wl")
        return request.messages[1]["content"]

    counts = [scene(f"show_text={whose}").count("\nText(") for whose in ("null", "target", "all")]
    assert counts[:2] == [0, 1]
    assert counts[2] >= 7
    assert "cycle" not in scene("show_text=all")


def test_the_experiment_gives_table_14s_rows(cli, karate):
    quick = [item for own in QUICK.values() for item in own]
    settings = [item for item in karate if item != "encoder=[]"]
    cli("experiment=baselines", "data=karate", *settings, *quick, "limit=2")
    rows = {"llaga", "graphtext", "ofa", "tlg_a", "l_owl", "c_owl", "cl_owl"}
    assert rows <= set(metrics("run")["tasks"]["node_class"]["arms"])
