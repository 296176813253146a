"""A user's file is never replaced or deleted, and a rewritten file keeps its permissions."""

import shutil
import stat
from pathlib import Path

import pytest

from graphllm import UserError, evaluate
from graphllm.core.files import write_atomically
from graphllm.store.find_runs import add_to_sweep, find_runs
from tests.support.fake_api import by_prompt, failure

RELEASES = sorted((Path(__file__).parents[1] / "release").glob("*/report"))
MINE = '{"mine": true}\n'
SEARCH = ["experiment=search", "data.sizes=[6]", "data.per_size=2", "search.budget=900"]


@pytest.fixture
def run(cli, api, monkeypatch):
    monkeypatch.setattr("graphllm.report.report_files.write_plots", lambda *_: None)
    api.respond = by_prompt
    settings = [*api.overrides, "encoder=tlg_a", "baseline=[]", "limit=2", "run_dir=run"]
    return lambda *overrides, ok=True: cli(*settings, *overrides, ok=ok)


def put(path):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(MINE)


def contents(folder):
    return {file: file.read_bytes() for file in Path(folder).rglob("*") if file.is_file()}


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ([], "metrics.json"),
        ([], "instances.jsonl"),
        ([], "report.html"),
        ([], "spending.jsonl"),
        (["command=preview"], "preview.json"),
        (["command=stats"], "instances.jsonl"),
        (["command=export"], "requests.jsonl"),
        (SEARCH, "search.json"),
        (SEARCH, "presets/encoder/searched.yaml"),
    ],
)
def test_a_folder_with_a_users_file_of_a_runs_name_is_left_alone(run, api, command, name):
    put(f"run/{name}")
    before = contents("run")
    assert name.partition("/")[0] in run(*command, ok=False).error
    assert (contents("run"), api.bodies) == (before, [])


def test_training_leaves_a_users_checkpoints_alone(cli, tiny_model):
    put("run/checkpoints/grpo/checkpoint-500/weights")
    before = contents("run")
    settings = ["data.sizes=[4]", "train.warmup.steps=0", "train.grpo.steps=1", "run_dir=run"]
    settings += ["task=node_count", "encoder=edge_list", "llm.max_new_tokens=4"]
    outcome = cli("experiment=regraph_train", f"llm.model={tiny_model}", *settings, ok=False)
    assert "holds checkpoints" in outcome.error
    assert contents("run") == before


def test_evaluate_from_python_leaves_a_users_file_alone():
    put("run/metrics.json")
    with pytest.raises(UserError, match=r"metrics\.json"):
        evaluate(llm=lambda messages: "Officer", run_dir="run", settings={"limit": 1})
    assert Path("run/metrics.json").read_text() == MINE


def test_other_files_may_share_the_folder_and_come_later(run):
    mine = ["run/notes.txt", "run/paper/table.tex", "run/stats.json", "run/requests-2.jsonl"]
    put(mine[0])
    run("command=export")
    for name in mine:
        put(name)
    run("command=export")
    run()
    assert "stats.json" in run("command=stats", ok=False).error
    assert [Path(name).read_text() for name in mine] == [MINE] * len(mine)


@pytest.mark.parametrize("name", ["metrics.json", "table.tex", "plots/accuracy.pdf"])
def test_a_report_replaces_only_an_earlier_report(run, cli, name):
    run()
    put(f"paper/{name}")
    before, report = contents("paper"), ["command=report", "report.runs=run", "run_dir=paper"]
    assert "did not write" in cli(*report, ok=False).error
    assert contents("paper") == before

    Path("paper", name).replace("paper/main.tex")
    cli(*report)
    cli(*report)
    assert Path("paper/main.tex").read_text() == MINE


@pytest.mark.parametrize("stored", RELEASES, ids=lambda path: path.parent.name)
def test_the_report_folder_of_a_release_is_written_again(run, cli, stored):
    run()
    shutil.copytree(stored, "report")
    cli("command=report", "report.runs=run", "run_dir=report")
    assert '"run"' in Path("report/metrics.json").read_text()


@pytest.mark.parametrize("suffix", ["png", "pdf", "svg"])
def test_a_drawing_replaces_only_an_earlier_drawing(run, suffix):
    file = Path(f"figure.{suffix}")
    ask = ["command=ask", "data.sizes=[4]", f"ask.draw={file}"]
    put(file)
    assert "did not draw" in run(*ask, ok=False).error
    assert file.read_text() == MINE
    file.unlink()
    run(*ask)
    run(*ask)


def test_a_sweep_of_previews_deletes_only_its_own_files(run):
    put("sweep/preview-notes.json")
    assert "Total of 1 jobs" in run("-m", "command=preview", "hydra.sweep.dir=sweep").out
    assert Path("sweep/preview-notes.json").read_text() == MINE


def test_a_sweep_replaces_only_an_earlier_sweeps_config(run):
    sweep = ["-m", "command=preview", "hydra.sweep.dir=sweep"]
    put("sweep/multirun.yaml")
    assert "did not write" in run(*sweep, ok=False).error
    assert Path("sweep/multirun.yaml").read_text() == MINE
    Path("sweep/multirun.yaml").unlink()
    run(*sweep)
    run(*sweep)


def test_a_folder_that_was_emptied_is_the_users_again(run):
    run()
    for file in Path("run").glob("[!.]*"):
        file.unlink()
    put("run/metrics.json")
    assert "metrics.json" in run(ok=False).error
    Path("run/metrics.json").unlink()
    run()


def mode_of(file):
    return stat.S_IMODE(Path(file).stat().st_mode)


@pytest.mark.parametrize("mode", [0o600, 0o664], ids=oct)
def test_files_keep_their_modes_also_over_a_failed_run(run, api, mode):
    run("command=export")
    run("command=preview")
    run()
    run("command=report")
    files = [file for file in contents("run") if not file.name.startswith(".")]
    for file in files:
        file.chmod(mode)

    api.respond = lambda body, number: failure(401)
    run("encoder=cl_owl", ok=False)
    api.respond = by_prompt
    for command in ("export", "preview", "evaluate", "report"):
        run("encoder=cl_owl", f"command={command}")
    run("encoder=l_owl", "command=export")
    assert {file: mode_of(file) for file in files} == dict.fromkeys(files, mode)


def test_a_private_file_is_private_while_it_is_rewritten():
    put("folder/file")
    Path("folder/file").chmod(0o600)
    seen = []

    def chunks():
        seen.extend(map(mode_of, Path("folder").iterdir()))
        yield "new"

    write_atomically(Path("folder/file"), chunks())
    assert seen == [0o600, 0o600]


def test_runs_are_found_from_the_folder_above_their_sweeps(tmp_path):
    run = tmp_path / "runs" / "one"
    run.mkdir(parents=True)
    (run / "records.jsonl").touch()
    add_to_sweep(tmp_path / "runs" / "sweeps" / "monday", run)
    (tmp_path / "runs" / "sweeps" / "notes.run").write_bytes(b"\xff")
    assert find_runs([str(tmp_path / "runs" / "sweeps")]) == [run]
