"""A config file is parsed once, and yet no composition sees stale or shared values."""

import os
from pathlib import Path

import pytest
from omegaconf import OmegaConf

from graphllm.core.composing import Composer


@pytest.fixture
def preset():
    file = Path("conf/palette/own.yaml")
    file.parent.mkdir(parents=True)
    file.write_text("defaults: [c3, _self_]\nnames: [a, b]\n")
    return file


def test_an_edit_is_seen_though_the_size_and_time_are_the_same(preset):
    composer, before = Composer.of_folder("conf"), preset.stat()
    assert composer.preset("palette", "own").names == ["a", "b"]
    preset.write_text(preset.read_text().replace("[a, b]", "[x, y]"))
    os.utime(preset, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert composer.preset("palette", "own").names == ["x", "y"]


def test_a_composition_leaves_nothing_for_the_next():
    composer = Composer.of_folder()
    first = composer.config(["experiment=node_cls"])
    expected = OmegaConf.to_container(first)
    first.palette.names.append("changed")
    composer.config(["experiment=node_cls", "seed=7", "data=cora"])
    assert OmegaConf.to_container(composer.config(["experiment=node_cls"])) == expected


def test_a_second_composition_parses_no_preset(preset, monkeypatch):
    parsed, load = [], OmegaConf.load
    monkeypatch.setattr(OmegaConf, "load", lambda file: parsed.append(file.name) or load(file))
    for _ in range(2):
        Composer.of_folder("conf").preset("palette", "own")
    assert parsed.count(str(preset.resolve())) == 1


def test_a_broken_preset_is_named(cli, preset):
    preset.write_text("names: [a, b\n")
    assert "own.yaml" in cli("palette=own", "--config-dir", "conf", ok=False).error
