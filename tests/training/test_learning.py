"""GRPO must teach a model something that shows on graphs it never saw."""

import pytest

pytest.importorskip("trl")
pytest.importorskip("datasets")

from graphllm import evaluate

GAIN = 0.1
# The warm-up stops while about half of the sampled answers are still wrong.
SETTINGS = {
    "train": "tiny",
    "train.scratch": {"hidden_size": 32, "layers": 1, "heads": 2},
    "train.warmup": {"steps": 20, "learning_rate": 1e-2, "stop_at_reward": None},
    "train.grpo": {"steps": 40, "learning_rate": 3e-3},
    "train.holdout.limit": 150,
    "data": {"sizes": [5, 7, 9], "vary_size": False, "per_size": 125, "train_share": 0.6},
    "llm.max_new_tokens": 4,
    "llm.temperature": 1,
    "repeats": 2,
    "llm.device": "cpu",
}


def gain_over_the_warmup(seed, reward):
    settings = SETTINGS | {"seed": seed, "train.reward": reward}
    results = evaluate(
        "grpo", data="trees", task="node_count", encoder="edge_list", settings=settings
    )
    trained = results.comparisons.set_index("model").loc["trained"]
    assert (trained["against"], trained["n"]) == ("warmup", 150)
    print(results.table())  # shown on a failure
    return trained["difference"]


@pytest.mark.parametrize("seed", [0, 1, 2])
def test_grpo_gains_on_held_out_graphs(seed):
    assert gain_over_the_warmup(seed, "value") > GAIN


def test_the_gain_is_gone_when_the_rewards_sign_is_flipped():
    assert gain_over_the_warmup(0, lambda reply, instance, grade: -grade.value) < -GAIN
