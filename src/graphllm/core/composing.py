"""Hydra's composition of config files, without Hydra's global state.

So it works twice in one process, and inside a user's own Hydra application.
"""

import pickle
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra._internal.config_search_path_impl import ConfigSearchPathImpl
from hydra._internal.core_plugins.file_config_source import FileConfigSource
from hydra._internal.defaults_list import create_defaults_list
from hydra.core.config_search_path import ConfigSearchPath
from hydra.core.plugins import Plugins
from hydra.errors import MissingConfigException
from hydra.plugins.config_source import ConfigResult
from hydra.types import RunMode
from hydra.version import VersionBase, setbase
from omegaconf import DictConfig, OmegaConf, open_dict

from graphllm.core.errors import UserError, suggest
from graphllm.core.names_as_text import quote_names_in_yaml

_PACKAGE = Path(__file__).resolve().parents[1]
# The wheel holds conf/ inside the package; a checkout has it at the top level.
CONF_DIR = _PACKAGE / "conf" if (_PACKAGE / "conf").is_dir() else _PACKAGE.parents[1] / "conf"


class Composer:
    """Composes from the folders of a Hydra search path."""

    def __init__(self, search_path: ConfigSearchPath) -> None:
        self._loader = ConfigLoaderImpl(search_path)

    @classmethod
    def of_folder(cls, own_presets: str | Path | None = None) -> "Composer":
        """The shipped presets, after those of the folder `own_presets`."""
        Plugins.instance()  # registers Hydra's kinds of source
        search_path = ConfigSearchPathImpl()
        search_path.append("hydra", "pkg://hydra.conf")
        if own_presets is not None:
            if not Path(own_presets).expanduser().is_dir():
                raise UserError(f"config_dir={own_presets} is not a folder; check the path.")
            search_path.append("user", GroupFolders.address(Path(own_presets).expanduser()))
        search_path.append("main", PresetFiles.address(CONF_DIR))
        search_path.append("schema", "structured://")
        return cls(search_path)

    @property
    def preset_flags(self) -> list[str]:
        """The flags by which a command line would name the user's folders on the search path."""
        flags = []
        for entry in self._loader.get_search_path().get_path():
            if entry.provider == "user":
                flags.append("--config-dir")
            elif entry.provider == "main" and not entry.path.endswith(str(CONF_DIR)):
                flags.append("--config-path")
        return flags

    def config(self, overrides: Sequence[str] = ()) -> DictConfig:
        """A run's whole config."""
        with _as_hydra_1_3():
            config = self._loader.load_configuration("config", list(overrides), RunMode.RUN)
        with open_dict(config):
            del config["hydra"]
        return config

    def check_name(self, group: str, name: str) -> None:
        with _as_hydra_1_3():
            if not self._loader.repository.config_exists(f"{group}/{name}"):
                choices = self._loader.get_group_options(group)
                raise UserError(f"There is no {group} '{name}'; {suggest(name, choices)}")

    def preset(self, group: str, name: str) -> DictConfig:
        """One preset, with those that its `defaults` name."""
        self.check_name(group, name)
        files = self._loader.repository
        with _as_hydra_1_3():
            # Not `load_configuration`, which spends most of its time on Hydra's own settings.
            parts = create_defaults_list(files, f"{group}/{name}", [], False, False).defaults
            return self._loader._compose_config_from_defaults_list(parts, files)[group]


class PresetFiles(FileConfigSource):
    """A folder of config files, in which names such as 010 and 1.10 stay text."""

    @staticmethod
    def scheme() -> str:
        return "yaml"

    @classmethod
    def address(cls, folder: Path) -> str:
        Plugins.instance().register(cls)
        return f"{cls.scheme()}://{folder.absolute()}"

    def load_config(self, config_path: str) -> ConfigResult:
        name = self._normalize_file_name(config_path)
        text = Path(self.path, name).read_text("utf-8")
        loaded: ConfigResult = pickle.loads(_parsed(self.path, name, text))
        return replace(loaded, provider=self.provider, path=self.full_path())


@lru_cache(maxsize=512)
def _parsed(folder: str, name: str, text: str) -> bytes:
    """A config file, parsed once for each `text`, though Hydra loads it for every composition.

    Hydra changes what it loads, so each load needs a copy; unpickling is faster than `deepcopy`.
    """
    loaded = FileConfigSource("", folder).load_config(name)
    if (quoted := quote_names_in_yaml(text)) != text:
        loaded.config = OmegaConf.create(quoted)
    return pickle.dumps(loaded)


class GroupFolders(PresetFiles):
    """A folder's presets, less its top-level files: a config.yaml there must not hide ours."""

    @staticmethod
    def scheme() -> str:
        return "presets"

    def is_config(self, config_path: str) -> bool:
        return "/" in config_path and super().is_config(config_path)


def describe_missing(error: MissingConfigException) -> str:
    group, _, name = str(error.missing_cfg_file).rpartition("/")
    shipped = (file.stem for file in (CONF_DIR / group).glob("*.yaml"))
    return f"There is no {group or 'config'} '{name}'; {suggest(name, error.options or shipped)}"


@contextmanager
def _as_hydra_1_3() -> Iterator[None]:
    """Hydra's rules follow one global version, which a user's application may have set."""
    version = VersionBase.instance()
    before = version.version_base
    setbase("1.3")
    try:
        yield
    except MissingConfigException as error:
        raise UserError(describe_missing(error)) from None
    finally:
        version.version_base = before
