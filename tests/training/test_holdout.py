import json
from pathlib import Path

import pytest

from graphllm import UserError
from graphllm.data.graphs import written_edges
from graphllm.training.splits import heldout_experiment, training_data
from tests.support.builders import experiment
from tests.training.test_any_task import GRPO

VAL = [*GRPO, "task=node_count", "encoder=edge_list", "train.holdout.split=val"]
TREES = ["data=trees", "data.sizes=[5]", "data.vary_size=false", "data.per_size=400"]
TINY_GRAPHS = ["data.sizes=[4]", "data.families=[er]", "data.per_size=12", "encoder=tlg_a"]


def graphs(workload):
    found = (one.graph for one in workload.all_instances() if not one.variant_of)
    return [frozenset(written_edges(graph)) for graph in found]


@pytest.mark.parametrize("data", [TREES, TINY_GRAPHS])
def test_no_judged_graph_was_trained_on(data):
    run = experiment(*VAL, *data, "train.holdout.limit=null")
    judged = graphs(heldout_experiment(run).workload)

    assert judged
    assert set(judged).isdisjoint(graphs(training_data(run).workload))


def test_others_take_the_place_of_those_left_out_and_training_stays_the_same():
    run = experiment(*VAL, *TREES, "train.holdout.limit=10", "variants=1")
    judged, trained = heldout_experiment(run).workload, graphs(training_data(run).workload)

    assert len(graphs(judged)) == 10
    assert len(judged.all_instances()) == 20
    assert set(graphs(judged)).isdisjoint(trained)
    assert trained == graphs(training_data(run.changed({"train.holdout.split": "test"})).workload)


def test_the_verdict_rests_on_unseen_graphs(cli):
    cli(*VAL, *TREES, "train.holdout.limit=20", "train.grpo.steps=0")

    def stored(folder):
        rows = map(json.loads, Path(folder, "instances.jsonl").read_text().splitlines())
        return {str(sorted(row["edges"])) for row in rows}

    [judged] = Path("run/judged").glob("trained-*")
    assert stored(judged).isdisjoint(stored("run"))


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ([*TREES, "data.sizes=[3]", "data.train_share=0.5"], "each node_count question of the val"),
        (["data=karate", "task=link", "data.sizes=[6]"], "show the edges of the val split"),
    ],
)
def test_a_val_split_that_training_gives_away_is_refused(settings, cause):
    with pytest.raises(UserError, match=f"{cause}.*train.holdout.split=test"):
        training_data(experiment(*VAL, *settings))
