import io
import json
import re
import shutil
from pathlib import Path

import pytest
import tiktoken

from tests.support.builders import rows

CYCLE = ["experiment=graph_reasoning", "task=cycle", "data.sizes=[10]", "data.per_size=3"]
PRICES = ["llm.input_price=2", "llm.output_price=10"]


def summary(name="preview", folder="run"):
    return json.loads(Path(folder, f"{name}.json").read_text())


def test_preview_shows_what_evaluation_sends_and_needs_no_weights(cli, tiny_model, tmp_path):
    bare = shutil.copytree(tiny_model, tmp_path / "bare", ignore=lambda *_: ["model.safetensors"])
    shown = cli(*CYCLE, f"llm.model={bare}", "command=preview", "run_dir=run").out
    assert not Path("run/records.jsonl").exists()

    cli(*CYCLE, f"llm.model={tiny_model}", "run_dir=real")
    assert rows("run/instances.jsonl") == rows("real/instances.jsonl")
    first = rows("run/instances.jsonl")[0]["id"]
    records = [record for record in rows("real/records.jsonl") if record["model"]]
    assert all(r["prompt"][1]["content"] in shown for r in records if r["instance"] == first)
    assert summary()["to_ask"]["prompt_tokens"] == sum(r["prompt_tokens"] for r in records)
    yes = sum(instance["gold"] for instance in rows("run/instances.jsonl"))
    assert f"Yes ({yes / 6:.0%})" in shown


def test_only_what_is_not_cached_and_fits_has_a_cost(cli, api):
    usual = [*CYCLE, *api.overrides, *PRICES, "llm.max_new_tokens=100", "llm.revision=v1"]
    cli(*usual, "encoder=tlg_a")
    preview = [*usual, "encoder=[tlg_a,no_wl,cl_owl]", "command=preview"]
    cli(*preview, "run_dir=first")
    window = summary(folder="first")["tasks"]["cycle"]["arms"]["no_wl"]["most_tokens"] + 150

    shown = cli(*preview, f"llm.context_window={window}", "run_dir=run").out

    arms = summary()["tasks"]["cycle"]["arms"].values()
    assert [(a["cached"], a["to_ask"], a["too_long"]) for a in arms] == [
        (6, 0, 0),
        (0, 6, 0),
        (0, 0, 6),
    ]
    least = summary()["to_ask"]["prompt_tokens"] * 2e-6
    assert f"Cost: ${least:.4f} to ${least + 6 * 100 * 10e-6:.4f}" in shown
    assert "an estimate" in shown
    assert len(api.bodies) == 6


def test_a_sweep_is_totalled_and_shared_requests_count_once(cli, api):
    sweep = ["-m", *CYCLE[:-1], *api.overrides, *PRICES, "encoder=tlg_a", "command=preview"]
    shown = cli(*sweep, "data.seed=0,1", "data.per_size=2,3").out
    jobs = re.findall(r"^To ask: (\d+) requests, ([\d,]+) prompt", shown, re.MULTILINE)
    assert [requests for requests, _ in jobs] == ["4", "6", "4", "6"]
    tokens = sum(int(count.replace(",", "")) for _, count in jobs[1::2])
    assert f"Total of 4 jobs: 12 requests, {tokens:,} prompt tokens" in shown


@pytest.mark.parametrize("available", [True, False])
def test_openai_needs_no_key_and_says_how_it_counted(cli, monkeypatch, available):
    def encoding_for_model(model):
        if not available:
            raise OSError("no network")
        ranks = {bytes([byte]): byte for byte in range(256)}
        return tiktoken.Encoding(
            "bytes", pat_str=r"[\s\S]", mergeable_ranks=ranks, special_tokens={}
        )

    monkeypatch.setattr(tiktoken, "encoding_for_model", encoding_for_model)
    shown = cli(*CYCLE, "llm=gpt_4o", "command=preview").out
    assert ("counted by tiktoken's bytes" if available else "counted by an estimate") in shown
    assert "For a cost, set llm.input_price" in shown


def test_a_named_tokenizer_counts_for_a_server(cli, api, tiny_model):
    preview = [*CYCLE, "command=preview", "llm.decoding=generate"]
    cli(*preview, *api.overrides, f"llm.tokenizer={tiny_model}", "run_dir=run")
    cli(*preview, f"llm.model={tiny_model}", "run_dir=local")
    assert summary()["tasks"] == summary(folder="local")["tasks"]


def test_a_terminal_that_takes_only_ascii(cli, api, monkeypatch):
    terminal = io.TextIOWrapper(io.BytesIO(), encoding="ascii", write_through=True)
    monkeypatch.setattr("sys.stdout", terminal)
    cli(*CYCLE, *api.overrides, "command=preview")
    assert rb"\xabGRAPH\xbb" in terminal.buffer.getvalue()


def test_stats_of_paths(cli):
    paths = ["data.families=[path]", "data.sizes=[5,9]", "encoder=[tlg_a,cl_owl]"]
    shown = cli(*CYCLE, *paths, "command=stats", "llm.model=/no/such/model", "run_dir=run").out
    stats = summary("stats")

    def means(row):
        return [value["mean"] for value in row.values() if isinstance(value, dict)]

    assert [means(row) for row in stats["graphs"]] == [
        pytest.approx([4, 1.6, 4, 0.4]),
        pytest.approx([8, 16 / 9, 8, 2 / 9]),
    ]
    assert [means(row) for row in stats["wl"]] == [[3, 3, 3], [5, 5, 4]]
    small, large = (row["arms"]["tlg_a"] for row in stats["prompt_characters"])
    assert large - small == 4 * len(", 8") + 4 * len(" (0, 1)")
    assert "8.0 ± 0.0" in shown
