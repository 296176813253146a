from itertools import groupby

import pytest
import torch

from graphllm import UserError, color_names


def test_figure_3():
    names = color_names(torch.tensor([8, 7, 0, 5, 1, 9, 4, 2, 6, 3]))
    assert " ".join(names) == "teal lime red green crimson teal lime orange green orange"


def test_each_graph_has_its_own_range():
    labels, batch = torch.tensor([0, 1, 2, 5, 6, 3]), torch.tensor([0, 0, 0, 1, 1, 3])
    assert color_names(labels, batch) == ["red", "lime", "teal", "red", "teal", "red"]
    assert color_names(labels[:0]) == []


@pytest.mark.parametrize(
    ("palette", "count"), [("c3", 3), ("c6", 6), ("c9", 9), ("c9_3", 27), ("c9_5", 45)]
)
def test_table_6_palettes_have_equal_bands(palette, count):
    names = color_names(torch.arange(4 * count + 1), palette=palette)
    assert len(set(names)) == count
    assert [len(list(band)) for _, band in groupby(names)] == [4] * (count - 1) + [5]


@pytest.mark.parametrize("palette", ["hue_ids", "person_names"])
def test_table_5_palettes_rename_the_papers_groups(palette):
    paper, other = (color_names(torch.arange(1000), palette=name) for name in ("paper", palette))
    assert len(set(zip(paper, other, strict=True))) == len(set(paper)) == len(set(other)) == 6
    assert not set(paper) & set(other)


def test_a_palette_of_ones_own(tmp_path):
    (tmp_path / "mine.YAML").write_text("names: [cold, hot]\nstarts: [0, 170]\n")
    assert color_names(torch.arange(3), palette=tmp_path / "mine.YAML") == ["cold", "cold", "hot"]
    assert color_names(torch.arange(3), palette={"names": ["a", "b"]}) == ["a", "b", "b"]


@pytest.mark.parametrize(
    ("palette", "message"),
    [
        ("papper", "did you mean paper"),
        ("absent.yaml", "Cannot read absent.yaml"),
        ({"names": []}, "palette.names"),
        ({"names": ["a"], "starts": [0, 9]}, "1 names and 2 starts"),
        ({"names": ["a", "b"], "starts": [0, 0]}, "rise from 0"),
    ],
)
def test_bad_palettes(palette, message):
    with pytest.raises(UserError, match=message):
        color_names(torch.arange(3), palette=palette)
