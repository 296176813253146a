"""`llm=[a,b]`: a run for each model, one after another, and then one report."""

import re
from collections.abc import Callable
from pathlib import Path

from graphllm.config.identity import folder_name
from graphllm.core.errors import UserError
from graphllm.core.overrides import as_override

# Runs one command line, and returns its folder.
Job = Callable[[list[str]], Path | None]


def run_each_model(arguments: list[str], run: Job) -> None:
    """Any other command line is run as it is."""
    values = dict(item.partition("=")[::2] for item in arguments)
    listed = re.fullmatch(r"\[(.+,.+)\]", values.get("llm", ""))
    if not listed or not {"-m", "--multirun", "--cfg", "--help", "-h"}.isdisjoint(values):
        run(arguments)
        return
    if taken := [key for key in ("llm.model", "llm.name") if key in values]:
        raise UserError(f"{taken[0]} would hold for every model of llm=[...]; give each a preset.")
    models = [name.strip(" '\"") for name in listed[1].split(",")]
    folder, against = values.get("run_dir", "").strip("'\""), values.get("report.against")
    # An arm is the reference in each run too, but a model only in the report.
    own = ["llm", "run_dir", *["report.against"] * (against in models)]
    shared = [item for item in arguments if item.partition("=")[0] not in own]

    def within(name: str) -> list[str]:
        return [f"run_dir={as_override(str(Path(folder, folder_name(name))))}"] if folder else []

    def named(model: str) -> list[str]:
        return [f"llm={model}", f"llm.name={as_override(model)}"]

    runs = [str(run([*named(model), *within(model), *shared])) for model in models]
    if values.get("command", "evaluate") == "evaluate":
        reference = [f"report.against={against}"] * (against in models)
        rest = [item for item in shared if not item.startswith(("command=", "from_run="))]
        run(
            [
                "command=report",
                f"report.runs={as_override(runs)}",
                *reference,
                *within("report"),
                *rest,
            ]
        )
