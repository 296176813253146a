"""The command lines that repeat a run, from the overrides that its folder stored."""

import shlex
from collections.abc import Iterator
from typing import Any

from graphllm.analysis.results import Results
from graphllm.config.settings import Settings
from graphllm.core.affects import Affects, marked_keys
from graphllm.core.overrides import as_override, parsed, with_value
from graphllm.report.page.privacy import FOLDER, public
from graphllm.store.commands import Command, commands_in
from graphllm.store.outside_code import targets_in
from graphllm.store.stored import StoredRun

# These are in no run's hash, yet the questions, the requests or the page depend on them.
_KEPT = {"name", "min_distance", "connected", "balanced", "report", "command"}
_KEPT |= {"distance_bins", "size_bins", "from_run", "llm.base_url", "llm.api_key_env"}
_LEFT_OUT = marked_keys(Settings, Affects.NOTHING) - _KEPT | {"report.runs"}
_LEFT_OUT_PREFIXES = tuple(f"{key}." for key in _LEFT_OUT)


def repeating(run: StoredRun) -> tuple[str | None, str]:
    """A line for each command that gave the folder an arm, and what else the reader needs."""
    recorded = {record.arm for record in run.records}
    every = commands_in(run.config)
    commands = [one for one in every[:-1] if recorded.intersection(one.arms)] + every[-1:]
    is_readable = all(parsed(item) for one in commands for item in one.overrides)
    if not (commands and is_readable):
        return None, "Its folder does not hold the command that it was run with."
    if objects := dict.fromkeys(name for one in commands for name in one.python_only):
        return None, f"It was run from Python, with what no command can give: {', '.join(objects)}."

    named = list(dict.fromkeys(arm for one in commands for arm in one.arms))
    lines = [_line(one) for one in commands[:-1]] + [_line(commands[-1], *_reference(run, named))]
    text = "\n".join(lines)
    notes = []
    if lacking := [arm for arm in run.arms if arm in recorded and arm not in named]:
        notes.append(f"Its folder does not hold the command that added {', '.join(lacking)}.")
    if classes := dict.fromkeys(targets_in(run.config)):
        notes.append(f"It needs the author's own code: {', '.join(classes)}.")
    if any(one.preset_flags for one in commands):
        notes.append("It needs the author's own presets.")
    if placeholders := [word for word in (FOLDER, "URL", "KEY") if word in text]:
        notes.append(f"Put your own in place of {' and '.join(placeholders)}.")
    return text, " ".join(notes)


def report_command(results: Results) -> str:
    """The line that merges the runs into this report, once their own commands have made them."""
    folders = (run.path.parent if run.num_shards else run.path for run in results.runs)
    runs = list(dict.fromkeys(f"{FOLDER}/{folder.absolute().name}" for folder in folders))
    changes = results.settings.model_dump(mode="json", exclude={"runs"}, exclude_defaults=True)
    own = [
        f"report.{key}={as_override(value)}" for key, value in ({"runs": runs} | changes).items()
    ]
    return shlex.join(["python", "-m", "graphllm", "command=report", *own])


def _line(command: Command, *more: str) -> str:
    flags = [word for flag in command.preset_flags for word in (flag, f"{FOLDER}/conf")]
    return shlex.join(["python", "-m", "graphllm", *_shown(command), *more, *flags])


def _shown(command: Command) -> Iterator[str]:
    for override in filter(None, map(parsed, command.overrides)):
        if not f"{override.key_or_group}.".startswith(_LEFT_OUT_PREFIXES):
            yield with_value(override, _shown_value)


def _shown_value(key: str, value: Any) -> Any:
    """The reader asks the model, also where the author went through batch files."""
    return "evaluate" if key == "command" and value != "train" else public(key, value)


def _reference(run: StoredRun, named: list[str]) -> Iterator[str]:
    """Verdicts are against the folder's first arm, which a later command may have named again."""
    first = next(iter(run.arms), None)
    if first in named[1:] and not (run.config.get("report") or {}).get("against"):
        yield f"report.against={as_override(run.base_arm(first))}"
