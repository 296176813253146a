import shutil
from pathlib import Path

import pytest

from tests.support.builders import latest_records, metrics
from tests.support.fake_api import by_prompt


@pytest.fixture(autouse=True)
def no_plots(monkeypatch):
    monkeypatch.setattr("graphllm.report.report_files.write_plots", lambda *_: None)


@pytest.mark.parametrize(
    "settings",
    [
        ["experiment=graph_reasoning", "data.sizes=[10,15]", "data.per_size=2"],
        ["experiment=invariance", "baseline=[majority,neighbor_vote,label_propagation]"],
    ],
    ids=["tasks of unequal size", "variants"],
)
def test_shards_merge_to_exactly_the_unsharded_result(cli, api, settings):
    api.respond = by_prompt
    settings = [*settings, "encoder=[tlg_a,cl_owl]", *api.overrides, "cache=false"]
    cli(*settings, "run_dir=whole")
    cli("-m", *settings, "run_dir=run", "shard.count=5", "shard.index=range(5)")

    cli(*settings, "run_dir=run", "command=report")

    shards = [latest_records(folder) for folder in sorted(Path("run").glob("shard-*"))]
    assert sorted(key for shard in shards for key in shard) == sorted(latest_records("whole"))
    expected = metrics("whole")["tasks"]
    for part in expected.values():
        del part["skipped"]
    assert metrics("run/report")["tasks"] == expected

    shutil.rmtree("run/shard-002-of-005")
    assert "Only 4 of the 5 shards" in cli(*settings, "run_dir=run", "command=report").out


@pytest.mark.parametrize(
    ("overrides", "cause"),
    [
        (["shard.index=2", "shard.count=2"], "name no part"),
        (["shard.index=1"], "name no part"),
        (["shard.index=9", "shard.count=10"], "too few instances"),
        (["experiment=regraph_train", "shard.index=0", "shard.count=2"], "torchrun"),
    ],
)
def test_shards_that_cannot_be(cli, overrides, cause):
    assert cause in cli("encoder=[]", *overrides, ok=False).error
