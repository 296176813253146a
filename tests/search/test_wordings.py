import json
from pathlib import Path

import pytest

from graphllm import Question, Task, evaluate, load_results
from graphllm.core.presets import CONF_DIR, load_preset
from graphllm.encoders.api import encoder_from_preset
from graphllm.llm.base import Reply
from graphllm.methods.prompting import EncoderSolver
from graphllm.methods.settings import PromptSettings
from graphllm.run.from_python import experiment_from_python
from tests.support import builders

WORDINGS = ["default", "terse", "story", "formal", "expert"]
SMALL = {"data.sizes": [7], "data.per_size": 5}


@pytest.fixture(scope="module")
def every_structural_task():
    settings = {"data.sizes": [6], "data.per_size": 2}
    return experiment_from_python({"experiment": "algorithms"}, settings, None)


@pytest.mark.parametrize("wording", WORDINGS[1:])
def test_a_wording_restates_every_shipped_task(wording):
    statements = load_preset("prompt", wording)["tasks"]
    assert statements.keys() == {file.stem for file in (CONF_DIR / "task").glob("*.yaml")}
    for other in (name for name in WORDINGS if name != wording):
        assert not statements.items() & load_preset("prompt", other)["tasks"].items()


@pytest.mark.parametrize("wording", WORDINGS[1:])
def test_a_right_reply_in_the_wordings_form_is_read_as_right(wording, every_structural_task):
    job, words = every_structural_task, load_preset("prompt", wording)
    settings = PromptSettings(prompt=words)
    encoder = encoder_from_preset("composed", annotations=["wl_labels", "wl_colors", "degree"])
    solver, workload = EncoderSolver(encoder, settings, job.labeler(settings.wl)), job.workload
    for name, task in workload.tasks.items():
        requests = solver.requests(workload, name, "generate")
        for instance, request in zip(workload.instances[name], requests, strict=True):
            assert words["tasks"][name] in str(request)
            reply = Reply(f"Let me see.\n{solver.answers.solution(task, instance)}", "stop")
            assert solver.grade(reply, task, instance).correct, reply.text


@pytest.mark.parametrize("wording", WORDINGS[1:])
def test_a_class_in_the_wordings_form_is_read(wording):
    job = experiment_from_python({}, {"prompt": wording}, None)
    solver, task = builders.arm(job, "cl_owl"), job.workload.tasks["node_class"]
    for instance in job.workload.instances["node_class"]:
        reply = Reply(f"Let me see.\n{solver.answers.solution(task, instance)}", "stop")
        assert solver.grade(reply, task, instance).correct


def test_each_wording_has_its_gain_and_all_share_one_verdict():
    def helped_except_in_the_story(messages):
        text = str(messages)
        return f"Answer: {7 * ('similar neighborhoods' in text)}"

    results = evaluate(
        "wording", data="synthetic", task="node_count", llm=helped_except_in_the_story,
        baseline="majority", settings=SMALL,
    )  # fmt: skip
    task = json.loads(Path(results.folder, "metrics.json").read_text())["tasks"]["node_count"]
    own = task["wordings"]["cl_owl"]
    gains = {name: entry["difference"] for name, entry in own["each"].items()}
    assert gains == dict.fromkeys(WORDINGS, 1.0) | {"story": 0.0}
    assert own["spread"] == {"accuracy": 1.0, "solved": 1.0, "difference": 1.0}
    [verdict] = [one for one in task["comparisons"] if one["arm"] == "cl_owl"]
    assert (verdict["n"], verdict["verdict"]) == (10, "better")
    assert verdict["difference"] == pytest.approx(0.8)
    assert results.table("arm", "prompt").loc["cl_owl", "story"] == 0
    assert "gain of cl_owl" in (results.folder / "report.html").read_text()
    assert load_results(results.folder).metrics["tasks"]["node_count"] == task


def test_a_users_task_keeps_its_own_statement_under_a_shipped_name():
    class Mine(Task):
        answer_type = "number"
        wording = "Say seven."

        def pose(self, sample, rng, turn):
            return Question(query=[], gold=7)

    settings = SMALL | {"prompt.tasks.edge_count": "My own words.", "limit": 1}
    tasks = {"cycle": Mine(), "edge_count": "edge_count"}
    encoder = {"mine": encoder_from_preset("tlg_a")}
    records = evaluate(
        "wording", data="synthetic", task=tasks, encoder=encoder, llm=repr, settings=settings
    ).records
    assert len(records) == 10
    for task, prompt in zip(records["task"], records["prompt"], strict=True):
        assert {"cycle": "Say seven.", "edge_count": "My own words."}[task] in str(prompt)


def test_the_terminal_shows_the_gains(cli, api):
    arguments = ["wordings=[terse,story]", "limit=2", "report.against=cl_owl", *api.overrides]
    out = cli("experiment=wording", *arguments).out
    assert "gain of no_wl" in out
    assert "\nspread " in out
    assert "repeats a name" in cli("experiment=wording", "wordings=[story,story]", ok=False).error


def test_an_arm_keeps_the_entries_that_it_changes():
    settings = SMALL | {"limit": 1, "wordings": ["default", "story"]}
    settings["arms.kind"] = {"encoder": "tlg_a", "prompt": {"system": "Be kind."}}
    records = evaluate(
        data="synthetic", task="cycle", encoder=[], baseline=[], llm=repr, settings=settings
    ).records
    assert [prompt[0]["content"] for prompt in records["prompt"]] == ["Be kind."] * 2
    assert ["friend" in str(prompt) for prompt in records["prompt"]] == [False, True]


def test_merged_with_a_plain_run_it_is_labelled_by_its_wordings():
    for folder, wordings in [("all/plain", None), ("all/both", ["story", "terse"])]:
        settings = SMALL | {"limit": 1, "wordings": wordings}
        evaluate(
            data="synthetic", task="cycle", encoder="tlg_a", baseline="majority", llm=repr,
            run_dir=folder, settings=settings,
        )  # fmt: skip
    arms = set(load_results("all").records["arm"])
    assert arms == {"tlg_a (prompt=default)", "tlg_a (prompt=story+terse)", "majority"}
