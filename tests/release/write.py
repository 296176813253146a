"""Write the fixtures of a release, with that release installed.

python -m tests.release.write COMMIT
"""

import json
import os
import shutil
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from graphllm.__main__ import main
from graphllm.training.monitor import Monitor
from tests.release.commands import BATCH, LOCAL, QUESTIONS, SERVED, TRAINING, evaluate_a_function
from tests.release.prompts import CASES, prompt_hashes
from tests.support.fake_api import FakeAPI, by_prompt, completion, failure
from tests.support.models import save_tiny_model

# Every run writes these again from its records.
DERIVED = ("report.html", "plots", "*.lock", "*.csv", "*.tex", "*.md")


def run(*overrides):
    sys.argv = ["graphllm", *overrides, "wandb.mode=disabled", "cache_dir=cache"]
    main()


def write_lines(name, rows):
    Path(name).write_text("".join(json.dumps(row) + "\n" for row in rows))


def interrupt_grpo(self, args, state, control, **_):
    if state.global_step == 3:
        raise KeyboardInterrupt


def respond(body, number):
    """Some first replies give no answer, and one request of the search fails."""
    messages = body["messages"]
    if "JSON" in messages[-1]["content"] and not respond.has_failed:
        respond.has_failed = True
        return failure(500)
    if len(messages) == 2 and number % 3 == 0:
        return completion("Hard to say.")
    return by_prompt(body, number)


def import_a_batch():
    run(*BATCH, "command=export")
    [requests] = Path("runs").glob("batch-*/requests.jsonl")
    rows = map(json.loads, requests.read_text().splitlines())
    bodies = {row["custom_id"]: by_prompt(row["body"], 0).body for row in rows}
    write_lines(
        "replies.jsonl",
        (
            {"custom_id": key, "response": {"status_code": 200, "body": body}}
            for key, body in bodies.items()
        ),
    )
    run(*BATCH, "command=import", "replies=replies.jsonl")


def write_runs(release):
    shape = {"hidden_size": 8, "intermediate_size": 16, "num_hidden_layers": 1}
    save_tiny_model(Path("model"), num_attention_heads=2, tie_word_embeddings=True, **shape)
    write_lines("questions.jsonl", QUESTIONS)
    for overrides in LOCAL[release].values():
        run(*overrides)
    with FakeAPI() as api:
        api.respond, respond.has_failed = respond, False
        for overrides in SERVED[release].values():
            run(*overrides, *api.overrides)
    import_a_batch()
    evaluate_a_function()
    run("command=report", "report.runs=[runs/composed-*,runs/batch-*]", "run_dir=report")
    run(*TRAINING[release], "name=trained")
    with patch.object(Monitor, "on_step_end", interrupt_grpo), suppress(SystemExit):
        run(*TRAINING[release], "name=interrupted")
    for path in [path for pattern in DERIVED for path in Path().rglob(pattern)]:
        shutil.rmtree(path) if path.is_dir() else path.unlink()


if __name__ == "__main__":
    folder = Path(__file__).absolute().with_name(sys.argv[1])
    folder.mkdir()
    with TemporaryDirectory() as scratch:
        os.chdir(scratch)
        hashes = {case: prompt_hashes(case) for case in CASES}
    os.chdir(folder)
    Path("prompts.json").write_text(json.dumps(hashes, indent=1) + "\n")
    write_runs(folder.name)
