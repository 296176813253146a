"""The settings in which runs differ, and names such as "cl_owl (hops=2)" that tell them apart."""

import json
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import pandas as pd

from graphllm.analysis.frame import NO_MODEL
from graphllm.config.settings import Settings as Schema
from graphllm.config.wordings import wording_name
from graphllm.core.affects import Affects, fields_of, marked_keys
from graphllm.core.nested import flatten
from graphllm.hashing import digest
from graphllm.store.arm_spec import ArmSpec
from graphllm.store.outside_code import targets_in
from graphllm.store.stored import StoredRun

Settings = dict[str, Any]

# The list of a run's tasks only adds instances, as these settings do.
_MORE_OF_THE_SAME = marked_keys(Schema, Affects.SAMPLE) | {"task"}
_ARM_DEFAULTS = marked_keys(Schema, Affects.ARM_DEFAULT)
_INPUTS = marked_keys(Schema, Affects.NODE_INPUTS)
_DEFAULTS = {key: field.default for key, field in fields_of(Schema) if not field.is_required()}
# A folder's identity leaves these out at their defaults.
_IF_CHANGED = marked_keys(Schema, Affects.ONLY_IF_CHANGED)
# These change a model's answers, though a folder's identity never has them. The sections that
# define arms count through each arm's definition instead.
_ASKING = marked_keys(Schema, Affects.ARMS) - {"encoder", "solver", "baseline", "arms", "prompt"}
_DIMENSION_OF = {"llm": "model", "data": "dataset", "task": "task"}
# The baselines that have a part of `prompt` to themselves.
_WORDED_BASELINES = ("graphtext", "llaga", "ofa")
# What can change under the same settings. Each is a dict, of which a run may know only part.
_CONTENTS = ("weights", "wording", "code")


def with_distinct_labels(frame: pd.DataFrame, runs: Sequence[StoredRun]) -> pd.DataFrame:
    """Add to each name the settings in which the runs that share that name differ.

    A run's task, data set and model are renamed for all its arms, so that arms are compared where
    those agree, and nowhere else.
    """
    # Taken from any run, since one that was killed has not said what its arms were given.
    inputs = {
        (arm, metrics["given"]["inputs"])
        for run in runs
        for (_, arm), metrics in run.arm_metrics.items()
        if metrics.get("given")
    }
    blind = {arm for arm, _ in inputs} - {arm for arm, kind in inputs if kind != "none"}

    frame = frame.copy()
    frame["task"] = _labels(frame, runs, ["dataset", "task"], _of_task)
    frame["dataset"] = _labels(frame, runs, ["base_task", "dataset"], _of_dataset)
    frame["model"] = _labels(frame, runs, ["task", "dataset", "model"], _of_model)
    # Arms that ask no model meet those of the runs that have none.
    by_model = frame.assign(model=frame["model"].where(frame["asks_model"], NO_MODEL))
    names = ["task", "dataset", "model", "arm"]
    frame["arm"] = _labels(by_model, runs, names, partial(_of_arm, blind=blind))
    return frame


def confounders(runs: Sequence[StoredRun]) -> list[str]:
    """The settings of prompts and baselines in which runs of one task differ, with their values."""
    found = {}
    for task in dict.fromkeys(task for run in runs for task in run.answer_types):
        own_runs = [run for run in runs if task in run.answer_types]
        every = [_identity(run, "arm") | {"wording": _wording(run, task)} for run in own_runs]
        for key, values in _differences(every).items():
            if key == "wording" or _section(key) in _ARM_DEFAULTS:
                found[key] = f"{key} ({' or '.join(dict.fromkeys(values))})"
    for target in dict.fromkeys(target for run in runs for target in run.config.get("code") or ()):
        if len({(run.config.get("code") or {}).get(target) for run in runs} - {None}) > 1:
            found[target] = f"the code of {target}"
    return list(found.values())


def _labels(
    frame: pd.DataFrame,
    runs: Sequence[StoredRun],
    names: list[str],
    settings_of: Callable[[StoredRun, pd.Series], Settings],
) -> pd.Series:
    """The last of the columns `names`, with the settings that differ among runs that share all."""
    labels = {}
    # One record stands for each run in a group: one that asks a model, if there is any.
    examples = frame.sort_values("asks_model", ascending=False, kind="stable")
    for key, group in examples.drop_duplicates([*names, "run"]).groupby(names, sort=False):
        settings = {one["run"]: settings_of(runs[one["run"]], one) for _, one in group.iterrows()}
        differences = _differences(list(settings.values())).items()
        for place, run in enumerate(settings):
            words = (f"{_word(name)}={values[place]}" for name, values in differences)
            ending = ", ".join(dict.fromkeys(words))
            labels[*key, run] = f"{key[-1]} ({ending})" if ending else key[-1]
    keys = zip(*(frame[name].tolist() for name in (*names, "run")), strict=True)
    return pd.Series([labels[key] for key in keys], index=frame.index, dtype=object)


def _word(key: str) -> str:
    return "prompt" if key == "prompt.name" else key.rpartition(".")[2]


def without_prompt_labels(frame: pd.DataFrame) -> pd.DataFrame:
    """For where `prompt` is a dimension of its own: "cl_owl (prompt=story)" becomes "cl_owl"."""

    def shortened(arm: str, prompt: str) -> str:
        word = f"prompt={_short(prompt)}"
        for old, new in [(f" ({word})", ""), (f"{word}, ", ""), (f", {word})", ")")]:
            arm = arm.replace(old, new)
        return arm

    pairs = list(zip(frame["arm"].tolist(), frame["prompt"].tolist(), strict=True))
    names = {pair: shortened(*pair) for pair in set(pairs)}
    return frame.assign(arm=pd.Series([names[pair] for pair in pairs], frame.index, object))


