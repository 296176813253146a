"""A user's presets go before the shipped ones, so that a new release never replaces one of theirs.

Hydra by itself looks in `--config-dir` last.
"""

import sys
from argparse import ArgumentParser
from pathlib import Path

from hydra.core.config_search_path import ConfigSearchPath, SearchPathQuery
from hydra.core.plugins import Plugins
from hydra.plugins.search_path_plugin import SearchPathPlugin

from graphllm.core.composing import GroupFolders, PresetFiles


def put_own_presets_first() -> None:
    Plugins.instance().register(_OwnPresetsFirst)


class _OwnPresetsFirst(SearchPathPlugin):
    def manipulate_search_path(self, search_path: ConfigSearchPath) -> None:
        for entry in search_path.get_path():
            if entry.provider == "main" and "://" not in entry.path:
                entry.path = PresetFiles.address(Path(entry.path))
        parser = ArgumentParser(add_help=False, allow_abbrev=False)
        parser.add_argument("--config-dir", "-cd", nargs="?")
        parser.add_argument("-c", nargs="?")  # or it would pass for the start of -cd
        folder = parser.parse_known_args(sys.argv[1:])[0].config_dir
        if folder is not None:
            path = GroupFolders.address(Path(folder))
            search_path.prepend("user", path, SearchPathQuery(provider="main"))
