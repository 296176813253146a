import json
import shutil
from pathlib import Path

import pytest
import torch
import yaml
from filelock import FileLock

from graphllm.llm.local import LocalModel
from tests.support.builders import latest_records, metrics, rows
from tests.support.models import save_tiny_model


@pytest.fixture
def asked(monkeypatch):
    """Every request that the local model has answered."""
    seen, answer = [], LocalModel.answer

    def counting(self, requests):
        for index, reply in answer(self, requests):
            seen.append(requests[index])
            yield index, reply

    monkeypatch.setattr(LocalModel, "answer", counting)
    return seen


@pytest.fixture
def evaluate(cli, tiny_model):
    def run(*overrides, **options):
        usual = ["encoder=[tlg_a,cl_owl]", "data.per_size=4", "cache=false", "run_dir=run"]
        return cli(f"llm.model={tiny_model}", "llm.device=cpu", *usual, *overrides, **options)

    return run


def arms(task="node_class", folder="run"):
    return metrics(folder)["tasks"][task]["arms"]


def test_from_data_to_table(evaluate):
    outcome = evaluate("experiment=node_cls")

    instances = {row["id"]: row for row in rows("run/instances.jsonl")}
    assert len(instances) == 4
    for row in instances.values():
        assert set(row) == {
            *("id", "task", "dataset", "graph_id", "num_nodes", "directed", "edges", "node_names"),
            *(
                "query",
                "gold",
                "root",
                "split",
                "source_nodes",
                "visible_classes",
                "options",
                "size",
            ),
        }
        assert all(u < v < row["num_nodes"] for u, v in row["edges"])

    records = rows("run/records.jsonl")
    assert len(records) == 16
    assert list(arms()) == ["tlg_a", "cl_owl", "majority", "neighbor_vote"]
    for name, found in arms().items():
        own = [record for record in records if record["arm"] == name]
        hits = [record["prediction"] == instances[record["instance"]]["gold"] for record in own]
        assert [record["outcome"] == "correct" for record in own] == hits
        assert (found["n"], found["accuracy"]) == (4, sum(hits) / 4)
        line = next(line for line in outcome.out.splitlines() if line.startswith(f"{name} "))
        assert line.split()[1:3] == ["4", f"{25 * sum(hits):.1f}"]
    for record in (record for record in records if record["model"]):
        assert record["prediction"] == max(record["scores"], key=record["scores"].get)
        assert record["prompt_tokens"] > 100

    config = yaml.safe_load(Path("run/config.yaml").read_text())
    assert config["format"] == metrics("run")["format"] == 2
    assert config["encoder"]["cl_owl"]["palette"]["names"][0] == "red"
    assert {"torch", "transformers", "graphllm"} < set(config["versions"])
    assert "8/8" in outcome.err


def test_a_finished_run_loads_no_weights_and_writes_no_record(evaluate, monkeypatch):
    evaluate()
    before, scores = Path("run/records.jsonl").read_bytes(), arms()
    monkeypatch.delattr(LocalModel, "model")
    evaluate("llm.batch_tokens=500", "wandb.project=other", "data.root=elsewhere")
    assert (Path("run/records.jsonl").read_bytes(), arms()) == (before, scores)


def test_a_killed_run_resumes_past_a_torn_line(evaluate, asked):
    evaluate()
    whole, file = latest_records("run"), Path("run/records.jsonl")
    lines = file.read_text().splitlines(keepends=True)
    file.write_text("".join(lines[:-3]) + lines[-3][:50])
    asked.clear()
    evaluate()
    assert len(asked) == 3
    assert len(rows(file)) == len(whole)
    assert {k: r["prediction"] for k, r in latest_records("run").items()} == {
        k: r["prediction"] for k, r in whole.items()
    }


