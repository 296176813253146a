"""Modules that have moved since a release can still be imported by their old names."""

import sys
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType

# Within graphllm, from the old name to the new.
MOVED = {
    "analysis.charts": "report.charts",
    "analysis.page": "report.page",
    "analysis.page.build": "report.page.build",
    "analysis.page.gallery": "report.page.gallery",
    "analysis.plotting": "report.plotting",
    "analysis.refinement_figure": "report.refinement_figure",
    "analysis.regraph_figures": "report.regraph_figures",
    "analysis.settings": "config.report",
    "analysis.table_files": "report.table_files",
    "analysis.tables": "report.tables",
    "commands.arguments": "commands.hydra_support.arguments",
    "commands.launching": "commands.hydra_support.launching",
    "commands.mistakes": "commands.hydra_support.mistakes",
    "commands.own_presets": "commands.hydra_support.own_presets",
    "commands.sweep_total": "commands.hydra_support.sweep_total",
    "commands.job": "job",
    "commands.arms": "config.arms",
    "commands.identity": "config.identity",
    "commands.settings": "config.settings",
    "training.settings": "config.training",
}


class _OldPaths(MetaPathFinder, Loader):
    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        package, _, old = name.partition(".")
        return ModuleSpec(name, self) if package == "graphllm" and old in MOVED else None

    def exec_module(self, module: ModuleType) -> None:
        # Both names give the same module, so its classes exist once.
        old = module.__name__
        sys.modules[old] = import_module(f"graphllm.{MOVED[old.partition('.')[2]]}")


def keep_old_paths() -> None:
    sys.meta_path.insert(0, _OldPaths())
