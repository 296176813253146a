"""Equivalence, early stopping and runs that grow."""

import json
from pathlib import Path

import numpy as np
import pytest

from graphllm import UserError, evaluate, load_results
from graphllm.analysis.looks import Look
from tests.support.simulation import (
    arms_and_reference,
    disagreeing,
    looking_again,
    stopping_early,
    verdicts_at,
)

ASKED = []
ENCODERS = ["edge_list", "adjacency_list", "graphml"]


def model(chat):
    """With an adjacency list it is always right, and otherwise on every other graph."""
    ASKED.append(text := chat[-1]["content"])
    size = 9 if "8" in text else 8
    return f"«ANSWER» {size if ': [' in text else 8}"


def run(per_size=30, encoder=ENCODERS, run_dir="run", **settings):
    ASKED.clear()
    data = {"data.families": ["ba"], "data.sizes": [8, 9], "data.per_size": per_size}
    given = {"data": "synthetic", "task": "node_count", "baseline": [], "llm": model}
    return evaluate(
        **given, encoder=encoder, run_dir=run_dir, settings=data | {"llm.revision": "1"} | settings
    )


def verdicts(results):
    return results.comparisons.query("metric == 'accuracy'").set_index("arm")


def test_the_boundary_is_obrien_and_flemings():
    bounds = [Look(fraction=block / 5).critical_z(0.05) for block in range(1, 6)]
    assert bounds == pytest.approx([4.562, 3.226, 2.634, 2.281, 2.040], abs=2e-3)


@pytest.mark.parametrize(
    ("is_false", "runs"),
    [
        (lambda arms: "differs" in stopping_early(arms)[0], 150),
        (lambda arms: "differs" in looking_again(arms, 10), 100),
    ],
)
def test_false_differences_are_rare(is_false, runs):
    rng = np.random.default_rng(0)
    count = sum(is_false(arms_and_reference(rng, 100, 3, [0, 0])) for _ in range(runs))
    assert count / runs <= 0.05 + 2 * (0.05 * 0.95 / runs) ** 0.5


def test_false_equivalence_is_rare():
    rng = np.random.default_rng(0)
    found = [verdicts_at([disagreeing(rng, 200, 0.03, 0.03)], [200], [Look()]) for _ in range(400)]
    assert found.count(["equivalent"]) <= 0.05 * 400


def test_arms_that_agree_everywhere_are_equivalent_once_there_are_enough_instances():
    few, many = (verdicts(run(count, run_dir=f"run{count}")).loc["graphml"] for count in (30, 70))
    assert (few.verdict, many.verdict) == ("unclear", "equivalent")
    assert [few.low, few.high] == pytest.approx([-3.84 / 60, 3.84 / 60], abs=1e-4)
    assert few.more_instances > 0
    assert verdicts(load_results("run30", margin=7)).loc["graphml"].verdict == "equivalent"


def test_an_unclear_verdict_has_a_price():
    results = run(**{"llm.input_price": 1, "llm.output_price": 2})
    own, costs = verdicts(results).loc["graphml"], results.records.groupby("arm")["cost"].mean()
    each = costs["graphml"] + costs["edge_list"]
    assert own.more_cost == pytest.approx(own.more_instances * each, rel=0.05)


def test_each_comparison_stops_once_it_is_decided_and_a_rerun_asks_nothing():
    results = run(100, stop_early=True)
    asked = results.records.groupby("arm")["instance"].nunique().to_dict()
    assert asked == {"adjacency_list": 80, "edge_list": 200, "graphml": 200}
    assert results.records.query("arm == 'adjacency_list'")["size"].mean() == 8.5
    assert verdicts(results)["verdict"].to_dict() == {
        "adjacency_list": "better",
        "graphml": "equivalent",
    }
    assert results.metrics["missing"] == 0
    assert "stop_early asked 480 of 600" in " ".join(results.notes)
    for again in (run(100, stop_early=True), load_results("run")):
        assert again.metrics["tasks"] == results.metrics["tasks"]
    assert ASKED == []


def test_an_interrupted_run_stops_where_it_would_have():
    whole = run(100, run_dir="whole", stop_early=True).metrics["tasks"]
    prices = {"llm.input_price": 1, "llm.output_price": 0}
    with pytest.raises(UserError, match="max_cost"):
        run(100, stop_early=True, **prices, **{"llm.max_cost": 0.05})
    assert run(100, stop_early=True).metrics["tasks"] == whole


def test_a_run_grows_in_place_and_each_new_look_counts():
    first = verdicts(run(10))
    assert verdicts(run(10)).equals(first)
    grown = run(30)
    assert len(set(ASKED)) == len(ASKED) <= 3 * 40
    fresh = verdicts(run(30, run_dir="fresh"))
    for own in map(verdicts, (grown, run(30), load_results("run"))):
        assert own["look"].tolist() == [2, 2]
        assert (own["high"] - own["low"] > fresh["high"] - fresh["low"]).all()
    assert "look 2" in " ".join(grown.notes)
    added = verdicts(run(30, ["incident"], **{"data.sizes": [8, 9]}))
    assert added["look"].to_dict() == {"adjacency_list": 2, "graphml": 2, "incident": 1}
    assert verdicts(run(30, **{"data.sizes": [8, 9, 10]}))["look"].tolist() == [3, 3]


def test_a_default_folder_counts_the_looks_of_smaller_runs(cli, api):
    line = ["task=cycle", "data=synthetic", "encoder=[tlg_a,cl_owl]", "baseline=[]", *api.overrides]
    for limit in (8, 12):
        cli(*line, f"limit={limit}")
    looks = (
        json.loads(file.read_text())["tasks"]["cycle"]["tlg_a"]
        for file in Path().glob("runs/*/looks.json")
    )
    assert sorted(looks) == [[8], [8, 12]]


def test_a_folder_never_loses_instances():
    run(10, limit=10)
    with pytest.raises(UserError, match="no longer draw; raise limit"):
        run(10, limit=10, **{"data.sizes": [8, 9, 10]})
    with pytest.raises(UserError, match="limit is 10, not 5"):
        run(10, limit=5)
    assert len(load_results("run").records) == 30