def test_replies_are_on_disk_as_they_arrive(evaluate, monkeypatch):
    answer = LocalModel.answer

    def interrupted(self, requests):
        replies = answer(self, requests)
        yield next(replies)
        assert sum("request" in row for row in rows("run/records.jsonl")) == 1
        raise KeyboardInterrupt

    monkeypatch.setattr(LocalModel, "answer", interrupted)
    outcome = evaluate(ok=False)
    assert (outcome.code, metrics("run")["missing"]) == (130, 7)
    assert "Unfinished: 7" in outcome.out


def test_a_changed_prompt_redoes_only_its_arm(evaluate, asked):
    evaluate()
    asked.clear()
    evaluate("prompt.colors.legend=Colours")
    assert len(asked) == 4
    redone = [r for r in latest_records("run").values() if "Colours" in json.dumps(r["prompt"])]
    assert [record["arm"] for record in redone] == ["cl_owl"] * 4


def test_retraining_into_the_same_folder_redoes_every_reply(evaluate, asked, tmp_path, tiny_model):
    model = shutil.copytree(tiny_model, tmp_path / "trained")
    evaluate(f"llm.model={model}")
    before = latest_records("run")
    save_tiny_model(model, seed=1)
    asked.clear()

    outcome = evaluate(f"llm.model={model}", "encoder=cl_owl")

    assert len(asked) == 4
    after = latest_records("run")
    assert all(after[key]["scores"] != before[key]["scores"] for key in after if "cl_owl" in key)
    assert "tlg_a" not in {*arms(), *(arm for _, arm, _ in after)}
    assert len(rows("run/outdated.jsonl")) == 8
    assert "tlg_a is left out" in outcome.err


def test_a_model_folder_is_known_by_its_model_files(evaluate, asked, tiny_model):
    model = shutil.copytree(tiny_model, Path("trained"))
    evaluate("llm.model=trained")
    asked.clear()
    (model / "eval_results.json").write_text("{}")
    evaluate("llm.model=./trained/")
    assert asked == []

    (model / "model.safetensors").unlink()
    assert "lacks its weights" in evaluate("llm.model=trained", ok=False).error
    assert len(rows("run/records.jsonl")) == 16
    assert arms()["cl_owl"]["n"] == 4


def test_an_arm_changes_one_setting_and_keeps_the_rest(evaluate, asked):
    evaluate("encoder=[]", "+arms.a={encoder:tlg_a,palette:c3,prompt:{colors:{between:_}}}")
    assert len(asked) == 4
    assert all(r.messages[1]["content"].count("_Color(") == 7 for r in asked)


def test_running_out_of_memory(evaluate, monkeypatch):
    def score_options(*arguments):
        raise torch.OutOfMemoryError

    monkeypatch.setattr("graphllm.llm.scoring.score_options", score_options)
    assert "ran out of memory on its smallest batch" in evaluate(ok=False).error


def test_new_arms_extend_a_folder(evaluate, asked):
    evaluate()
    asked.clear()
    evaluate("encoder=[]", "baseline=[]", "+arms.near={encoder:c_owl,hops:0,palette:c3}")
    assert len(asked) == 4
    assert set(arms()) == {"tlg_a", "cl_owl", "majority", "neighbor_vote", "near"}
    assert all(request.messages[1]["content"].count("Color(") == 2 for request in asked)


def test_the_cache_pays_only_for_what_is_new(evaluate, asked):
    evaluate("cache=true")
    asked.clear()
    evaluate("cache=true", "run_dir=second", "encoder=[tlg_a,cl_owl,no_wl]", "data.per_size=5")
    assert len(asked) == 2 + 5
    first, second = latest_records("run"), latest_records("second")
    assert all(second[key] == record for key, record in first.items())


