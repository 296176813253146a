import random

import pytest
from scipy.stats import binomtest
from sklearn.metrics import f1_score

from graphllm.analysis.intervals import accuracy_interval
from graphllm.analysis.metrics import arm_metrics
from graphllm.report.tables import result_rows
from graphllm.store.records import Record
from graphllm.tasks.instance import Instance


def pair(gold, prediction, outcome=None, **fields):
    name = str(random.random())
    common = {"task": "t", "dataset": "d", "graph": None, "size": 5, "split": "test", "query": []}
    instance = Instance(id=name, graph_id=name, gold=gold, **common | fields)
    outcome = outcome or ("correct" if gold == prediction else "wrong")
    return instance, Record(
        instance=name, arm="a", prompt=[], prediction=prediction, outcome=outcome
    )


@pytest.mark.parametrize(("hits", "n"), [(0, 10), (7, 10), (10, 10), (179, 200), (1, 1)])
def test_independent_answers_get_wilsons_interval(hits, n):
    found = accuracy_interval([True] * hits + [False] * (n - hits), range(n))
    assert found == pytest.approx(tuple(binomtest(hits, n).proportion_ci(method="wilson")))


@pytest.mark.parametrize("correct", [[True, False, True, True], [True] * 4])
def test_identical_repeats_do_not_narrow_the_interval(correct):
    repeated = accuracy_interval(correct * 5, list(range(4)) * 5)
    assert repeated == pytest.approx(accuracy_interval(correct, range(4)))


def test_the_interval_covers_the_truth_with_related_answers():
    rng, covered = random.Random(0), 0
    for _ in range(500):
        skills = [rng.betavariate(1.4, 0.6) for _ in range(40)]
        correct = [rng.random() < skill for skill in skills for _ in range(5)]
        low, high = accuracy_interval(correct, [i // 5 for i in range(200)])
        covered += low <= 0.7 <= high
    assert 0.92 <= covered / 500 <= 0.98


@pytest.mark.parametrize("num_classes", [1, 2, 7, 40])
def test_macro_f1_is_scikit_learns(num_classes):
    rng, classes = random.Random(0), [f"class {number}" for number in range(num_classes)]
    golds = rng.choices(classes, k=100)
    answers = [rng.choice([gold, rng.choice(classes), "other"]) for gold in golds]
    expected = f1_score(golds, answers, labels=sorted({*golds}), average="macro", zero_division=0)
    assert arm_metrics(list(map(pair, golds, answers)), "option")["macro_f1"] == expected


def test_class_metrics():
    pairs = [pair("a", "a"), pair("a", "c"), pair("b", "b"), pair("b", None, "unparsed")]
    metrics = arm_metrics([*pairs, pair("z", None, "too_long"), pair("z", None, "error")], "option")
    assert (metrics["n"], metrics["accuracy"], metrics["mae"]) == (4, 0.5, 0.5)
    assert metrics["macro_f1"] == pytest.approx(2 / 3)  # over a and b alone
    assert metrics["rmse"] == pytest.approx(0.5**0.5)
    assert list(metrics["outcomes"].values()) == [2, 1, 1, 0, 1, 1]


def test_number_metrics():
    pairs = [pair(4, 4), pair(4, 3), pair(0, 5), pair("inf", "inf"), pair(2, "inf")]
    metrics = arm_metrics([*pairs, pair(2, None, "truncated")], "number")
    assert (metrics["mae"], metrics["mae_n"]) == (2, 3)
    assert metrics["rmse"] == pytest.approx((26 / 3) ** 0.5)
    assert metrics["relative_error"] == pytest.approx((0 + 0.25 + 1 + 0 + 1 + 1) / 6)


def test_a_wild_number_does_not_overflow():
    metrics = arm_metrics([pair(1, 10**400)], "number")
    assert metrics["relative_error"] == 1
    assert result_rows({"a": metrics})[0]["MAE"] == "1.0e+100"


def test_an_arm_with_nothing_scored_has_no_accuracy():
    metrics = arm_metrics([pair("a", None, "too_long")], "option")
    assert (metrics["n"], metrics["accuracy"], metrics["accuracy_ci"]) == (0, None, None)
    assert list(result_rows({"a": metrics})[0].values()) == ["a", 0, *"--", "0.0", *"---", 1]


def test_breakdowns():
    distances = ["inf", 50, 3, 15, 10, 16]
    pairs = [pair(1, int(d == 10), distance=d, family="er") for d in distances]
    by = arm_metrics(pairs, "number", {"distance": [10, 16, 26, 41]})["by"]
    found = [(name, group["n"], group["accuracy"]) for name, group in by["distance"].items()]
    assert found == [
        ("1-9", 1, 0),
        ("10-15", 2, 0.5),
        ("16-25", 1, 0),
        ("41+", 1, 0),
        ("inf", 1, 0),
    ]
    assert (list(by["family"]), list(by["size"])) == (["er"], ["5"])
