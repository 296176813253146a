"""Every preset is the composed encoder, so each takes any part."""

import re
from pathlib import Path

import networkx as nx
import pytest

from graphllm import UserError, decode, encode, evaluate, preview
from graphllm.core.presets import CONF_DIR, load_preset
from graphllm.encoders.parts.layouts import LAYOUTS
from graphllm.store.upgrade.encoders import upgraded_encoder

PRESETS = sorted({file.stem for file in (CONF_DIR / "encoder").glob("*.yaml")} - {"original"})
TREE = nx.Graph([("Ada", "Bo, Jr"), ("Bo, Jr", "Cy"), ("Cy", "Dee"), ("Cy", "Eve")])
STRUCTURE = "graphllm.encoders.structure.StructureEncoder"
FORMAT = "graphllm.encoders.plain.FormatEncoder"


def prompts(arms, **settings):
    """The last message about one sample of the karate club, by arm."""
    settings |= {f"arms.{name}": arm for name, arm in arms.items()}
    settings |= {"data.sizes": [12], "limit": 1}
    records = evaluate(encoder=[], baseline=[], llm=lambda _: "", settings=settings).records
    return {row.arm: row.prompt[-1]["content"] for row in records.itertuples()}


def test_any_preset_takes_any_part():
    parts = {"layout": "arrows", "order": "bfs", "nodes": "letters", "annotations": ["degree"]}
    expected = encode(TREE, "composed", **parts)
    assert {encode(TREE, preset, **parts) for preset in PRESETS} == {expected}


@pytest.mark.parametrize("preset", ["no_wl", "edge_list"])
def test_a_name_with_a_comma_survives_any_layout(preset):
    for layout in LAYOUTS:
        assert set(decode(encode(TREE, preset, layout=layout)).node_names) == set(TREE), layout


def test_shorthands_ablate_the_papers_presets():
    assert encode(TREE, "no_wl", labels=True, palette="paper") == encode(TREE, "cl_owl")
    assert encode(TREE, "cl_owl", palette=None) == encode(TREE, "l_owl")
    assert encode(TREE, "cl_owl", labels=False) == encode(TREE, "c_owl")
    assert encode(TREE, "tlg_a", edges="incident") == encode(TREE, "incident")
    assert encode(TREE, "no_wl", palette="c3", annotations=[]) == encode(TREE, "no_wl")
    with pytest.raises(UserError, match="give true or false"):
        encode(TREE, "no_wl", labels="some")


def test_an_arm_takes_parts_shorthands_and_the_runs_palette():
    found = prompts(
        {
            "preset": {"encoder": "c_owl", "edges": "tuples", "order": "bfs"},
            "parts": {"encoder": "tlg_a", "annotations": ["wl_colors"], "order": "bfs"},
        },
        palette="hue_ids",
    )
    assert found["parts"] == found["preset"]
    assert re.search(r"Color\(\d+\):Hue \d", found["parts"])


def test_a_file_that_names_a_removed_class_gets_the_upgrade_step():
    Path("mine.yaml").write_text(f"mine:\n  _target_: {STRUCTURE}\n  edges: tuples\n")
    with pytest.raises(UserError, match=r"ComposedEncoder.*conf/encoder/cl_owl\.yaml"):
        encode(TREE, "mine.yaml")


@pytest.mark.parametrize(
    ("preset", "target", "stored"),
    [
        ("tlg_f", STRUCTURE, {"nodes": "people", "edges": "tuples", "palette": None}),
        ("cl_owl", STRUCTURE, {"edges": "adjacency", "labels": True, "palette": "${palette}"}),
        ("placebo", STRUCTURE, {"labels": False, "palette": "${palette}", "shuffle": True}),
        ("graphml", FORMAT, {"format": "graphml"}),
        ("composed", "graphllm.encoders.composed.ComposedEncoder", {"palette": "${palette}"}),
        ("original", "graphllm.encoders.original.OriginalText", {}),
    ],
)
def test_a_releases_settings_become_those_of_the_preset(preset, target, stored):
    today = load_preset("encoder", preset)[preset]
    today.pop("hops", None)
    assert upgraded_encoder({"_target_": target, **stored}) == today == upgraded_encoder(today)


def test_the_order_holds_for_the_classes_too():
    arms = {"arms.a": {"encoder": "no_wl", "order": "bfs"}, "limit": 1}
    [chat] = preview(encoder=[], llm=lambda _: "", settings=arms)["prompt"]
    text = chat[-1]["content"]
    written, classed = re.findall(r"^(\d+):", text, re.M), re.findall(r"^Class\((\d+)", text, re.M)
    assert classed == [node for node in written if node in classed] != sorted(classed, key=int)