def test_a_prompt_that_does_not_fit_is_too_long_and_whole(evaluate, asked):
    evaluate("run_dir=whole")
    whole = latest_records("whole")
    window = min(r["prompt_tokens"] for r in whole.values() if r["arm"] == "cl_owl")
    asked.clear()

    outcome = evaluate(f"llm.context_window={window}")

    assert len(asked) == 4
    assert (arms()["cl_owl"]["outcomes"]["too_long"], arms()["cl_owl"]["n"]) == (4, 0)
    assert all(r["prompt"] == whole[key]["prompt"] for key, r in latest_records("run").items())
    assert "4 prompts leave no room" in outcome.out


def test_generation_with_repeats(evaluate):
    evaluate("llm.decoding=generate", "llm.max_new_tokens=5", "llm.temperature=1", "repeats=2")
    records = [r for r in latest_records("run").values() if r["arm"] == "tlg_a"]
    assert len({record["reply"] for record in records}) == 8
    assert arms()["tlg_a"]["outcomes"]["truncated"] == 8
    assert (arms()["tlg_a"]["decoding"], arms()["tlg_a"]["accuracy"]) == ("generate", 0)


def test_controls_alone_need_no_model(cli):
    cli("encoder=[]", "llm.model=/no/such/model", "run_dir=run")
    assert list(arms()) == ["majority", "neighbor_vote"]


def test_other_settings_are_refused_and_nothing_is_lost(evaluate):
    evaluate()
    before = {file: file.read_bytes() for file in Path("run").iterdir()}
    assert "data.seed is 0, not 1" in evaluate("data.seed=1", ok=False).error
    assert {file: file.read_bytes() for file in Path("run").iterdir()} == before


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("config.yaml", "learning_rate: 3\n", "not a run's"),
        ("config.yaml", "format: 3\n", "upgrade graphllm"),
        ("records.jsonl", "", "lost its config.yaml"),
    ],
)
def test_a_folder_of_something_else_is_refused(evaluate, name, content, message):
    Path("run").mkdir()
    Path("run", name).write_text(content)
    assert message in evaluate(ok=False).error
    assert [file.read_text() for file in Path("run").iterdir()] == [content]


def test_a_damaged_record_names_its_line(evaluate):
    evaluate()
    file = Path("run/records.jsonl")
    file.write_text("[1]\n" + file.read_text())
    assert "Line 1 of run/records.jsonl" in evaluate(ok=False).error


def test_a_folder_has_one_writer(evaluate):
    with FileLock("run/.lock"):
        assert "Another job" in evaluate(ok=False).error


def test_an_encoder_and_a_palette_from_outside(evaluate, tmp_path, monkeypatch):
    files = {
        "sized.py": "from graphllm import Encoder\n\nclass Size(Encoder):\n"
        "    def write(self, graph, wording):\n        return f'{graph.num_nodes} nodes'\n",
        "mine/encoder/size.yaml": "size:\n  _target_: sized.Size\n",
        "mine/palette/heat.yaml": "names: [cold, hot]\n",
    }
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
    monkeypatch.syspath_prepend(tmp_path)
    alone = "+arms.alone={encoder:size,hops:0}"
    evaluate("encoder=[size,c_owl]", "palette=heat", alone, "--config-dir", "mine")
    texts = {r["arm"]: r["prompt"][1]["content"] for r in rows("run/records.jsonl") if r["prompt"]}
    assert "\n8 nodes\n" in texts["size"]
    assert "\n1 nodes\n" in texts["alone"]
    assert ":hot" in texts["c_owl"]


@pytest.mark.parametrize(
    ("data", "folder"),
    [("cora", "Cora"), ("citeseer", "CiteSeer"), ("pubmed", "PubMed"), ("arxiv", "ogbn_arxiv")],
)
def test_the_real_graphs_run(evaluate, real_data, data, folder):
    whole = "+arms.whole={encoder:cl_owl,wl:{scope:graph}}"
    evaluate(f"data={data}", f"data.root={real_data(folder)}", "limit=5", whole)
    assert [row["num_nodes"] for row in rows("run/instances.jsonl")] == [10, 20, 30, 40, 50]
    assert [found["n"] for found in arms().values()] == [5] * 5