def _differences(every: list[Settings]) -> dict[str, list[str]]:
    """Each run's value, for the settings that differ. A content counts where no setting does."""
    keys = sorted({key for own in every for key in own}.difference(_CONTENTS))
    found = {
        key: [_short(own.get(key)) for own in every]
        for key in keys
        if len({json.dumps(own.get(key)) for own in every}) > 1
    }
    names = [tuple(values[place] for values in found.values()) for place in range(len(every))]
    for key in _CONTENTS:
        hashes = _hashes([own.get(key) for own in every])
        known = {(name, hashed) for name, hashed in zip(names, hashes, strict=True) if hashed}
        if len(known) > len({name for name, _ in known}):
            found[key] = [hashed or "unknown" for hashed in hashes]
    return found


def _hashes(contents: list[Settings | None]) -> list[str | None]:
    """Compare only the keys that every run has, since newer releases add keys."""
    known = [content for content in contents if content]
    shared = sorted(set.intersection(*map(set, known))) if known else []
    return [f"#{digest([own[key] for key in shared])[:6]}" if own else None for own in contents]


def _of_task(run: StoredRun, example: pd.Series) -> Settings:
    prefix = f"task.{example['base_task']}."
    own = {key: value for key, value in _identity(run, "task").items() if key.startswith(prefix)}
    return own | _code(run, (run.config.get("task") or {}).get(example["base_task"]))


def _of_dataset(run: StoredRun, example: pd.Series) -> Settings:
    return _identity(run, "dataset") | _code(run, run.config.get("data"))


def _of_model(run: StoredRun, example: pd.Series) -> Settings:
    if example["model"] == NO_MODEL:
        return {}
    own = _identity(run, "model") | _code(run, run.config.get("llm"))
    if own.get("llm.decoding") == "auto":
        own["llm.decoding"] = example["decoding"] or "auto"
    model = run.config.get("model") or {}
    # A server that restarts with the same files serves the same weights, for all a report knows.
    if fingerprint := model.get("fingerprint") or model.get("weights_id", "").partition("@")[0]:
        own["weights"] = {"fingerprint": fingerprint}
    return own


def _of_arm(run: StoredRun, example: pd.Series, blind: set[str]) -> Settings:
    arm, identity = example["arm"], _identity(run, "arm")
    if example["asks_model"]:
        stored = flatten(run.config)
        identity |= {key: stored.get(key, _DEFAULTS.get(key)) for key in _ASKING}
    if (spec := run.arms.get(example["record"].arm)) is None:
        return identity
    wordings = identity.pop("wordings", None)
    # The spec has the values of the run's `hops`, `palette` and so on that apply to it.
    unused = set(_ARM_DEFAULTS)
    own = _of_spec(spec)
    if spec.has_prompts:
        names = "+".join(map(wording_name, wordings or ()))
        own["prompt.name"] = names or spec.words.get("name") or identity.get("prompt.name")
        own["wording"] = _wording(run, example["base_task"], flatten(spec.words))
        unused |= _INPUTS - {"data.text"} if own.get("show_text") else _INPUTS
    else:
        part = spec.target.split(".")[-1].lower()
        own["wording"] = flatten(run.config.get("prompt", {}).get(part) or {})
        unused |= _INPUTS if arm in blind else set()
    shared = {key: one for key, one in identity.items() if unused.isdisjoint([key, _section(key)])}
    return shared | own | _code(run, spec.settings)


def _of_spec(spec: ArmSpec) -> Settings:
    """An arm's `hops` or `palette` goes by the same key as the run's."""
    values = flatten(spec.settings | spec.prompting)
    if starts := values.get("palette.starts"):
        values["palette.starts"] = list(map(float, starts))  # a preset may write 0 for 0.0
    return {
        key if _section(key) in _ARM_DEFAULTS else f"arm.{key}": value
        for key, value in values.items()
        if key not in (*spec.seeded, "wl.device")
    }


def _code(run: StoredRun, settings: object) -> Settings:
    """The hashes of the user's own classes that `settings` name."""
    hashes = run.config.get("code") or {}
    return {"code": {target: hashes[target] for target in targets_in(settings) if target in hashes}}


def _wording(run: StoredRun, task: str, own_words: Settings | None = None) -> Settings:
    """What an arm's prompts for this task may be made of."""
    return {
        key: value
        for key, value in (flatten(run.config.get("prompt") or {}) | (own_words or {})).items()
        if _section(key) not in _WORDED_BASELINES
        and (_section(key) != "tasks" or key == f"tasks.{task}")
    }


def _identity(run: StoredRun, dimension: str) -> Settings:
    """The folder's settings that belong to a task, a data set, a model or an arm."""
    defaults = {key: _DEFAULTS[key] for key in _IF_CHANGED}
    return {
        key: value
        for key, value in (defaults | (run.config.get("identity") or {})).items()
        if key not in _MORE_OF_THE_SAME
        and _section(key) != "search"  # it counts through the definition of its winner
        and dimension == ("arm" if key in _INPUTS else _DIMENSION_OF.get(_section(key), "arm"))
    }


def _section(key: str) -> str:
    return key.partition(".")[0]


def _short(value: object) -> str:
    text = value if isinstance(value, str) else json.dumps(value)
    return text if len(text) <= 48 else f"#{digest(value)[:6]}"
