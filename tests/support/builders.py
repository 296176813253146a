"""Shortcuts to objects with the shipped presets, and to a run folder's files."""

import json
from pathlib import Path

from hydra import compose, initialize_config_dir

from graphllm.cli.invocation import typed_experiment
from graphllm.core.presets import CONF_DIR, build, load_preset
from graphllm.encoders.api import encoder_from_preset
from graphllm.methods.labeler import Labeler
from graphllm.methods.prompting import EncoderSolver
from graphllm.methods.settings import PromptSettings
from graphllm.run.evaluation import bound_arm
from graphllm.run.session import Session
from graphllm.tasks.workload import Workload


def presets(group):
    return sorted(file.stem for file in (CONF_DIR / group).glob("*.yaml"))


FORMATS = ["edge_list", "adjacency_list", "ascii_tree", "graphml"]
COMPOSED = ["composed", "tlg_a_directed", "cl_owl_directed"]
ENCODERS = [name for name in presets("encoder") if name not in [*FORMATS, *COMPOSED, "original"]]
TREE_TASKS = ["node_count", "edge_count", "node_degree", "preorder", "postorder", "level_order"]
# Those of tasks/structural.py. tests/tasks/algorithms/ covers the rest.
STRUCTURAL_TASKS = [
    "cycle",
    "max_flow",
    "reachability",
    "shortest_path",
    "triangle_count",
    "triangle_member",
]


def source(preset, /, **settings):
    return build("data", load_preset("data", preset) | settings)


def task(name, **settings):
    preset = load_preset("task", name)[name]
    return build(name, {k: v for k, v in preset.items() if "${" not in str(v)} | settings)


def workload(data, name, limit=None, **settings):
    return Workload(data, {name: task(name, **settings)}, limit)


def encoder_solver(data, encoder, prompt="default", **around):
    settings = PromptSettings(prompt=load_preset("prompt", prompt), **around)
    encoder = encoder_from_preset(encoder) if isinstance(encoder, str) else encoder
    return EncoderSolver(encoder, settings, Labeler(data, settings.wl))


def requests(work, encoder, decoding="generate", **around):
    [name] = work.tasks
    return list(encoder_solver(work.source, encoder, **around).requests(work, name, decoding))


def user_texts(work, encoder, **around):
    return [request.messages[1]["content"] for request in requests(work, encoder, **around)]


def experiment(*overrides):
    with initialize_config_dir(str(CONF_DIR), version_base="1.3"):
        return typed_experiment(compose("config", list(overrides)), list(overrides))


def arm(experiment, name):
    """With what a baseline needs to run."""
    return bound_arm(Session(experiment), experiment, name)


def rows(path):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


def latest_records(folder):
    found = rows(Path(folder, "records.jsonl"))
    return {(row["instance"], row["arm"], row["repeat"]): row for row in found}


def metrics(folder):
    return json.loads(Path(folder, "metrics.json").read_text())
