import shutil
from pathlib import Path

import pytest
import yaml
from omegaconf import OmegaConf

from graphllm import color_names
from graphllm.cli import preview
from graphllm.core.composing import CONF_DIR, Composer
from graphllm.core.names_as_text import quote_names_in_yaml

NAMES = ["010", "1.10", "1:30", "1e3", "1_000", "0x1F", "+1", "no", "true", "null", "2024-01-05"]
PALETTE = f"names: [{', '.join(NAMES)}]\nstarts: null\n"


@pytest.fixture
def settings_of(cli, monkeypatch):
    sessions = []
    monkeypatch.setattr(preview, "run", sessions.append)

    def run(*arguments):
        cli("command=preview", *arguments)
        return sessions[-1].experiment.settings

    return run


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_palette_file(encoding):
    Path("own.yaml").write_text(f"# Größe\n{PALETTE}", encoding)
    assert color_names(range(len(NAMES)), palette="own.yaml") == NAMES


def test_a_preset_in_a_folder_and_overrides(settings_of):
    Path("conf/palette").mkdir(parents=True)
    Path("conf/palette/own.yaml").write_text(PALETTE)
    assert Composer.of_folder("conf").preset("palette", "own").names == NAMES
    assert list(settings_of("palette=own", "--config-dir", "conf").palette.names) == NAMES
    typed = settings_of("palette=c3", f"palette.names=[{','.join(NAMES)}, 'a,1.10']")
    assert list(typed.palette.names) == [*NAMES, "a,1.10"]
    assert settings_of("data=file", "data.target=1.10").data.target == "1.10"


def test_an_edited_copy_of_the_config_folder(settings_of):
    shutil.copytree(CONF_DIR, "copy")
    Path("copy/palette/paper.yaml").write_text(PALETTE)
    assert list(settings_of("--config-path", str(Path("copy").absolute())).palette.names) == NAMES


def test_only_names_that_would_change_are_quoted():
    text = "data:\n  class_names:\n    - 0\n    - 1.5\n    - 1.50 # a\n  target: 010\n"
    text += "people: [No, '010', Ann]\nstarts: [1.50]\ntarget: null\n"
    expected = {"data": {"class_names": [0, 1.5, "1.50"], "target": "010"}}
    expected |= {"people": ["No", "010", "Ann"], "starts": [1.5], "target": None}
    quoted = quote_names_in_yaml(text)
    assert yaml.safe_load(quoted) == OmegaConf.create(quoted) == expected
