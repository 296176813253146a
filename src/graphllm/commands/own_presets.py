"""A user's presets go before the shipped ones, so that a new release never replaces one of theirs.

Hydra by itself looks in `--config-dir` last.
"""

import sys
from argparse import ArgumentParser
from pathlib import Path

from hydra._internal.core_plugins.file_config_source import FileConfigSource
from hydra.core.config_search_path import ConfigSearchPath, SearchPathQuery
from hydra.core.plugins import Plugins
from hydra.plugins.search_path_plugin import SearchPathPlugin


def put_own_presets_first() -> None:
    Plugins.instance().register(_GroupFolders)
    Plugins.instance().register(_OwnPresetsFirst)


class _GroupFolders(FileConfigSource):
    """A folder's presets, less its top-level files: a config.yaml there must not hide ours."""

    @staticmethod
    def scheme() -> str:
        return "presets"

    def is_config(self, config_path: str) -> bool:
        return "/" in config_path and super().is_config(config_path)


class _OwnPresetsFirst(SearchPathPlugin):
    def manipulate_search_path(self, search_path: ConfigSearchPath) -> None:
        parser = ArgumentParser(add_help=False, allow_abbrev=False)
        parser.add_argument("--config-dir", "-cd", nargs="?")
        parser.add_argument("-c", nargs="?")  # or it would pass for the start of -cd
        folder = parser.parse_known_args(sys.argv[1:])[0].config_dir
        if folder is not None:
            path = f"{_GroupFolders.scheme()}://{Path(folder).absolute()}"
            search_path.prepend("user", path, SearchPathQuery(provider="main"))
